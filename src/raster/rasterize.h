/* The one rasterizer, for the camera and every shadow: from a tile's bin to the nearest triangle at each
 * sample.
 *
 * Vertices snap to 1/256 of a pixel, a sample on an edge belongs to the triangle whose top or left edge it
 * is, and of two equal depths the lower triangle number wins. So the result does not depend on the order of
 * drawing. */
#pragma once

#include "raster/bins.h"
#include "raster/tile.h"
#include "simd/lanes.h"

enum { MAX_FRAGMENTS = 1024 };

/* Covered samples of one instance. The arrays may be read a whole vector past `count`. */
typedef struct Fragments {
    _Alignas(CACHE_LINE) int32_t index[MAX_FRAGMENTS]; /* sample x TILE_PIXELS + TILE_INDEX(x, y) */
    int32_t depth[MAX_FRAGMENTS], id[MAX_FRAGMENTS];
    int count;
    /* Each vector is a run: samples of one triangle that follow each other in a plane, from a multiple of
     * LANES. Those that are no fragments have NO_DEPTH. */
    bool in_runs;
} Fragments;

typedef struct RasterTarget RasterTarget;
typedef void FragmentHook(const RasterTarget *target, const Instance *instance, Fragments *fragments);

struct RasterTarget {
    const Bins *bins;
    int tile;
    int sample_count; /* 1 or MAX_SAMPLES */
    int32_t *depth;   /* a plane of TILE_PIXELS for each sample */
    int32_t *ids;     /* the same; NULL for depth alone */

    /* Sees the fragments of masked materials first, and sets the depth of those it rejects to NO_DEPTH. */
    FragmentHook *mask;

    /* If set, the planes are only read, and this gets every fragment that is nearer than `depth`, or all of
     * them if that is NULL. Their order within a cluster depends on the instruction set. */
    FragmentHook *collect;
    bool takes_runs; /* else only `mask` is given any */

    /* If set, gives a bit for each patch, by its TILE_INDEX, that a cluster need be drawn in. */
    uint64_t (*patches_for)(const RasterTarget *target, const BinnedCluster *cluster);
    void *user;
};

/* Sets the tile's planes to NO_DEPTH and NO_SURFACE. */
#define clear_tile VARIANT(clear_tile)
void clear_tile(const RasterTarget *target);

/* `scratch` is any buffer of the calling thread's. */
#define rasterize_tile VARIANT(rasterize_tile)
bool rasterize_tile(const RasterTarget *target, Buffer *scratch);
