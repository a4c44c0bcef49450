/* Unsigned bytes, four in each lane. C's own operators work on them, and comparisons give 0 or 255. */
#pragma once

#include "simd/lanes.h"

typedef uint8_t vbyte __attribute__((vector_size(4 * LANES)));

LANE_FUNCTION vbyte vb_load(const uint8_t *from)
{
    return (vbyte)vi_load((const void *)from);
}

LANE_FUNCTION void vb_store(uint8_t *to, vbyte x)
{
    memcpy(to, &x, sizeof x);
}

/* a - b, stopping at zero. */
LANE_FUNCTION vbyte vb_excess(vbyte a, vbyte b)
{
#if defined(OMBRA_VARIANT_avx512)
    return (vbyte)_mm512_subs_epu8((__m512i)a, (__m512i)b);
#elif defined(OMBRA_VARIANT_avx2)
    return (vbyte)_mm256_subs_epu8((__m256i)a, (__m256i)b);
#elif defined(OMBRA_VARIANT_neon)
    return (vbyte)vqsubq_u8((uint8x16_t)a, (uint8x16_t)b);
#else
    return (a - b) & (vbyte)(a >= b);
#endif
}

/* a <= b ? yes : no */
LANE_FUNCTION vbyte vb_if_at_most(vbyte a, vbyte b, vbyte yes, vbyte no)
{
#if defined(OMBRA_VARIANT_avx512)
    return (vbyte)_mm512_mask_blend_epi8(_mm512_cmple_epu8_mask((__m512i)a, (__m512i)b), (__m512i)no,
                                         (__m512i)yes);
#else
    return no ^ ((yes ^ no) & (vbyte)(a <= b));
#endif
}

/* Moves every lane up by one, and puts `first` in lane 0. */
LANE_FUNCTION vint vi_shift_in(vint x, int32_t first)
{
#if defined(OMBRA_VARIANT_avx512)
    return (vint)_mm512_alignr_epi32((__m512i)x, _mm512_set1_epi32(first), 15);
#elif defined(OMBRA_VARIANT_avx2)
    __m256i moved = _mm256_permutevar8x32_epi32((__m256i)x, _mm256_setr_epi32(0, 0, 1, 2, 3, 4, 5, 6));
    return (vint)_mm256_blend_epi32(moved, _mm256_set1_epi32(first), 1);
#else
    return (vint){first, x[0], x[1], x[2]};
#endif
}
