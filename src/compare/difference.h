/* The pixel-by-pixel difference of two images of one size. */
#pragma once

#include "formats/image.h"
#include "simd/dispatch.h"

/* White, in the units of a Difference: integers are widened to 16 bits, which a float holds exactly. */
static inline float full_scale(const Image *image)
{
    return image->type == OMBRA_F32 ? 1.0f : 65535.0f;
}

typedef struct Difference {
    size_t count; /* of pixels past the tolerance */
    float largest;
    int x, y; /* the first pixel with the largest */
} Difference;

typedef struct DifferenceTask {
    const Image *a, *b;
    float tolerance;
    uint8_t *heat_map; /* RGB, or NULL */
    bool backdrop_only;
} DifferenceTask;

/* Adds row `y` to `total`. */
typedef void DifferenceRow(const DifferenceTask *task, int y, Difference *total);
DECLARE_VARIANTS(DifferenceRow, difference_row);
