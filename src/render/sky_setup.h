/* The work on the sky that comes before a frame's tiles. */
#pragma once

#include "render/renderer.h"

/* Sets frame->sky, and makes what the renderer keeps of it if that is not yet there. */
bool set_up_sky(Renderer *renderer, Frame *frame);

/* Sets frame->occlusion for the pixels of `area`, if the sky has any. */
bool occlude_sky(Renderer *renderer, Frame *frame, Rect area);
