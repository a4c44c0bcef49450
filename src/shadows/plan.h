/* Which shadows a frame needs. plan_shadows() lists them, and place_shadows() gives them maps. */
#pragma once

#include "shadows/shadow.h"

/* The frame, as its shadows need to know it. */
typedef struct ShadowStage {
    Arena *arena;
    const Pose *pose;
    const View *camera;
    const EyeLight *lights;
    Float3 sky_illuminance; /* on a surface that faces up */
} ShadowStage;

typedef struct ShadowPlan {
    Shadow *shadows;
    uint32_t shadow_count;
    /* Light n has shadows[light_starts[n]] up to shadows[light_starts[n + 1]]. Those of light environments
     * follow the last light's. */
    uint32_t *light_starts;
    bool has_modulated, has_volumes;

    /* The shadows that may fall on tile n are tile_entries[tile_starts[n]] up to [tile_starts[n + 1]], in the
     * order above. */
    uint32_t *tile_starts, *tile_entries;
} ShadowPlan;

/* Lists a shadow for each light and whatever it reaches, with its casters and its alpha. */
bool plan_shadows(const ShadowStage *stage, ShadowPlan *plan);
