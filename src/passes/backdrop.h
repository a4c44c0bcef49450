/* What glass shows: the frame without its glass, and ever more blurred copies of that. */
#pragma once

#include "formats/image.h"
#include "raster/bins.h"

enum { BACKDROP_LEVELS = 16 };

/* Four floats a texel: exposed light, premultiplied, and how much of the background it hides. Each level is
 * half as wide and high as the one before, rounded up. */
typedef struct Backdrop {
    Rect area; /* of the whole picture, which level 0 holds */
    float *texels;
    int level_count;
    int32_t widths[BACKDROP_LEVELS], heights[BACKDROP_LEVELS];
    int32_t starts[BACKDROP_LEVELS]; /* in texels */
} Backdrop;

/* Makes room for the pixels that the glass among `layered` may show, and for the levels that it needs. Leaves
 * `texels` NULL if there is no glass in `region`; nothing else depends on that. */
bool plan_backdrop(Arena *arena, const Bins *layered, Rect region, Backdrop *backdrop);

/* Level 0, to render into, with straight alpha. */
Image backdrop_image(const Backdrop *backdrop);

/* Premultiplies level 0, unless it is `opaque`, and fills the others. */
bool blur_backdrop(Context *context, Backdrop *backdrop, bool opaque);
