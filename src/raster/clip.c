#include "raster/clip.h"

#include <string.h>

/* Keeps the part where normal.p + offset >= 0 (Sutherland and Hodgman 1974). */
static int clip_to_plane(Vec3 normal, double offset, Vec3 *corners, int count)
{
    Vec3 kept[2 * MAX_CLIPPED_CORNERS];
    int kept_count = 0;
    for (int i = 0; i < count; i++) {
        Vec3 a = corners[i], b = corners[i + 1 < count ? i + 1 : 0];
        double height_a = vec3_dot(normal, a) + offset, height_b = vec3_dot(normal, b) + offset;
        if (height_a >= 0)
            kept[kept_count++] = a;
        /* Always from the inside out, whichever way the edge runs. */
        if (height_a >= 0 && height_b < 0)
            kept[kept_count++] = vec3_step(a, vec3_sub(b, a), height_a / (height_a - height_b));
        else if (height_b >= 0 && height_a < 0)
            kept[kept_count++] = vec3_step(b, vec3_sub(a, b), height_b / (height_b - height_a));
    }
    kept_count = int_min(kept_count, MAX_CLIPPED_CORNERS); /* rounding may dent a sliver */
    memcpy(corners, kept, (size_t)kept_count * sizeof *kept);
    return kept_count;
}

int clip_triangle(const View *view, Rect pixels, Vec3 corners[MAX_CLIPPED_CORNERS])
{
    const Vec3 sides[4] = {{1, 0, -pixels.x0}, {0, 1, -pixels.y0}, {-1, 0, pixels.x1}, {0, -1, pixels.y1}};
    int count = clip_to_plane((Vec3){0, 0, 1}, -(float)view->near, corners, 3);
    for (int i = 0; i < 4; i++) {
        if (view->orthographic)
            count = clip_to_plane((Vec3){sides[i].x, sides[i].y, 0}, sides[i].z, corners, count);
        else
            count = clip_to_plane(sides[i], 0, corners, count);
    }
    return count;
}
