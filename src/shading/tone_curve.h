/* From exposed light to the numbers in a picture. */
#pragma once

#include "scene/pose.h"
#include "simd/float3.h"
#include "simd/functions.h"

/* Khronos PBR Neutral: takes off the 4% that a dielectric reflects, so that base colours come out as they
 * went in, and above 0.76 compresses the peak and fades towards white. */
LANE_FUNCTION vfloat3 neutral_curve(vfloat3 color)
{
    const float start = 0.76f, room = 1 - start, desaturation = 0.15f;
    vfloat low = v_min(v3_smallest(color), 0.08f);
    color = v3_sub(color, v3_grey(v_fma(low * -6.25f, low, low)));
    vfloat peak = v3_largest(color);
    vmask bright = v_greater(peak, start);
    if (!v_any(bright))
        return color;
    /* mix(new_peak, color x new_peak / peak, kept), with kept = 1 / (1 + desaturation (peak - new_peak)) */
    vfloat excess = peak - start, over = peak + (room - start), under = peak + (room - start - room * room);
    vfloat new_peak = under / over, kept_peak = under / v_fma(excess * desaturation, excess, over);
    return v3_step(v3_grey(v_select(bright, new_peak - kept_peak, 0.0f)), color,
                   v_select(bright, kept_peak / peak, 1.0f));
}

/* Narkowicz's 2016 fit to the ACES film curve, on each channel. */
LANE_FUNCTION vfloat aces_channel(vfloat x)
{
    return x * v_fma(x, 2.51f, 0.03f) / v_fma(x, v_fma(x, 2.43f, 0.59f), 0.14f);
}

/* The result may exceed 1. */
LANE_FUNCTION vfloat3 tone_curve(Tonemap tonemap, vfloat3 color)
{
    if (tonemap == TONEMAP_NEUTRAL)
        return neutral_curve(color);
    if (tonemap == TONEMAP_ACES)
        return (vfloat3){aces_channel(color.x), aces_channel(color.y), aces_channel(color.z)};
    return color;
}

/* IEC 61966-2-1, for x in [0, 1]: 12.92 x up to 0.0031308, then 1.055 x^(1/2.4) - 0.055.
 * The power is a table for x's exponent times a polynomial in its mantissa, and right to 0.005 of a level. */
LANE_FUNCTION vint srgb_byte(vfloat x)
{
    /* 1.055 x 255 x 2^(e / 2.4), for e from -15 to 0 */
    static const float of_exponent[16] = {
        3.5347212f, 4.7182868f, 6.2981572f, 8.4070312f, 11.22204f,  14.979627f, 19.995403f, 26.690661f,
        35.627757f, 47.55735f,  63.481447f, 84.737565f, 113.11108f, 150.98518f, 201.54103f, 269.025f};
    static const float of_mantissa[] = {0.41201813f, 0.82662973f, -0.31596995f, 0.08798861f, -0.010654743f};
    vfloat scale = (vfloat)vi_lookup16(of_exponent, ((vint)x >> 23) & 15);
    vfloat curved = v_fma(v_polynomial(v_mantissa(x), of_mantissa, 5), scale, 0.5f - 0.055f * 255);
    return v_to_int(v_select(v_greater(x, 0.0031308f), curved, v_fma(x, 12.92f * 255, 0.5f)));
}
