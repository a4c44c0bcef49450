/* Blended surfaces and glass. Each layer of a pixel is one more point for the same kernels to shade; the
 * results are laid over the tile's own points in the exact order of each sample. */
#include "passes/composite.h"
#include "passes/layer_stacks.h"
#include "passes/passes.h"

/* Points of one vector of a patch's pixels, at most one for each, that are packed into the queue. */
typedef struct Waiting {
    vint samples; /* 0 for a pixel without one */
    int vector, first;
} Waiting;

typedef struct Blender {
    const Frame *frame;
    Tile *tile;
    ShadeLayers *shade;
    Composite composite;
    Batch *batch;
    int32_t pixel[BATCH_POINTS + LANES], samples[BATCH_POINTS + LANES], id[BATCH_POINTS + LANES];
    Waiting waiting[BATCH_POINTS];
    int point_count, waiting_count;
} Blender;

/* For each chosen lane, how many are chosen before it. */
LANE_FUNCTION vint rank_among(vmask chosen)
{
    vint bits = ((vi_splat(1) << vi_lane_numbers()) - 1) & (int32_t)v_bits(chosen);
    bits -= bits >> 1 & 0x5555;
    bits = (bits & 0x3333) + (bits >> 2 & 0x3333);
    bits = (bits + (bits >> 4)) & 0x0f0f;
    return (bits + (bits >> 8)) & 15;
}

static void lay_packed_points_under(Blender *b)
{
    const Batch *batch = b->batch;
    float packed[SHARE_COUNT][BATCH_POINTS + MAX_LANES];
    vfloat shares[SHARE_COUNT];
    for (int v = 0, i = 0; v < batch->vector_count; v++, i += LANES) {
        shares_of_layer(b->frame, batch, v, shares);
        UNROLLED
        for (int n = 0; n < SHARE_COUNT; n++)
            v_store(packed[n] + i, shares[n]);
    }
    for (const Waiting *w = b->waiting; w < b->waiting + b->waiting_count; w++) {
        vmask present = vi_greater(w->samples, 0);
        vint rank = vi_select(present, rank_among(present), 0);
        UNROLLED
        for (int n = 0; n < SHARE_COUNT; n++)
            shares[n] = (vfloat)vi_lookup16(packed[n] + w->first, rank);
        lay_under(&b->composite, w->vector, w->samples, shares);
    }
}

static void shade_waiting_points(Blender *b)
{
    load_batch(b->tile, b->pixel, b->samples, b->id, b->point_count, b->batch);
    b->shade(b->frame, b->tile, b->batch);
    lay_packed_points_under(b);
    b->point_count = b->waiting_count = 0;
}

LANE_FUNCTION void queue_points(Blender *b, int patch, int vector, vint samples, vint id)
{
    vmask present = vi_greater(samples & samples_left_clear(&b->composite, vector), 0);
    if (!v_any(present))
        return;
    if (b->point_count + __builtin_popcount(v_bits(present)) > BATCH_POINTS)
        shade_waiting_points(b);
    b->waiting[b->waiting_count++] = (Waiting){vi_select(present, samples, 0), vector, b->point_count};
    vi_store_chosen(b->pixel + b->point_count, present, vi_lane_numbers() + (patch + vector * LANES));
    vi_store_chosen(b->samples + b->point_count, present, samples);
    b->point_count += vi_store_chosen(b->id + b->point_count, present, id);
}

/* Samples that have the same triangle in this layer join in one point, unless every sample is to be shaded.
 */
LANE_FUNCTION void queue_layer(Blender *b, int patch, int vector, const int32_t *ids)
{
    bool join = b->frame->pose->output.antialias != ANTIALIAS_FULL;
    vint first = vi_load(ids), unlike = {0};
    for (int sample = 1; sample < b->frame->sample_count; sample++)
        unlike |= first ^ vi_load(&ids[sample * BLOCK_PIXELS]);
    if (b->frame->sample_count == 1 || (join && v_all(vi_equal(unlike, 0)))) {
        queue_points(b, patch, vector, vi_select(vi_greater(first, NO_SURFACE), EVERY_SAMPLE, 0), first);
        return;
    }
    vint id[MAX_SAMPLES], left = {0};
    UNROLLED
    for (int sample = 0; sample < MAX_SAMPLES; sample++) {
        id[sample] = vi_load(&ids[sample * BLOCK_PIXELS]);
        left |= vi_select(vi_greater(id[sample], NO_SURFACE), 1 << sample, 0);
    }
    while (v_any(vi_greater(left, 0))) {
        vint lowest = left & -left, leader = id[0], same = {0};
        UNROLLED
        for (int sample = 1; sample < MAX_SAMPLES; sample++)
            leader = vi_select(vi_equal(lowest, 1 << sample), id[sample], leader);
        UNROLLED
        for (int sample = 0; sample < MAX_SAMPLES; sample++)
            same |= vi_select(vi_equal(id[sample], leader), 1 << sample, 0);
        vint samples = join ? same & left : lowest;
        queue_points(b, patch, vector, samples, leader);
        left ^= samples;
    }
}

