/* From a pixel position and a triangle's number back to a point on the triangle and its attributes.
 * Meeting the triangle with a ray in the eye's space is perspective-correct by construction, and never needs
 * clipping. */
#pragma once

#include "shading/placement.h"
#include "simd/float3.h"

typedef struct Ray {
    vfloat3 start, direction; /* direction.z is -1 */
} Ray;

LANE_FUNCTION Ray ray_through(Lens lens, vfloat x, vfloat y)
{
    vfloat right = (x - lens.centre_x) * lens.per_scale, up = (lens.centre_y - y) * lens.per_scale;
    if (lens.orthographic)
        return (Ray){.start = {right, up, v_splat(0.0f)}, .direction.z = v_splat(-1.0f)};
    return (Ray){.direction = {right, up, v_splat(-1.0f)}};
}

/* The vertices of a triangle in each lane. */
typedef struct Corners {
    vint vertex[3];
    bool alike; /* all lanes have one triangle, so a plain load does for a gather */
} Corners;

/* Reads each lane's item from an array of items of two to four words. */
LANE_FUNCTION void fetch(const void *array, const vint *item, int word_count, bool alike, vint words[4])
{
    if (alike) {
        UNROLLED
        for (int n = 0; n < word_count; n++) {
            int32_t word;
            memcpy(&word, (const int32_t *)array + (ptrdiff_t)(*item)[0] * word_count + n, sizeof word);
            words[n] = vi_splat(word);
        }
    } else if (word_count == 2) {
        vi_gather2_at(array, 8, item, words);
    } else {
        vi_gather4_at(array, 4 * (size_t)word_count, item, words);
    }
}

LANE_FUNCTION Corners corners_at(const Mesh *mesh, vint triangle, bool alike)
{
    vint words[4];
    fetch(mesh->indices, &triangle, 3, alike, words);
    return (Corners){{words[0], words[1], words[2]}, alike};
}

LANE_FUNCTION Corners corners_of(const Mesh *mesh, vint triangle)
{
    return corners_at(mesh, triangle, v_all(vi_equal(triangle, triangle[0])));
}

/* An attribute across a triangle: at + first b1 + second b2, for barycentric weights b1 and b2. */
typedef struct Attribute {
    vfloat at[4], first[4], second[4];
} Attribute;

LANE_FUNCTION Attribute attribute_of(const void *array, int size, const Corners *corners)
{
    vint words[3][4];
    if (corners->alike) {
        UNROLLED
        for (int i = 0; i < 3; i++)
            fetch(array, &corners->vertex[i], size, true, words[i]);
    } else {
        UNROLLED
        for (int i = 0; i < 3; i++)
            fetch(array, &corners->vertex[i], size, false, words[i]);
    }
    Attribute a;
    UNROLLED
    for (int n = 0; n < size; n++) {
        a.at[n] = (vfloat)words[0][n];
        a.first[n] = (vfloat)words[1][n] - a.at[n];
        a.second[n] = (vfloat)words[2][n] - a.at[n];
    }
    return a;
}

LANE_FUNCTION vfloat3 as_float3(const vfloat *parts)
{
    return (vfloat3){parts[0], parts[1], parts[2]};
}

typedef struct Hit {
    Corners corners;
    vfloat b1, b2;
    vfloat b1_dx, b1_dy, b2_dx, b2_dy; /* their change from one pixel to the next */
} Hit;

typedef struct FacePoint {
    vfloat3 position;
    vfloat3 normal; /* faces the eye, and is not a unit vector */
} FacePoint;

/* Moller and Trumbore 1997, arranged so that the weights' gradients fall out. */
LANE_FUNCTION FacePoint meet_triangle(Hit *hit, const Mesh *mesh, const Matrix *to_eye, Lens lens, Ray ray)
{
    Attribute p = attribute_of(mesh->positions, 3, &hit->corners);
    vfloat3 corner = v3_transform_point(to_eye, as_float3(p.at));
    vfloat3 side1 = v3_transform_vector(to_eye, as_float3(p.first));
    vfloat3 side2 = v3_transform_vector(to_eye, as_float3(p.second));
    vfloat3 towards1 = v3_cross(ray.direction, side2), towards2 = v3_cross(side1, ray.direction);
    vfloat facing = v3_dot(side1, towards1), per_facing = 1.0f / facing;
    vfloat3 from_corner = v3_sub(ray.start, corner), normal = v3_cross(side1, side2);

    /* Snapping lets a sliver cover a sample that its ray just misses. */
    hit->b1 = v_saturate(v3_dot(from_corner, towards1) * per_facing);
    hit->b2 = v_clamp(v3_dot(from_corner, towards2) * per_facing, 0.0f, 1.0f - hit->b1);
    vfloat3 position = v3_step(v3_step(corner, side1, hit->b1), side2, hit->b2);
    vfloat step = per_facing * (lens.orthographic ? v_splat(lens.per_scale) : position.z * -lens.per_scale);
    hit->b1_dx = towards1.x * step;
    hit->b2_dx = towards2.x * step;
    hit->b1_dy = towards1.y * -step;
    hit->b2_dy = towards2.y * -step;
    return (FacePoint){position, v3_flip_sign(normal, facing)};
}

LANE_FUNCTION vfloat interpolate(const Hit *hit, const Attribute *a, int n)
{
    return v_fma(a->second[n], hit->b2, v_fma(a->first[n], hit->b1, a->at[n]));
}

LANE_FUNCTION vfloat3 interpolate3(const Hit *hit, const Attribute *a)
{
    return (vfloat3){interpolate(hit, a, 0), interpolate(hit, a, 1), interpolate(hit, a, 2)};
}
