/* What a transmissive material does to a ray, as far as that is the same all over an instance. */
#pragma once

#include "scene/pose.h"

/* How far ordinary glass at its roughest spreads what lies behind it, in heights of the picture. The truth
 * depends on how far behind that is. */
static const float BLUR_OF_GLASS = 0.2f;

/* An ior of 0 stands for an infinite one. */
static inline float per_ior_of(const Material *material)
{
    return material->ior >= 1 ? 1 / material->ior : 0;
}

/* A tilted facet turns a ray by 1 - 1 / ior of its tilt, which is a third for ordinary glass. */
static inline float blur_of_roughest(const Material *material)
{
    return BLUR_OF_GLASS * 3 * (1 - per_ior_of(material));
}

/* In metres, before its map. An uneven scale counts as its mean. */
static inline float greatest_thickness(const Instance *instance)
{
    const Affine *m = &instance->to_world;
    double scale = (vec3_length(m->x) + vec3_length(m->y) + vec3_length(m->z)) / 3;
    return (float)real_min(instance->material->thickness * scale, 1e30);
}
