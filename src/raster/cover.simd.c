/* Triangle set-up: drops what faces away or covers no sample, and sorts the rest into small and large. */
#include "raster/cover.h"

LANE_FUNCTION vint least_of(const vint v[3])
{
    return vi_min(vi_min(v[0], v[1]), v[2]);
}

LANE_FUNCTION vint greatest_of(const vint v[3])
{
    return vi_max(vi_max(v[0], v[1]), v[2]);
}

/* a d - b c by Kahan's method: its sign is exact, and it keeps its digits for a sliver. */
LANE_FUNCTION vfloat determinant(vfloat a, vfloat b, vfloat c, vfloat d)
{
    vfloat product = b * c;
    return v_fma(a, d, -product) - v_fma(b, c, -product);
}

void cover_triangles(Canvas *canvas, Triangles *triangles, int vector_count)
{
    int first_sample = sample_place(canvas->target->sample_count, 0).y,
        last_sample = SUBPIXELS - first_sample;
    int last_x = canvas->width - 1, last_y = canvas->height - 1, mirrored = canvas->mirrored;
    int sides = canvas->both_sides ? 2 : 1;
    unsigned with_small = 0, with_large = 0;
    for (int v = 0; v < vector_count; v++) {
        /* The pixels that have a sample within the bounding box. */
        Triangles *t = &triangles[v];
        vint x0 = (least_of(t->x) + (SUBPIXELS - 1 - last_sample)) >> 8,
             x1 = (greatest_of(t->x) - first_sample) >> 8;
        vint y0 = (least_of(t->y) + (SUBPIXELS - 1 - last_sample)) >> 8,
             y1 = (greatest_of(t->y) - first_sample) >> 8;
        vmask small = vi_less((x1 - x0) | (y1 - y0), BLOCK_SIZE);
        t->x0 = vi_max(x0, 0);
        t->y0 = vi_max(y0, 0);
        t->x1 = vi_min(x1, last_x);
        t->y1 = vi_min(y1, last_y);

        /* Twice the area, positive if clockwise on screen. */
        vfloat dx1 = v_to_float(t->x[1] - t->x[0]), dy1 = v_to_float(t->y[1] - t->y[0]),
               dz1 = t->depth[1] - t->depth[0];
        vfloat dx2 = v_to_float(t->x[2] - t->x[0]), dy2 = v_to_float(t->y[2] - t->y[0]),
               dz2 = t->depth[2] - t->depth[0];
        vfloat area = determinant(dx1, dy1, dx2, dy2), per_area = (float)SUBPIXELS / area;
        t->slope_x = determinant(dz1, dy1, dz2, dy2) * per_area;
        t->slope_y = determinant(dx1, dz1, dx2, dz2) * per_area;
        t->turn = (vint)area >> 31;
        vint back = (t->turn + 1) ^ mirrored;
        t->id = 2 * t->number + back;

        vmask live = t->live & vi_greater((t->x1 - t->x0) | (t->y1 - t->y0), -1) & vi_less(back, sides) &
                     v_greater(v_abs(area), 0.0f);
        t->small = live & small;
        t->large = live & v_not(small);
        with_small |= (unsigned)v_any(t->small) << v;
        with_large |= (unsigned)v_any(t->large) << v;
    }
    queue_small_triangles(canvas, triangles, with_small);
    FOR_EACH_BIT (v, with_large)
        draw_large_triangles(canvas, &triangles[v]);
}

void flush_canvas(Canvas *canvas)
{
    draw_specks(canvas);
    flush_runs(canvas);
    flush_fragments(canvas);
}
