/* Clipping, for the few triangles that cross the near plane or leave the guard band. */
#pragma once

#include "raster/view.h"

enum { MAX_CLIPPED_CORNERS = 8 };

/* Cuts a triangle, given as (x times w, y times w, distance), to the near plane and to `pixels`, and returns
 * how many corners are left. Two triangles that share an edge cut it at the very same point. */
int clip_triangle(const View *view, Rect pixels, Vec3 corners[MAX_CLIPPED_CORNERS]);
