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
    if (output->background == BACKGROUND_SKY && frame->sky.map) {
        show_sky_image(frame, batch);
        return;
    }
    for (int v = 0; v < batch->vector_count; v++) {
        vmask surface = has_trait(&batch->surfaces[v], TRAIT_SURFACE);
        if (v_all(surface))
            continue;
        vfloat3 color = {0};
        if (output->background == BACKGROUND_COLOR) {
            color = v3_splat(output->background_color);
        } else if (output->background == BACKGROUND_SKY) {
            vfloat3 direction = v3_normalize(ray_through(frame->lens, batch->x[v], batch->y[v]).direction);
            color = v3_scale(sky_radiance(&frame->sky, direction, v_splat(0.0f)), frame->pre_exposure);
        }
        batch->scene[v].color = v3_select(surface, batch->scene[v].color, color);
    }
}
