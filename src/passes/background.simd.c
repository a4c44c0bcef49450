/* What shows where there is no surface. */
#include "passes/passes.h"
#include "shading/hit.h"

void add_background(const Frame *frame, Batch *batch)
{
    const Output *output = &frame->pose->output;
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
