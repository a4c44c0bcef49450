/* A colour of any brightness in two words: three floats, each cut to its top 21 bits, which keep it within
 * 1/8192. Red and green lead the two words, and blue is split between their ends. */
#pragma once

#include "simd/float3.h"

enum { PACKED_END = 0x7ff };

LANE_FUNCTION vint rounded_for_packing(vfloat x)
{
    return ((vint)v_clamp(x, 0.0f, 1e30f) + PACKED_END / 2) & ~PACKED_END;
}

/* NaN and negative numbers become 0. */
LANE_FUNCTION void pack_color(vfloat3 color, vint words[2])
{
    vint blue = rounded_for_packing(color.z);
    words[0] = rounded_for_packing(color.x) | blue >> 21;
    words[1] = rounded_for_packing(color.y) | (blue >> 10 & PACKED_END);
}

LANE_FUNCTION vfloat3 unpack_color(const vint words[2])
{
    return (vfloat3){(vfloat)(words[0] & ~PACKED_END), (vfloat)(words[1] & ~PACKED_END),
                     (vfloat)((vuint)words[0] << 21 | ((vuint)words[1] & PACKED_END) << 10)};
}