/* Takes a layer's ids if it makes one point of each whole pixel of the patch, and all of them show. */
static bool take_whole_layer(const Blender *b, const LayerStacks *stacks, int first_block, int layer,
                             int32_t ids[PATCH_PIXELS])
{
    int sample_count = stacks->sample_count;
    vint unlike = {0};
    for (int v = 0, i = 0; v < BATCH_VECTORS; v++, i += LANES) {
        const int32_t *from = stack_slab(stacks, first_block + i / BLOCK_PIXELS, layer) + i % BLOCK_PIXELS;
        vint id = vi_load(from);
        for (ptrdiff_t sample = 1; sample < sample_count; sample++)
            unlike |= id ^ vi_load(from + sample * BLOCK_PIXELS);
        unlike |= id >> 31 | (samples_left_clear(&b->composite, v) ^ EVERY_SAMPLE);
        vi_store(ids + i, id);
    }
    return v_all(vi_equal(unlike, 0));
}

/* Such a layer is shaded as a patch, with nothing to pack and unpack. */
static void blend_whole_layer(Blender *b, int patch, const int32_t ids[PATCH_PIXELS])
{
    if (b->point_count)
        shade_waiting_points(b);
    load_whole_patch(b->tile, patch, ids, b->batch);
    b->batch->is_patch = true;
    b->shade(b->frame, b->tile, b->batch);
    lay_patch_under(&b->composite, b->frame, b->batch);
}

/* `patch` is the TILE_INDEX of its corner, and `first_block` its place among the stacks. */
static void blend_patch(Blender *b, const LayerStacks *stacks, int first_block, int patch, PointRun extras)
{
    int height = 0, least_height = b->frame->pose->output.antialias == ANTIALIAS_FULL ? 0 : INT32_MAX;
    for (int block = first_block; block < first_block + PATCH_PIXELS / BLOCK_PIXELS; block++) {
        height = int_max(height, stacks->heights[block]);
        least_height = int_min(least_height, stacks->heights[block]);
    }
    if (height == 0)
        return;
    begin_composite(&b->composite, b->frame->sample_count);
    for (int layer = 0; layer < height; layer++) {
        _Alignas(CACHE_LINE) int32_t ids[PATCH_PIXELS];
        if (layer < least_height && take_whole_layer(b, stacks, first_block, layer, ids)) {
            blend_whole_layer(b, patch, ids);
            continue;
        }
        for (int v = 0, i = 0; v < BATCH_VECTORS; v++, i += LANES) {
            int block = first_block + i / BLOCK_PIXELS;
            if (layer < stacks->heights[block])
                queue_layer(b, patch, v, stack_slab(stacks, block, layer) + i % BLOCK_PIXELS);
        }
    }
    if (b->point_count)
        shade_waiting_points(b);
    finish_composite(&b->composite, &b->tile->points, patch, extras);
}

enum { TILE_PATCHES = TILE_PIXELS / PATCH_PIXELS };

/* For each patch, a run that holds all its extra points. */
static void find_extra_points(const Points *points, PointRun runs[TILE_PATCHES])
{
    memset(runs, 0, TILE_PATCHES * sizeof *runs);
    for (int i = TILE_PIXELS; i < points->end; i++) {
        PointRun *run = &runs[points->pixel[i] / PATCH_PIXELS];
        run->first = run->first ? run->first : i;
        run->count = i + 1 - run->first;
    }
}

static bool blend_square(Blender *b, int x, int y, const PointRun extras[TILE_PATCHES])
{
    const Bins *bins = &b->frame->layered;
    Tile *tile = b->tile;
    Rect part = rect_intersection(tile->patches, (Rect){x, y, x + STACK_SIZE, y + STACK_SIZE});
    int square = square_at(b->frame, tile, x, y);
    if (rect_is_empty(part) || bins_cluster_count(bins, square) == 0)
        return true;
    LayerStacks stacks; /* not cleared: it is large */
    stacks.slabs = &tile->buffers[BUFFER_SLABS];
    stacks.table = &tile->buffers[BUFFER_SLAB_TABLE];
    stacks.sample_count = b->frame->sample_count;
    if (!stack_layers(&stacks, bins, square, tile->depth + TILE_INDEX(x, y), &tile->buffers[BUFFER_SCRATCH]))
        return false;
    for (int left = part.x0; left < part.x1; left += PATCH_SIZE) {
        for (int top = part.y0; top < part.y1; top += PATCH_SIZE) {
            int patch = TILE_INDEX(left, top);
            blend_patch(b, &stacks, stack_block(TILE_INDEX(left - x, top - y)), patch,
                        extras[patch / PATCH_PIXELS]);
        }
    }
    return context_alive(b->frame->context);
}

bool blend_layers(const Frame *frame, Tile *tile, ShadeLayers *shade)
{
    PointRun extras[TILE_PATCHES];
    find_extra_points(&tile->points, extras);
    Blender blender; /* not cleared: it is large */
    blender.frame = frame;
    blender.tile = tile;
    blender.shade = shade;
    if (!(blender.batch = tile_batch(tile)))
        return false;
    blender.point_count = blender.waiting_count = 0;
    for (int x = 0; x < TILE_SIZE; x += STACK_SIZE)
        for (int y = 0; y < TILE_SIZE; y += STACK_SIZE)
            if (!blend_square(&blender, x, y, extras))
                return false;
    return true;
}

void find_layer_surfaces(const Frame *frame, Batch *batch)
{
    find_surfaces(frame, batch);
    batch->of_layers = true;
    /* Nothing scatters in a layer, so skin keeps its colour. */
    for (int v = 0; v < batch->vector_count && batch->has_skin; v++) {
        Surface *s = &batch->surfaces[v];
        s->diffuse_color =
            v3_select(has_trait(s, TRAIT_SKIN), v3_mul(s->diffuse_color, s->base_color), s->diffuse_color);
        s->traits &= ~TRAIT_SKIN;
    }
}
