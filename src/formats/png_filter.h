/* Undoing the filters that PNG puts on each row (PNG specification, clause 9). */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { PNG_FILTER_MARGIN = 64 };

/* `rows` holds a filter byte and `row_size` bytes for each row, and PNG_FILTER_MARGIN more that may be read.
 * `out` gets the bare rows, and may be the same memory if it starts PNG_FILTER_MARGIN bytes earlier. `zeros`
 * is a row of them, with the margin. False if a filter's type is unknown. */
bool png_unfilter(const uint8_t *rows, size_t row_size, size_t height, size_t pixel_size,
                  const uint8_t *zeros, uint8_t *out);
