/* LDR-FLIP (Andersson et al., "FLIP: A Difference Evaluator for Alternating Images", 2020): how different two
 * images look when flipped between, from 0 to 1 at each pixel. */
#pragma once

#include "formats/image.h"
#include "simd/dispatch.h"

enum {
    FLIP_BLOCK = 32,
    FLIP_RADIUS = 10, /* three deviations of the widest filter */
    FLIP_TILE_WIDTH = 2 * FLIP_BLOCK,
    FLIP_TILE_HEIGHT = 4 * FLIP_BLOCK
};

/* Every filter is separable; these are the weights at 0 to FLIP_RADIUS pixels from the centre. */
typedef struct FlipFilters {
    float achromatic[FLIP_RADIUS + 1], red_green[FLIP_RADIUS + 1];
    float blue_yellow[2][FLIP_RADIUS + 1]; /* the sum of two Gaussians */
    float smooth[FLIP_RADIUS + 1], edge[FLIP_RADIUS + 1], point[FLIP_RADIUS + 1];
} FlipFilters;

typedef struct FlipTask {
    const Image *images[2];
    FlipFilters filters;
    double *block_sums; /* row by row, and zero to begin with */
    uint8_t *heat_map;  /* RGB, or NULL */
} FlipTask;

/* A worker's memory: both images' rows after each horizontal filter, and the errors. */
typedef struct FlipRow {
    float achromatic[FLIP_TILE_WIDTH], red_green[FLIP_TILE_WIDTH], blue_yellow[2][FLIP_TILE_WIDTH];
    float smooth[FLIP_TILE_WIDTH], edge[FLIP_TILE_WIDTH], point[FLIP_TILE_WIDTH];
} FlipRow;

typedef struct FlipScratch {
    FlipRow rows[2][FLIP_TILE_HEIGHT + 2 * FLIP_RADIUS];
    float errors[FLIP_TILE_HEIGHT][FLIP_TILE_WIDTH];
} FlipScratch;

typedef void FlipTile(const FlipTask *task, int x, int y, FlipScratch *scratch);
DECLARE_VARIANTS(FlipTile, flip_tile);

/* Fills in the result's FLIP fields, and paints errors over the heat map if there is one. */
bool flip_measure(Arena *arena, const Image *a, const Image *b, uint8_t *heat_map, ombra_comparison *result);
