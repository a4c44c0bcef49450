/* Edge functions (Pineda 1988), and the plane of depths. */
#pragma once

#include "raster/cover.h"

/* The pixel (x + i, y + j) has its sample on the inner side where a i + b j + c >= 0. */
typedef struct Edge {
    vint a, b, c[MAX_SAMPLES];
} Edge;

/* Products that wrap around, for values that are only kept when they have not. */
LANE_FUNCTION vint wrapping_dot(vint a, vint x, vint b, vint y)
{
    return (vint)((vuint)a * (vuint)x + (vuint)b * (vuint)y);
}

/* In subpixels the function is E = a (x - from.x) + b (y - from.y), less 1 unless this is a top or left edge.
 * Samples are whole pixels apart, so E >= 0 just where floor(E / 256) >= 0, and that needs only 32 bits. If
 * the edge `may_be_far` from the pixel (x, y), whole pixels and subpixels are multiplied apart to get there.
 */
LANE_FUNCTION void set_edge(Edge *e, const Triangles *t, int from, vint x, vint y, int sample_count,
                            bool may_be_far)
{
    int to = (from + 1) % 3;
    e->a = ((t->y[from] - t->y[to]) ^ t->turn) - t->turn;
    e->b = ((t->x[to] - t->x[from]) ^ t->turn) - t->turn;
    vint across = x * SUBPIXELS - t->x[from], down = y * SUBPIXELS - t->y[from], whole = {0};
    if (may_be_far) {
        vint columns = (across + SUBPIXELS - 1) >> 8, rows = (down + SUBPIXELS - 1) >> 8;
        across -= columns * SUBPIXELS;
        down -= rows * SUBPIXELS;
        /* An edge too far away to fit has the same sign all over the tile. */
        vfloat rough = v_fma(v_to_float(e->a), v_to_float(columns), v_to_float(e->b) * v_to_float(rows));
        whole = vi_select(v_less(v_abs(rough), 1.05e9f), wrapping_dot(e->a, columns, e->b, rows),
                          v_to_int(v_flip_sign(v_splat(1.05e9f), rough)));
    }
    vint bias = (e->a - 1 + (vint)((vuint)-e->b >> 31)) >> 31; /* -1 unless a > 0, or a = 0 and b > 0 */
    UNROLLED
    for (int sample = 0; sample < sample_count; sample++) {
        SamplePlace place = sample_place(sample_count, sample);
        e->c[sample] =
            whole +
            ((vint)((vuint)wrapping_dot(e->a, across + place.x, e->b, down + place.y) + (vuint)bias) >> 8);
    }
}

/* At a position in subpixels. */
LANE_FUNCTION vfloat depth_at(const Triangles *t, vint x, vint y)
{
    vfloat across = v_to_float(x - t->x[0]) * (1.0f / SUBPIXELS),
           down = v_to_float(y - t->y[0]) * (1.0f / SUBPIXELS);
    return v_fma(t->slope_x, across, v_fma(t->slope_y, down, t->depth[0]));
}
