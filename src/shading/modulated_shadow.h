/* Unreal Engine 3's modulated shadow, which leaves its light alone and multiplies the finished colour by
 *
 *     mix(1, mod_shadow_color, alpha F A (1 - s)) */
#pragma once

#include "shading/falloff.h"
#include "shading/surface.h"
#include "simd/functions.h"

/* How much of the shadow reaches a receiver `distance` from a point light. An exponent of 1 is linear; higher
 * ones end the shadow sooner. */
LANE_FUNCTION vfloat radial_falloff(vfloat distance, float radius, float exponent)
{
    return v_pow(v_saturate(1.0f - distance / radius), exponent);
}

/* A: it keeps the shadow within its light's reach. */
LANE_FUNCTION vfloat modulated_falloff(const EyeLight *light, vfloat3 position)
{
    if (light->type == LIGHT_DIRECTIONAL)
        return v_splat(1.0f);
    vfloat3 to_light = v3_sub(v3_splat(light->position), position);
    vfloat falloff = radial_falloff(v3_length(to_light), (float)light->source->radius,
                                    light->source->shadow_falloff_exponent);
    return light->type == LIGHT_SPOT
               ? falloff * spot_cone(light, -v3_dot(v3_normalize(to_light), v3_splat(light->direction)))
               : falloff;
}

/* `modulate` lands on every surface. `modulate_better` spares what glows and what is turned from the light.
 */
LANE_FUNCTION vmask receives_modulated_shadow(const EyeLight *light, const Surface *s)
{
    vmask surface = has_trait(s, TRAIT_SURFACE);
    if (light->source->shadow_mode != SHADOW_MODULATE_BETTER || !v_any(surface))
        return surface;
    return surface & v_at_most(v3_largest(s->material->emissive), 1.0f) &
           v_greater(v3_dot(s->normal, arrival_at(light, s->position).to_light), 0.0f);
}

/* `strength` is alpha F A (1 - s). */
LANE_FUNCTION vfloat3 modulated_factor(Float3 shadow_color, vfloat strength)
{
    return v3_mix(v3_grey(v_splat(1.0f)), v3_splat(shadow_color), strength);
}

/* The diffuse luminance follows the colour's, which keeps the diffuse share that skin is scattered by. */
LANE_FUNCTION void modulate(Batch *batch, int v, vmask where, vfloat3 factor)
{
    SceneColor *scene = &batch->scene[v];
    vfloat3 color = v3_mul(scene->color, factor);
    vfloat before = luminance(scene->color);
    if (batch->has_skin)
        scene->diffuse_luminance *=
            v_select(where & v_greater(before, 0.0f), luminance(color) / before, 1.0f);
    scene->color = v3_select(where, color, scene->color);
}
