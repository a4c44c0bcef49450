/* A stationary sky is part of the base pass: it goes through the light accumulator, which takes the luminance
 * of the diffuse light before it pre-exposes anything. */
#include "passes/passes.h"
#include "shading/sky_light.h"

void add_stationary_sky(const Frame *frame, const Occlusion *occlusion, Batch *batch)
{
    const Sky *sky = &frame->pose->sky;
    if (!sky->present || sky->mobility == MOBILITY_MOVABLE)
        return;
    SkyLight lights[BATCH_VECTORS];
    find_sky_light(&frame->sky, occlusion, (Float3){0, 0, 0}, batch, lights);
    for (int v = 0; v < batch->vector_count; v++)
        if (v_any(batch->lit[v]))
            accumulate(batch, v, batch->lit[v], lights[v].diffuse, lights[v].specular, frame->pre_exposure);
}
