/* The primitives of lanes.h on AVX-512 (F, BW, DQ, VL). */
#pragma once

#include <immintrin.h>

typedef __mmask16 vmask;

LANE_FUNCTION vmask native_less(vfloat a, vfloat b)
{
    return _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ);
}

LANE_FUNCTION vmask native_at_most(vfloat a, vfloat b)
{
    return _mm512_cmp_ps_mask(a, b, _CMP_LE_OQ);
}

LANE_FUNCTION vmask native_int_less(vint a, vint b)
{
    return _mm512_cmplt_epi32_mask((__m512i)a, (__m512i)b);
}

LANE_FUNCTION vmask native_int_equal(vint a, vint b)
{
    return _mm512_cmpeq_epi32_mask((__m512i)a, (__m512i)b);
}

LANE_FUNCTION vint native_select(vmask mask, vint a, vint b)
{
    return (vint)_mm512_mask_blend_epi32(mask, (__m512i)b, (__m512i)a);
}

LANE_FUNCTION unsigned native_bits(vmask mask)
{
    return mask;
}

LANE_FUNCTION vfloat native_fma(vfloat a, vfloat b, vfloat c)
{
    return _mm512_fmadd_ps(a, b, c);
}

LANE_FUNCTION vfloat native_min(vfloat a, vfloat b)
{
    return _mm512_min_ps(a, b);
}

LANE_FUNCTION vfloat native_max(vfloat a, vfloat b)
{
    return _mm512_max_ps(a, b);
}

LANE_FUNCTION vint native_int_min(vint a, vint b)
{
    return (vint)_mm512_min_epi32((__m512i)a, (__m512i)b);
}

LANE_FUNCTION vint native_int_max(vint a, vint b)
{
    return (vint)_mm512_max_epi32((__m512i)a, (__m512i)b);
}

LANE_FUNCTION vfloat native_sqrt(vfloat x)
{
    return _mm512_sqrt_ps(x);
}

LANE_FUNCTION vfloat native_floor(vfloat x)
{
    return _mm512_floor_ps(x);
}

LANE_FUNCTION vint native_to_int(vfloat x)
{
    return (vint)_mm512_cvttps_epi32(x);
}

LANE_FUNCTION vshort native_scale_shorts(vshort x, vshort t)
{
    return (vshort)_mm512_mulhrs_epi16((__m512i)x, (__m512i)t);
}

LANE_FUNCTION void native_store_where(vfloat *to, vmask mask, vfloat x)
{
    _mm512_mask_store_ps(to, mask, x);
}

LANE_FUNCTION vint native_load_bytes(const uint8_t *from)
{
    return (vint)_mm512_cvtepu8_epi32(_mm_loadu_si128((const void *)from));
}

LANE_FUNCTION vint native_compress(vmask chosen, vint x)
{
    return (vint)_mm512_mask_compress_epi32((__m512i)x, chosen, (__m512i)x);
}

LANE_FUNCTION vint native_pack_triples(vint x)
{
    __m512i in_quarters =
        _mm512_shuffle_epi8((__m512i)x, _mm512_set4_epi32(-1, 0x0e0d0c0a, 0x09080605, 0x04020100));
    return (vint)_mm512_permutexvar_epi32((__m512i)(vint){0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14},
                                          in_quarters);
}

LANE_FUNCTION void native_transpose_blocks(const int32_t *blocks, char *rows, size_t pitch)
{
    __m512i a = _mm512_loadu_si512(blocks), b = _mm512_loadu_si512(blocks + 16);
    __m512i c = _mm512_loadu_si512(blocks + 32), d = _mm512_loadu_si512(blocks + 48);
    __m512i ab01 = _mm512_shuffle_i32x4(a, b, 0x44), ab23 = _mm512_shuffle_i32x4(a, b, 0xee);
    __m512i cd01 = _mm512_shuffle_i32x4(c, d, 0x44), cd23 = _mm512_shuffle_i32x4(c, d, 0xee);
    _mm512_storeu_si512(rows, _mm512_shuffle_i32x4(ab01, cd01, 0x88));
    _mm512_storeu_si512(rows + pitch, _mm512_shuffle_i32x4(ab01, cd01, 0xdd));
    _mm512_storeu_si512(rows + 2 * pitch, _mm512_shuffle_i32x4(ab23, cd23, 0x88));
    _mm512_storeu_si512(rows + 3 * pitch, _mm512_shuffle_i32x4(ab23, cd23, 0xdd));
}

