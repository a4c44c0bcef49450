/* An oracle for shadows and occlusion: exact spheres and boxes, in doubles. It shares no code with src/. */
#pragma once

#include <stdbool.h>

typedef struct Point {
    double x, y, z;
} Point;

typedef struct Solid {
    bool is_sphere;
    Point centre, size; /* full extents; a box of no height is a floor */
} Solid;

typedef struct Solids {
    const Solid *all;
    int count;
} Solids;

typedef struct RayHit {
    int solid; /* -1: none */
    double distance;
    Point point, normal;
} RayHit;

/* a + b t */
Point point_along(Point a, Point b, double t);
double point_dot(Point a, Point b);
Point point_unit(Point a);

/* The first surface along a unit direction, beyond a micrometre. */
RayHit cast_ray(Solids solids, Point from, Point direction);

/* The unit direction through the image position (x, y), for a camera with y up and a vertical field of view
 * in degrees. */
Point camera_ray(Point eye, Point target, double fov, int width, int height, double x, double y);

/* The solids as the members of a scene's "objects", all of one material. */
const char *solids_as_objects(Solids solids, const char *material);
