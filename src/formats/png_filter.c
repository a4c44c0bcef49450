#include "formats/png_filter.h"

#include <stdlib.h>

#include "simd/bytes.h"

enum { FILTER_NONE, FILTER_SUB, FILTER_UP, FILTER_AVERAGE, FILTER_PAETH };

/* Whichever of the three is nearest to left + above - corner. Once left and above are sorted, that depends
 * only on where 3 corner - left - above falls between them. */
static inline int paeth(int left, int above, int corner)
{
    int low = left < above ? left : above, high = left < above ? above : left;
    int pivot = 3 * corner - above - left;
    int low_or_corner = pivot >= high ? low : corner;
    return pivot <= low ? high : low_or_corner;
}

/* Inlined for each filter and pixel size, so that the pixel to the left stays in registers. */
__attribute__((always_inline)) static inline void
undo_sized(int filter, const uint8_t *in, const uint8_t *above, size_t size, size_t pixel_size, uint8_t *out)
{
    int left[8] = {0}, corner[8] = {0};
    for (size_t x = 0; x < size; x += pixel_size) {
#pragma GCC unroll 8
        for (size_t c = 0; c < pixel_size; c++) {
            int up = above[x + c], guess = left[c];
            if (filter != FILTER_SUB)
                guess = filter == FILTER_AVERAGE ? (left[c] + up) >> 1 : paeth(left[c], up, corner[c]);
            left[c] = out[x + c] = (uint8_t)(in[x + c] + guess);
            corner[c] = up;
        }
    }
}

__attribute__((always_inline)) static inline void undo(int filter, const uint8_t *in, const uint8_t *above,
                                                       size_t size, size_t pixel_size, uint8_t *out)
{
    if (pixel_size == 1)
        undo_sized(filter, in, above, size, 1, out);
    else if (pixel_size == 3)
        undo_sized(filter, in, above, size, 3, out);
    else if (pixel_size == 4)
        undo_sized(filter, in, above, size, 4, out);
    else
        undo_sized(filter, in, above, size, pixel_size, out);
}

static void undo_up(const uint8_t *in, const uint8_t *above, size_t size, uint8_t *out)
{
    size_t x = 0;
    for (; x + 16 <= size; x += 16)
        store_16_bytes(out + x, load_16_bytes(in + x) + load_16_bytes(above + x));
    for (; x < size; x++)
        out[x] = (uint8_t)(in[x] + above[x]);
}

bool png_unfilter(const uint8_t *rows, size_t row_size, size_t height, size_t pixel_size,
                  const uint8_t *zeros, uint8_t *out)
{
    for (size_t y = 0; y < height; y++, rows += 1 + row_size, out += row_size) {
        const uint8_t *above = y ? out - row_size : zeros;
        if (rows[0] == FILTER_NONE)
            memmove(out, rows + 1, row_size);
        else if (rows[0] == FILTER_UP)
            undo_up(rows + 1, above, row_size, out);
        else if (rows[0] == FILTER_SUB)
            undo(FILTER_SUB, rows + 1, above, row_size, pixel_size, out);
        else if (rows[0] == FILTER_AVERAGE)
            undo(FILTER_AVERAGE, rows + 1, above, row_size, pixel_size, out);
        else if (rows[0] == FILTER_PAETH)
            undo(FILTER_PAETH, rows + 1, above, row_size, pixel_size, out);
        else
            return false;
    }
    return true;
}
