/* Where n blended objects overlap, each of their n layers would look into n opacity maps. But optical depths
 * add, so a crowd of them can share one map, and behind it the light is the same. */
#pragma once

#include "shadows/shadow.h"

/* Among one light's shadows, finds crowds of unfaded translucent ones of about the same size and place. The
 * first of each takes the casters of all, and leaves the others with none. */
bool join_crowds(Arena *arena, const Pose *pose, Shadow *shadows, size_t count);
