/* An 8x8 block of 32-bit integers, a row in each vector, whatever the lane count. */
#pragma once

#include "simd/lanes.h"

/* Unsigned, so that sums and products wrap. */
typedef uint32_t Row8 __attribute__((vector_size(32)));
typedef int32_t SignedRow8 __attribute__((vector_size(32)));

#if LANES >= 8

LANE_FUNCTION Row8 row8_load_shorts(const void *from)
{
    return (Row8)_mm256_cvtepi16_epi32(_mm_loadu_si128(from));
}

LANE_FUNCTION void row8_store_clamped_bytes(uint8_t *to, Row8 row)
{
    __m128i shorts =
        _mm_packs_epi32(_mm256_castsi256_si128((__m256i)row), _mm256_extracti128_si256((__m256i)row, 1));
    _mm_storel_epi64((void *)to, _mm_packus_epi16(shorts, shorts));
}

LANE_FUNCTION void block8_transpose(Row8 rows[8])
{
    __m256i pairs[8], quads[8];
    UNROLLED
    for (int i = 0; i < 8; i += 2) {
        pairs[i] = _mm256_unpacklo_epi32((__m256i)rows[i], (__m256i)rows[i + 1]);
        pairs[i + 1] = _mm256_unpackhi_epi32((__m256i)rows[i], (__m256i)rows[i + 1]);
    }
    UNROLLED
    for (int i = 0; i < 8; i += 2) {
        int from = i / 4 * 4 + i / 2 % 2;
        quads[i] = _mm256_unpacklo_epi64(pairs[from], pairs[from + 2]);
        quads[i + 1] = _mm256_unpackhi_epi64(pairs[from], pairs[from + 2]);
    }
    UNROLLED
    for (int i = 0; i < 4; i++) {
        rows[i] = (Row8)_mm256_permute2x128_si256(quads[i], quads[i + 4], 0x20);
        rows[i + 4] = (Row8)_mm256_permute2x128_si256(quads[i], quads[i + 4], 0x31);
    }
}

#else

LANE_FUNCTION Row8 row8_load_shorts(const void *from)
{
    int16_t shorts __attribute__((vector_size(16)));
    memcpy(&shorts, from, sizeof shorts);
    return (Row8) __builtin_convertvector(shorts, SignedRow8);
}

LANE_FUNCTION void row8_store_clamped_bytes(uint8_t *to, Row8 row)
{
    for (int i = 0; i < 8; i++)
        to[i] = (uint8_t)((int32_t)row[i] < 0 ? 0 : row[i] > 255 ? 255 : row[i]);
}

LANE_FUNCTION void block8_transpose(Row8 rows[8])
{
    uint32_t cells[8][8];
    memcpy(cells, rows, sizeof cells);
    for (int i = 0; i < 8; i++)
        rows[i] = (Row8){cells[0][i], cells[1][i], cells[2][i], cells[3][i],
                         cells[4][i], cells[5][i], cells[6][i], cells[7][i]};
}

#endif
