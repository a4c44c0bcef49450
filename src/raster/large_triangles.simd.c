/* Triangles of more than 4x4 pixels. A triangle's blocks are tested 16 at a time, one to a lane, and those
 * that it may touch are queued. Then the pixels of each queued block are tested, one to a lane. */
#include "raster/edges.h"

typedef enum Sink { SINK_DEPTH, SINK_DEPTH_AND_ID, SINK_FRAGMENTS } Sink;

/* What each sample of a block adds to the edge functions and the depth at the block's corner. */
typedef struct Ramp {
    _Alignas(CACHE_LINE) int32_t edge[3][BLOCK_PIXELS];
    float depth[BLOCK_PIXELS];
} Ramp;

enum { MAX_BLOCKS = 256 };

typedef struct BlockQueue {
    Ramp ramps[LANES * MAX_SAMPLES]; /* for each triangle, and within that each sample */
    int32_t edge[3][MAX_BLOCKS], depth[MAX_BLOCKS];
    int32_t place[MAX_BLOCKS]; /* the block's TILE_INDEX, whose low four bits hold the triangle's lane */
} BlockQueue;

/* `outside` has its sign bit set where the triangle does not cover the sample. */
LANE_FUNCTION void draw_samples(Canvas *canvas, int32_t *depths, int32_t *ids, int at, vint outside,
                                vint depth, vint id, Sink sink)
{
    vint candidate = depth | (outside & INT32_MIN); /* below NO_DEPTH where it is outside */
    if (sink == SINK_FRAGMENTS)
        add_run(canvas, at, outside, depth, id);
    else
        keep_nearer(depths, ids, at, candidate, id, sink == SINK_DEPTH_AND_ID);
}

LANE_FUNCTION void draw_blocks_to(Canvas *canvas, const Triangles *t, const BlockQueue *queue, int count,
                                  int sample_count, Sink sink)
{
    int32_t *depths = canvas->target->depth, *ids = canvas->target->ids;
    for (int block = 0; block < count; block++) {
        int lane = queue->place[block] & 15, first = queue->place[block] - lane;
        vint corner[3] = {vi_splat(queue->edge[0][block]), vi_splat(queue->edge[1][block]),
                          vi_splat(queue->edge[2][block])};
        vfloat corner_depth = (vfloat)vi_splat(queue->depth[block]);
        vint id = vi_splat(t->id[lane]);
        UNROLLED
        for (int sample = 0; sample < sample_count; sample++) {
            const Ramp *ramp = &queue->ramps[lane * sample_count + sample];
            UNROLLED
            for (int i = 0; i < BLOCK_PIXELS; i += LANES) {
                vint outside = (corner[0] + vi_load(ramp->edge[0] + i)) |
                               (corner[1] + vi_load(ramp->edge[1] + i)) |
                               (corner[2] + vi_load(ramp->edge[2] + i));
                draw_samples(canvas, depths, ids, sample * TILE_PIXELS + first + i, outside,
                             (vint)(corner_depth + v_load(ramp->depth + i)), id, sink);
            }
        }
    }
}

/* With constants, so that each common case gets its own code. */
static void draw_blocks(Canvas *canvas, const Triangles *t, const BlockQueue *queue, int count)
{
    int sample_count = canvas->target->sample_count;
    if (!canvas->direct && sample_count == 1)
        draw_blocks_to(canvas, t, queue, count, 1, SINK_FRAGMENTS);
    else if (!canvas->direct)
        draw_blocks_to(canvas, t, queue, count, MAX_SAMPLES, SINK_FRAGMENTS);
    else if (!canvas->target->ids && sample_count == 1)
        draw_blocks_to(canvas, t, queue, count, 1, SINK_DEPTH);
    else if (!canvas->target->ids)
        draw_blocks_to(canvas, t, queue, count, MAX_SAMPLES, SINK_DEPTH);
    else if (sample_count == 1)
        draw_blocks_to(canvas, t, queue, count, 1, SINK_DEPTH_AND_ID);
    else
        draw_blocks_to(canvas, t, queue, count, MAX_SAMPLES, SINK_DEPTH_AND_ID);
}