LANE_FUNCTION vint native_lookup16(const void *table, vint index)
{
    return (vint)_mm512_permutexvar_epi32((__m512i)index, _mm512_loadu_si512(table));
}

LANE_FUNCTION vint native_lookup64(const float *table, vint index)
{
    __m512 low = _mm512_permutex2var_ps(_mm512_loadu_ps(table), (__m512i)index, _mm512_loadu_ps(table + 16));
    __m512 high =
        _mm512_permutex2var_ps(_mm512_loadu_ps(table + 32), (__m512i)index, _mm512_loadu_ps(table + 48));
    return native_select(native_int_less(index, vi_splat(32)), (vint)low, (vint)high);
}

LANE_FUNCTION vint native_load_fours(Column column, size_t offset)
{
    __m512i x = _mm512_castsi128_si512(_mm_loadu_si128((const void *)(column.at[0] + offset)));
    x = _mm512_mask_broadcast_i32x4(x, 0x00f0, _mm_loadu_si128((const void *)(column.at[1] + offset)));
    x = _mm512_mask_broadcast_i32x4(x, 0x0f00, _mm_loadu_si128((const void *)(column.at[2] + offset)));
    return (vint)_mm512_mask_broadcast_i32x4(x, 0xf000,
                                             _mm_loadu_si128((const void *)(column.at[3] + offset)));
}

LANE_FUNCTION void native_transpose_fours(vint words[4])
{
    __m512i a = (__m512i)words[0], b = (__m512i)words[1], c = (__m512i)words[2], d = (__m512i)words[3];
    __m512i ab01 = _mm512_unpacklo_epi32(a, b), ab23 = _mm512_unpackhi_epi32(a, b);
    __m512i cd01 = _mm512_unpacklo_epi32(c, d), cd23 = _mm512_unpackhi_epi32(c, d);
    words[0] = (vint)_mm512_unpacklo_epi64(ab01, cd01);
    words[1] = (vint)_mm512_unpackhi_epi64(ab01, cd01);
    words[2] = (vint)_mm512_unpacklo_epi64(ab23, cd23);
    words[3] = (vint)_mm512_unpackhi_epi64(ab23, cd23);
}

/* Only the first two words of each four count. */
LANE_FUNCTION vint native_load_pairs(Column column, size_t offset)
{
    __m512i x = _mm512_castsi128_si512(_mm_loadl_epi64((const void *)(column.at[0] + offset)));
    x = _mm512_mask_broadcastq_epi64(x, 0x0c, _mm_loadl_epi64((const void *)(column.at[1] + offset)));
    x = _mm512_mask_broadcastq_epi64(x, 0x30, _mm_loadl_epi64((const void *)(column.at[2] + offset)));
    return (vint)_mm512_mask_broadcastq_epi64(x, 0xc0,
                                              _mm_loadl_epi64((const void *)(column.at[3] + offset)));
}

LANE_FUNCTION vint native_gather(Gather gather)
{
    __m512i words[2] = {0};
    UNROLLED
    for (int lane = 0; lane < LANES; lane++)
        words[lane & 1] = _mm512_mask_broadcastd_epi32(words[lane & 1], (vmask)(1 << lane),
                                                       _mm_loadu_si32(gather_address(gather, lane)));
    return (vint)(words[0] | words[1]);
}

LANE_FUNCTION float native_lowest(vfloat x)
{
    return _mm512_reduce_min_ps(x);
}
