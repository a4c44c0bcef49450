/* Unreal Engine 3's light environment: however many lights reach an object, it casts one modulated shadow. */
#pragma once

#include "shadows/plan.h"

/* The directional light that casts the shadow of an object at `centre`. NULL if no light that it stands for
 * reaches there, or on failure. */
const EyeLight *light_environment(const ShadowStage *stage, Vec3 centre);
