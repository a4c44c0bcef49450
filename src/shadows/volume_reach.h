/* The patches of a tile in which a shadow volume may hold a sample. In the others its faces cancel, and need
 * not be counted: a volume crosses far more of the picture than its shadow falls on. */
#pragma once

#include "raster/bins.h"
#include "raster/tile.h"
#include "simd/float3.h"

enum { PATCH_VECTORS = TILE_PIXELS / PATCH_PIXELS / LANES };

/* A box around the surfaces in each patch of a tile, along the world's axes and measured from the eye. */
typedef struct PatchBoxes {
    Vec3 eye;
    vfloat3 centre[PATCH_VECTORS], half_size[PATCH_VECTORS];
    vmask has_surface[PATCH_VECTORS];
} PatchBoxes;

#define bound_patches VARIANT(bound_patches)
void bound_patches(const Bins *camera, int tile, const int32_t *depth, int sample_count, PatchBoxes *boxes);

/* A bit for each patch that something within `caster` may hide from the light. */
#define patches_in_shadow VARIANT(patches_in_shadow)
uint64_t patches_in_shadow(const PatchBoxes *boxes, const Light *light, Box caster);
