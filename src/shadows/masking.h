/* Normal shadows: those that take away some of their own light. */
#pragma once

#include "shadows/on_batch.h"

/* Less than this share of a light is rounding. */
#define NO_LIGHT 1e-5f

static inline bool light_has_shadows(const ShadowPlan *plan, uint32_t light)
{
    return plan->light_starts[light] != plan->light_starts[light + 1];
}

/* Sets passed[n] to the share of a light that its shadows let through, in the lanes of reached[n]. False, and
 * nothing is set, if none falls on them. */
#define mask_light VARIANT(mask_light)
bool mask_light(const ShadowSite *site, const Batch *batch, uint32_t light, const vmask *reached,
                vfloat *passed);
