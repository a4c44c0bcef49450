/* sRGB bytes to linear light and back, for the pictures that tools make. */
#pragma once

#include <stdint.h>

#include "math/scalar.h"

enum { SRGB_STEPS = 8192 }; /* enough for every byte to come back as it was */

typedef struct SrgbTable {
    float linear[256];
    uint8_t bytes[SRGB_STEPS + 1];
} SrgbTable;

static inline void srgb_table_fill(SrgbTable *table)
{
    for (int byte = 0; byte < 256; byte++)
        table->linear[byte] = (float)srgb_to_linear(byte / 255.0);
    for (int step = 0; step <= SRGB_STEPS; step++)
        table->bytes[step] = (uint8_t)lrint(255 * linear_to_srgb((double)step / SRGB_STEPS));
}

static inline uint8_t nearest_byte(const SrgbTable *table, float linear)
{
    return table->bytes[(int)(real_clamp(linear, 0, 1) * SRGB_STEPS + 0.5)];
}
