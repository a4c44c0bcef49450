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

/* Whether it may reach anything in a box of the eye's space. */
static inline bool light_reaches_box(const EyeLight *light, Float3 low, Float3 high)
{
    Box box = {to_vec3(low), to_vec3(high)};
    Vec3 at = to_vec3(light->position), gap = vec3_sub(at, vec3_max(box.low, vec3_min(at, box.high)));
    if (!(vec3_dot(gap, gap) * light->per_radius2 < 1.001))
        return false;
    if (light->type != LIGHT_SPOT)
        return true;
    /* The sphere around the box, against the side of the cone. */
    Vec3 to_centre = vec3_sub(box_centre(box), at), half = box_half_size(box);
    double along = vec3_dot(to_centre, to_vec3(light->direction)), distance2 = vec3_dot(to_centre, to_centre);
    double beyond =
        light->outer_cosine * sqrt(real_max(distance2 - along * along, 0)) - light->outer_sine * along;
    return beyond <= 0 || beyond * beyond < 1.1 * vec3_dot(half, half) + 1e-4 * distance2;
}
