#include "render/report.h"

#include <string.h>

#include "shadows/report.h"

static const char *const pass_names[PASS_COUNT] = {
    [PASS_POSE] = "pose",
    [PASS_SKY_MAP] = "sky_map",
    [PASS_AUTO_EXPOSURE] = "auto_exposure",
    [PASS_TIME_FADE] = "time_fade",
    [PASS_BINNING] = "binning",
    [PASS_OCCLUSION] = "occlusion",
    [PASS_VISIBILITY] = "visibility",
    [PASS_SHADOW_MAPS] = "shadow_maps",
    [PASS_SHADOW_VOLUMES] = "shadow_volumes",
    [PASS_SHADING] = "shading",
    [PASS_SCATTERING] = "scattering",
    [PASS_LAYERS] = "layers",
    [PASS_RESOLVE] = "resolve",
};

/* Clip space as OpenGL has it: x right, y up, and z from -1 at the near plane to 1 infinitely far away, or,
 * if orthographic, beyond the scene. */
static void write_matrices(const View *camera, ombra_frame_report *report)
{
    Affine m = view_to_eye(camera, (Vec3){0, 0, 0});
    const double to_view[4][4] = {{m.x.x, m.y.x, m.z.x, m.origin.x},
                                  {m.x.y, m.y.y, m.z.y, m.origin.y},
                                  {m.x.z, m.y.z, m.z.z, m.origin.z},
                                  {0, 0, 0, 1}};
    double x = camera->scale / camera->centre_x, y = camera->scale / camera->centre_y;
    double near = camera->near, range = real_max(camera->far - near, near);
    const double perspective[4][4] = {{x, 0, 0, 0}, {0, y, 0, 0}, {0, 0, -1, -2 * near}, {0, 0, -1, 0}};
    const double orthographic[4][4] = {
        {x, 0, 0, 0}, {0, y, 0, 0}, {0, 0, -2 / range, -1 - 2 * near / range}, {0, 0, 0, 1}};
    memcpy(report->world_to_view, to_view, sizeof to_view);
    memcpy(report->view_to_clip, camera->orthographic ? orthographic : perspective, sizeof perspective);
}

bool write_report(const Renderer *renderer, const Frame *frame, double seconds, ombra_frame_report *report)
{
    ombra_pass_time *passes = ARENA_NEW(frame->arena, ombra_pass_time, PASS_COUNT);
    if (!passes)
        return false;
    *report = (ombra_frame_report){.ms = 1000 * seconds,
                                   .exposure = frame->exposure,
                                   .triangles = frame->pose->triangle_count,
                                   .passes = passes};
    for (int pass = 0; pass < PASS_COUNT; pass++)
        if (renderer->seconds[pass] > 0)
            passes[report->pass_count++] =
                (ombra_pass_time){pass_names[pass], 1000 * renderer->seconds[pass]};
    write_matrices(&frame->camera, report);
    return report_shadows(frame->arena, frame->pose, &frame->shadows, report);
}

static bool is_empty(const Bins *bins)
{
    for (int slice = 0; slice < bins->slice_count; slice++)
        if (bins->slices[slice].starts)
            return false;
    return true;
}

static bool met_surfaces(const Renderer *renderer)
{
    for (int worker = 0; worker < renderer->context->desc.threads; worker++)
        if (renderer->tiles[worker] && renderer->tiles[worker]->met_surfaces)
            return true;
    return false;
}

/* A region may well be empty, so it goes by the bins, which are the whole picture's. */
void warn_if_nothing_in_view(const Renderer *renderer, const Frame *frame)
{
    bool whole = frame->image.width == frame->camera.width && frame->image.height == frame->camera.height;
    if (frame->pose->instance_count && is_empty(&frame->opaque) && is_empty(&frame->layered))
        warn(frame->context, "nothing is in view: check camera.position and camera.target, or leave both out "
                             "to frame the scene");
    else if (frame->pose->instance_count && whole && !met_surfaces(renderer))
        warn(frame->context,
             "nothing is in view: what the camera faces covers no pixel, or is seen from behind and "
             "needs double_sided");
}
