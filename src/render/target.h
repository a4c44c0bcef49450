/* Where a frame's pixels go. */
#pragma once

#include "passes/frame_state.h"

/* The pixels that `r` asks of a width x height image: all of them if it is zero. Fails if it is outside. */
bool choose_region(Context *context, ombra_region r, int width, int height, Rect *region);

/* Checks what the caller asks for, and sets the frame's region and image: the caller's own, or a new one. */
bool choose_target(Frame *frame, const ombra_frame_desc *desc, const Image *image);
