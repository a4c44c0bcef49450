/* Triangles within 4x4 pixels, one to a lane. */
#include "raster/edges.h"

/* Bit 4 j + i is set where the pixel (x0 + i, y0 + j) is covered. Each step shifts one sign bit in. */
LANE_FUNCTION vuint covered_bits(const Edge edges[3], int sample)
{
    vuint row[3] = {(vuint)edges[0].c[sample], (vuint)edges[1].c[sample], (vuint)edges[2].c[sample]},
          outside = {0};
    UNROLLED
    for (int j = 0; j < BLOCK_SIZE; j++) {
        vuint e[3] = {row[0], row[1], row[2]}, in_row = {0};
        UNROLLED
        for (int i = 0; i < BLOCK_SIZE; i++) {
            in_row = in_row >> 1 | ((e[0] | e[1] | e[2]) & 0x80000000);
            UNROLLED
            for (int n = 0; n < 3; n++)
                e[n] += (vuint)edges[n].a;
        }
        outside |= in_row >> (28 - 4 * j);
        UNROLLED
        for (int n = 0; n < 3; n++)
            row[n] += (vuint)edges[n].b;
    }
    return ~outside;
}

LANE_FUNCTION int put_specks(Specks *specks, int at, vmask which, vint cover, vint depth, vint slope_x,
                             vint slope_y, vint id)
{
    vi_store_chosen(specks->cover + at, which, cover);
    vi_store_chosen(specks->depth + at, which, depth);
    vi_store_chosen(specks->slope_x + at, which, slope_x);
    vi_store_chosen(specks->slope_y + at, which, slope_y);
    return vi_store_chosen(specks->id + at, which, id);
}

LANE_FUNCTION void queue_specks(Specks *specks, const Triangles *triangles, unsigned vectors,
                                int sample_count)
{
    static const int32_t within[16] = {0x0001, 0x0003, 0x0007, 0x000f, 0x0011, 0x0033, 0x0077, 0x00ff,
                                       0x0111, 0x0333, 0x0777, 0x0fff, 0x1111, 0x3333, 0x7777, 0xffff};
    int count = specks->count;
    FOR_EACH_BIT (v, vectors) {
        const Triangles *t = &triangles[v];
        Edge edges[3];
        UNROLLED
        for (int n = 0; n < 3; n++)
            set_edge(&edges[n], t, n, t->x0, t->y0, sample_count, false);
        vuint in_tile = (vuint)vi_lookup16(within, ((t->y1 - t->y0) * 4 + (t->x1 - t->x0)) & 15);
        vuint corner = (vuint)t->x0 << 16 | (vuint)t->y0 << 23;
        UNROLLED
        for (int sample = 0; sample < sample_count; sample++) {
            SamplePlace place = sample_place(sample_count, sample);
            vuint bits = covered_bits(edges, sample) & in_tile;
            vfloat depth = depth_at(t, t->x0 * SUBPIXELS + place.x, t->y0 * SUBPIXELS + place.y);
            count += put_specks(specks, count, t->small & vi_greater((vint)bits, 0),
                                (vint)(bits | corner | (uint32_t)sample << 30), (vint)depth, (vint)t->slope_x,
                                (vint)t->slope_y, t->id);
        }
    }
    specks->count = count;
}

void queue_small_triangles(Canvas *canvas, const Triangles *triangles, unsigned vectors)
{
    if (canvas->target->sample_count == 1) /* a constant, so that each case gets its own code */
        queue_specks(&canvas->specks, triangles, vectors, 1);
    else
        queue_specks(&canvas->specks, triangles, vectors, MAX_SAMPLES);
}

/* Each round takes one sample from every speck, and keeps the specks that have more. */
void draw_specks(Canvas *canvas)
{
    Specks *specks = &canvas->specks;
    Fragments *out = &canvas->fragments;
    for (int count = specks->count, kept; count > 0; count = kept) {
        kept = 0;
        for (int i = 0; i < count; i += LANES) {
            vuint cover = (vuint)vi_load(specks->cover + i), lowest = cover & -cover;
            vint depth = vi_load(specks->depth + i), id = vi_load(specks->id + i);
            vint slope_x = vi_load(specks->slope_x + i), slope_y = vi_load(specks->slope_y + i);
            vint bit = (((vint)v_to_float((vint)lowest) >> 23) - 127) & 15, column = bit & 3, row = bit >> 2;
            vint x = (vint)(cover >> 16) + column, y = (vint)(cover >> 23) + row;
            vi_store(out->index + out->count,
                     TILE_INDEX(x & 127, y & 127) + (vint)(cover >> 30) * TILE_PIXELS);
            vi_store(out->depth + out->count,
                     (vint)v_fma((vfloat)slope_x, v_to_float(column),
                                 v_fma((vfloat)slope_y, v_to_float(row), (vfloat)depth)));
            vi_store(out->id + out->count, id);
            vint rest = (vint)(cover ^ lowest);
            vmask more = vi_greater(rest & 0xffff, 0) & vi_less(vi_lane_numbers(), count - i);
            kept += put_specks(specks, kept, more, rest, depth, slope_x, slope_y, id);
            add_fragments(canvas, int_min(count - i, LANES));
        }
    }
    specks->count = 0;
}
