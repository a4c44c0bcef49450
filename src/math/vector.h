/* Vectors and boxes. The world is in doubles; kernels get floats, relative to the camera. */
#pragma once

#include <stdbool.h>

#include "math/scalar.h"

typedef struct Vec3 {
    double x, y, z;
} Vec3;

/* A vector as meshes and kernels store it, or a linear colour. */
typedef struct Float3 {
    float x, y, z;
} Float3;

typedef struct Box {
    Vec3 low, high;
} Box;

typedef struct Sphere {
    Vec3 centre;
    double radius;
} Sphere;

static inline Float3 to_float3(Vec3 v)
{
    return (Float3){(float)v.x, (float)v.y, (float)v.z};
}

static inline Vec3 to_vec3(Float3 v)
{
    return (Vec3){v.x, v.y, v.z};
}

static inline Vec3 vec3_add(Vec3 a, Vec3 b)
{
    return (Vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline Vec3 vec3_sub(Vec3 a, Vec3 b)
{
    return (Vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline Vec3 vec3_scale(Vec3 v, double s)
{
    return (Vec3){v.x * s, v.y * s, v.z * s};
}

/* from + direction x distance */
static inline Vec3 vec3_step(Vec3 from, Vec3 direction, double distance)
{
    return vec3_add(from, vec3_scale(direction, distance));
}

static inline double vec3_dot(Vec3 a, Vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline Vec3 vec3_cross(Vec3 a, Vec3 b)
{
    return (Vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double vec3_length(Vec3 v)
{
    return sqrt(vec3_dot(v, v));
}

/* The zero vector stays zero. */
static inline Vec3 vec3_normalize(Vec3 v)
{
    double length = vec3_length(v);
    return length > 0 ? (Vec3){v.x / length, v.y / length, v.z / length} : v;
}

static inline Vec3 vec3_min(Vec3 a, Vec3 b)
{
    return (Vec3){real_min(a.x, b.x), real_min(a.y, b.y), real_min(a.z, b.z)};
}

static inline Vec3 vec3_max(Vec3 a, Vec3 b)
{
    return (Vec3){real_max(a.x, b.x), real_max(a.y, b.y), real_max(a.z, b.z)};
}

static inline Vec3 vec3_abs(Vec3 v)
{
    return (Vec3){fabs(v.x), fabs(v.y), fabs(v.z)};
}

static inline Box box_empty(void)
{
    return (Box){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
}

static inline bool box_is_empty(Box box)
{
    return !(box.low.x <= box.high.x);
}

static inline Box box_union(Box a, Box b)
{
    return (Box){vec3_min(a.low, b.low), vec3_max(a.high, b.high)};
}

static inline Box box_with_point(Box box, Vec3 point)
{
    return box_union(box, (Box){point, point});
}

static inline Vec3 box_centre(Box box)
{
    return vec3_scale(vec3_add(box.low, box.high), 0.5);
}

static inline Vec3 box_half_size(Box box)
{
    return vec3_scale(vec3_sub(box.high, box.low), 0.5);
}

static inline double box_longest_side(Box box)
{
    Vec3 size = vec3_sub(box.high, box.low);
    return real_max(size.x, real_max(size.y, size.z));
}

/* Bit 0 of `corner` picks the high x, bit 1 the high y, bit 2 the high z. */
static inline Vec3 box_corner(Box box, int corner)
{
    return (Vec3){corner & 1 ? box.high.x : box.low.x, corner & 2 ? box.high.y : box.low.y,
                  corner & 4 ? box.high.z : box.low.z};
}

/* 0 inside the box. */
static inline double box_distance(Box box, Vec3 point)
{
    return vec3_length(vec3_sub(point, vec3_max(box.low, vec3_min(point, box.high))));
}
