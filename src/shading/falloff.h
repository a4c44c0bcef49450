/* How much of a light arrives at a point, and from where. */
#pragma once

#include "shading/light.h"
#include "simd/float3.h"

/* sat(1 - (d / radius)^4) / d^2: the inverse square law, taken to zero at the radius. */
LANE_FUNCTION vfloat distance_falloff(const EyeLight *light, vfloat distance2, vfloat per_distance)
{
    return v_max(v_fma(distance2 * light->per_radius2, -light->per_radius2, per_distance * per_distance),
                 0.0f);
}

/* sat((cos a - cos outer) / (cos inner - cos outer))^2 */
LANE_FUNCTION vfloat spot_cone(const EyeLight *light, vfloat cosine)
{
    vfloat cone = v_saturate(v_fma(cosine, light->cone_scale, light->cone_offset));
    return cone * cone;
}

typedef struct Arrival {
    vfloat3 to_light;    /* of any length, */
    vfloat per_distance; /* and 1 over that */
    vfloat strength;     /* the illuminance on a surface that faces the light, per unit of its intensity */
} Arrival;

/* Between a unit vector and the direction to the light. */
LANE_FUNCTION vfloat cosine_to_light(Arrival arrival, vfloat3 unit)
{
    return v3_dot(unit, arrival.to_light) * arrival.per_distance;
}

/* 1 plus that. */
LANE_FUNCTION vfloat agreement_with_light(Arrival arrival, vfloat3 unit)
{
    return v_fma(v3_dot(unit, arrival.to_light), arrival.per_distance, 1.0f);
}

LANE_FUNCTION vfloat3 direction_to_light(Arrival arrival)
{
    return v3_scale(arrival.to_light, arrival.per_distance);
}

LANE_FUNCTION Arrival arrival_at(const EyeLight *light, vfloat3 position)
{
    vfloat3 backwards = v3_scale(v3_splat(light->direction), -1.0f);
    if (light->type == LIGHT_DIRECTIONAL)
        return (Arrival){backwards, v_splat(1.0f), v_splat(1.0f)};
    vfloat3 d = v3_sub(v3_splat(light->position), position);
    vfloat distance2 = v_fma(d.x, d.x, v_fma(d.y, d.y, v_fma(d.z, d.z, 1e-24f)));
    vfloat per_distance = 1.0f / v_sqrt(distance2);
    Arrival arrival = {d, per_distance, distance_falloff(light, distance2, per_distance)};
    if (light->type == LIGHT_SPOT)
        arrival.strength *= spot_cone(light, cosine_to_light(arrival, backwards));
    return arrival;
}

/* ---- Whether a light may reach anything in a box of the eye's space ---- */

/* For a light in each lane. */
LANE_FUNCTION vmask in_range_of_box(vfloat3 position, vfloat per_radius2, Float3 low, Float3 high)
{
    vfloat3 gap = v3_sub(position, v3_min(v3_max(position, v3_splat(low)), v3_splat(high)));
    return v_not(v_greater(v3_dot(gap, gap) * per_radius2, 1.001f));
}

/* The sphere around the box, against the side of a spot's cone. Other lights shine all round. */
LANE_FUNCTION bool cone_meets_box(const EyeLight *light, Float3 low, Float3 high)
{
    if (light->type != LIGHT_SPOT)
        return true;
    Box box = {to_vec3(low), to_vec3(high)};
    Vec3 to_centre = vec3_sub(box_centre(box), to_vec3(light->position)), half = box_half_size(box);
    double along = vec3_dot(to_centre, to_vec3(light->direction)), distance2 = vec3_dot(to_centre, to_centre);
    double beyond =
        light->outer_cosine * sqrt(real_max(distance2 - along * along, 0)) - light->outer_sine * along;
    return beyond <= 0 || beyond * beyond < 1.1 * vec3_dot(half, half) + 1e-4 * distance2;
}

static inline bool light_reaches_box(const EyeLight *light, Float3 low, Float3 high)
{
    return v_any(in_range_of_box(v3_splat(light->position), v_splat(light->per_radius2), low, high)) &&
           cone_meets_box(light, low, high);
}
