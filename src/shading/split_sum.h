/* The second half of the split sum (Karis 2013): the share of a uniform sky that the specular lobe reflects.
 */
#pragma once

#include "simd/float3.h"

typedef struct LobeIntegrals {
    vfloat energy;  /* what a white metal reflects in a single bounce */
    vfloat grazing; /* the mean over the lobe of Schlick's weight, (1 - v.h)^5 */
} LobeIntegrals;

/* Least-squares rational fits in c = n.v and alpha, with one division for both. For c > 0.04 they are within
 * 0.03 of the integrals of brdf.h's lobe, and within 0.005 on average. */
LANE_FUNCTION LobeIntegrals lobe_integrals(vfloat n_v, vfloat roughness)
{
    vfloat c = v_saturate(n_v), a = roughness * roughness, ac = a * c;
    vfloat lost = a * v_fma(a, v_fma(ac, 5.348f, v_fma(c, -0.335f, 0.1289f)), c * 0.0745f);
    vfloat lost_over = v_fma(a, v_fma(ac, 6.1307f, v_fma(c, -2.05f, a * 2.4506f)), c * c);

    vfloat s = 1.0f - c, s2 = s * s, s3 = s2 * s;
    vfloat grazing = s2 * v_fma(a, v_fma(s, 1.588f, 0.0743f), s3);
    vfloat grazing_over = v_fma(a, v_fma(a, 50.8301f, v_fma(s3, 13.9772f, -4.1688f)), 1.0f);

    vfloat per_both = 1.0f / (lost_over * grazing_over);
    return (LobeIntegrals){v_fma(lost * grazing_over, -per_both, 1.0f), grazing * lost_over * per_both};
}

/* One bounce reflects energy x mix(f0, f90, grazing). Further bounces between the microfacets give back what
 * it lost, tinted once more by f0 (Turquin 2019), so that a white metal reflects everything. */
LANE_FUNCTION vfloat3 specular_albedo(vfloat3 f0, vfloat f90, vfloat n_v, vfloat roughness)
{
    LobeIntegrals lobe = lobe_integrals(n_v, roughness);
    vfloat3 fresnel = v3_step(v3_grey(f90 * lobe.grazing), f0, 1.0f - lobe.grazing);
    return v3_mul(fresnel, v3_step(v3_grey(lobe.energy), f0, 1.0f - lobe.energy));
}
