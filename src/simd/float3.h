/* A vector or a colour in each lane. */
#pragma once

#include "math/affine.h"
#include "simd/lanes.h"

typedef struct vfloat3 {
    vfloat x, y, z;
} vfloat3;

LANE_FUNCTION vfloat3 v3_splat(Float3 v)
{
    return (vfloat3){v_splat(v.x), v_splat(v.y), v_splat(v.z)};
}

LANE_FUNCTION vfloat3 v3_grey(vfloat x)
{
    return (vfloat3){x, x, x};
}

/* The first lane's, in all. */
LANE_FUNCTION vfloat3 v3_first(vfloat3 v)
{
    return v3_splat((Float3){v.x[0], v.y[0], v.z[0]});
}

LANE_FUNCTION vfloat3 v3_add(vfloat3 a, vfloat3 b)
{
    return (vfloat3){a.x + b.x, a.y + b.y, a.z + b.z};
}

LANE_FUNCTION vfloat3 v3_sub(vfloat3 a, vfloat3 b)
{
    return (vfloat3){a.x - b.x, a.y - b.y, a.z - b.z};
}

LANE_FUNCTION vfloat3 v3_mul(vfloat3 a, vfloat3 b)
{
    return (vfloat3){a.x * b.x, a.y * b.y, a.z * b.z};
}

#define v3_scale(v, s) v3_mul(v, v3_grey(v_splat(s)))

/* a b + c */
LANE_FUNCTION vfloat3 v3_fma(vfloat3 a, vfloat3 b, vfloat3 c)
{
    return (vfloat3){v_fma(a.x, b.x, c.x), v_fma(a.y, b.y, c.y), v_fma(a.z, b.z, c.z)};
}

/* from + direction x distance */
#define v3_step(from, direction, distance) v3_fma(direction, v3_grey(v_splat(distance)), from)

#define v3_mix(a, b, t) v3_mix_lanes(a, b, v_splat(t))
LANE_FUNCTION vfloat3 v3_mix_lanes(vfloat3 a, vfloat3 b, vfloat t)
{
    return v3_step(a, v3_sub(b, a), t);
}

LANE_FUNCTION vfloat3 v3_select(vmask mask, vfloat3 a, vfloat3 b)
{
    return (vfloat3){v_select(mask, a.x, b.x), v_select(mask, a.y, b.y), v_select(mask, a.z, b.z)};
}

LANE_FUNCTION void v3_store_where(vfloat3 *to, vmask mask, vfloat3 v)
{
    v_store_where(&to->x, mask, v.x);
    v_store_where(&to->y, mask, v.y);
    v_store_where(&to->z, mask, v.z);
}

LANE_FUNCTION vfloat3 v3_flip_sign(vfloat3 v, vfloat sign)
{
    return (vfloat3){v_flip_sign(v.x, sign), v_flip_sign(v.y, sign), v_flip_sign(v.z, sign)};
}

LANE_FUNCTION vfloat3 v3_abs(vfloat3 v)
{
    return (vfloat3){v_abs(v.x), v_abs(v.y), v_abs(v.z)};
}

LANE_FUNCTION vfloat3 v3_min(vfloat3 a, vfloat3 b)
{
    return (vfloat3){v_min(a.x, b.x), v_min(a.y, b.y), v_min(a.z, b.z)};
}

LANE_FUNCTION vfloat3 v3_max(vfloat3 a, vfloat3 b)
{
    return (vfloat3){v_max(a.x, b.x), v_max(a.y, b.y), v_max(a.z, b.z)};
}

LANE_FUNCTION vfloat v3_largest(vfloat3 v)
{
    return v_max(v_max(v.x, v.y), v.z);
}

LANE_FUNCTION vfloat v3_smallest(vfloat3 v)
{
    return v_min(v_min(v.x, v.y), v.z);
}

LANE_FUNCTION vfloat v3_dot(vfloat3 a, vfloat3 b)
{
    return v_fma(a.x, b.x, v_fma(a.y, b.y, a.z * b.z));
}

LANE_FUNCTION vfloat3 v3_cross(vfloat3 a, vfloat3 b)
{
    return (vfloat3){v_fma(a.y, b.z, -(a.z * b.y)), v_fma(a.z, b.x, -(a.x * b.z)),
                     v_fma(a.x, b.y, -(a.y * b.x))};
}

LANE_FUNCTION vfloat v3_length(vfloat3 v)
{
    return v_sqrt(v3_dot(v, v));
}

/* Finite for the zero vector, which so stays zero. */
LANE_FUNCTION vfloat v3_per_length(vfloat3 v)
{
    return 1.0f / v_sqrt(v_max(v3_dot(v, v), 0x1p-126f));
}

LANE_FUNCTION vfloat3 v3_normalize(vfloat3 v)
{
    return v3_scale(v, v3_per_length(v));
}

LANE_FUNCTION vfloat3 v3_transform_vector(const Matrix *m, vfloat3 v)
{
    return v3_step(v3_step(v3_scale(v3_splat(m->x), v.x), v3_splat(m->y), v.y), v3_splat(m->z), v.z);
}

LANE_FUNCTION vfloat3 v3_transform_point(const Matrix *m, vfloat3 p)
{
    vfloat3 sum = v3_step(v3_splat(m->origin), v3_splat(m->x), p.x);
    return v3_step(v3_step(sum, v3_splat(m->y), p.y), v3_splat(m->z), p.z);
}

/* Three arrays, read and written at `index`. */
#define v3_load(arrays, index) \
    ((vfloat3){v_load((arrays)[0] + (index)), v_load((arrays)[1] + (index)), v_load((arrays)[2] + (index))})
#define v3_store(arrays, index, v) \
    v3_store_apart((arrays)[0] + (index), (arrays)[1] + (index), (arrays)[2] + (index), v)
LANE_FUNCTION void v3_store_apart(float *x, float *y, float *z, vfloat3 v)
{
    v_store(x, v.x);
    v_store(y, v.y);
    v_store(z, v.z);
}
