/* Where the rasterizer looks from: the camera, or a light. */
#pragma once

#include "scene/pose.h"

/* A point at (x, y, -distance) in the eye's space lands on the pixel
 *
 *     (centre_x + scale x / w, centre_y - scale y / w)      with w = distance, or 1 if orthographic.
 *
 * Its depth is 1 / distance, or far - distance if orthographic. Either is linear across a triangle's pixels,
 * positive, and greater for what is nearer. */
typedef struct View {
    Affine to_world; /* orthonormal */
    double scale, centre_x, centre_y;
    double near;
    double far; /* orthographic only: a distance beyond everything drawn */
    int width, height;
    bool orthographic;
} View;

/* A rectangle of pixels; x1 and y1 are the first ones outside it. */
typedef struct Rect {
    int x0, y0, x1, y1;
} Rect;

static inline Rect rect_intersection(Rect a, Rect b)
{
    return (Rect){int_max(a.x0, b.x0), int_max(a.y0, b.y0), int_min(a.x1, b.x1), int_min(a.y1, b.y1)};
}

static inline Rect rect_union(Rect a, Rect b)
{
    return (Rect){int_min(a.x0, b.x0), int_min(a.y0, b.y0), int_max(a.x1, b.x1), int_max(a.y1, b.y1)};
}

static inline Rect rect_grown(Rect rect, int margin)
{
    return (Rect){rect.x0 - margin, rect.y0 - margin, rect.x1 + margin, rect.y1 + margin};
}

static inline bool rect_is_empty(Rect rect)
{
    return rect.x0 >= rect.x1 || rect.y0 >= rect.y1;
}

static inline bool rects_overlap(Rect a, Rect b)
{
    return !rect_is_empty(rect_intersection(a, b));
}

/* The pose's camera, with its picture scaled to `height` rows. */
View view_of_camera(const Pose *pose, int height);

/* From positions relative to `origin` into the eye's space. */
Affine view_to_eye(const View *view, Vec3 origin);

/* From positions relative to `origin` to (pixel x times w, pixel y times w, distance). */
Affine view_to_screen(const View *view, Vec3 origin);

/* The pixels that the convex hull of some world positions may touch, within the view. */
Rect view_rect_of_points(const View *view, const Vec3 *points, int count);
Rect view_rect_of_box(const View *view, Box box);
