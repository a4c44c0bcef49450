/* 64 vectors of three floats, to be looked up by a byte for each lane. */
#pragma once

#include "simd/float3.h"

#if defined(OMBRA_VARIANT_avx512)

/* Few enough to be permuted. */
typedef struct Table64 {
    _Alignas(64) float parts[3][64];
} Table64;

LANE_FUNCTION void table_store(Table64 *table, int first, vfloat3 v)
{
    v3_store(table->parts, first, v);
}

LANE_FUNCTION vfloat3 table_look_up(const Table64 *table, const uint8_t *indices)
{
    vint index = vi_load_bytes(indices);
    return (vfloat3){v_lookup64(table->parts[0], index), v_lookup64(table->parts[1], index),
                     v_lookup64(table->parts[2], index)};
}

#else

/* Four words to an item, so that one load fetches it. */
typedef struct Table64 {
    _Alignas(64) int32_t items[64][4];
} Table64;

LANE_FUNCTION void table_store(Table64 *table, int first, vfloat3 v)
{
    vint words[4] = {(vint)v.x, (vint)v.y, (vint)v.z, (vint)v.z};
    native_transpose_fours(words);
    UNROLLED
    for (int lane = 0; lane < LANES; lane++)
        memcpy(table->items[first + lane],
               (const char *)&words[lane % 4] + (size_t)lane / 4 * sizeof table->items[0],
               sizeof table->items[0]);
}

LANE_FUNCTION vfloat3 table_look_up(const Table64 *table, const uint8_t *indices)
{
    vint words[4];
    UNROLLED
    for (int n = 0; n < 4; n++) {
        Column column;
        UNROLLED
        for (int i = 0; i < LANES / 4; i++)
            column.at[i] = (const char *)table->items[indices[n + 4 * i]];
        words[n] = native_load_fours(column, 0);
    }
    native_transpose_fours(words);
    return (vfloat3){(vfloat)words[0], (vfloat)words[1], (vfloat)words[2]};
}

#endif
