/* Fourier opacity maps (Jansen and Bavoil 2010): the shadows of blended surfaces and of glass.
 *
 * A face of opacity a has the optical depth t = -ln(1 - a), and light behind some faces is exp(-sum of t). A
 * texel keeps the first terms of the Fourier series of t along its ray, over a depth z that runs from 0 to 1:
 *
 *     total = sum t        a_k = sum t cos(2 pi k z)        b_k = sum t sin(2 pi k z)
 *
 * Those are sums, so faces may come in any order. The optical depth up to z is the series' integral:
 *
 *     total z + sum over k of (a_k sin(2 pi k z) + b_k (1 - cos(2 pi k z))) / (pi k)
 *
 * A short series rings, and smears a face over its surroundings. So a texel also keeps the span of its faces:
 * light is whole in front of that, and behind it exactly exp(-total), the product of their (1 - a). */
#pragma once

#include "shading/surface.h"
#include "shadows/shadow.h"
#include "simd/functions.h"

enum { HARMONICS = 3 };

/* A page is four planes of words, each in rows like a page of depths. */
typedef enum OpacityPlane {
    PLANE_SPAN,    /* z of the farthest face over z of the nearest, in 16 bits each */
    PLANE_TOTAL,   /* the top half of the float `total` over 1 - exp(-total) in 16 bits */
    PLANE_COSINES, /* a_k / total, each in 10 bits with a sign, from the top down */
    PLANE_SINES,   /* b_k / total */
    OPACITY_PLANES
} OpacityPlane;

enum { ONE_IN_16_BITS = 65535, ONE_IN_10_BITS = 511 };

/* A solid face leaves a thousandth of the light. */
LANE_FUNCTION vfloat optical_depth(vfloat opacity)
{
    return v_log2(v_clamp(1.0f - opacity, 1e-3f, 1.0f)) * -0.69314718f;
}

/* cos(2 pi k z) and sin(2 pi k z) for k = 1, then 2, then 3. */
LANE_FUNCTION void find_harmonics(vfloat z, vfloat waves[2 * HARMONICS])
{
    vfloat cosine = waves[0] = v_cos_turns(z), sine = waves[1] = v_sin_turns(z);
    UNROLLED
    for (int n = 2; n < 2 * HARMONICS; n += 2) {
        waves[n] = v_fma(waves[n - 2], cosine, -(waves[n - 1] * sine));
        waves[n + 1] = v_fma(waves[n - 1], cosine, waves[n - 2] * sine);
    }
}

/* 1 - exp(-depth) */
LANE_FUNCTION vfloat shadow_of_depth(vfloat depth)
{
    return 1.0f - v_exp2(depth * -1.44269504f);
}

/* From a depth, as raster/view.h defines it, to the distance along the view's axis. */
LANE_FUNCTION vfloat distance_at_depth(const View *view, vfloat depth)
{
    return view->orthographic ? (float)view->far - depth : 1.0f / depth;
}

LANE_FUNCTION vfloat z_at_distance(const ShadowMap *map, vfloat distance)
{
    return (distance - map->z_start) * map->z_per_metre;
}

/* Makes a new map an opacity map for casters within a sphere. The series has a period of 1, so they are kept
 * a tenth away from both ends. */
static inline void hold_opacity(ShadowMap *map, Sphere sphere)
{
    const View *view = &map->bins.view;
    double centre = -view_to_eye(view, sphere.centre).origin.z;
    double start = real_max(centre - sphere.radius, view->near);
    double end = real_min(centre + sphere.radius, view->orthographic ? view->far : INFINITY);
    double length = real_max(end - start, view->near) / 0.8;
    map->bins.sides = SIDES_BOTH;
    map->holds_opacity = true;
    map->z_start = (float)(start - length / 10);
    map->z_per_metre = (float)(1 / length);
}

#define rasterize_opacity_page VARIANT(rasterize_opacity_page)
bool rasterize_opacity_page(const ShadowMap *map, int page, PageDrawer *drawer, float *planes);

/* Adds 1 - s, times a weight, for the lanes whose weight is above 0. */
#define add_translucent_shadow VARIANT(add_translucent_shadow)
void add_translucent_shadow(const PlacedMap *placed, PageDrawer *drawer, const Batch *batch,
                            const vfloat *weights, vfloat *shadowed);
