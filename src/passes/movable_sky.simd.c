/* A movable sky is a pass of its own, after the lights. It adds to the scene colour itself, and this is where
 * Unreal Engine 4 applied the pre-exposure twice. */
#include "passes/passes.h"
#include "shading/sky_light.h"

/* The scene colour C is pre-exposed. The diffuse luminance A beside it must not be, because the skin pass
 * multiplies it by P to compare it with C.
 *
 * The bug takes the luminance after pre-exposing. The sky's share of A is then multiplied by P twice, so for
 * P < 1 skin takes most of its diffuse light for specular, which never gets the skin's colour. */
LANE_FUNCTION SceneColor pre_expose(SkyLight light, float pre_exposure, bool double_pre_exposure_bug)
{
    vfloat3 pre_exposed_diffuse = v3_scale(light.diffuse, pre_exposure);
    return (SceneColor){.color = v3_step(pre_exposed_diffuse, light.specular, pre_exposure),
                        .diffuse_luminance =
                            luminance(double_pre_exposure_bug ? pre_exposed_diffuse : light.diffuse)};
}

void add_movable_sky(const Frame *frame, const Occlusion *occlusion, Batch *batch)
{
    const Sky *sky = &frame->pose->sky;
    if (!sky->present || sky->mobility != MOBILITY_MOVABLE)
        return;
    SkyLight lights[BATCH_VECTORS];
    find_sky_light(&frame->sky, occlusion, sky->occlusion_tint, batch, lights);
    float pre_exposure = frame->pre_exposure;
    bool bug = frame->pose->exposure.double_pre_exposure_bug, has_skin = batch->has_skin;
    for (int v = 0, count = batch->vector_count; v < count; v++) {
        vmask lit = batch->lit[v];
        if (!v_any(lit))
            continue;
        SceneColor added = pre_expose(lights[v], pre_exposure, bug), *scene = &batch->scene[v];
        TRACE(batch, v, lit, TERM_SKY_ADDED_LUMINANCE, added.diffuse_luminance);
        v3_store_where(&scene->color, lit, v3_add(scene->color, added.color));
        if (has_skin)
            v_store_where(&scene->diffuse_luminance, lit, scene->diffuse_luminance + added.diffuse_luminance);
    }
}
