/* Cutting a polygon into triangles. */
#pragma once

#include "base/memory.h"
#include "math/vector.h"

/* Corners are `positions[indices[0 .. count - 1]]`. It may be concave, and need not be quite flat. */
typedef struct Polygon {
    const Vec3 *positions;
    const uint32_t *indices;
    uint32_t count;
} Polygon;

static inline Vec3 polygon_corner(Polygon polygon, uint32_t corner)
{
    return polygon.positions[polygon.indices[corner]];
}

/* Its length is twice the area. */
Vec3 polygon_normal(Polygon polygon);

/* Writes count - 2 triangles, as numbers of corners, wound as the polygon is. */
bool polygon_triangulate(Context *context, Polygon polygon, uint32_t *triangles);
