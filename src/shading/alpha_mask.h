/* The opacity of fragments, in any view. */
#pragma once

#include "raster/rasterize.h"
#include "shading/maps.h"

/* Fills hits that have been begun, with up to a batch of the fragments from `first` on. */
#define meet_fragments VARIANT(meet_fragments)
void meet_fragments(const RasterTarget *target, const Fragments *fragments, int first, Hits *hits);

/* A RasterTarget's `mask`: rejects what is less opaque than its material's cutoff. */
#define alpha_mask VARIANT(alpha_mask)
FragmentHook alpha_mask;
