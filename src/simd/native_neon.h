/* The primitives of lanes.h on AArch64. Its own min, max and conversion treat NaN and overflow differently
 * from the contract, so those come from native_portable.h. */
#pragma once

#include <arm_neon.h>

#include "simd/native_portable.h"

LANE_FUNCTION unsigned native_bits(vmask mask)
{
    return (unsigned)vaddvq_s32((int32x4_t)(mask & (vint){1, 2, 4, 8}));
}

LANE_FUNCTION vfloat native_fma(vfloat a, vfloat b, vfloat c)
{
    return (vfloat)vfmaq_f32((float32x4_t)c, (float32x4_t)a, (float32x4_t)b);
}

LANE_FUNCTION vfloat native_sqrt(vfloat x)
{
    return (vfloat)vsqrtq_f32((float32x4_t)x);
}

LANE_FUNCTION vfloat native_floor(vfloat x)
{
    return (vfloat)vrndmq_f32((float32x4_t)x);
}

LANE_FUNCTION vshort native_scale_shorts(vshort x, vshort t)
{
    return (vshort)vqrdmulhq_s16((int16x8_t)x, (int16x8_t)t);
}
