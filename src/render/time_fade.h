/* Unreal Engine 3 fades a modulated shadow out while its caster is hidden, so that it stops showing through
 * walls. It asks the GPU each frame; here the past is posed and drawn again, so that a frame stands alone. */
#pragma once

#include "shadows/plan.h"

/* Which groups were visible at the samples that earlier frames took. Starts as (TimeFade){.arena =
 * {context}}.
 */
typedef struct TimeFade {
    Arena arena;
    const Scene *scene;
    struct VisibilitySample *samples;
    double seconds; /* that the last fade_in_time() took; 0 if nothing fades */
} TimeFade;

/* Sets the time_fade of each of the plan's shadows whose light asks for one. */
bool fade_in_time(TimeFade *past, const Pose *pose, ShadowPlan *plan);

void time_fade_forget(TimeFade *past);
