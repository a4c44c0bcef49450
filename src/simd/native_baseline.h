/* The primitives of lanes.h in plain C, for any processor. */
#pragma once

#include "simd/native_portable.h"

LANE_FUNCTION unsigned native_bits(vmask mask)
{
    vint bits = mask & (vint){1, 2, 4, 8};
    return (unsigned)(bits[0] | bits[1] | bits[2] | bits[3]);
}

typedef double DoublePair __attribute__((vector_size(16)));
typedef uint64_t BitsPair __attribute__((vector_size(16)));

/* a + b rounded to odd, after which rounding to a float gives what one rounding would have
 * (Boldo and Melquiond 2008). */
LANE_FUNCTION DoublePair native_add_to_odd(DoublePair a, DoublePair b)
{
    DoublePair sum = a + b, b_part = sum - a;
    DoublePair lost = (a - (sum - b_part)) + (b - b_part); /* Knuth's exact two-sum */
    BitsPair inexact = (BitsPair)(lost * lost > 0) >> 63;
    BitsPair too_large = ((BitsPair)lost ^ (BitsPair)sum) >> 63;
    return (DoublePair)(((BitsPair)sum - (too_large & inexact)) | inexact);
}

/* The product of two floats is exact in a double. */
static __attribute__((noinline, unused)) vfloat native_fma(vfloat a, vfloat b, vfloat c)
{
    DoublePair low =
        native_add_to_odd((DoublePair){a[0], a[1]} * (DoublePair){b[0], b[1]}, (DoublePair){c[0], c[1]});
    DoublePair high =
        native_add_to_odd((DoublePair){a[2], a[3]} * (DoublePair){b[2], b[3]}, (DoublePair){c[2], c[3]});
    return (vfloat){(float)low[0], (float)low[1], (float)high[0], (float)high[1]};
}

LANE_FUNCTION vfloat native_sqrt(vfloat x)
{
    return (vfloat){__builtin_sqrtf(x[0]), __builtin_sqrtf(x[1]), __builtin_sqrtf(x[2]),
                    __builtin_sqrtf(x[3])};
}

LANE_FUNCTION vfloat native_floor(vfloat x)
{
    vfloat whole = __builtin_convertvector(native_to_int(x), vfloat);
    whole -= (vfloat)((whole > x) & (vint)v_splat(1.0f));
    vint signed_whole = (vint)whole | ((vint)x & INT32_MIN); /* floor(-0) is -0 */
    return (vfloat)native_select((x > -0x1p23f) & (x < 0x1p23f), signed_whole, (vint)x);
}

LANE_FUNCTION vshort native_scale_shorts(vshort x, vshort t)
{
    for (int i = 0; i < 2 * LANES; i++)
        x[i] = (int16_t)((x[i] * t[i] + 0x4000) >> 15);
    return x;
}
