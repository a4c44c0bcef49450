/* A sky image, made ready for lighting. It does not depend on the sky's intensity or rotation.
 *
 * The image's centre looks along +x, its right half towards +z, and its top row along +y. */
#pragma once

#include "formats/image.h"
#include "math/vector.h"
#include "simd/dispatch.h"

enum { SKY_LEVELS = 9, SKY_HARMONICS = 9 };

/* Irradiance / pi at a normal n: the sum of harmonics[k] x basis k, plus sun x max(n.to_sun, 0). The basis is
 *
 *     1;    x, y, z;    xy, yz, zx, x^2 - z^2, 2 y^2 - x^2 - z^2 */
typedef struct SkyIrradiance {
    Float3 harmonics[SKY_HARMONICS];
    Float3 sun, to_sun;
} SkyIrradiance;

/* Level 0 is the image, and the others are it as ever rougher mirrors show it, in even steps of roughness
 * from MIN_ROUGHNESS to 1. Each is equirectangular, in packed colours, inside a border of one texel that
 * continues it. The tables have 16 entries for vi_lookup16(). */
typedef struct SkyMap {
    const uint8_t *texels;
    uint32_t starts[16]; /* bytes from `texels` to the top left of each level's border */
    int32_t widths[16], heights[16];
    SkyIrradiance irradiance;
} SkyMap;

/* The map lives in `arena`. */
typedef const SkyMap *PrepareSkyMap(Arena *arena, const Image *image);
DECLARE_VARIANTS(PrepareSkyMap, prepare_sky_map);
