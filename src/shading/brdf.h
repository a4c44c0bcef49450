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

LANE_FUNCTION vfloat half_length2(vfloat3 view, vfloat3 to_light)
{
    return v_max(v_fma(v3_dot(view, to_light), 2.0f, 2.0f), 1e-4f);
}

LANE_FUNCTION Angles angles_of(vfloat3 normal, vfloat3 view, vfloat3 to_light)
{
    return (Angles){v3_dot(normal, to_light), v3_dot(normal, view), half_length2(view, to_light)};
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
    return v_sqrt(v_fma(cosine * cosine, 1.0f - alpha2, alpha2));
}

/* What the specular lobe needs that is the same for every light. */
typedef struct Microfacets {
    vfloat alpha2, twice_n_v, twice_smith_v;
} Microfacets;

LANE_FUNCTION Microfacets microfacets_of(vfloat n_v, vfloat roughness)
{
    vfloat alpha2 = (roughness * roughness) * (roughness * roughness), cosine = v_abs(n_v) + 1e-5f;
    vfloat smith = smith_term(cosine, alpha2);
    return (Microfacets){alpha2, cosine + cosine, smith + smith};
}

/* pi D V, with one division for both:
 *
 *     D = alpha^2 / (pi ((n.h)^2 (alpha^2 - 1) + 1)^2)     Walter et al. 2007
 *     V = 1 / (2 (n.l L(n.v) + n.v L(n.l)))                Heitz 2014 */
LANE_FUNCTION vfloat specular_lobe_of(Angles a, Microfacets m)
{
    vfloat sum = a.n_l + a.n_v, least_spread = m.alpha2 * a.half_length2;
    vfloat spread = v_max(v_fma(sum * sum, m.alpha2 - 1.0f, a.half_length2), least_spread);
    vfloat masking = v_fma(a.n_l, m.twice_smith_v, m.twice_n_v * smith_term(a.n_l, m.alpha2));
    return least_spread * a.half_length2 / (spread * spread * masking);
}

LANE_FUNCTION vfloat specular_lobe(Angles a, vfloat roughness)
{
    return specular_lobe_of(a, microfacets_of(a.n_v, roughness));
}

/* pi times the BRDF, times `scale`, is diffuse_color x `diffuse` + `specular`. */
typedef struct Reflectance {
    vfloat diffuse;
    vfloat3 specular;
} Reflectance;

LANE_FUNCTION Reflectance reflectance(const Surface *s, Angles a, Microfacets m, vfloat scale)
{
    const MaterialTerms *terms = s->material;
    vfloat grazing = fresnel_weight(a), lobe = specular_lobe_of(a, m) * scale, at_f90 = lobe * grazing;
    return (Reflectance){v_fma(v_mix(terms->dielectric_f0, terms->dielectric_f90, grazing), -scale, scale),
                         v3_step(v3_grey(terms->f90 * at_f90), terms->f0, lobe - at_f90)};
}
