/* The second half of the split sum (Karis 2013): the share of a uniform sky that the specular lobe reflects.
 */
#pragma once

#include "simd/float3.h"

typedef struct LobeIntegrals {
    vfloat lost;    /* what a white metal fails to reflect in a single bounce */
    vfloat grazing; /* the mean over the lobe of Schlick's weight, (1 - v.h)^5 */
} LobeIntegrals;

/* Least-squares rational fits in c = n.v and alpha, arranged so that a loop over one roughness has little to
 * do. For c > 0.04 they are within 0.03 of the integrals of brdf.h's lobe, and within 0.005 on average. */
LANE_FUNCTION LobeIntegrals lobe_integrals(vfloat n_v, vfloat roughness)
{
    vfloat c = v_saturate(n_v), a = roughness * roughness;
    vfloat lost = v_fma(c, a * v_fma(a, v_fma(a, 5.348f, -0.335f), 0.0745f), a * a * 0.1289f);
    vfloat lost_over = v_fma(c, c + a * v_fma(a, 6.1307f, -2.05f), a * a * 2.4506f);

    vfloat s = 1.0f - c, s2 = s * s;
    vfloat grazing = s2 * v_fma(s, s2 + a * 1.588f, a * 0.0743f);
    vfloat grazing_over = v_fma(s2 * s, a * 13.9772f, v_fma(a, v_fma(a, 50.8301f, -4.1688f), 1.0f));
    return (LobeIntegrals){lost / lost_over, grazing / grazing_over};
}

/* One bounce reflects (1 - lost) x mix(f0, f90, grazing). Further bounces between the microfacets give back
 * what it lost, tinted once more by f0 (Turquin 2019), so that a white metal reflects everything. */
LANE_FUNCTION vfloat3 specular_albedo(vfloat3 f0, vfloat f90, vfloat n_v, vfloat roughness)
{
    LobeIntegrals lobe = lobe_integrals(n_v, roughness);
    return v3_mul(v3_mix(f0, v3_grey(f90), lobe.grazing), v3_mix(v3_grey(v_splat(1.0f)), f0, lobe.lost));
}
