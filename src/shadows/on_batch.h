/* Finding the shadows that fall on a batch, so that a shadow costs only where it lies: the tile's list, then
 * the batch's pixels and its box, then each point. */
#pragma once

#include "shading/surface.h"
#include "shadows/plan.h"

/* A tile, as its shadows see it. */
typedef struct ShadowSite {
    const ShadowPlan *plan;
    int tile;
    PageDrawer *drawer;
    Buffer *stencils; /* see stencil.h */
} ShadowSite;

/* Where a shadow stands in the tile's list. */
#define place_in_tile VARIANT(place_in_tile)
size_t place_in_tile(const ShadowSite *site, const Shadow *shadow);

typedef struct ShadowSearch {
    const Shadow *shadows;
    const uint32_t *next, *end; /* in the tile's list */
    const Batch *batch;
    Rect pixels; /* the batch's, once a shadow has needed them */
} ShadowSearch;

/* Over the plan's shadows from `first` up to `end`. */
#define search_shadows VARIANT(search_shadows)
ShadowSearch search_shadows(const ShadowSite *site, const Batch *batch, uint32_t first, uint32_t end);

/* The next that may fall on the batch, among the modulated shadows or among the others; or NULL. */
#define next_shadow VARIANT(next_shadow)
const Shadow *next_shadow(ShadowSearch *search, bool modulated);

/* The lanes of `wanted` that a shadow may fall on. False if there are none. */
#define points_in_shadow VARIANT(points_in_shadow)
bool points_in_shadow(const Shadow *shadow, const Batch *batch, const vmask *wanted, vmask *inside);
