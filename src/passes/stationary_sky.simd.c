/* A stationary sky is part of the base pass: it goes through the light accumulator, which takes the luminance
 * of the diffuse light before it pre-exposes anything. */
#include "passes/passes.h"
#include "shading/sky_light.h"

void add_stationary_sky(const Frame *frame, const Occlusion *occlusion, Batch *batch)
{
    const Sky *sky = &frame->pose->sky;
    if (!sky->present || sky->mobility == MOBILITY_MOVABLE)
        return;
    Openness open[BATCH_VECTORS];
    if (occlusion)
        look_up_occlusion(occlusion, batch, open);
    for (int v = 0; v < batch->vector_count; v++) {
        const Surface *s = &batch->surfaces[v];
        vmask lit = has_trait(s, TRAIT_LIT);
        if (!v_any(lit))
            continue;
        SkyLight light =
            sky_light(&frame->sky, batch, v, occlusion ? open[v] : wide_open(s), (Float3){0, 0, 0});
        accumulate(&batch->scene[v], lit, light.diffuse, light.specular, frame->pre_exposure);
    }
}
