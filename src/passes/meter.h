/* A histogram of a frame's luminance, for auto exposure. It is all in integers, so the order of the tiles
 * does not matter. */
#pragma once

#include "passes/frame_state.h"

/* A bin is half a stop wide, and the middle one starts at a luminance of 1. */
enum { METER_BINS = 256, METER_BINS_PER_STOP = 2, METER_ONE = 4096 };

typedef struct Meter {
    atomic_llong weights[METER_BINS]; /* METER_ONE for a pixel */
    atomic_llong stops[METER_BINS];   /* the sum of weight x log2(luminance) x METER_ONE */
} Meter;

/* In place of resolve(). It leaves out black, and what bypasses the exposure. */
#define meter_tile VARIANT(meter_tile)
void meter_tile(const Frame *frame, Tile *tile);
