/* The sheen of cloth (KHR_materials_sheen): fibres that stand up from the surface. */
#pragma once

#include "shading/brdf.h"
#include "simd/functions.h"

static const float MIN_SHEEN_ROUGHNESS = 0.09f;

/* pi D V, for alpha = roughness^2:
 *
 *     D = (2 + 1 / alpha) sin(n, h)^(1 / alpha) / (2 pi)      Estevez and Kulla 2017
 *     V = 1 / (4 (n.l + n.v - n.l n.v))                       Neubelt and Pettineo 2013 */
LANE_FUNCTION vfloat sheen_lobe(Angles a, vfloat roughness)
{
    vfloat per_alpha = 1.0f / (roughness * roughness), sum = a.n_l + a.n_v, n_v = v_abs(a.n_v) + 1e-5f;
    vfloat fibres = v_pow(1.0f - sum * sum / a.half_length2, 0.5f * per_alpha);
    return (2.0f + per_alpha) * v_select(v_greater(fibres, 1e-12f), fibres, 0.0f) /
           (8.0f * v_fma(-a.n_l, n_v, a.n_l + n_v));
}

/* The integral of D V n.l over the hemisphere: the share of a uniform sky that a white sheen reflects. The
 * lobe itself exceeds 1 near the horizon. */
LANE_FUNCTION vfloat sheen_albedo(vfloat n_v, vfloat roughness)
{
    /* Across: the square root of n.v, from 0 to 1. Down: the roughness. */
    static const float table[64] = {
        4.460f, 2.861f, 1.121f, 0.248f, 0.022f, 0.000f, 0.000f, 0.000f, /* 0.09 */
        1.878f, 1.518f, 0.995f, 0.543f, 0.233f, 0.069f, 0.009f, 0.000f, /* 0.22 */
        1.241f, 1.071f, 0.806f, 0.547f, 0.327f, 0.162f, 0.056f, 0.005f, /* 0.35 */
        0.966f, 0.859f, 0.689f, 0.515f, 0.355f, 0.217f, 0.107f, 0.027f, /* 0.48 */
        0.819f, 0.740f, 0.615f, 0.485f, 0.362f, 0.248f, 0.147f, 0.059f, /* 0.61 */
        0.732f, 0.668f, 0.567f, 0.462f, 0.361f, 0.266f, 0.176f, 0.091f, /* 0.74 */
        0.675f, 0.620f, 0.534f, 0.445f, 0.359f, 0.277f, 0.197f, 0.119f, /* 0.87 */
        0.637f, 0.588f, 0.511f, 0.432f, 0.356f, 0.284f, 0.213f, 0.141f, /* 1.00 */
    };
    vfloat x = v_sqrt(v_saturate(n_v)) * 7.0f;
    vfloat y = v_saturate((roughness - MIN_SHEEN_ROUGHNESS) * (1 / (1 - MIN_SHEEN_ROUGHNESS))) * 7.0f;
    vfloat column = v_min(v_floor(x), 6.0f), row = v_min(v_floor(y), 6.0f);
    vint at = v_to_int(v_fma(row, 8.0f, column));
    vfloat above = v_mix(v_lookup64(table, at), v_lookup64(table, at + 1), x - column);
    vfloat below = v_mix(v_lookup64(table, at + 8), v_lookup64(table, at + 9), x - column);
    return v_min(v_mix(above, below, y - row), 1.0f);
}
