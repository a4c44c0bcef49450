#include "render/glass.h"

static bool leave_out_glass(Arena *arena, Bins *bins)
{
    uint32_t *drawn = ARENA_RAW(arena, uint32_t, bins->drawn_count), count = 0;
    if (!drawn)
        return false;
    for (uint32_t i = 0; i < bins->drawn_count; i++)
        if (!material_is_glass(bins->instances[bins->drawn[i]].material))
            drawn[count++] = bins->drawn[i];
    bins->drawn = drawn;
    bins->drawn_count = count;
    return bins_fill(arena, &bins, 1);
}

/* A trace must see the shading, and skin needs more of a batch than is kept. */
static bool make_room_for_patches(Frame *frame)
{
    for (uint32_t i = 0; i < frame->opaque.drawn_count; i++)
        if (frame->opaque.instances[frame->opaque.drawn[i]].material->subsurface.enabled)
            return true;
    size_t count = (size_t)(frame->opaque.columns * frame->opaque.rows) * (TILE_PIXELS / PATCH_PIXELS);
    return frame->trace || (frame->kept_patches = ARENA_NEW(frame->arena, struct KeptPatch *, count));
}

bool draw_behind_glass(Renderer *renderer, Frame *frame, DrawRegion *draw)
{
    if (!plan_backdrop(frame->arena, &frame->layered, frame->region, &frame->backdrop))
        return false;
    if (!frame->backdrop.texels)
        return true;
    if (!make_room_for_patches(frame))
        return false;
    Pose pose = *frame->pose;
    if (pose.output.background == BACKGROUND_COLOR) /* it bypasses the tone curve, so glass adds it apart */
        pose.output.background = BACKGROUND_TRANSPARENT;
    Frame behind = *frame;
    behind.pose = &pose;
    behind.is_backdrop = true;
    behind.meter = NULL;
    behind.trace = NULL;
    behind.region = frame->backdrop.area;
    behind.image = backdrop_image(&frame->backdrop);
    if (!leave_out_glass(frame->arena, &behind.layered) || !draw(renderer, &behind))
        return false;
    double since = clock_seconds();
    bool ok = blur_backdrop(frame->context, &frame->backdrop, pose.output.background == BACKGROUND_SKY);
    renderer_charge(renderer, PASS_LAYERS, &since);
    return ok;
}
