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

LANE_FUNCTION Angles angles_of(vfloat3 normal, vfloat3 view, vfloat3 to_light)
{
    return (Angles){v3_dot(normal, to_light), v3_dot(normal, view),
                    v_max(v_fma(v3_dot(view, to_light), 2.0f, 2.0f), 1e-4f)};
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

/* pi D V, for alpha = roughness^2, with one division for both:
 *
 *     D = alpha^2 / (pi ((n.h)^2 (alpha^2 - 1) + 1)^2)                                    Walter et al. 2007
 *     V = 1 / (2 (n.l L(n.v) + n.v L(n.l))),  L(c) = sqrt(c^2 (1 - alpha^2) + alpha^2)    Heitz 2014 */
LANE_FUNCTION vfloat specular_lobe(Angles a, vfloat roughness)
{
    vfloat alpha2 = (roughness * roughness) * (roughness * roughness), rest = 1.0f - alpha2;
    vfloat sum = a.n_l + a.n_v, n_v = v_abs(a.n_v) + 1e-5f;
    vfloat spread = v_max(v_fma(sum * sum, -rest, a.half_length2), alpha2 * a.half_length2);
    vfloat masking = v_fma(a.n_l, v_sqrt(v_fma(n_v * n_v, rest, alpha2)),
                           n_v * v_sqrt(v_fma(a.n_l * a.n_l, rest, alpha2)));
    return alpha2 * (a.half_length2 * a.half_length2) / ((spread * spread) * (masking + masking));
}

/* pi times the BRDF is diffuse_color x `diffuse` + `specular`. */
typedef struct Reflectance {
    vfloat diffuse;
    vfloat3 specular;
} Reflectance;

LANE_FUNCTION Reflectance reflectance(const Surface *s, Angles a)
{
    vfloat grazing = fresnel_weight(a), lobe = specular_lobe(a, s->roughness);
    vfloat at_f90 = lobe * grazing;
    return (Reflectance){1.0f - v_mix(s->dielectric_f0, s->dielectric_f90, grazing),
                         v3_step(v3_grey(s->f90 * at_f90), s->f0, lobe - at_f90)};
}
