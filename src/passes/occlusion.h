/* The pass that comes before the tiles: how much of the sky the camera's surfaces see. */
#pragma once

#include "passes/frame_state.h"
#include "shading/sky_views.h"

/* Sets frame->occlusion for the pixels of `area`: from a stationary sky's `views`, or without them from the
 * horizons on screen. Needs the frame's opaque bins. */
typedef bool FindOcclusion(Frame *frame, Rect area, const SkyViews *views);
DECLARE_VARIANTS(FindOcclusion, find_occlusion);
