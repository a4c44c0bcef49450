/* How far light travels under skin, as the weights of a blur along one axis (Jimenez et al. 2015). */
#pragma once

#include "raster/tile.h"
#include "scene/material.h"
#include "simd/lanes.h"

enum { LARGEST_SCATTER_PX = TILE_SIZE, MAX_SCATTER_TAPS = 14 };

/* Each tap counts on both sides. With the centre they add up to 1. */
typedef struct ScatterKernel {
    Float3 centre;
    int tap_count, colored_count; /* the taps after the coloured ones carry only red */
    int offsets[MAX_SCATTER_TAPS];
    Float3 weights[MAX_SCATTER_TAPS];
} ScatterKernel;

/* The kernels that a thread has made, by their size modulo KEPT_KERNELS. Starts as zeros. */
enum { KEPT_KERNELS = 64 };
typedef struct KeptKernels {
    Float3 falloffs[KEPT_KERNELS];
    int sizes[KEPT_KERNELS];
    ScatterKernel kernels[KEPT_KERNELS];
} KeptKernels;

/* Radii come in 16 sizes to the octave, which are a float's leading bits. The smallest blurs nothing. */
enum { SCATTER_SIZE_SHIFT = 19 };
static const float SMALLEST_SCATTER_PX = 1.0f / 16;

LANE_FUNCTION vint scatter_size(vfloat radius_px)
{
    vint bits = (vint)v_clamp(radius_px, SMALLEST_SCATTER_PX, (float)LARGEST_SCATTER_PX);
    return (bits + (1 << (SCATTER_SIZE_SHIFT - 1))) >> SCATTER_SIZE_SHIFT;
}

#define make_scatter_kernel VARIANT(make_scatter_kernel)
void make_scatter_kernel(Float3 falloff, int size, ScatterKernel *kernel);
