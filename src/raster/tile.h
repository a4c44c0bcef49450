/* How a tile's pixels and samples lie in memory.
 *
 * A block of 4x4 pixels is one cache line, row by row. A patch of 4x4 blocks, 16 pixels a side, is
 * contiguous, and patches run down the tile and then across it. Each sample has a plane of its own. */
#pragma once

#include <stdint.h>

enum {
    TILE_SIZE = 128,
    TILE_PIXELS = TILE_SIZE * TILE_SIZE,
    PATCH_SIZE = 16,
    PATCH_PIXELS = PATCH_SIZE * PATCH_SIZE,
    BLOCK_SIZE = 4,
    BLOCK_PIXELS = BLOCK_SIZE * BLOCK_SIZE,
    MAX_SAMPLES = 4,
    SUBPIXELS = 256 /* vertices and samples lie on this grid */
};

/* Macros, so that they take ints and vints alike. TILE_X and TILE_Y ignore the plane. */
#define TILE_INDEX(x, y) (((x)&112) << 7 | ((y)&124) << 4 | ((x)&12) << 2 | ((y)&3) << 2 | ((x)&3))
#define TILE_X(index) (((index) >> 7 & 112) | ((index) >> 2 & 12) | ((index)&3))
#define TILE_Y(index) (((index) >> 4 & 124) | ((index) >> 2 & 3))
#define TILE_SAMPLE(index) ((index) >> 14)

/* What covers a sample: twice the triangle's scene-wide number, plus 1 if this is its back. */
#define ID_TRIANGLE(id) ((id) >> 1)
#define ID_IS_BACK(id) ((id)&1)
enum { NO_SURFACE = -1 };

/* Depths are floats kept as their bits: positive ones compare the same either way. This is -FLT_MAX. */
enum { NO_DEPTH = -0x00800001 };

typedef struct SamplePlace {
    int x, y; /* in subpixels from the pixel's top left */
} SamplePlace;

/* One sample is at the centre. Four lie on a rotated grid, so that no two share a row or a column: in
 * subpixels, at */
#define SAMPLE_Y(sample) (32 + 64 * (sample))
#define SAMPLE_X(sample) SAMPLE_Y((sample) == 0 ? 1 : (sample) == 1 ? 3 : (sample) == 2 ? 0 : 2)

static inline SamplePlace sample_place(int sample_count, int sample)
{
    return sample_count == 1 ? (SamplePlace){SUBPIXELS / 2, SUBPIXELS / 2}
                             : (SamplePlace){SAMPLE_X(sample), SAMPLE_Y(sample)};
}
