/* Each shadow's numbers, for the frame's report. */
#pragma once

#include "shadows/plan.h"

/* After the frame. Shadows that have faded out, or fall outside the picture, are listed too. */
bool report_shadows(Arena *arena, const Pose *pose, const ShadowPlan *plan, ombra_frame_report *report);
