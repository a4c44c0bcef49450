/* Pixels of one to four bytes, between memory and a lane each. */
#pragma once

#include "simd/lanes.h"

/* Reads up to four bytes past the last pixel. The bytes of a lane above `size` hold anything. */
LANE_FUNCTION vint load_pixel_words(const uint8_t *from, int size)
{
    if (size == 4)
        return vi_load((const void *)from);
    if (size == 1)
        return vi_load_bytes(from);
#if defined(OMBRA_VARIANT_avx512)
    if (size == 3) {
        __m512i words = _mm512_maskz_loadu_epi32(0x0fff, from);
        __m512i spread = _mm512_setr_epi32(0, 1, 2, 0, 3, 4, 5, 0, 6, 7, 8, 0, 9, 10, 11, 0);
        return (vint)_mm512_shuffle_epi8(_mm512_permutexvar_epi32(spread, words),
                                         _mm512_set4_epi32(0x0b0a09, 0x080706, 0x050403, 0x020100));
    }
#endif
    return vi_gather(from, vi_lane_numbers() * size);
}
