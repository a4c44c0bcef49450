/* How much of a light a shadow lets through to the points of a batch. */
#pragma once

#include "shadows/on_batch.h"

/* Sets shadowed[n] to 1 - s, the fraction that the filter finds in shadow, in the lanes of wanted[n], and to
 * 0 in the others. False if it is known to be 0 in all. */
#define look_up_shadow VARIANT(look_up_shadow)
bool look_up_shadow(const Shadow *shadow, const ShadowSite *site, const Batch *batch, const vmask *wanted,
                    vfloat *shadowed);
