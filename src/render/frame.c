/* The stages of a frame. Those of a tile are in tile.simd.c. */
#include "render/frame.h"

#include <string.h>

#include "passes/skin.h"
#include "render/auto_exposure.h"
#include "render/glass.h"
#include "render/report.h"
#include "render/setup.h"
#include "render/sky_setup.h"
#include "render/target.h"
#include "render/tile.h"

static Frame frame_of(Renderer *renderer, const Pose *pose, ombra_view view)
{
    bool antialiased = pose->output.antialias != ANTIALIAS_NONE && view == OMBRA_VIEW_COLOR;
    Exposure exposure = pose->exposure;
    return (Frame){.context = renderer->context,
                   .arena = &renderer->frame_arena,
                   .pose = pose,
                   .static_maps = &renderer->static_maps,
                   .time_fade = &renderer->time_fade,
                   .view = view,
                   .sample_count = antialiased ? MAX_SAMPLES : 1,
                   .exposure = exposure.value,
                   .pre_exposure = exposure.pre_exposure > 0 ? exposure.pre_exposure : exposure.value,
                   .camera = view_of_camera(pose, pose->output.height)};
}

static bool scatter_and_finish(Renderer *renderer, Frame *frame)
{
    double since = clock_seconds();
    Rect area = frame->skin.area;
    int rows = (area.y1 - 1) / PATCH_SIZE + 1 - area.y0 / PATCH_SIZE;
    bool ok = parallel_for(frame->context, (size_t)rows, PICK_FOR_FRAME(frame, scatter_along_rows), frame);
    renderer_charge(renderer, PASS_SCATTERING, &since);
    return ok && for_each_tile(renderer, frame, area, PICK_FOR_FRAME(frame, finish_skin_tile));
}

static bool draw_region(Renderer *renderer, Frame *frame)
{
    if (!plan_skin(frame))
        return false;
    Rect area = frame->skin.area;
    if (!occlude_sky(renderer, frame, area) ||
        !for_each_tile(renderer, frame, area, PICK_FOR_FRAME(frame, render_tile)))
        return false;
    return !frame->skin.tiles || scatter_and_finish(renderer, frame);
}

static bool draw(Renderer *renderer, Frame *frame)
{
    double since = clock_seconds();
    if (!set_up_frame(frame) || (frame->trace && !frame->trace->begin(frame->trace, frame)))
        return false;
    renderer->seconds[PASS_TIME_FADE] += renderer->time_fade.seconds;
    since += renderer->time_fade.seconds;
    renderer_charge(renderer, PASS_BINNING, &since);
    return draw_behind_glass(renderer, frame, draw_region) && draw_region(renderer, frame);
}

bool render_frame(Renderer *renderer, const Scene *scene, const ombra_frame_desc *desc, Trace *trace,
                  Image *image, ombra_frame_report *report)
{
    double start = clock_seconds(), since = start;
    renderer_begin_frame(renderer);
    renderer->context->progress = renderer->progress_share = 0;
    if (renderer->revision != scene_revision(scene))
        renderer_forget(renderer);
    renderer->revision = scene_revision(scene);
    renderer->time_fade.scene = scene;
    renderer->time_fade.seconds = 0;

    Pose pose;
    if (!scene_pose(scene, desc->time, &renderer->frame_arena, &pose))
        return false;
    renderer_charge(renderer, PASS_POSE, &since);

    Frame frame = frame_of(renderer, &pose, desc->view);
    if (!choose_target(&frame, desc, image) || !set_up_sky(renderer, &frame) ||
        !choose_exposure(renderer, &frame, draw))
        return false;
    frame.trace = trace;
    renderer->progress_share = 0.8; /* the first loop is most of the work, and glass and skin add more */
    if (!draw(renderer, &frame) || !context_progress(renderer->context, 1))
        return false;
    warn_if_nothing_in_view(renderer, &frame);
    *image = frame.image;
    return !report || write_report(renderer, &frame, clock_seconds() - start, report);
}
