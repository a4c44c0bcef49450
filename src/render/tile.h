/* A tile, from its bin to its pixels. */
#pragma once

#include "passes/frame_state.h"

typedef void RenderTile(const Frame *frame, Tile *tile);
#define PICK_FOR_FRAME(frame, name) \
    ((frame)->trace ? &name##_trace : PICK_VARIANT((frame)->context->desc.isa, name))

DECLARE_VARIANTS(RenderTile, render_tile);

/* That leaves a tile with skin unfinished. This follows, when all skin has scattered along its rows. */
DECLARE_VARIANTS(RenderTile, finish_skin_tile);
