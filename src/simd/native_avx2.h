/* The primitives of lanes.h on AVX2 with FMA and BMI2. */
#pragma once

#include <immintrin.h>

#include "simd/native_portable.h"

LANE_FUNCTION vint native_select(vmask mask, vint a, vint b)
{
    return (vint)_mm256_blendv_ps((__m256)b, (__m256)a, (__m256)mask);
}

LANE_FUNCTION unsigned native_bits(vmask mask)
{
    return (unsigned)_mm256_movemask_ps((__m256)mask);
}

LANE_FUNCTION vfloat native_fma(vfloat a, vfloat b, vfloat c)
{
    return _mm256_fmadd_ps(a, b, c);
}

LANE_FUNCTION vfloat native_min(vfloat a, vfloat b)
{
    return _mm256_min_ps(a, b);
}

LANE_FUNCTION vfloat native_max(vfloat a, vfloat b)
{
    return _mm256_max_ps(a, b);
}

LANE_FUNCTION vint native_int_min(vint a, vint b)
{
    return (vint)_mm256_min_epi32((__m256i)a, (__m256i)b);
}

LANE_FUNCTION vint native_int_max(vint a, vint b)
{
    return (vint)_mm256_max_epi32((__m256i)a, (__m256i)b);
}

LANE_FUNCTION vfloat native_sqrt(vfloat x)
{
    return _mm256_sqrt_ps(x);
}

LANE_FUNCTION vfloat native_floor(vfloat x)
{
    return _mm256_floor_ps(x);
}

LANE_FUNCTION vint native_to_int(vfloat x)
{
    return (vint)_mm256_cvttps_epi32(x);
}

LANE_FUNCTION vshort native_scale_shorts(vshort x, vshort t)
{
    return (vshort)_mm256_mulhrs_epi16((__m256i)x, (__m256i)t);
}

LANE_FUNCTION vint native_load_bytes(const uint8_t *from)
{
    return (vint)_mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)from));
}

LANE_FUNCTION vint native_compress(vmask chosen, vint x)
{
    uint64_t bytes = _pdep_u64(native_bits(chosen), 0x0101010101010101) * 0xff;
    __m128i order = _mm_cvtsi64_si128((long long)_pext_u64(0x0706050403020100, bytes));
    return (vint)_mm256_permutevar8x32_epi32((__m256i)x, _mm256_cvtepu8_epi32(order));
}

LANE_FUNCTION vint native_pack_triples(vint x)
{
    __m128i order = _mm_set_epi32(-1, 0x0e0d0c0a, 0x09080605, 0x04020100);
    __m256i in_halves = _mm256_shuffle_epi8((__m256i)x, _mm256_broadcastsi128_si256(order));
    return (vint)_mm256_permutevar8x32_epi32(in_halves, (__m256i)(vint){0, 1, 2, 4, 5, 6});
}

LANE_FUNCTION vint native_lookup16(const void *table, vint index)
{
    __m256i low = _mm256_permutevar8x32_epi32(_mm256_loadu_si256(table), (__m256i)index);
    __m256i high =
        _mm256_permutevar8x32_epi32(_mm256_loadu_si256((const __m256i *)table + 1), (__m256i)index);
    return native_select((vint)((vuint)index << 28), (vint)high, (vint)low);
}

LANE_FUNCTION vint native_lookup64(const float *table, vint index)
{
    vint bit4 = (vint)((vuint)index << 27), bit5 = (vint)((vuint)index << 26);
    vint low = native_select(bit4, native_lookup16(table + 16, index), native_lookup16(table, index));
    vint high = native_select(bit4, native_lookup16(table + 48, index), native_lookup16(table + 32, index));
    return native_select(bit5, high, low);
}

LANE_FUNCTION vint native_load_fours(Column column, size_t offset)
{
    return (vint)_mm256_loadu2_m128i((const void *)(column.at[1] + offset),
                                     (const void *)(column.at[0] + offset));
}

LANE_FUNCTION void native_transpose_fours(vint words[4])
{
    __m256i a = (__m256i)words[0], b = (__m256i)words[1], c = (__m256i)words[2], d = (__m256i)words[3];
    __m256i ab01 = _mm256_unpacklo_epi32(a, b), ab23 = _mm256_unpackhi_epi32(a, b);
    __m256i cd01 = _mm256_unpacklo_epi32(c, d), cd23 = _mm256_unpackhi_epi32(c, d);
    words[0] = (vint)_mm256_unpacklo_epi64(ab01, cd01);
    words[1] = (vint)_mm256_unpackhi_epi64(ab01, cd01);
    words[2] = (vint)_mm256_unpacklo_epi64(ab23, cd23);
    words[3] = (vint)_mm256_unpackhi_epi64(ab23, cd23);
}

/* Only the first two words of each four count. */
LANE_FUNCTION vint native_load_pairs(Column column, size_t offset)
{
    __m256i low = _mm256_castsi128_si256(_mm_loadl_epi64((const void *)(column.at[0] + offset)));
    return (vint)_mm256_blend_epi32(
        low, _mm256_broadcastq_epi64(_mm_loadl_epi64((const void *)(column.at[1] + offset))), 0xf0);
}
