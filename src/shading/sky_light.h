/* What a surface does with the sky's light. The stationary and the movable sky both use this. */
#pragma once

#include "shading/occlusion.h"
#include "shading/sky.h"
#include "shading/split_sum.h"
#include "shading/trace.h"

/* Not pre-exposed. */
typedef struct SkyLight {
    vfloat3 diffuse, specular;
} SkyLight;

/* What a coat and a sheen reflect of the whole sky. */
#define lobes_under_sky VARIANT(lobes_under_sky)
vfloat3 lobes_under_sky(const EyeSky *sky, const Batch *batch, int vector);

/* `fill` is the irradiance over pi that comes from where the sky is hidden. */
LANE_FUNCTION SkyLight sky_light(const EyeSky *sky, const Batch *batch, int vector, Openness open,
                                 Float3 fill)
{
    const Surface *s = &batch->surfaces[vector];
    vfloat3 albedo = specular_albedo(s->f0, s->f90, v3_dot(s->normal, s->view), s->roughness);
    vfloat3 irradiance = v3_scale(sky_irradiance(sky, open.normal), open.diffuse * s->occlusion);
    irradiance = v3_step(irradiance, v3_splat(fill), 1.0f - open.visibility);
    vfloat3 color = v3_mul(s->diffuse_color, v3_sub(v3_grey(v_splat(1.0f)), albedo));
    vfloat3 mirrored = v3_mul(albedo, sky_reflection(sky, s->normal, s->view, s->roughness));
    if (batch->has_lobes)
        mirrored = v3_add(mirrored, lobes_under_sky(sky, batch, vector));
    SkyLight light = {v3_mul(color, irradiance), v3_scale(mirrored, open.visibility * s->occlusion)};
    TRACE(batch, vector, has_trait(s, TRAIT_LIT), TERM_SKY_VISIBILITY, open.visibility);
    TRACE(batch, vector, has_trait(s, TRAIT_LIT), TERM_SKY_NORMAL, open.normal);
    TRACE(batch, vector, has_trait(s, TRAIT_LIT), TERM_SKY_IRRADIANCE, irradiance);
    TRACE(batch, vector, has_trait(s, TRAIT_LIT), TERM_SKY_DIFFUSE, light.diffuse);
    TRACE(batch, vector, has_trait(s, TRAIT_LIT), TERM_SKY_SPECULAR, light.specular);
    TRACE(batch, vector, has_trait(s, TRAIT_LIT), TERM_SKY_LUMINANCE, luminance(light.diffuse));
    return light;
}
