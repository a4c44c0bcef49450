/* The primitives that plain C does well enough wherever a mask is a vector of 0 and -1. */
#pragma once

typedef vint vmask;

LANE_FUNCTION vmask native_less(vfloat a, vfloat b)
{
    return a < b;
}

LANE_FUNCTION vmask native_at_most(vfloat a, vfloat b)
{
    return a <= b;
}

LANE_FUNCTION vmask native_int_less(vint a, vint b)
{
    return a < b;
}

LANE_FUNCTION vmask native_int_equal(vint a, vint b)
{
    return a == b;
}

LANE_FUNCTION vint native_select(vmask mask, vint a, vint b);

LANE_FUNCTION void native_store_where(vfloat *to, vmask mask, vfloat x)
{
    *to = (vfloat)native_select(mask, (vint)x, (vint)*to);
}

LANE_FUNCTION vint native_gather(Gather gather)
{
    vint words = {0};
    UNROLLED
    for (int lane = 0; lane < LANES; lane++) {
        int32_t word;
        memcpy(&word, gather_address(gather, lane), sizeof word);
        words[lane] = word;
    }
    return words;
}

LANE_FUNCTION void native_transpose_blocks(const int32_t *blocks, char *rows, size_t pitch)
{
    UNROLLED
    for (size_t i = 0; i < 16; i++)
        memcpy(rows + i / 4 * pitch + i % 4 * 16, blocks + i % 4 * 16 + i / 4 * 4, 16);
}

LANE_FUNCTION float native_lowest(vfloat x)
{
    float lowest = x[0];
    UNROLLED
    for (int lane = 1; lane < LANES; lane++)
        lowest = x[lane] < lowest ? x[lane] : lowest;
    return lowest;
}

#if LANES == 4

LANE_FUNCTION vint native_select(vmask mask, vint a, vint b)
{
    return (mask & a) | (~mask & b);
}

LANE_FUNCTION vfloat native_min(vfloat a, vfloat b)
{
    return (vfloat)native_select(a < b, (vint)a, (vint)b);
}

LANE_FUNCTION vfloat native_max(vfloat a, vfloat b)
{
    return (vfloat)native_select(a > b, (vint)a, (vint)b);
}

LANE_FUNCTION vint native_int_min(vint a, vint b)
{
    return native_select(a < b, a, b);
}

LANE_FUNCTION vint native_int_max(vint a, vint b)
{
    return native_select(a > b, a, b);
}

LANE_FUNCTION vint native_to_int(vfloat x)
{
    vfloat fitting = (vfloat)native_select((x > -0x1p31f) & (x < 0x1p31f), (vint)x, (vint)v_splat(-0x1p31f));
    return __builtin_convertvector(fitting, vint);
}

LANE_FUNCTION vint native_load_bytes(const uint8_t *from)
{
    return (vint){from[0], from[1], from[2], from[3]};
}

LANE_FUNCTION vint native_compress(vmask chosen, vint x)
{
    vint packed = x;
    for (int lane = 0, count = 0; lane < LANES; count -= chosen[lane++])
        packed[count] = x[lane];
    return packed;
}

LANE_FUNCTION vint native_pack_triples(vint x)
{
    vuint u = (vuint)x & 0xffffff;
    return (vint)(vuint){u[0] | u[1] << 24, u[1] >> 8 | u[2] << 16, u[2] >> 16 | u[3] << 8, 0};
}

LANE_FUNCTION vint native_lookup16(const void *table, vint index)
{
    return native_gather((Gather){table, 4, (const uint32_t *)&index});
}

LANE_FUNCTION vint native_lookup64(const float *table, vint index)
{
    return native_lookup16(table, index);
}

LANE_FUNCTION vint native_load_pairs(Column column, size_t offset)
{
    int32_t words[2];
    memcpy(words, column.at[0] + offset, sizeof words);
    return (vint){words[0], words[1]};
}

LANE_FUNCTION vint native_load_fours(Column column, size_t offset)
{
    vint words;
    memcpy(&words, column.at[0] + offset, sizeof words);
    return words;
}

LANE_FUNCTION void native_transpose_fours(vint words[4])
{
    vint rows[4] = {words[0], words[1], words[2], words[3]};
    UNROLLED
    for (int n = 0; n < 4; n++)
        words[n] = (vint){rows[0][n], rows[1][n], rows[2][n], rows[3][n]};
}

#endif
