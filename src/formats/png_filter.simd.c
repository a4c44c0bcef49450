#include "formats/png_filter.h"

#include "math/scalar.h"
#include "simd/byte_lanes.h"

enum { FILTER_NONE, FILTER_SUB, FILTER_UP, FILTER_AVERAGE, FILTER_PAETH };

/* Rows that are unfiltered together, one in each lane. */
typedef struct Group {
    const uint8_t *in, *above; /* the first row's filtered bytes, and the finished row before it */
    uint8_t *out;
    size_t rows, row_size, pixel_size;
    vint filters;
} Group;

typedef struct Neighbours {
    vbyte left, corner;
} Neighbours;

/* Whichever of the three is nearest to left + above - corner. That is the higher of left and above if the
 * corner is below the first third of the way between them, and the lower if it is past the second. */
LANE_FUNCTION vbyte paeth(vbyte left, vbyte above, vbyte corner)
{
    vbyte excess = vb_excess(left, above), low = left - excess, high = above + excess;
    vbyte rise = vb_excess(corner, low), rest = vb_excess(high, corner);
    return vb_if_at_most(rise, vb_excess(rest, rise), high,
                         vb_if_at_most(rest, vb_excess(rise, rest), low, corner));
}

/* Paeth's filter suits renders best, nearly row for row. With zeros above it is the same as Sub. */
void VARIANT(png_filter_row)(const RowSource *source, size_t y, uint8_t *out)
{
    size_t size = source->row_size, step = source->pixel_size;
    const uint8_t *row = source->data + y * size, *above = y ? row - size : NULL;
    out[0] = FILTER_PAETH;
    for (size_t x = 1; x <= step; x++)
        out[x] = (uint8_t)(row[x] - (above ? above[x] : 0));
    for (size_t x = 1 + step; x < size; x += sizeof(vbyte)) {
        vbyte left = vb_load(row + x - step);
        vbyte guess = above ? paeth(left, vb_load(above + x), vb_load(above + x - step)) : left;
        vb_store(out + x, vb_load(row + x) - guess);
    }
}

/* One pixel in each lane. The lane before holds the pixel above, from the last step. */
LANE_FUNCTION vint unfilter_step(vint filters, Neighbours *near, vint filtered, int32_t first_above)
{
    vbyte left = near->left, above = (vbyte)vi_shift_in((vint)left, first_above);
    vbyte is_paeth = (vbyte)(filters == FILTER_PAETH), is_average = (vbyte)(filters == FILTER_AVERAGE);
    vbyte average = (left & above) + ((left ^ above) >> 1);
    vbyte simple = (left & (vbyte)(filters == FILTER_SUB)) | (above & (vbyte)(filters == FILTER_UP)) |
                   (average & is_average);
    vbyte pixel = (vbyte)filtered + simple + (paeth(left, above, near->corner) & is_paeth);
    *near = (Neighbours){pixel, above};
    return (vint)pixel;
}

/* A step where some rows have not begun or have ended. Before its start a row reads, and so yields, zeros. */
static Neighbours edge_step(const Group *group, Neighbours near, size_t step, size_t size)
{
    size_t width = group->row_size / group->pixel_size;
    size_t first = step < width ? 0 : step - width + 1, end = size_min(group->rows, step + 1);
    int32_t words[LANES] = {0}, above = 0;
    for (size_t r = first; r < end; r++)
        memcpy(&words[r], group->in + r * (group->row_size + 1) + (step - r) * group->pixel_size, size);
    if (step < width)
        memcpy(&above, group->above + step * group->pixel_size, size);
    vi_store(words, unfilter_step(group->filters, &near, vi_load(words), above));
    for (size_t r = first; r < end; r++)
        memcpy(group->out + r * group->row_size + (step - r) * group->pixel_size, &words[r], size);
    return near;
}

/* Each pixel waits for the ones to its left and above, so a row by itself is serial. But rows can advance
 * side by side, each a pixel behind the one above. This does `size` bytes, at most 4, of each pixel. */
LANE_FUNCTION void unfilter_wavefront(Group group, size_t size)
{
    size_t width = group.row_size / group.pixel_size, step = 0;
    Neighbours near = {0};
    for (; step < LANES - 1; step++)
        near = edge_step(&group, near, step, size);
    size_t out_skew = group.row_size - group.pixel_size;
    vint in_offsets = vi_lane_numbers() * (int)(out_skew + 1);
    /* A whole word may spill into the next pixel, which is written after it. */
    size_t stored = group.pixel_size <= 4 ? 4 : size;
    for (; group.rows == LANES && step + 4 <= width; step++) {
        size_t x = step * group.pixel_size;
        int32_t above;
        memcpy(&above, group.above + x, 4);
        volatile union {
            vint all;
            int32_t lane[LANES];
        } words = {unfilter_step(group.filters, &near, vi_gather(group.in + x, in_offsets), above)};
        uint8_t *out = group.out + x;
        UNROLLED
        for (size_t r = 0; r < LANES; r++, out += out_skew)
            memcpy(out, &(int32_t){words.lane[r]}, stored);
    }
    for (; step < width + group.rows - 1; step++)
        near = edge_step(&group, near, step, size);
}

static void unfilter_group(Group group)
{
    if (group.pixel_size <= 4) {
        unfilter_wavefront(group, group.pixel_size);
        return;
    }
    for (size_t half = 0, size = group.pixel_size / 2; half < 2; half++) {
        if (size == 3)
            unfilter_wavefront(group, 3);
        else
            unfilter_wavefront(group, 4);
        group.in += size;
        group.above += size;
        group.out += size;
    }
}

static void add_rows(const uint8_t *in, const uint8_t *above, size_t size, uint8_t *out)
{
    size_t x = 0;
    for (; x + sizeof(vbyte) <= size; x += sizeof(vbyte))
        vb_store(out + x, vb_load(in + x) + vb_load(above + x));
    for (; x < size; x++)
        out[x] = (uint8_t)(in[x] + above[x]);
}

bool VARIANT(png_unfilter)(const uint8_t *rows, size_t row_size, size_t height, size_t pixel_size,
                           const uint8_t *zeros, uint8_t *out)
{
    for (size_t y = 0, count = 0; y < height;
         y += count, rows += count * (1 + row_size), out += count * row_size) {
        const uint8_t *above = y ? out - row_size : zeros;
        if (rows[0] == FILTER_NONE || rows[0] == FILTER_UP) {
            add_rows(rows + 1, rows[0] == FILTER_UP ? above : zeros, row_size, out);
            count = 1;
            continue;
        }
        count = size_min(LANES, height - y);
        int32_t filters[LANES] = {0};
        for (size_t r = 0; r < count; r++) {
            if ((filters[r] = rows[r * (1 + row_size)]) > FILTER_PAETH)
                return false;
        }
        unfilter_group((Group){rows + 1, above, out, count, row_size, pixel_size, vi_load(filters)});
    }
    return true;
}
