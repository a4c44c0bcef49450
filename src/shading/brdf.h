/* glTF 2.0's metallic-roughness BRDF (its specification's appendix B), with height-correlated Smith masking.
 */
#pragma once

#include "shading/surface.h"

/* Below this a highlight is too narrow for floats. */
static const float MIN_ROUGHNESS = 0.045f;

/* The cosines between the normal n, the light l and the view v. The half vector is never built:
 * |l + v|^2 = 2 + 2 l.v, n.h = (n.l + n.v) / |l + v| and v.h = |l + v| / 2. */
typedef struct Angles {
    vfloat n_l, n_v, half_length2;
} Angles;

LANE_FUNCTION vfloat half_length2(vfloat one_plus_v_l)
{
    return v_max(one_plus_v_l + one_plus_v_l, 1e-4f);
}

LANE_FUNCTION Angles angles_of(vfloat3 normal, vfloat3 view, vfloat3 to_light)
{
    return (Angles){v3_dot(normal, to_light), v3_dot(normal, view),
                    half_length2(1.0f + v3_dot(view, to_light))};
}

LANE_FUNCTION vfloat pow5(vfloat x)
{
    return (x * x) * (x * x) * x;
}

/* Schlick 1994: F = mix(f0, f90, (1 - v.h)^5). This is that weight. */
LANE_FUNCTION vfloat fresnel_weight(Angles a)
{
    return pow5(v_fma(v_sqrt(a.half_length2), -0.5f, 1.0f));
}

/* L(c) = sqrt(c^2 (1 - alpha^2) + alpha^2), with alpha = roughness^2. */
LANE_FUNCTION vfloat smith_term(vfloat cosine, vfloat alpha2)
{
    return v_sqrt(v_fma(-(cosine * cosine), alpha2 - 1.0f, alpha2));
}

LANE_FUNCTION vfloat alpha2_of(vfloat roughness)
{
    return (roughness * roughness) * (roughness * roughness);
}

/* The view's part of the specular lobe, which is the same for every light. */
typedef struct ViewMasking {
    vfloat ratio; /* L(n.v) / n.v */
    vfloat scale; /* alpha^2 / (2 n.v) */
} ViewMasking;

LANE_FUNCTION ViewMasking view_masking_of(vfloat n_v, vfloat alpha2)
{
    vfloat cosine = v_abs(n_v) + 1e-5f, half_per_cosine = 0.5f / cosine;
    return (ViewMasking){smith_term(cosine, alpha2) * (half_per_cosine + half_per_cosine),
                         alpha2 * half_per_cosine};
}

/* pi D V, with one division for both:
 *
 *     D = alpha^2 / (pi ((n.h)^2 (alpha^2 - 1) + 1)^2)     Walter et al. 2007
 *     V = 1 / (2 (n.l L(n.v) + n.v L(n.l)))                Heitz 2014 */
LANE_FUNCTION vfloat specular_lobe_of(Angles a, vfloat alpha2, ViewMasking m)
{
    vfloat sum2 = (a.n_l + a.n_v) * (a.n_l + a.n_v); /* (n.h)^2 |l + v|^2 */
    vfloat spread = v_fma(sum2, alpha2, v_max(a.half_length2 - sum2, 0.0f));
    vfloat masking = v_fma(a.n_l, m.ratio, smith_term(a.n_l, alpha2));
    return m.scale * (a.half_length2 * a.half_length2) / (spread * spread * masking);
}

LANE_FUNCTION vfloat specular_lobe(Angles a, vfloat roughness)
{
    return specular_lobe_of(a, alpha2_of(roughness), view_masking_of(a.n_v, alpha2_of(roughness)));
}

/* pi times the BRDF, times `scale`, is diffuse_color x `diffuse` + `specular`. */
typedef struct Reflectance {
    vfloat diffuse;
    vfloat3 specular;
} Reflectance;

LANE_FUNCTION Reflectance reflectance(const MaterialTerms *terms, bool tinted, Angles a, ViewMasking m,
                                      vfloat scale)
{
    vfloat grazing = fresnel_weight(a), lobe = specular_lobe_of(a, terms->alpha2, m);
    vfloat3 fresnel = v3_mix(f0_of(terms, tinted), v3_grey(f90_of(terms, tinted)), grazing);
    return (Reflectance){scale - v_mix(terms->dielectric_f0, terms->dielectric_f90, grazing) * scale,
                         v3_scale(v3_scale(fresnel, scale), lobe)};
}
