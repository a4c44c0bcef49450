/* The filters that PNG puts on each row (PNG specification, clause 9): each byte less a guess at it. */
#pragma once

#include "formats/zlib.h"

/* A RowSource's make_row, for data that holds unfiltered rows, each after its filter byte, and then
 * DEFLATE_SLACK bytes that may be read. */
typedef void PngFilterRow(const RowSource *source, size_t y, uint8_t *out);
DECLARE_VARIANTS(PngFilterRow, png_filter_row);

/* Rows are unfiltered up to this many at a time. */
enum { PNG_ROW_GROUP = 16 };

/* `rows` holds a filter byte and `row_size` bytes for each row. `out` gets the bare rows, and may be the same
 * memory if it starts PNG_ROW_GROUP rows earlier. `zeros` is a row of them. A word may be read past `rows`.
 * False if a filter is unknown. */
typedef bool PngUnfilter(const uint8_t *rows, size_t row_size, size_t height, size_t pixel_size,
                         const uint8_t *zeros, uint8_t *out);
DECLARE_VARIANTS(PngUnfilter, png_unfilter);
