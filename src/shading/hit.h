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

/* Unit, back along that ray. */
LANE_FUNCTION vfloat3 view_through(Lens lens, vfloat x, vfloat y)
{
    if (lens.orthographic)
        return (vfloat3){.z = v_splat(1.0f)};
    vfloat3 d = ray_through(lens, x, y).direction;
    vfloat per_length = 1.0f / v_sqrt(v_fma(d.x, d.x, v_fma(d.y, d.y, 1.0f)));
    return (vfloat3){-d.x * per_length, -d.y * per_length, per_length};
}

/* The vertices of a triangle in each lane. */
typedef struct Corners {
    bool alike;         /* all lanes have one triangle, so a plain load does for a gather */
    bool again;         /* and it is that of the vector before */
    uint32_t of_all[3]; /* where they are alike */
    vint vertex[3];     /* where they are not */
} Corners;

LANE_FUNCTION void set_alike_corners(Corners *corners, const Mesh *mesh, int32_t triangle, bool again)
{
    corners->alike = true;
    corners->again = again;
    memcpy(corners->of_all, mesh->indices + 3 * (size_t)triangle, sizeof corners->of_all);
}

LANE_FUNCTION void gather_corners(Corners *corners, const Mesh *mesh, const vint *triangles)
{
    vint words[4];
    vi_gather4_at(mesh->indices, sizeof corners->of_all, triangles, words);
    corners->alike = corners->again = false;
    UNROLLED
    for (int i = 0; i < 3; i++)
        corners->vertex[i] = words[i];
}

/* An attribute across a triangle: at + first b1 + second b2, for barycentric weights b1 and b2. */
typedef struct Attribute {
    vfloat at[4], first[4], second[4];
} Attribute;

/* From an array with `size` floats, two to four, for each vertex. */
LANE_FUNCTION Attribute attribute_of(const void *array, int size, const Corners *corners)
{
    vint words[3][4];
    if (corners->alike) {
        UNROLLED
        for (int i = 0; i < 3; i++) {
            UNROLLED
            for (int n = 0; n < size; n++)
                words[i][n] =
                    (vint)v_splat(((const float *)array)[corners->of_all[i] * (size_t)size + (size_t)n]);
        }
    } else {
        UNROLLED
        for (int i = 0; i < 3; i++) {
            if (size == 2)
                vi_gather2_at(array, 2 * sizeof(float), &corners->vertex[i], words[i]);
            else
                vi_gather4_at(array, (size_t)size * sizeof(float), &corners->vertex[i], words[i]);
        }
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

/* For a loop over vectors, which keeps the attribute for as long as they stay on one triangle. */
LANE_FUNCTION void renew_attribute(Attribute *a, const void *array, int size, const Corners *corners)
{
    if (!corners->again)
        *a = attribute_of(array, size, corners);
}

/* For corners that are alike: whether it has the same bits at all three. */
LANE_FUNCTION bool is_even(const void *array, int size, const Corners *corners)
{
    size_t bytes = (size_t)size * sizeof(float);
    const char *first = (const char *)array + corners->of_all[0] * bytes;
    return memcmp(first, (const char *)array + corners->of_all[1] * bytes, bytes) == 0 &&
           memcmp(first, (const char *)array + corners->of_all[2] * bytes, bytes) == 0;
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

/* per_x x + per_y y + constant, where (x, y) is the part of a ray that differs from pixel to pixel. */
typedef struct Linear {
    vfloat per_x, per_y, constant;
} Linear;

/* A triangle in the eye's space, ready to meet rays: a ray's weights are b1 = first / facing and b2 = second
 * / facing (Moller and Trumbore 1997, with all that does not depend on the ray taken out). */
typedef struct Face {
    vfloat3 corner, side1, side2;
    vfloat3 normal; /* unit, on the eye's side */
    Linear first, second, facing;
} Face;

/* v.direction, for a direction (x, y, -1). */
LANE_FUNCTION Linear along_ray(vfloat3 v)
{
    return (Linear){v.x, v.y, -v.z};
}

LANE_FUNCTION Face face_of(const Mesh *mesh, const Corners *corners, const Matrix *to_eye, Lens lens)
{
    Attribute p = attribute_of(mesh->positions, 3, corners);
    Face f = {.corner = v3_transform_point(to_eye, as_float3(p.at)),
              .side1 = v3_transform_vector(to_eye, as_float3(p.first)),
              .side2 = v3_transform_vector(to_eye, as_float3(p.second))};
    vfloat3 normal = v3_cross(f.side2, f.side1), unit = v3_normalize(normal);
    if (lens.orthographic) { /* plain areas on the screen */
        f.first = (Linear){f.side2.y, -f.side2.x, v_fma(f.corner.y, f.side2.x, -(f.corner.x * f.side2.y))};
        f.second = (Linear){-f.side1.y, f.side1.x, v_fma(f.corner.x, f.side1.y, -(f.corner.y * f.side1.x))};
        f.facing = (Linear){.constant = -normal.z};
        f.normal = v3_flip_sign(unit, normal.z);
    } else {
        f.first = along_ray(v3_cross(f.corner, f.side2));
        f.second = along_ray(v3_cross(f.side1, f.corner));
        f.facing = along_ray(normal);
        f.normal = v3_flip_sign(unit, -v3_dot(normal, f.corner));
    }
    return f;
}

LANE_FUNCTION vfloat linear_at(const Linear *linear, vfloat x, vfloat y)
{
    return v_fma(linear->per_x, x, v_fma(linear->per_y, y, linear->constant));
}

/* Sets the hit's weights, and their gradients if they are wanted, and returns its position. */
LANE_FUNCTION vfloat3 meet_face(Hit *hit, const Face *f, Lens lens, vfloat pixel_x, vfloat pixel_y,
                                bool gradients)
{
    vfloat x = (pixel_x - lens.centre_x) * lens.per_scale, y = (lens.centre_y - pixel_y) * lens.per_scale;
    vfloat per_facing = 1.0f / linear_at(&f->facing, x, y);
    /* Snapping lets a sliver cover a sample that its ray just misses. */
    vfloat b1 = v_saturate(linear_at(&f->first, x, y) * per_facing);
    vfloat b2 = v_clamp(linear_at(&f->second, x, y) * per_facing, 0.0f, 1.0f - b1);
    hit->b1 = b1;
    hit->b2 = b2;
    if (gradients) { /* the quotient rule */
        vfloat step = per_facing * lens.per_scale;
        hit->b1_dx = v_fma(-b1, f->facing.per_x, f->first.per_x) * step;
        hit->b2_dx = v_fma(-b2, f->facing.per_x, f->second.per_x) * step;
        hit->b1_dy = v_fma(b1, f->facing.per_y, -f->first.per_y) * step;
        hit->b2_dy = v_fma(b2, f->facing.per_y, -f->second.per_y) * step;
    }
    return v3_step(v3_step(f->corner, f->side1, b1), f->side2, b2);
}

LANE_FUNCTION vfloat interpolate(const Hit *hit, const Attribute *a, int n)
{
    return v_fma(a->second[n], hit->b2, v_fma(a->first[n], hit->b1, a->at[n]));
}

LANE_FUNCTION vfloat3 interpolate3(const Hit *hit, const Attribute *a)
{
    return (vfloat3){interpolate(hit, a, 0), interpolate(hit, a, 1), interpolate(hit, a, 2)};
}
