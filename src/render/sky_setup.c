#include "render/sky_setup.h"

#include "passes/occlusion.h"

static bool sky_is_occluded(const Frame *frame)
{
    const Sky *sky = &frame->pose->sky;
    return sky->present && sky->ambient_occlusion && sky->min_occlusion < 1 &&
           frame->view == OMBRA_VIEW_COLOR && frame->opaque.drawn_count > 0;
}

bool set_up_sky(Renderer *renderer, Frame *frame)
{
    const Sky *sky = &frame->pose->sky;
    KeptSky *kept = &renderer->sky;
    if (frame->view != OMBRA_VIEW_COLOR)
        return true;
    if (sky->image && !kept->map) {
        double since = clock_seconds();
        kept->map = PICK_VARIANT(frame->context->desc.isa, prepare_sky_map)(&kept->arena, sky->image);
        if (!kept->map)
            return false;
        renderer_charge(renderer, PASS_SKY_MAP, &since);
    }
    frame->sky = eye_sky_of(sky, kept->map, &frame->camera);
    return true;
}

bool occlude_sky(Renderer *renderer, Frame *frame, Rect area)
{
    if (!sky_is_occluded(frame))
        return true;
    double since = clock_seconds();
    KeptSky *kept = &renderer->sky;
    ombra_isa isa = frame->context->desc.isa;
    if (frame->pose->sky.mobility != MOBILITY_MOVABLE && !kept->views) {
        kept->views = PICK_VARIANT(isa, draw_sky_views)(&kept->arena, frame->pose);
        if (!kept->views)
            return false;
    }
    bool ok = PICK_VARIANT(isa, find_occlusion)(frame, area, kept->views);
    renderer_charge(renderer, PASS_OCCLUSION, &since);
    return ok;
}
