/* Every blended fragment of a square of the image, sorted at each sample: an A-buffer (Carpenter 1984) laid
 * out so that whole vectors go in and are sorted at once. */
#pragma once

#include "passes/frame_state.h"
#include "raster/rasterize.h"

/* Squares are smaller than tiles, to keep deep stacks within the cache. */
enum { STACK_SIZE = 64, STACK_BLOCKS = STACK_SIZE * STACK_SIZE / BLOCK_PIXELS };

typedef struct LayerStacks {
    /* A slab has one fragment, or NO_SURFACE, for each sample of a block: their ids, each at sample x
     * BLOCK_PIXELS + pixel, and then their depths. */
    Buffer *slabs;
    Buffer *table; /* for each layer, the cache line at which each block's slab starts */
    int sample_count;
    bool failed;
    bool unsorted[STACK_BLOCKS];
    int heights[STACK_BLOCKS]; /* a block's slabs */
    /* For each sample: its fragments, and the depth of the one that came last. */
    _Alignas(CACHE_LINE) int32_t counts[MAX_SAMPLES][STACK_BLOCKS][BLOCK_PIXELS];
    int32_t last_depths[MAX_SAMPLES][STACK_BLOCKS][BLOCK_PIXELS];
} LayerStacks;

/* The square of frame->layered that holds one of a tile's pixels, which must be in the picture. */
static inline int square_at(const Frame *frame, const Tile *tile, int x, int y)
{
    return (tile->rect.y0 + y) / STACK_SIZE * frame->layered.columns + (tile->rect.x0 + x) / STACK_SIZE;
}

static inline bool may_have_layers(const Frame *frame, const Tile *tile, int index)
{
    return frame->layered.drawn_count &&
           bins_cluster_count(&frame->layered, square_at(frame, tile, TILE_X(index), TILE_Y(index))) > 0;
}

/* The block of a TILE_INDEX that counts from the square's corner. A patch's blocks are consecutive. */
static inline int stack_block(int index)
{
    return (index >> 4 & 63) | (index >> 5 & 192);
}

static inline int32_t *stack_slab(const LayerStacks *stacks, int block, int layer)
{
    const uint32_t *table = stacks->table->data;
    return (int32_t *)stacks->slabs->data +
           (size_t)table[(size_t)layer * STACK_BLOCKS + (size_t)block] * BLOCK_PIXELS;
}

/* Stacks the fragments of one of the squares of `bins` that are nearer than `depth`, nearest first. Of two
 * equal depths the lower triangle number is the nearer. Needs the stacks' buffers and sample count. */
#define stack_layers VARIANT(stack_layers)
bool stack_layers(LayerStacks *stacks, const Bins *bins, int square, int32_t *depth, Buffer *scratch);
