/* From a pose to a Frame: what every tile will read. */
#pragma once

#include "passes/frame_state.h"

/* Needs the frame's context, arena, pose, view and camera. Places the instances and lights in the eye's
 * space, plans the shadows, and fills the bins of the camera and of every shadow map. */
bool set_up_frame(Frame *frame);
