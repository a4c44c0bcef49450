/* How much of a light arrives at a point, and from where. */
#pragma once

#include "shading/light.h"
#include "simd/float3.h"

/* sat(1 - (d / radius)^4), which takes the inverse square law to zero at the radius. */
LANE_FUNCTION vfloat radius_window(const EyeLight *light, vfloat distance2)
{
    vfloat share2 = distance2 * light->per_radius2;
    return v_max(v_fma(share2, -share2, 1.0f), 0.0f);
}

/* sat((cos a - cos outer) / (cos inner - cos outer))^2 */
LANE_FUNCTION vfloat spot_cone(const EyeLight *light, vfloat3 to_light)
{
    vfloat cone = v_saturate(
        v_fma(v3_dot(to_light, v3_splat(light->direction)), -light->cone_scale, light->cone_offset));
    return cone * cone;
}

typedef struct Arrival {
    vfloat3 to_light; /* unit */
    vfloat strength;  /* the illuminance on a surface that faces the light, per unit of its intensity */
} Arrival;

LANE_FUNCTION Arrival arrival_at(const EyeLight *light, vfloat3 position)
{
    if (light->type == LIGHT_DIRECTIONAL)
        return (Arrival){v3_scale(v3_splat(light->direction), -1.0f), v_splat(1.0f)};
    vfloat3 to_light = v3_sub(v3_splat(light->position), position);
    vfloat distance2 = v_max(v3_dot(to_light, to_light), 1e-24f), per_distance = 1.0f / v_sqrt(distance2);
    Arrival arrival = {v3_scale(to_light, per_distance),
                       radius_window(light, distance2) * (per_distance * per_distance)};
    if (light->type == LIGHT_SPOT)
        arrival.strength *= spot_cone(light, arrival.to_light);
    return arrival;
}
