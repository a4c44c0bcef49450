#include "passes/layer_stacks.h"

#include "shading/alpha_mask.h"

/* From a slab's ids to its depths. */
static int to_depths(const LayerStacks *stacks)
{
    return stacks->sample_count * BLOCK_PIXELS;
}

static bool add_slab(LayerStacks *stacks, int block)
{
    Buffer *slabs = stacks->slabs, *table = stacks->table;
    size_t layer = (size_t)stacks->heights[block], row_size = STACK_BLOCKS * sizeof(uint32_t);
    size_t start = slabs->size, size = 2 * (size_t)to_depths(stacks) * sizeof(int32_t);
    stacks->failed = stacks->failed || (table->size == layer * row_size && !buffer_extend(table, row_size)) ||
                     (start + size > slabs->capacity && !buffer_reserve(slabs, size));
    if (stacks->failed)
        return false;
    slabs->size += size;
    ((uint32_t *)table->data)[layer * STACK_BLOCKS + (size_t)block] = (uint32_t)(start / CACHE_LINE);
    int32_t *slab = stack_slab(stacks, block, stacks->heights[block]++);
    for (int i = 0, count = to_depths(stacks); i < count; i += LANES) {
        vi_store(slab + i, vi_splat(NO_SURFACE));
        vi_store(slab + count + i, vi_splat(NO_DEPTH));
    }
    for (int sample = 0; sample < stacks->sample_count && layer == 0; sample++)
        memset(stacks->counts[sample][block], 0, sizeof stacks->counts[sample][block]);
    return true;
}

static void push_fragment(LayerStacks *stacks, int index, int32_t depth, int32_t id)
{
    int block = stack_block(index), at = TILE_SAMPLE(index) * BLOCK_PIXELS + index % BLOCK_PIXELS;
    int32_t *count = &stacks->counts[TILE_SAMPLE(index)][block][index % BLOCK_PIXELS];
    int layer = stacks->heights[block] ? *count : 0;
    if (layer == stacks->heights[block] && !add_slab(stacks, block))
        return;
    int32_t *slab = stack_slab(stacks, block, layer);
    slab[at] = id;
    slab[to_depths(stacks) + at] = depth;
    *count = layer + 1;
    stacks->unsorted[block] |=
        layer > 0 && depth >= stack_slab(stacks, block, layer - 1)[to_depths(stacks) + at];
}

/* The lanes whose stacks are equally high go in together. */
LANE_FUNCTION void push_run(LayerStacks *stacks, int index, vint depth, vint id)
{
    int block = stack_block(index), pixel = index & (BLOCK_PIXELS - 1);
    int id_at = TILE_SAMPLE(index) * BLOCK_PIXELS + pixel, depth_at = id_at + to_depths(stacks);
    vmask left = v_not(vi_equal(depth, NO_DEPTH));
    if (!v_any(left) || (stacks->heights[block] == 0 && !add_slab(stacks, block)))
        return;
    int32_t *counts = &stacks->counts[TILE_SAMPLE(index)][block][pixel];
    vint before = vi_load(counts), after = before + vi_select(left, 1, 0);
    do {
        int layer = counts[v_first(left)];
        if (layer == stacks->heights[block] && !add_slab(stacks, block))
            return;
        vmask lanes = left & vi_equal(before, layer);
        int32_t *slab = stack_slab(stacks, block, layer);
        vi_store(slab + id_at, vi_select(lanes, id, vi_load(slab + id_at)));
        vi_store(slab + depth_at, vi_select(lanes, depth, vi_load(slab + depth_at)));
        if (layer > 0)
            stacks->unsorted[block] |= v_any(
                lanes & v_not(vi_less(depth, vi_load(stack_slab(stacks, block, layer - 1) + depth_at))));
        left &= v_not(lanes);
    } while (v_any(left));
    vi_store(counts, after);
}

static void push_fragments(const RasterTarget *target, const Instance *instance, Fragments *fragments)
{
    (void)instance;
    LayerStacks *stacks = target->user;
    if (fragments->in_runs)
        for (int i = 0; i < fragments->count; i += LANES)
            push_run(stacks, fragments->index[i], vi_load(fragments->depth + i), vi_load(fragments->id + i));
    else
        for (int i = 0; i < fragments->count; i++)
            push_fragment(stacks, fragments->index[i], fragments->depth[i], fragments->id[i]);
}

/* Leaves the nearer fragment of each sample in `front`. */
LANE_FUNCTION void order_pair(int32_t *front, int32_t *back, int count)
{
    for (int i = 0; i < count; i += LANES) {
        vint depth = vi_load(front + count + i), other_depth = vi_load(back + count + i);
        vint id = vi_load(front + i), other_id = vi_load(back + i);
        vmask swap = vi_greater(other_depth, vi_select(vi_less(other_id, id), depth - 1, depth));
        vi_store(front + count + i, vi_max(depth, other_depth));
        vi_store(back + count + i, vi_min(depth, other_depth));
        vi_store(front + i, vi_select(swap, other_id, id));
        vi_store(back + i, vi_select(swap, id, other_id));
    }
}

/* Clusters are drawn from near to far, so most stacks are in order already. The others go through Batcher's
 * merge exchange (Knuth's algorithm 5.2.2M), whose n log^2 n comparisons are the same for every sample. */
static void sort_block(const LayerStacks *stacks, int block)
{
    int n = stacks->heights[block];
    int top = 1 << (31 - __builtin_clz((unsigned)n - 1));
    for (int p = top; p > 0; p /= 2)
        for (int q = top, r = 0, d = p; d > 0; d = q - p, q /= 2, r = p)
            for (int i = 0; i < n - d; i++)
                if ((i & p) == r)
                    order_pair(stack_slab(stacks, block, i), stack_slab(stacks, block, i + d),
                               to_depths(stacks));
}

bool stack_layers(LayerStacks *stacks, const Bins *bins, int square, int32_t *depth, Buffer *scratch)
{
    stacks->slabs->size = stacks->table->size = 0;
    stacks->failed = false;
    memset(stacks->heights, 0, sizeof stacks->heights);
    memset(stacks->unsorted, 0, sizeof stacks->unsorted);
    RasterTarget target = {bins,
                           square,
                           stacks->sample_count,
                           depth,
                           .mask = alpha_mask,
                           .collect = push_fragments,
                           .takes_runs = true,
                           .user = stacks};
    if (!rasterize_tile(&target, scratch) || stacks->failed)
        return false;
    for (int block = 0; block < STACK_BLOCKS; block++)
        if (stacks->unsorted[block])
            sort_block(stacks, block);
    return true;
}
