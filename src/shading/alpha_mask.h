/* The opacity of fragments, in any view. */
#pragma once

#include "raster/rasterize.h"

/* Fills `opacity`, which has room for MAX_FRAGMENTS. */
#define fragment_opacity VARIANT(fragment_opacity)
void fragment_opacity(const RasterTarget *target, const Instance *instance, const Fragments *fragments,
                      float *opacity);

/* A RasterTarget's `mask`: rejects what is less opaque than its material's cutoff. */
#define alpha_mask VARIANT(alpha_mask)
FragmentHook alpha_mask;
