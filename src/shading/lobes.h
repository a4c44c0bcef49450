/* The terms that glTF's extensions add to a Surface. They lie beside it, and mean something only in the lanes
 * that have their trait. */
#pragma once

#include "simd/float3.h"

/* KHR_materials_clearcoat */
typedef struct Coat {
    vfloat3 normal;
    vfloat weight; /* the factor times the Fresnel term */
    vfloat roughness;
} Coat;

/* KHR_materials_sheen */
typedef struct Sheen {
    vfloat3 color; /* less what a coat takes */
    vfloat roughness, albedo;
} Sheen;

/* KHR_materials_transmission and KHR_materials_volume */
typedef struct Glass {
    vfloat3 tint;       /* what passes of the light that is not reflected */
    vfloat3 path;       /* from the surface to where the refracted ray leaves */
    vfloat blur;        /* how far the ray spreads, in heights of the picture */
    vfloat stops;       /* the share of a light that it takes from what lies behind */
    vfloat3 background; /* once it is lit: how much it shows of a colour or transparent background */
} Glass;
