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

LANE_FUNCTION vfloat height_of(const EyeSky *sky, vfloat3 direction)
{
    return v3_dot(direction, v3_splat(sky->up));
}

/* Any mean of a gradient is the gradient at the mean direction: the lobe's axis times its mean cosine. */
LANE_FUNCTION vfloat3 gradient_radiance(const EyeSky *sky, vfloat height, vfloat mean_cosine)
{
    return v3_step(v3_splat(sky->horizon), v3_splat(sky->rise), height * mean_cosine);
}

LANE_FUNCTION vfloat3 gradient_irradiance(const EyeSky *sky, vfloat3 normal)
{
    return gradient_radiance(sky, height_of(sky, normal), v_splat(2.0f / 3));
}

/* A fit, within 0.01, to the specular lobe's mean cosine: from 1 for a mirror to 2/3. */
LANE_FUNCTION vfloat mean_cosine_of(vfloat roughness)
{
    static const float fit[] = {1, -0.4361f, -0.6384f, 1.4811f, -0.7437f};
    return v_polynomial(roughness * roughness, fit, 5);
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
    return gradient_radiance(sky, height_of(sky, direction), mean_cosine_of(roughness));
}

/* E(n): the irradiance over pi. For a gradient, all but four of the nine harmonics are zero. */
LANE_FUNCTION vfloat3 sky_irradiance(const EyeSky *sky, vfloat3 normal)
{
    if (sky->map) {
        vfloat3 towards = normal, irradiance;
        map_irradiance(sky, &towards, &irradiance);
        return irradiance;
    }
    return gradient_irradiance(sky, normal);
}

/* A rough lobe leans from the mirror's direction towards the normal (Lagarde and de Rousiers 2014). */
typedef struct LobeAxis {
    vfloat of_normal, of_view;
} LobeAxis;

LANE_FUNCTION LobeAxis lobe_axis(vfloat n_v, vfloat roughness)
{
    vfloat lean = roughness * roughness * roughness, keep = 1.0f - lean;
    return (LobeAxis){v_fma(n_v, keep + keep, lean), -keep};
}

LANE_FUNCTION vfloat3 lobe_direction(vfloat3 normal, vfloat3 view, vfloat roughness)
{
    LobeAxis axis = lobe_axis(v3_dot(normal, view), roughness);
    return v3_step(v3_scale(view, axis.of_view), normal, axis.of_normal);
}

/* What a surface mirrors of a gradient, for which only the axis's height counts. */
LANE_FUNCTION vfloat3 gradient_reflection(const EyeSky *sky, vfloat3 normal, vfloat3 view, vfloat n_v,
                                          vfloat roughness)
{
    LobeAxis axis = lobe_axis(n_v, roughness);
    return gradient_radiance(
        sky, v_fma(height_of(sky, normal), axis.of_normal, height_of(sky, view) * axis.of_view),
        mean_cosine_of(roughness));
}