/* A vector of triangles, from the first block of each. */
typedef struct Setup {
    vint x, y;
    Edge edges[3];
    vint reach[3]; /* each edge function's greatest value in that block */
    vfloat depth;  /* at its corner */
} Setup;

/* The 4x4 steps of an edge function or of the depth: from pixel to pixel, or, times 4, from block to block.
 */
typedef struct Steps {
    vint edge[3][BLOCK_PIXELS / LANES];
    vfloat depth[BLOCK_PIXELS / LANES];
} Steps;

LANE_FUNCTION Steps fill_ramps(const Triangles *t, const Setup *s, unsigned lane, int sample_count,
                               Ramp *ramps)
{
    Steps steps;
    float slope_x = t->slope_x[lane], slope_y = t->slope_y[lane];
    UNROLLED
    for (int v = 0, i = 0; i < BLOCK_PIXELS; v++, i += LANES) {
        vint column = vi_lane_numbers() & 3, row = (vi_lane_numbers() + i) >> 2;
        steps.depth[v] = v_fma(v_to_float(column), slope_x, v_to_float(row) * slope_y);
        UNROLLED
        for (int n = 0; n < 3; n++)
            steps.edge[n][v] = column * s->edges[n].a[lane] + row * s->edges[n].b[lane];
        UNROLLED
        for (int sample = 0; sample < sample_count; sample++) {
            SamplePlace place = sample_place(sample_count, sample);
            v_store(ramps[sample].depth + i,
                    v_fma(slope_x, (float)place.x / SUBPIXELS,
                          v_fma(slope_y, (float)place.y / SUBPIXELS, steps.depth[v])));
            UNROLLED
            for (int n = 0; n < 3; n++)
                vi_store(ramps[sample].edge[n] + i, steps.edge[n][v] + s->edges[n].c[sample][lane]);
        }
    }
    return steps;
}

/* Tests the 4x4 blocks that begin (across, down) pixels from the triangle's first, and returns the queue's
 * new length. */
LANE_FUNCTION int queue_blocks(const Triangles *t, const Setup *s, const Steps *steps, unsigned lane,
                               int across, int down, BlockQueue *queue, int count)
{
    UNROLLED
    for (int v = 0; v < BLOCK_PIXELS / LANES; v++) {
        vint block = vi_lane_numbers() + v * LANES;
        vint x = (block & 3) * BLOCK_SIZE + across + s->x[lane], y = (block & 12) + down + s->y[lane];
        vuint edge[3], outside = (vuint)((t->x1[lane] - x) | (t->y1[lane] - y));
        UNROLLED
        for (int n = 0; n < 3; n++) {
            edge[n] = (vuint)steps->edge[n][v] * BLOCK_SIZE +
                      (uint32_t)(s->edges[n].a[lane] * across + s->edges[n].b[lane] * down);
            outside |= edge[n] + (uint32_t)s->reach[n][lane];
        }
        vfloat depth =
            v_fma(t->slope_x[lane], (float)across, v_fma(t->slope_y[lane], (float)down, s->depth[lane]));
        vmask touched = vi_greater((vint)outside, -1);
        UNROLLED
        for (int n = 0; n < 3; n++)
            vi_store_chosen(queue->edge[n] + count, touched, (vint)edge[n]);
        vi_store_chosen(queue->depth + count, touched,
                        (vint)v_fma(steps->depth[v], (float)BLOCK_SIZE, depth));
        count += vi_store_chosen(queue->place + count, touched,
                                 TILE_INDEX(x & -BLOCK_SIZE, y & -BLOCK_SIZE) | (int)lane);
    }
    return count;
}

/* Most of a long, thin triangle's box is empty, so its patches are tested like blocks: 4x4 of them at once.
 */
