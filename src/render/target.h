/* Where a frame's pixels go. */
#pragma once

#include "passes/frame_state.h"

/* Checks what the caller asks for, and sets the frame's region and image: the caller's own, or a new one. */
bool choose_target(Frame *frame, const ombra_frame_desc *desc, const Image *image);
