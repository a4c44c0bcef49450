/* Percentage-closer filtering (Reeves, Salesin and Cook 1987): compare first, then filter, with a tent over
 * 4x4 texels. */
#pragma once

#include "shading/surface.h"
#include "shadows/shadow.h"

/* Adds the shadowed fraction, times a weight, in the lanes whose weight is above 0. False if it has added
 * nothing. */
#define add_pcf_shadow VARIANT(add_pcf_shadow)
bool add_pcf_shadow(const PlacedMap *placed, PageDrawer *drawer, const Batch *batch, const vfloat *weights,
                    vfloat *shadowed);
