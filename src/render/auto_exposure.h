/* Auto exposure: from a small view of the whole frame, so that a region gets the exposure of the whole. */
#pragma once

#include "render/renderer.h"

typedef bool DrawFrame(Renderer *renderer, Frame *frame);

/* Sets the frame's exposure, and its pre-exposure if the scene gives none. Does nothing unless it is "auto".
 */
bool choose_exposure(Renderer *renderer, Frame *frame, DrawFrame *draw);
