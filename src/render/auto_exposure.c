#include "render/auto_exposure.h"

#include <string.h>

#include "passes/meter.h"

enum { METERED_PIXELS = 12000, METERED_SHADOW_RESOLUTION = 512 };

static const double MIDDLE_GREY = 0.18, LEFT_OUT_AT_EACH_END = 0.1;

/* Brings the geometric mean of the luminance to middle grey. A lamp or a deep shadow in the picture does not
 * move it, since the ends of the histogram are left out. */
static float exposure_for(const Meter *meter)
{
    double total = 0, below = 0, stops = 0;
    for (int bin = 0; bin < METER_BINS; bin++)
        total += (double)meter->weights[bin];
    double low = total * LEFT_OUT_AT_EACH_END, high = total - low;
    for (int bin = 0; bin < METER_BINS; bin++) {
        double weight = (double)meter->weights[bin],
               kept = real_min(below + weight, high) - real_max(below, low);
        if (kept > 0)
            stops += kept * (double)meter->stops[bin] / (weight * METER_ONE);
        below += weight;
    }
    return total > 0 ? (float)(MIDDLE_GREY * real_exp2(-stops / (high - low))) : 1;
}

/* Maps that are kept from frame to frame stay as they are, and serve both views. */
static bool coarsen_shadows(Arena *arena, Pose *pose)
{
    Light *lights = arena_copy(arena, pose->lights, pose->light_count * sizeof *lights);
    for (uint32_t i = 0; lights && i < pose->light_count; i++)
        if (lights[i].mobility == MOBILITY_MOVABLE)
            lights[i].shadow_resolution = int_min(lights[i].shadow_resolution, METERED_SHADOW_RESOLUTION);
    pose->lights = lights;
    return lights != NULL;
}

bool choose_exposure(Renderer *renderer, Frame *frame, DrawFrame *draw)
{
    if (!frame->pose->exposure.automatic || frame->view != OMBRA_VIEW_COLOR)
        return true;
    double since = clock_seconds(), seconds[PASS_COUNT];
    memcpy(seconds, renderer->seconds, sizeof seconds);

    Pose pose = *frame->pose;
    pose.exposure.double_pre_exposure_bug = false;
    pose.output.antialias = ANTIALIAS_NONE;
    double height = sqrt((double)METERED_PIXELS * pose.output.height / pose.output.width);
    Frame small = *frame;
    small.pose = &pose;
    small.trace = NULL;
    small.sample_count = 1;
    small.exposure = small.pre_exposure = 1;
    small.camera = view_of_camera(&pose, (int)real_clamp(height, 1, pose.output.height));
    small.region = (Rect){0, 0, small.camera.width, small.camera.height};
    small.meter = ARENA_NEW(frame->arena, Meter, 1);
    if (!small.meter || !coarsen_shadows(frame->arena, &pose) || !draw(renderer, &small))
        return false;

    frame->exposure = exposure_for(small.meter);
    frame->pre_exposure = pose.exposure.pre_exposure > 0 ? pose.exposure.pre_exposure : frame->exposure;
    memcpy(renderer->seconds, seconds, sizeof seconds);
    renderer_charge(renderer, PASS_AUTO_EXPOSURE, &since);
    return true;
}
