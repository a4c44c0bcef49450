/* The filters besides PCF. They read the same depth pages, and measure from the same receiver's plane. */
#pragma once

#include "shading/surface.h"
#include "shadows/shadow.h"

/* Adds the shadowed fraction in one of a shadow's maps, times a weight, where that is above 0. */
#define add_filtered_shadow VARIANT(add_filtered_shadow)
void add_filtered_shadow(const Shadow *shadow, const PlacedMap *placed, PageDrawer *drawer,
                         const Batch *batch, const vfloat *weights, vfloat *shadowed);

/* The same for PCSS alone. */
#define add_soft_shadow VARIANT(add_soft_shadow)
void add_soft_shadow(const Shadow *shadow, const PlacedMap *placed, PageDrawer *drawer, const Batch *batch,
                     const vfloat *weights, vfloat *shadowed);

/* The largest radius of a penumbra in a map of this resolution, in texels. */
static inline int widest_penumbra(int resolution)
{
    return int_clamp(resolution / 4, 2, 256);
}
