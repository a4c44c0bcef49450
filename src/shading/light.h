/* A light as the camera sees it, in the floats that kernels use. */
#pragma once

#include "raster/view.h"

typedef struct EyeLight {
    const Light *source;
    LightType type;
    Float3 position, direction; /* in the eye's space */
    Float3 color;               /* times the intensity */
    float per_radius2;          /* 0 if it is unbounded */
    float cone_scale, cone_offset;
    float outer_cosine, outer_sine;
    Rect on_screen; /* the pixels that it can reach */
} EyeLight;

EyeLight eye_light_of(const Light *light, const View *camera);

static inline float gap_to_range(float x, float low, float high)
{
    float above_low = x > low ? x : low;
    return x - (above_low < high ? above_low : high);
}

/* Whether it may reach anything in a box of the eye's space. */
static inline bool light_reaches_box(const EyeLight *light, Float3 low, Float3 high)
{
    Float3 p = light->position;
    float x = gap_to_range(p.x, low.x, high.x), y = gap_to_range(p.y, low.y, high.y),
          z = gap_to_range(p.z, low.z, high.z);
    if ((x * x + y * y + z * z) * light->per_radius2 > 1.001f)
        return false;
    if (light->type != LIGHT_SPOT)
        return true;
    /* The sphere around the box, against the side of the cone. */
    Box box = {to_vec3(low), to_vec3(high)};
    Vec3 to_centre = vec3_sub(box_centre(box), to_vec3(p)), half = box_half_size(box);
    double along = vec3_dot(to_centre, to_vec3(light->direction)), distance2 = vec3_dot(to_centre, to_centre);
    double beyond =
        light->outer_cosine * sqrt(real_max(distance2 - along * along, 0)) - light->outer_sine * along;
    return beyond <= 0 || beyond * beyond < 1.1 * vec3_dot(half, half) + 1e-4 * distance2;
}
