/* Elementary functions on lanes: polynomials, so the same bits everywhere. */
#pragma once

#include "simd/lanes.h"

/* c[0] + c[1] x + c[2] x^2 + ..., by Horner's rule. */
LANE_FUNCTION vfloat v_polynomial(vfloat x, const float *c, int count)
{
    vfloat sum = v_splat(c[count - 1]);
    UNROLLED
    for (int n = count - 2; n >= 0; n--)
        sum = v_fma(sum, x, c[n]);
    return sum;
}

/* In [1, 2), for a positive, normal x. */
LANE_FUNCTION vfloat v_mantissa(vfloat x)
{
    return (vfloat)(((vint)x & 0x007fffff) | 0x3f800000);
}

/* Within 3e-7 of the result. x is held within [-126, 127]. */
LANE_FUNCTION vfloat v_exp2(vfloat x)
{
    static const float taylor[] = {1,           0.69314718f, 0.24022651f, 0.05550411f,
                                   0.00961813f, 0.00133336f, 0.00015404f};
    x = v_clamp(x, -126.0f, 127.0f);
    vfloat whole = v_round(x);
    return v_polynomial(x - whole, taylor, 7) * (vfloat)((v_to_int(whole) + 127) << 23);
}

/* For a positive, normal x: ln m = 2 atanh((m - 1) / (m + 1)), with m within a factor of sqrt(2) of 1. */
LANE_FUNCTION vfloat v_log2(vfloat x)
{
    static const float series[] = {2.88539008f, 0.96179669f, 0.57707802f, 0.41219858f};
    vint exponent = (vint)((vuint)x - 0x3f3504f3) >> 23;
    vfloat m = (vfloat)((vuint)x - ((vuint)exponent << 23)), t = (m - 1.0f) / (m + 1.0f);
    return v_fma(t, v_polynomial(t * t, series, 4), v_to_float(exponent));
}

/* 0 where x is not positive. */
#define v_pow(x, power) v_pow_lanes(x, v_splat(power))
LANE_FUNCTION vfloat v_pow_lanes(vfloat x, vfloat power)
{
    return v_select(v_at_least(x, 0x1p-126f), v_exp2(v_log2(x) * power), 0.0f);
}

/* sin(2 pi turns), within 3e-7, for |turns| < 2^22. */
LANE_FUNCTION vfloat v_sin_turns(vfloat turns)
{
    static const float taylor[] = {6.28318531f,  -41.3417022f, 81.6052493f,
                                   -76.7058598f, 42.0586939f,  -15.0946426f};
    vfloat t = turns - v_round(turns);
    t = v_flip_sign(v_min(v_abs(t), 0.5f - v_abs(t)), t);
    return t * v_polynomial(t * t, taylor, 6);
}

LANE_FUNCTION vfloat v_cos_turns(vfloat turns)
{
    return v_sin_turns(0.25f - v_abs(turns - v_round(turns)));
}

/* The angle of (x, y) from the x axis, in [-1/2, 1/2] turns and within 2e-6 (Abramowitz and Stegun 4.4.47).
 */
LANE_FUNCTION vfloat v_atan2_turns(vfloat y, vfloat x)
{
    static const float series[] = {0.15913362f, -0.05256880f, 0.02867033f, -0.01354934f, 0.00331601f};
    vfloat run = v_abs(x), rise = v_abs(y), t = v_min(run, rise) / v_max(v_max(run, rise), 0x1p-126f);
    vfloat turns = t * v_polynomial(t * t, series, 5);
    turns = v_select(v_greater(rise, run), 0.25f - turns, turns);
    return v_flip_sign(v_select(v_less(x, 0.0f), 0.5f - turns, turns), y);
}
