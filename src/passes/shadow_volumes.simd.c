/* The stencil pass: after the camera's depth, and before any light. */
#include "passes/passes.h"
#include "shadows/stencil.h"

bool count_shadow_volumes(const Frame *frame, Tile *tile)
{
    ShadowSite site = shadow_site(frame, tile);
    return fill_stencils(&site, &frame->opaque, tile->depth, frame->sample_count,
                         &tile->buffers[BUFFER_SCRATCH]);
}
