/* What shows where there is no surface. */
#include "passes/passes.h"
#include "shading/hit.h"

static void show_sky_image(const Frame *frame, Batch *batch)
{
    static const vfloat sharp[BATCH_VECTORS];
    vfloat3 directions[BATCH_VECTORS], radiance[BATCH_VECTORS];
    int vectors[BATCH_VECTORS], count = 0;
    for (int v = 0; v < batch->vector_count; v++) {
        if (v_all(has_trait(&batch->surfaces[v], TRAIT_SURFACE)))
            continue;
        directions[count] = ray_through(frame->lens, batch->x[v], batch->y[v]).direction;
        vectors[count++] = v;
    }
    if (count)
        map_radiance(&frame->sky, count, directions, sharp, radiance);
    for (int i = 0; i < count; i++) {
        vfloat3 *color = &batch->scene[vectors[i]].color;
        *color = v3_select(has_trait(&batch->surfaces[vectors[i]], TRAIT_SURFACE), *color,
                           v3_scale(radiance[i], frame->pre_exposure));
    }
}

void add_background(const Frame *frame, Batch *batch)
{
    const Output *output = &frame->pose->output;
    if (batch->all_lit && !batch->has_catchers)
        return;
    if (output->background == BACKGROUND_SKY && frame->sky.map) {
        show_sky_image(frame, batch);
        return;
    }
    EyeSky sky = frame->sky; /* copies, which the compiler knows that the loop does not change */
    Lens lens = frame->lens;
    float pre_exposure = frame->pre_exposure;
    bool shows_sky = output->background == BACKGROUND_SKY;
    vfloat3 color =
        output->background == BACKGROUND_COLOR ? v3_splat(output->background_color) : (vfloat3){0};
    for (int v = 0, count = batch->vector_count; v < count; v++) {
        vmask surface = has_trait(&batch->surfaces[v], TRAIT_SURFACE);
        if (v_all(surface))
            continue;
        if (shows_sky) {
            vfloat height = -height_of(&sky, view_through(lens, batch->x[v], batch->y[v]));
            color = v3_scale(gradient_radiance(&sky, height, v_splat(1.0f)), pre_exposure);
        }
        v3_store_where(&batch->scene[v].color, v_not(surface), color);
    }
}
