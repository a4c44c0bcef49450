/* Shadow volumes (Crow 1977): closed meshes around all that a light's casters hide from it. */
#pragma once

#include "shadows/plan.h"

/* The volumes of a shadow's casters as the camera sees them, ready for bins_fill(). */
Bins *extrude_volumes(const ShadowStage *stage, const Shadow *shadow);
