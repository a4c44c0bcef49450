#include "passes/layer_stacks.h"

#include "shading/alpha_mask.h"

static bool add_slab(LayerStacks *stacks, int block)
{
    size_t layer = (size_t)stacks->heights[block], row_size = STACK_BLOCKS * sizeof(uint32_t);
    if (stacks->failed ||
        (stacks->table->size == layer * row_size && !buffer_extend(stacks->table, row_size)))
        return false;
    Slab *slab = buffer_extend(stacks->slabs, sizeof *slab);
    if (!slab)
        return false;
    for (int i = 0; i < stacks->sample_count * BLOCK_PIXELS; i += LANES) {
        vi_store(slab->depth + i, vi_splat(NO_DEPTH));
        vi_store(slab->id + i, vi_splat(NO_SURFACE));
    }
    uint32_t *table = stacks->table->data;
    table[layer * STACK_BLOCKS + (size_t)block] = (uint32_t)(slab - (Slab *)stacks->slabs->data);
    if (stacks->heights[block]++ == 0)
        memset(stacks->counts[block], 0, sizeof stacks->counts[block]);
    return true;
}

/* Whether the fragments from `i` on fill a vector of one block, and all go into the same slab. */
LANE_FUNCTION bool go_in_together(const Fragments *fragments, int i, const int32_t *counts)
{
    int first = fragments->index[i];
    return first % LANES == 0 && i + LANES <= fragments->count &&
           v_all(vi_equal(vi_load(fragments->index + i), vi_lane_numbers() + first) &
                 vi_equal(vi_load(counts), counts[0]));
}

static void push_fragments(const RasterTarget *target, const Instance *instance, Fragments *fragments)
{
    (void)instance;
    LayerStacks *stacks = target->user;
    for (int i = 0; i < fragments->count;) {
        int index = fragments->index[i], block = stack_block(index);
        int at = TILE_SAMPLE(index) * BLOCK_PIXELS + index % BLOCK_PIXELS;
        int32_t *counts = &stacks->counts[block][at], layer = stacks->heights[block] ? *counts : 0;
        if (layer == stacks->heights[block] && !add_slab(stacks, block)) {
            stacks->failed = true;
            return;
        }
        Slab *slab = stack_slab(stacks, block, layer);
        if (go_in_together(fragments, i, counts)) {
            vi_store(slab->depth + at, vi_load(fragments->depth + i));
            vi_store(slab->id + at, vi_load(fragments->id + i));
            vi_store(counts, vi_splat(layer + 1));
            i += LANES;
        } else {
            slab->depth[at] = fragments->depth[i];
            slab->id[at] = fragments->id[i++];
            *counts = layer + 1;
        }
    }
}

/* Leaves the nearer fragment of each sample in `front`. True if any had to move. */
LANE_FUNCTION bool order_pair(Slab *front, Slab *back, int sample_count)
{
    bool moved = false;
    for (int i = 0; i < sample_count * BLOCK_PIXELS; i += LANES) {
        vint depth = vi_load(front->depth + i), other_depth = vi_load(back->depth + i);
        vint id = vi_load(front->id + i), other_id = vi_load(back->id + i);
        vmask swap = vi_greater(other_depth, vi_select(vi_less(other_id, id), depth - 1, depth));
        vi_store(front->depth + i, vi_max(depth, other_depth));
        vi_store(back->depth + i, vi_min(depth, other_depth));
        vi_store(front->id + i, vi_select(swap, other_id, id));
        vi_store(back->id + i, vi_select(swap, id, other_id));
        moved |= v_any(swap);
    }
    return moved;
}

/* Clusters are drawn from near to far, so most stacks are in order already. The others go through Batcher's
 * merge exchange (Knuth's algorithm 5.2.2M), whose n log^2 n comparisons are the same for every sample. */
static void sort_block(const LayerStacks *stacks, int block)
{
    int n = stacks->heights[block], sorted = 1;
    while (sorted < n && !order_pair(stack_slab(stacks, block, sorted - 1), stack_slab(stacks, block, sorted),
                                     stacks->sample_count))
        sorted++;
    if (sorted >= n - (n == 2))
        return;
    int top = 1 << (31 - __builtin_clz((unsigned)n - 1));
    for (int p = top; p > 0; p /= 2)
        for (int q = top, r = 0, d = p; d > 0; d = q - p, q /= 2, r = p)
            for (int i = 0; i < n - d; i++)
                if ((i & p) == r)
                    order_pair(stack_slab(stacks, block, i), stack_slab(stacks, block, i + d),
                               stacks->sample_count);
}

bool stack_layers(LayerStacks *stacks, const Bins *bins, int square, int32_t *depth, Buffer *scratch)
{
    stacks->slabs->size = stacks->table->size = 0;
    stacks->failed = false;
    memset(stacks->heights, 0, sizeof stacks->heights);
    RasterTarget target = {
        bins,          square, stacks->sample_count, depth, .mask = alpha_mask, .collect = push_fragments,
        .user = stacks};
    if (!rasterize_tile(&target, scratch) || stacks->failed)
        return false;
    for (int block = 0; block < STACK_BLOCKS; block++)
        sort_block(stacks, block);
    return true;
}
