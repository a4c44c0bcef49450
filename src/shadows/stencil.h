/* Which of a tile's samples lie inside shadow volumes. */
#pragma once

#include "shadows/on_batch.h"

/* Fills site->stencils for each shadow of the tile that has volumes, from the camera's depth planes. */
#define fill_stencils VARIANT(fill_stencils)
bool fill_stencils(const ShadowSite *site, const Bins *camera, const int32_t *depth, int sample_count,
                   Buffer *scratch);

/* The share of each point's samples that is inside the shadow's volumes. */
#define read_stencil VARIANT(read_stencil)
void read_stencil(const Shadow *shadow, const ShadowSite *site, const Batch *batch, const vmask *wanted,
                  vfloat *shadowed);
