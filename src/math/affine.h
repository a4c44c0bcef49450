/* Affine maps: p -> x p.x + y p.y + z p.z + origin. */
#pragma once

#include "math/vector.h"

typedef struct Affine {
    Vec3 x, y, z, origin;
} Affine;

/* The same in floats, for kernels. */
typedef struct Matrix {
    Float3 x, y, z, origin;
} Matrix;

static inline Matrix to_matrix(Affine m)
{
    return (Matrix){to_float3(m.x), to_float3(m.y), to_float3(m.z), to_float3(m.origin)};
}

static inline Affine affine_identity(void)
{
    return (Affine){{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 0}};
}

static inline Vec3 affine_vector(const Affine *m, Vec3 v)
{
    return vec3_step(vec3_step(vec3_scale(m->x, v.x), m->y, v.y), m->z, v.z);
}

static inline Vec3 affine_point(const Affine *m, Vec3 p)
{
    return vec3_add(affine_vector(m, p), m->origin);
}

/* `inner` first, then `outer`. */
static inline Affine affine_compose(const Affine *outer, const Affine *inner)
{
    return (Affine){affine_vector(outer, inner->x), affine_vector(outer, inner->y),
                    affine_vector(outer, inner->z), affine_point(outer, inner->origin)};
}

/* Negative where the map mirrors. */
static inline double affine_determinant(const Affine *m)
{
    return vec3_dot(m->x, vec3_cross(m->y, m->z));
}

/* What carries normals: the inverse transposed, times the determinant. It exists for a flattening map too. */
static inline Affine affine_cofactors(const Affine *m)
{
    return (Affine){vec3_cross(m->y, m->z), vec3_cross(m->z, m->x), vec3_cross(m->x, m->y), {0, 0, 0}};
}

/* The transposed map, applied to a vector: the inverse, for a rotation. */
static inline Vec3 affine_transposed_vector(const Affine *m, Vec3 v)
{
    return (Vec3){vec3_dot(m->x, v), vec3_dot(m->y, v), vec3_dot(m->z, v)};
}

/* The box around the image of a box (Arvo 1990). */
static inline Box affine_box(const Affine *m, Box box)
{
    if (box_is_empty(box))
        return box;
    Affine sizes = {vec3_abs(m->x), vec3_abs(m->y), vec3_abs(m->z), {0, 0, 0}};
    Vec3 centre = affine_point(m, box_centre(box)), half = affine_vector(&sizes, box_half_size(box));
    return (Box){vec3_sub(centre, half), vec3_add(centre, half)};
}

/* An eye at `origin` that looks along its -z, with y as near to `up` as can be. Any `up` will do. */
static inline Affine affine_look(Vec3 origin, Vec3 forward, Vec3 up)
{
    Vec3 z = vec3_normalize(vec3_scale(forward, -1)), x = vec3_cross(vec3_normalize(up), z);
    if (vec3_dot(x, x) < 1e-18)
        x = vec3_cross(fabs(z.z) < 0.9 ? (Vec3){0, 0, z.y > 0 ? -1 : 1} : (Vec3){0, 1, 0}, z);
    x = vec3_normalize(x);
    return (Affine){x, vec3_cross(z, x), z, origin};
}
