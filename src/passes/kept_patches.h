/* A frame with glass is drawn twice where the glass may show it: for the backdrop, and then for the picture.
 * Its opaque surfaces are lit alike both times, so the first keeps their light for the second. */
#pragma once

#include "passes/frame_state.h"
#include "shading/surface.h"

/* What the passes after shading read of a batch. */
typedef struct KeptPatch {
    float color[3][PATCH_PIXELS];
    int32_t traits[PATCH_PIXELS];
    bool all_lit, has_unlit;
} KeptPatch;

/* NULL where nothing is kept. `first` is the patch's TILE_INDEX. */
static inline KeptPatch **kept_patch_at(const Frame *frame, const Tile *tile, int first)
{
    if (!frame->kept_patches || first >= TILE_PIXELS)
        return NULL;
    return &frame->kept_patches[tile->number * (TILE_PIXELS / PATCH_PIXELS) + first / PATCH_PIXELS];
}

/* Beyond the region the sky's occlusion is not known. */
static inline bool is_all_in_region(const Frame *frame, const Tile *tile, int first)
{
    int x = tile->rect.x0 + TILE_X(first), y = tile->rect.y0 + TILE_Y(first);
    Rect r = frame->region;
    return x >= r.x0 && y >= r.y0 && int_min(x + PATCH_SIZE, tile->rect.x1) <= r.x1 &&
           int_min(y + PATCH_SIZE, tile->rect.y1) <= r.y1;
}

static inline void keep_patch(const Frame *frame, const Tile *tile, const Batch *batch, int first)
{
    KeptPatch **place = frame->is_backdrop ? kept_patch_at(frame, tile, first) : NULL;
    if (!place || !batch->has_surfaces || batch->has_catchers || !is_all_in_region(frame, tile, first))
        return;
    KeptPatch *kept = ARENA_RAW(frame->arena, KeptPatch, 1);
    if (!kept)
        return;
    for (int v = 0, i = 0; v < BATCH_VECTORS; v++, i += LANES) {
        v3_store(kept->color, i, batch->scene[v].color);
        vi_store(kept->traits + i, batch->surfaces[v].traits);
    }
    kept->all_lit = batch->all_lit;
    kept->has_unlit = batch->has_unlit;
    *place = kept;
}

/* In place of shading a batch that has been loaded. It still needs its background, which may differ. */
static inline bool recall_patch(const Frame *frame, const Tile *tile, Batch *batch, int first)
{
    KeptPatch **place = kept_patch_at(frame, tile, first);
    const KeptPatch *kept = place ? *place : NULL;
    if (!kept)
        return false;
    for (int v = 0, i = 0; v < BATCH_VECTORS; v++, i += LANES) {
        batch->scene[v].color = v3_load(kept->color, i);
        batch->surfaces[v].traits = vi_load(kept->traits + i);
    }
    batch->all_lit = kept->all_lit;
    batch->has_unlit = kept->has_unlit;
    return true;
}
