/* Vectors of LANES numbers, with the same bits in each lane on every instruction set.
 *
 * + - * / & | ^ << >> are C's own, and take a scalar on either side; so do the functions written as macros
 * here. A cast between lane types keeps the bits. The contract, which tests/simd checks:
 *
 *  - Arithmetic is IEEE 754, rounded to nearest, with denormals. It is fused only in v_fma(), and always
 * there.
 *  - v_min(a, b) is a < b ? a : b and v_max(a, b) is a > b ? a : b: NaN or a tie gives b.
 *  - A float that is NaN or does not fit converts to INT32_MIN.
 *  - No result may depend on which lanes share a vector. Skip work only where doing it would change nothing,
 *    and never add floats across lanes. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "simd/dispatch.h"

#if defined(OMBRA_VARIANT_avx512)
#define LANES 16
#elif defined(OMBRA_VARIANT_avx2)
#define LANES 8
#else
#define LANES 4
#endif

/* Arrays that kernels walk are padded to a multiple of this. */
enum { MAX_LANES = 16 };

typedef float vfloat __attribute__((vector_size(4 * LANES)));
typedef int32_t vint __attribute__((vector_size(4 * LANES)));
typedef uint32_t vuint __attribute__((vector_size(4 * LANES)));
typedef int16_t vshort __attribute__((vector_size(4 * LANES))); /* two in each lane */

/* Unoptimised builds call these like any function, which keeps their stack frames small. */
#ifdef __OPTIMIZE__
#define LANE_FUNCTION static inline __attribute__((always_inline))
#else
#define LANE_FUNCTION static inline
#endif

/* Loops over a few vectors, which must stay in registers. */
#define UNROLLED _Pragma("GCC unroll 16")

/* A scalar in every lane; a vector stays as it is. */
#define v_splat(x) ((x) - (vfloat){0})
#define vi_splat(x) ((__typeof__(x))(x) - (vint){0}) /* without the cast, clang takes 1 << n for unsigned */

/* Plain loads beat the gather instructions. The indices are volatile so that they are read back from memory,
 * which is faster than the extraction from a register that a compiler would choose. */
typedef struct Gather {
    const char *base;
    size_t size;
    const volatile uint32_t *indices;
} Gather;

LANE_FUNCTION const void *gather_address(Gather gather, int lane)
{
    return gather.base + gather.size * gather.indices[lane];
}

/* What the lanes n, n + 4, n + 8, ... read. */
typedef struct Column {
    const char *at[LANES / 4];
} Column;

/* Each defines vmask, a yes or no in each lane that takes & and |, and the functions named native_*. */
#if defined(OMBRA_VARIANT_avx512)
#include "simd/native_avx512.h"
#elif defined(OMBRA_VARIANT_avx2)
#include "simd/native_avx2.h"
#elif defined(OMBRA_VARIANT_neon)
#include "simd/native_neon.h"
#else
#include "simd/native_baseline.h"
#endif

/* ---- Masks ---- */

#define v_less(a, b) native_less(v_splat(a), v_splat(b))
#define v_at_most(a, b) native_at_most(v_splat(a), v_splat(b))
#define v_greater(a, b) v_less(b, a)
#define v_at_least(a, b) v_at_most(b, a)
#define vi_less(a, b) native_int_less(vi_splat(a), vi_splat(b))
#define vi_greater(a, b) vi_less(b, a)
#define vi_equal(a, b) native_int_equal(vi_splat(a), vi_splat(b))

#define NO_LANE ((vmask){0})
#define EVERY_LANE ((vmask)~NO_LANE)

/* mask ? a : b */
#define v_select(mask, a, b) ((vfloat)native_select(mask, (vint)v_splat(a), (vint)v_splat(b)))
#define vi_select(mask, a, b) native_select(mask, vi_splat(a), vi_splat(b))

LANE_FUNCTION vmask v_not(vmask mask)
{
    return (vmask)~mask;
}

/* Bit n is lane n. */
LANE_FUNCTION unsigned v_bits(vmask mask)
{
    return native_bits(mask);
}

