/* Where a light's maps look from. Each view has `margin` texels all round besides its `resolution`, for the
 * filter. */
#pragma once

#include "shadows/shadow.h"

typedef struct MapSize {
    int resolution, margin;
} MapSize;

/* The axes of a directional light's maps, at the world's origin. */
static inline Affine sun_axes(const Light *light)
{
    return affine_look((Vec3){0, 0, 0}, light->direction, (Vec3){0, 1, 0});
}

/* The box around some instances, along those axes. */
Box box_along_axes(const Affine *axes, const Instance *instances, const uint32_t *chosen, uint32_t count);

/* An orthographic view down -z of `axes` that holds `box`, which is in their space. */
View fit_box(const Affine *axes, Box box, MapSize size);

/* A view from `position` that holds the cone around `direction` whose half angle has this tangent. */
View fit_cone(Vec3 position, Vec3 direction, double tangent, double near, MapSize size);

MapViews fit_cube(Vec3 position, double near, MapSize size);

/* A directional light's maps around the camera, for casters within `box` along `axes`. `count` 0 lets the
 * view choose. */
MapViews fit_cascades(const Pose *pose, const Affine *axes, Box box, int count, MapSize size);

/* A point or spot light's maps, for casters within `bounds`. */
MapViews fit_local_light(const Light *light, Box bounds, MapSize size);