LANE_FUNCTION unsigned touched_patches(const Triangles *t, const Setup *s, const Steps *steps, unsigned lane,
                                       int across, int down)
{
    unsigned touched = 0;
    UNROLLED
    for (int v = 0; v < BLOCK_PIXELS / LANES; v++) {
        vint patch = vi_lane_numbers() + v * LANES;
        vint x = (patch & 3) * PATCH_SIZE + across + s->x[lane],
             y = (patch >> 2) * PATCH_SIZE + down + s->y[lane];
        vuint outside = (vuint)((t->x1[lane] - x) | (t->y1[lane] - y));
        UNROLLED
        for (int n = 0; n < 3; n++) {
            int a = s->edges[n].a[lane], b = s->edges[n].b[lane];
            int reach = (PATCH_SIZE - BLOCK_SIZE) * (int_max(a, 0) + int_max(b, 0)) + s->reach[n][lane];
            outside |= (vuint)steps->edge[n][v] * PATCH_SIZE + (uint32_t)(a * across + b * down + reach);
        }
        touched |= v_bits(vi_greater((vint)outside, -1)) << v * LANES;
    }
    return touched;
}

/* Leaves room for another patch's blocks. */
LANE_FUNCTION int draw_if_full(Canvas *canvas, const Triangles *t, const BlockQueue *queue, int count)
{
    if (count <= MAX_BLOCKS - BLOCK_PIXELS - MAX_LANES)
        return count;
    draw_blocks(canvas, t, queue, count);
    return 0;
}

LANE_FUNCTION void draw_large(Canvas *canvas, const Triangles *t, int sample_count)
{
    Setup s;
    vuint misses = {0}; /* the sign bit: its box meets the tile, but it passes by */
    s.x = t->x0 & -BLOCK_SIZE;
    s.y = t->y0 & -BLOCK_SIZE;
    s.depth = depth_at(t, s.x * SUBPIXELS, s.y * SUBPIXELS);
    UNROLLED
    for (int n = 0; n < 3; n++) {
        Edge *e = &s.edges[n];
        set_edge(e, t, n, s.x, s.y, sample_count, true);
        s.reach[n] = e->c[0];
        for (int sample = 1; sample < sample_count; sample++)
            s.reach[n] = vi_max(s.reach[n], e->c[sample]);
        vint rightwards = vi_max(e->a, 0), downwards = vi_max(e->b, 0);
        misses |= (vuint)s.reach[n] + (vuint)wrapping_dot(rightwards, t->x1 - s.x, downwards, t->y1 - s.y);
        s.reach[n] += (BLOCK_SIZE - 1) * (rightwards + downwards);
    }
    BlockQueue queue;
    int count = 0;
    FOR_EACH_BIT (lane, v_bits(t->large & vi_greater((vint)misses, -1))) {
        Steps steps =
            fill_ramps(t, &s, lane, sample_count, &queue.ramps[(size_t)lane * (size_t)sample_count]);
        int width = t->x1[lane] - s.x[lane], height = t->y1[lane] - s.y[lane];
        if ((width | height) < PATCH_SIZE) {
            count = draw_if_full(canvas, t, &queue, queue_blocks(t, &s, &steps, lane, 0, 0, &queue, count));
            continue;
        }
        uint64_t patches = 0; /* 16 bits for each quarter of the tile */
        for (int down = 0; down <= height; down += 64)
            for (int across = 0; across <= width; across += 64)
                patches |= (uint64_t)touched_patches(t, &s, &steps, lane, across, down)
                           << (across / 4 + down / 2);
        for (; patches; patches &= patches - 1) {
            int bit = __builtin_ctzll(patches);
            int across = ((bit & 3) | (bit >> 2 & 4)) * PATCH_SIZE,
                down = ((bit >> 2 & 3) | (bit >> 3 & 4)) * PATCH_SIZE;
            if (!meets_patches(canvas, s.x[lane] + across, s.y[lane] + down))
                continue;
            count = draw_if_full(canvas, t, &queue,
                                 queue_blocks(t, &s, &steps, lane, across, down, &queue, count));
        }
    }
    draw_blocks(canvas, t, &queue, count);
}

void draw_large_triangles(Canvas *canvas, const Triangles *triangles)
{
    if (canvas->target->sample_count == 1)
        draw_large(canvas, triangles, 1);
    else
        draw_large(canvas, triangles, MAX_SAMPLES);
}
