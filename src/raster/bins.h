/* The sort in sort-middle: which clusters may touch each tile of a view.
 *
 * Clusters are binned, not triangles. A tile sets up the triangles of its own clusters, which repeats some
 * arithmetic along the tiles' borders, but no triangle is ever written to memory, and none is set up at all
 * if its cluster is hidden or its tile is never asked for. */
#pragma once

#include "raster/view.h"
#include "simd/dispatch.h"

typedef enum Sides {
    SIDES_OF_MATERIAL, /* backs only where the material is double-sided */
    SIDES_THAT_CAST,   /* both, but for the back of a closed mesh seen from outside */
    SIDES_BOTH
} Sides;

typedef struct BinnedCluster {
    uint32_t instance;
    uint32_t cluster : 31, both_sides : 1;
    float nearest;          /* no depth in it is greater */
    int16_t x0, y0, x1, y1; /* as in a Rect */
} BinnedCluster;

/* What one job found among its share of the instances. */
typedef struct BinSlice {
    BinnedCluster *clusters;
    uint32_t *starts;  /* tile n has entries[starts[n]] up to entries[starts[n + 1]] */
    uint32_t *entries; /* indices of clusters */
} BinSlice;

enum { MAX_SLICES = 8 };

typedef struct Bins {
    View view;
    const Instance *instances;
    const uint32_t *drawn; /* indices of instances */
    uint32_t drawn_count;
    Sides sides;
    double reach;  /* instances farther from the eye are left out; 0: none are */
    int tile_size; /* up to TILE_SIZE */
    int overlap;   /* pixels that neighbouring tiles share */

    /* Filled in by bins_fill(). */
    int columns, rows, slice_count;
    BinSlice slices[MAX_SLICES];
} Bins;

/* Fills the bins of several views at once, in parallel. */
bool bins_fill(Arena *arena, Bins *const *views, size_t count);

/* A tile's pixels, within the view. */
static inline Rect bins_tile_rect(const Bins *bins, int tile)
{
    int step = bins->tile_size - bins->overlap;
    int x = tile % bins->columns * step, y = tile / bins->columns * step;
    return (Rect){x, y, int_min(x + bins->tile_size, bins->view.width),
                  int_min(y + bins->tile_size, bins->view.height)};
}

static inline size_t bins_cluster_count(const Bins *bins, int tile)
{
    size_t count = 0;
    for (int i = 0; i < bins->slice_count; i++)
        count += bins->slices[i].starts ? bins->slices[i].starts[tile + 1] - bins->slices[i].starts[tile] : 0;
    return count;
}

/* Appends a BinnedCluster for each cluster of drawn[first] up to drawn[end] that may be seen. */
typedef bool CullClusters(const Bins *bins, size_t first, size_t end, Buffer *found);
DECLARE_VARIANTS(CullClusters, cull_clusters);