LANE_FUNCTION bool v_any(vmask mask)
{
    return v_bits(mask) != 0;
}

LANE_FUNCTION bool v_all(vmask mask)
{
    return v_bits(mask) == (1u << LANES) - 1;
}

/* The lowest lane of a mask that has one. */
LANE_FUNCTION int v_first(vmask mask)
{
    return __builtin_ctz(v_bits(mask));
}

/* `lane` takes the number of each bit that is set. */
#define FOR_EACH_BIT(lane, bits)                                               \
    for (unsigned lane##_left = (bits), lane;                                  \
         lane##_left && ((lane) = (unsigned)__builtin_ctz(lane##_left), true); \
         lane##_left &= lane##_left - 1)

/* ---- Arithmetic ---- */

#define v_fma(a, b, c) native_fma(v_splat(a), v_splat(b), v_splat(c)) /* a b + c, rounded once */
#define v_min(a, b) native_min(v_splat(a), v_splat(b))
#define v_max(a, b) native_max(v_splat(a), v_splat(b))
#define vi_min(a, b) native_int_min(vi_splat(a), vi_splat(b))
#define vi_max(a, b) native_int_max(vi_splat(a), vi_splat(b))
#define v_clamp(x, low, high) v_min(v_max(x, low), high) /* NaN gives `low` */
#define vi_clamp(x, low, high) vi_min(vi_max(x, low), high)
#define v_mix(a, b, t) v_mix_lanes(v_splat(a), v_splat(b), v_splat(t))

LANE_FUNCTION vfloat v_mix_lanes(vfloat a, vfloat b, vfloat t)
{
    return v_fma(b - a, t, a);
}

LANE_FUNCTION vfloat v_saturate(vfloat x)
{
    return v_clamp(x, 0.0f, 1.0f);
}

LANE_FUNCTION vfloat v_abs(vfloat x)
{
    return (vfloat)((vint)x & INT32_MAX);
}

/* -x where `sign` has its sign bit set. */
LANE_FUNCTION vfloat v_flip_sign(vfloat x, vfloat sign)
{
    return (vfloat)((vint)x ^ ((vint)sign & INT32_MIN));
}

LANE_FUNCTION vfloat v_sqrt(vfloat x)
{
    return native_sqrt(x);
}

LANE_FUNCTION vfloat v_floor(vfloat x)
{
    return native_floor(x);
}

/* Towards zero. */
LANE_FUNCTION vint v_to_int(vfloat x)
{
    return native_to_int(x);
}

LANE_FUNCTION vfloat v_to_float(vint x)
{
    return __builtin_convertvector(x, vfloat);
}

/* To the nearest whole number, ties to even, for |x| < 2^22. */
LANE_FUNCTION vfloat v_round(vfloat x)
{
    return (x + 0x1.8p23f) - 0x1.8p23f;
}

/* a + (b - a) t in 16 bits, rounded, for a, b and t in [0, 32767], where t counts 32768ths. */
LANE_FUNCTION vshort vs_mix(vshort a, vshort b, vshort t)
{
    return a + native_scale_shorts(b - a, t);
}

/* ---- Memory. None needs alignment. ---- */

LANE_FUNCTION vfloat v_load(const float *from)
{
    vfloat x;
    memcpy(&x, from, sizeof x);
    return x;
}

LANE_FUNCTION vint vi_load(const int32_t *from)
{
    vint x;
    memcpy(&x, from, sizeof x);
    return x;
}

LANE_FUNCTION void v_store(float *to, vfloat x)
{
    memcpy(to, &x, sizeof x);
}

LANE_FUNCTION void vi_store(int32_t *to, vint x)
{
    memcpy(to, &x, sizeof x);
}

/* The other lanes keep what they have, and may be written with it again. */
LANE_FUNCTION void v_store_where(vfloat *to, vmask mask, vfloat x)
{
    native_store_where(to, mask, x);
}

/* 0, 1, 2, ... */
LANE_FUNCTION vint vi_lane_numbers(void)
{
    static const int32_t numbers[MAX_LANES] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return vi_load(numbers);
}

/* LANES bytes, one in each lane. */
LANE_FUNCTION vint vi_load_bytes(const uint8_t *from)
{
    return native_load_bytes(from);
}

/* Packs the chosen lanes at `to`, may write a whole vector there, and returns how many they are. */
LANE_FUNCTION int vi_store_chosen(int32_t *to, vmask chosen, vint x)
{
    vi_store(to, native_compress(chosen, x));
    return __builtin_popcount(v_bits(chosen));
}

/* Packs the low three bytes of each lane at `to`. */
LANE_FUNCTION void vi_store_triples(uint8_t *to, vint x)
{
    vint packed = native_pack_triples(x);
    memcpy(to, &packed, sizeof packed / 4 * 3);
}

/* From four blocks of 4x4 words, one after another, to four rows of 16 words that are `pitch` bytes apart. */
LANE_FUNCTION void vi_transpose_blocks(const int32_t *blocks, void *rows, size_t pitch)
{
    native_transpose_blocks(blocks, rows, pitch);
}

/* table[index], for tables of just that size: a permute where there is one. */
LANE_FUNCTION vint vi_lookup16(const void *table, vint index)
{
    return native_lookup16(table, index);
}

LANE_FUNCTION vfloat v_lookup64(const float *table, vint index)
{
    return (vfloat)native_lookup64(table, index);
}

/* Gathers: words[n] is the nth 32-bit word at `base` + size x each lane's index, which has no sign. The time
 * goes in the loads, one a lane, so four words cost little more than one. They are fastest when an earlier
 * loop has left the indices in memory. This one does so for rows that are `pitch` bytes apart. `rows` is a
 * constant, and so is `count`: the words that are read in each, 2 or 4. */
LANE_FUNCTION void vi_gather_rows(const void *base, size_t size, const volatile vint *indices, size_t pitch,
                                  int rows, int count, vint words[][4])
{
    Gather gather = {base, size, (const volatile uint32_t *)indices};
    UNROLLED
    for (int n = 0; n < 4; n++) {
        Column column;
        UNROLLED
        for (int i = 0; i < LANES / 4; i++)
            column.at[i] = gather_address(gather, n + 4 * i);
        UNROLLED
        for (int row = 0; row < rows; row++)
            words[row][n] = count == 2 ? native_load_pairs(column, (size_t)row * pitch)
                                       : native_load_fours(column, (size_t)row * pitch);
    }
    UNROLLED
    for (int row = 0; row < rows; row++)
        native_transpose_fours(words[row]);
}

/* And these for one. */
LANE_FUNCTION void vi_gather2_at(const void *base, size_t size, const volatile vint *indices, vint words[2])
{
    vint row[1][4];
    vi_gather_rows(base, size, indices, 0, 1, 2, row);
    words[0] = row[0][0];
    words[1] = row[0][1];
}

LANE_FUNCTION void vi_gather4_at(const void *base, size_t size, const volatile vint *indices, vint words[4])
{
    vi_gather_rows(base, size, indices, 0, 1, 4, (vint(*)[4])words);
}

/* The same for offsets in bytes. */
LANE_FUNCTION vint vi_gather(const void *base, vint offsets)
{
    volatile vint in_memory = offsets;
    return native_gather((Gather){base, 1, (const volatile uint32_t *)&in_memory});
}

LANE_FUNCTION void vi_gather4(const void *base, vint offsets, vint words[4])
{
    volatile vint in_memory = offsets;
    vi_gather4_at(base, 1, &in_memory, words);
}

/* Asks for the cache lines that a gather will want, from every `step`th lane. */
LANE_FUNCTION void vi_prefetch(const void *base, size_t size, const volatile vint *indices, int step)
{
    UNROLLED
    for (int lane = 0; lane < LANES; lane += step)
        __builtin_prefetch(gather_address((Gather){base, size, (const volatile uint32_t *)indices}, lane));
}

/* ---- Across lanes: for bounds. No lane may be NaN, and the sign of a zero is not defined. ---- */

LANE_FUNCTION float v_lowest(vfloat x)
{
    return native_lowest(x);
}

LANE_FUNCTION float v_highest(vfloat x)
{
    return -native_lowest(-x);
}
