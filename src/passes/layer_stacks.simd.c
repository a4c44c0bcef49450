#include "passes/layer_stacks.h"

#include "shading/alpha_mask.h"

/* From a slab's ids to its depths. */
static int to_depths(const LayerStacks *stacks)
{
    return stacks->sample_count * BLOCK_PIXELS;
}

/* The stacks while fragments go in, with room enough for all of them. */
typedef struct Filling {
    LayerStacks *stacks;
    int32_t *slabs;
    uint32_t *table;
    uint32_t lines_used;
    int tallest, sample_count;
} Filling;

/* The slab at a layer of a block, which may be the next above its top. */
LANE_FUNCTION int32_t *slab_for(Filling *f, int block, int layer)
{
    uint32_t *entry = &f->table[(size_t)layer * STACK_BLOCKS + (size_t)block];
    if (layer < f->stacks->heights[block])
        return f->slabs + (size_t)*entry * BLOCK_PIXELS;
    int32_t *slab = f->slabs + (size_t)f->lines_used * BLOCK_PIXELS;
    *entry = f->lines_used;
    f->lines_used += 2 * (uint32_t)f->sample_count;
    f->stacks->heights[block] = layer + 1;
    f->tallest = int_max(f->tallest, layer + 1);
    UNROLLED
    for (int i = 0, count = f->sample_count * BLOCK_PIXELS; i < count; i += LANES) {
        vi_store(slab + i, vi_splat(NO_SURFACE));
        vi_store(slab + count + i, vi_splat(NO_DEPTH));
    }
    return slab;
}

LANE_FUNCTION void push_fragment(Filling *f, int index, int32_t depth, int32_t id)
{
    int sample = TILE_SAMPLE(index), block = stack_block(index), pixel = index & (BLOCK_PIXELS - 1);
    int32_t *last = &f->stacks->last_depths[sample][block][pixel];
    int layer = f->stacks->counts[sample][block][pixel]++;
    f->stacks->unsorted[block] |= depth >= *last;
    *last = depth;
    int32_t *slab = slab_for(f, block, layer) + (sample * BLOCK_PIXELS + pixel);
    slab[0] = id;
    slab[(ptrdiff_t)f->sample_count * BLOCK_PIXELS] = depth;
}

/* The lanes whose stacks are equally high go in together. */
LANE_FUNCTION void push_run(Filling *f, int index, vint depth, vint id)
{
    int sample = TILE_SAMPLE(index), block = stack_block(index), pixel = index & (BLOCK_PIXELS - 1);
    int32_t *counts = &f->stacks->counts[sample][block][pixel],
            *last = &f->stacks->last_depths[sample][block][pixel];
    vmask present = v_not(vi_equal(depth, NO_DEPTH));
    vint before = vi_load(counts);
    f->stacks->unsorted[block] |= v_any(present & v_not(vi_less(depth, vi_load(last))));
    vi_store(last, vi_select(present, depth, vi_load(last)));
    for (vmask lanes, left = present; v_any(left); left &= v_not(lanes)) {
        int layer = counts[v_first(left)];
        lanes = left & vi_equal(before, layer);
        int32_t *ids = slab_for(f, block, layer) + (sample * BLOCK_PIXELS + pixel);
        int32_t *depths = ids + (ptrdiff_t)f->sample_count * BLOCK_PIXELS;
        vi_store(ids, vi_select(lanes, id, vi_load(ids)));
        vi_store(depths, vi_select(lanes, depth, vi_load(depths)));
    }
    vi_store(counts, before + vi_select(present, 1, 0));
}

/* A run or a single fragment adds at most one slab and one layer. */
LANE_FUNCTION void push_all(LayerStacks *stacks, const Fragments *fragments, int sample_count)
{
    int count = fragments->count;
    size_t most = (size_t)(fragments->in_runs ? count / LANES : count),
           row_size = STACK_BLOCKS * sizeof(uint32_t);
    stacks->failed = stacks->failed || !buffer_reserve(stacks->table, most * row_size) ||
                     !buffer_reserve(stacks->slabs, most * 2 * (size_t)sample_count * CACHE_LINE);
    if (stacks->failed)
        return;
    Filling f = {stacks,
                 stacks->slabs->data,
                 stacks->table->data,
                 (uint32_t)(stacks->slabs->size / CACHE_LINE),
                 (int)(stacks->table->size / row_size),
                 sample_count};
    if (fragments->in_runs)
        for (int i = 0; i < count; i += LANES)
            push_run(&f, fragments->index[i], vi_load(fragments->depth + i), vi_load(fragments->id + i));
    else
        for (int i = 0; i < count; i++)
            push_fragment(&f, fragments->index[i], fragments->depth[i], fragments->id[i]);
    stacks->slabs->size = (size_t)f.lines_used * CACHE_LINE;
    stacks->table->size = (size_t)f.tallest * row_size;
}

static void push_fragments(const RasterTarget *target, const Instance *instance, Fragments *fragments)
{
    (void)instance;
    if (target->sample_count == 1) /* a constant, so that each case gets its own code */
        push_all(target->user, fragments, 1);
    else
        push_all(target->user, fragments, MAX_SAMPLES);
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
    for (int sample = 0; sample < stacks->sample_count; sample++) {
        memset(stacks->counts[sample], 0, sizeof stacks->counts[sample]);
        memset(stacks->last_depths[sample], 0x7f, sizeof stacks->last_depths[sample]); /* nearer than any */
    }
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
