/* A tile, from its bin to its pixels. */
#pragma once

#include "passes/frame_state.h"

typedef void RenderTile(const Frame *frame, Tile *tile);
DECLARE_VARIANTS(RenderTile, render_tile);
