/* Which shadows a frame needs. */
#pragma once

#include "shading/light.h"
#include "shadows/shadow.h"

typedef struct ShadowPlan {
    Shadow *shadows;
    uint32_t shadow_count;
    uint32_t *light_starts; /* light n has shadows[light_starts[n]] up to shadows[light_starts[n + 1]] */
} ShadowPlan;

/* Appends a `Bins *` to `unfilled` for each new map. */
bool plan_shadows(Arena *arena, const Pose *pose, const View *camera, const EyeLight *lights,
                  ShadowPlan *plan, Buffer *unfilled);

/* An entry for each shadow, after the frame. */
bool report_shadows(Arena *arena, const ShadowPlan *plan, ombra_frame_report *report);
