/* The rasterizer's back half: from triangles on screen to the samples that they cover.
 *
 * A triangle of a few pixels keeps to its lane from start to finish. A larger one gets all the lanes, a block
 * of 4x4 pixels at a time. Both test the same integers (edges.h), and both work through queues: a loop over
 * one triangle's own pixels would end at a different count each time, and the processor's wrong guesses would
 * cost more than the work. */
#pragma once

#include "raster/rasterize.h"

/* Vertices lie within this many pixels of the tile, which keeps the edge functions within 32 bits. */
enum { GUARD_BAND = 8000 };

/* A triangle in each lane. */
typedef struct Triangles {
    vint x[3], y[3]; /* in subpixels from the tile's corner */
    vfloat depth[3];
    vint number;
    vmask live;

    /* Filled in by cover_triangles(). */
    vmask small, large;
    vint x0, y0, x1, y1; /* the first and last pixels of the tile that it may cover */
    vint id;
    vint turn;               /* -1 where the corners run anticlockwise */
    vfloat slope_x, slope_y; /* of the depth, per pixel */
} Triangles;

enum { SPECKS_DUE = 256, MAX_SPECKS = SPECKS_DUE + MAX_SAMPLES * CLUSTER_TRIANGLES + MAX_LANES };

/* Small triangles whose samples are known, and not yet drawn. */
typedef struct Specks {
    _Alignas(CACHE_LINE)
        int32_t cover[MAX_SPECKS]; /* 16 bits for 4x4 pixels, 7 each for their x and y, 2 for the sample */
    int32_t depth[MAX_SPECKS], slope_x[MAX_SPECKS], slope_y[MAX_SPECKS], id[MAX_SPECKS];
    int count;
} Specks;

/* A tile being drawn, and the cluster that it has come to. */
typedef struct Canvas {
    const RasterTarget *target;
    int width, height;
    const Instance *instance;
    bool both_sides, mirrored;
    bool direct;      /* no hook wants this instance's fragments */
    uint64_t patches; /* see RasterTarget.patches_for */
    Specks specks;
    Fragments fragments, runs;
} Canvas;

/* Takes up to a cluster's triangles, while fewer than SPECKS_DUE specks wait. */
#define cover_triangles VARIANT(cover_triangles)
void cover_triangles(Canvas *canvas, Triangles *triangles, int vector_count);

/* Draws all that waits. */
#define flush_canvas VARIANT(flush_canvas)
void flush_canvas(Canvas *canvas);

/* ---- Between the parts of the back half ---- */

#define queue_small_triangles VARIANT(queue_small_triangles)
void queue_small_triangles(Canvas *canvas, const Triangles *triangles, unsigned vectors);

#define draw_specks VARIANT(draw_specks)
void draw_specks(Canvas *canvas);

#define draw_large_triangles VARIANT(draw_large_triangles)
void draw_large_triangles(Canvas *canvas, const Triangles *triangles);

/* Hands the fragments to the target's hooks or its planes. */
#define flush_fragments VARIANT(flush_fragments)
void flush_fragments(Canvas *canvas);

#define flush_runs VARIANT(flush_runs)
void flush_runs(Canvas *canvas);

/* Counts fragments that were written at the end of the queue, and leaves room for another vector. */
static inline void add_fragments(Canvas *canvas, int count)
{
    canvas->fragments.count += count;
    if (canvas->fragments.count > MAX_FRAGMENTS - 2 * MAX_LANES)
        flush_fragments(canvas);
}

/* The depth test for a vector of samples from `at` on. Of two equal depths the lower id wins. */
LANE_FUNCTION void keep_nearer(int32_t *depths, int32_t *ids, int at, vint depth, vint id, bool with_ids)
{
    vint old = vi_load(depths + at);
    vi_store(depths + at, vi_max(old, depth));
    if (with_ids) {
        vint old_id = vi_load(ids + at);
        vi_store(ids + at, vi_select(vi_greater(depth, old + ((id - old_id) >> 31)), id, old_id));
    }
}

/* Queues the samples from `at` on. `outside` has its sign bit set where the triangle does not cover them. */
LANE_FUNCTION void add_run(Canvas *canvas, int at, vint outside, vint depth, vint id)
{
    Fragments *runs = &canvas->runs;
    int count = runs->count;
    vi_store(runs->index + count, vi_lane_numbers() + at);
    vi_store(runs->depth + count, vi_select(vi_less(outside, 0), NO_DEPTH, depth));
    vi_store(runs->id + count, id);
    if ((runs->count = count + LANES) == MAX_FRAGMENTS)
        flush_runs(canvas);
}

/* Whether a square as large as a patch, with its corner at (x, y), may overlap one that is wanted. */
static inline bool meets_patches(const Canvas *canvas, int x, int y)
{
    const uint64_t two_by_two = 3 | 3 << TILE_SIZE / PATCH_SIZE;
    return canvas->patches >> TILE_INDEX(x, y) / PATCH_PIXELS & two_by_two;
}
