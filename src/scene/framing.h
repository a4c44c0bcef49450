/* Measuring a scene, and placing a camera that sees all of it. Shadow catchers do not count. */
#pragma once

#include "scene/pose.h"

/* A prime, so that the halves and thirds at which vertices tend to lie are not boundaries. */
enum { OUTLINE_SLABS = 61 };

/* A stack of discs about the vertical axis through the middle of the bounds. It looks the same from every
 * azimuth, so a turntable's framing is fixed. */
typedef struct Outline {
    Box bounds;
    double radius_squared[OUTLINE_SLABS]; /* from the bottom up */
    bool filled[OUTLINE_SLABS];
} Outline;

/* Around the vertices themselves, where Pose.bounds is around rotated boxes. */
Box pose_tight_bounds(const Pose *pose);

/* The diagonal of an object among the smaller ones, so that a large floor does not count. Positive. */
bool pose_typical_size(const Pose *pose, Context *context, double *size);

/* Widens the discs, within bounds that are already set. */
void outline_add(Outline *outline, const Pose *pose);

/* Gives an outline around nothing, or around a point, a size that can be framed. */
void outline_finish(Outline *outline);

typedef struct Orbit {
    double azimuth, elevation, zoom, aspect;
    bool orthographic;
} Orbit;

/* Places a camera whose fov is set, and fills in its ortho_height if that is wanted and 0. `target` may be
 * NULL. */
void outline_frame(const Outline *outline, const Orbit *orbit, const Vec3 *target, Camera *camera);
