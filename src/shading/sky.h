/* The light that comes from the sky. Directions are in the eye's space. */
#pragma once

#include "raster/view.h"
#include "shading/sky_map.h"
#include "simd/float3.h"
#include "simd/functions.h"

/* All zeros is a black sky. */
typedef struct EyeSky {
    /* A gradient's radiance is horizon + rise x (direction.up). */
    Float3 horizon, rise, up;

    const SkyMap *map; /* NULL for a gradient */
    Matrix to_map;
    float intensity;
} EyeSky;

EyeSky eye_sky_of(const Sky *sky, const SkyMap *map, const View *camera);

/* On a surface that faces up and sees the whole sky. */
Float3 illuminance_from_above(const EyeSky *sky);

/* For up to BATCH_VECTORS vectors. */
#define map_radiance VARIANT(map_radiance)
void map_radiance(const EyeSky *sky, int count, const vfloat3 *directions, const vfloat *roughness,
                  vfloat3 *radiance);

#define map_irradiance VARIANT(map_irradiance)
void map_irradiance(const EyeSky *sky, const vfloat3 *normal, vfloat3 *irradiance);

/* Any mean of a gradient is the gradient at the mean direction. */
LANE_FUNCTION vfloat3 gradient_radiance(const EyeSky *sky, vfloat3 axis, vfloat mean_cosine)
{
    return v3_step(v3_splat(sky->horizon), v3_splat(sky->rise),
                   v3_dot(axis, v3_splat(sky->up)) * mean_cosine);
}

/* The mean radiance over the specular lobe around a unit direction. At roughness 0 it is the sky itself. */
LANE_FUNCTION vfloat3 sky_radiance(const EyeSky *sky, vfloat3 direction, vfloat roughness)
{
    if (sky->map) {
        vfloat3 towards = direction, radiance;
        vfloat blur = roughness;
        map_radiance(sky, 1, &towards, &blur, &radiance);
        return radiance;
    }
    /* A fit, within 0.01, to the lobe's mean cosine: from 1 for a mirror to 2/3. */
    static const float mean_cosine[] = {1, -0.4361f, -0.6384f, 1.4811f, -0.7437f};
    return gradient_radiance(sky, direction, v_polynomial(roughness * roughness, mean_cosine, 5));
}

/* E(n): the irradiance over pi. For a gradient, all but four of the nine harmonics are zero. */
LANE_FUNCTION vfloat3 sky_irradiance(const EyeSky *sky, vfloat3 normal)
{
    if (sky->map) {
        vfloat3 towards = normal, irradiance;
        map_irradiance(sky, &towards, &irradiance);
        return irradiance;
    }
    return gradient_radiance(sky, normal, v_splat(2.0f / 3));
}

/* A rough lobe leans from the mirror's direction towards the normal (Lagarde and de Rousiers 2014). */
LANE_FUNCTION vfloat3 lobe_direction(vfloat3 normal, vfloat3 view, vfloat roughness)
{
    vfloat n_v = v3_dot(normal, view), lean = roughness * roughness * roughness, keep = 1.0f - lean;
    return v3_step(v3_scale(view, -keep), normal, v_fma(n_v + n_v, keep, lean));
}

/* What a surface mirrors. */
LANE_FUNCTION vfloat3 sky_reflection(const EyeSky *sky, vfloat3 normal, vfloat3 view, vfloat roughness)
{
    return sky_radiance(sky, lobe_direction(normal, view, roughness), roughness);
}
