#include "support/ray_caster.h"

#include <math.h>

#include "support/test.h"

Point point_along(Point a, Point b, double t)
{
    return (Point){a.x + b.x * t, a.y + b.y * t, a.z + b.z * t};
}

double point_dot(Point a, Point b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

Point point_unit(Point a)
{
    return point_along((Point){0, 0, 0}, a, 1 / sqrt(point_dot(a, a)));
}

static void consider(RayHit *best, int solid, double distance, Point normal)
{
    if (distance > 1e-6 && distance < best->distance)
        *best = (RayHit){.solid = solid, .distance = distance, .normal = normal};
}

static void meet_sphere(RayHit *best, int solid, double radius, Point from, Point direction)
{
    double b = point_dot(from, direction), root = sqrt(b * b - point_dot(from, from) + radius * radius);
    for (int side = -1; side <= 1; side += 2)
        consider(best, solid, side * root - b, point_unit(point_along(from, direction, side * root - b)));
}

static void meet_box(RayHit *best, int solid, Point size, Point from, Point direction)
{
    static const Point faces[6] = {{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}};
    for (int i = 0; i < 6; i++) {
        double t = (fabs(point_dot(size, faces[i])) / 2 - point_dot(from, faces[i])) /
                   point_dot(direction, faces[i]);
        Point p = point_along(from, direction, t);
        if (fabs(p.x) <= size.x / 2 + 1e-9 && fabs(p.y) <= size.y / 2 + 1e-9 &&
            fabs(p.z) <= size.z / 2 + 1e-9)
            consider(best, solid, t, faces[i]);
    }
}

RayHit cast_ray(Solids solids, Point from, Point direction)
{
    RayHit best = {.solid = -1, .distance = INFINITY};
    for (int i = 0; i < solids.count; i++) {
        const Solid *solid = &solids.all[i];
        Point local = point_along(from, solid->centre, -1);
        if (solid->is_sphere)
            meet_sphere(&best, i, solid->size.x / 2, local, direction);
        else
            meet_box(&best, i, solid->size, local, direction);
    }
    best.point = point_along(from, direction, best.distance);
    return best;
}

Point camera_ray(Point eye, Point target, double fov, int width, int height, double x, double y)
{
    Point forward = point_unit(point_along(target, eye, -1)),
          right = point_unit((Point){-forward.z, 0, forward.x});
    Point up = point_unit(point_along((Point){0, 1, 0}, forward, -forward.y));
    double per_pixel = tan(fov * M_PI / 360) / (height / 2.0);
    return point_unit(point_along(point_along(forward, right, (x - width / 2.0) * per_pixel), up,
                                  (height / 2.0 - y) * per_pixel));
}

const char *solids_as_objects(Solids solids, const char *material)
{
    const char *text = "";
    for (int i = 0; i < solids.count; i++) {
        Point at = solids.all[i].centre, size = solids.all[i].size;
        const char *shape = solids.all[i].is_sphere ? "sphere" : size.y > 0 ? "box" : "plane";
        const char *height = size.y > 0 ? arena_print(test_arena(), "%.17g, ", size.y) : "";
        text = arena_print(test_arena(),
                           "%s\"solid%d\": {\"shape\": \"%s\", \"size\": [%.17g, %s%.17g], "
                           "\"position\": [%.17g, %.17g, %.17g], \"material\": \"%s\"},\n",
                           text, i, shape, size.x, height, size.z, at.x, at.y, at.z, material);
    }
    return text;
}
