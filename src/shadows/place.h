/* From a list of shadows to what a tile can look up: views, maps, and each tile's own list. */
#pragma once

#include "shadows/plan.h"
#include "shadows/static_maps.h"

/* Appends a `Bins *` to `unfilled` for each new map but those that it keeps in `kept`. */
bool place_shadows(const ShadowStage *stage, StaticMaps *kept, ShadowPlan *plan, Buffer *unfilled);
