/* The extra drawing of a frame that has glass in view. */
#pragma once

#include "render/renderer.h"

typedef bool DrawRegion(Renderer *renderer, Frame *frame);

/* Fills the backdrop of a frame that has been set up, by `draw` on a copy of it without the glass. The copy
 * shares the frame's bins and shadow maps. */
bool draw_behind_glass(Renderer *renderer, Frame *frame, DrawRegion *draw);
