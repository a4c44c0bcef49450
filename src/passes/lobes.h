/* Clearcoat, sheen and transmission: what the other passes call for a batch that has any of them. */
#pragma once

#include "passes/frame_state.h"
#include "shading/falloff.h"
#include "shading/maps.h"
#include "shading/surface.h"

static inline bool has_lobes(const Material *material)
{
    Float3 sheen = material->sheen_color;
    return !material->unlit && !material->shadow_catcher &&
           (material->clearcoat > 0 || material->transmission > 0 || sheen.x + sheen.y + sheen.z > 0);
}

/* Sets the lobes of lanes[i] in vectors[i] for each hit, and takes from the surfaces the light that they keep
 * from them. */
#define find_lobes VARIANT(find_lobes)
void find_lobes(Hits *hits, const int *vectors, const vmask *lanes, Batch *batch);

/* Adds the lanes that a light reaches only by a lobe: through glass, or on a coat that faces another way. */
#define reach_lobes VARIANT(reach_lobes)
bool reach_lobes(const Batch *batch, const Arrival *arrivals, vmask *reached);

/* Adds a light's lobes to the scene colour, and takes those lanes out again. */
#define light_lobes VARIANT(light_lobes)
void light_lobes(const Frame *frame, const EyeLight *light, const Arrival *arrivals, vmask *reached,
                 Batch *batch);
