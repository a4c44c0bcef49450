/* Clearcoat, sheen and transmission: what the other passes call for a batch that has any of them. */
#pragma once

#include "passes/frame_state.h"
#include "shading/falloff.h"
#include "shading/surface.h"

/* Adds the lanes that a light reaches only by a lobe: through glass, or on a coat that faces another way. */
#define reach_lobes VARIANT(reach_lobes)
bool reach_lobes(const EyeLight *light, const Batch *batch, vmask *reached);

/* Adds a light's lobes to the scene colour, and takes those lanes out again. `passed` is the share that its
 * shadows let through, or NULL. */
#define light_lobes VARIANT(light_lobes)
void light_lobes(const Frame *frame, const EyeLight *light, const vfloat *passed, vmask *reached,
                 Batch *batch);
