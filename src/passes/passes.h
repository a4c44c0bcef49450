/* The passes. render/tile.simd.c runs them in order; they share a Tile and a Batch, and know nothing of each
 * other. */
#pragma once

#include "passes/frame_state.h"
#include "passes/trace_points.h"
#include "shading/surface.h"
#include "shadows/on_batch.h"

static inline ShadowSite shadow_site(const Frame *frame, Tile *tile)
{
    return (ShadowSite){&frame->shadows, tile->number, &tile->page_drawer, &tile->buffers[BUFFER_STENCILS]};
}

/* ---- On a tile ---- */

/* Rasterizes the opaque surfaces, and makes a point of each surface in each pixel. */
#define find_visible_points VARIANT(find_visible_points)
bool find_visible_points(const Frame *frame, Tile *tile);

#define count_shadow_volumes VARIANT(count_shadow_volumes)
bool count_shadow_volumes(const Frame *frame, Tile *tile);

#define cull_lights VARIANT(cull_lights)
void cull_lights(const Frame *frame, Tile *tile);

/* Shades the blended surfaces and the glass with `shade`, and lays them over the tile's finished points. */
typedef void ShadeLayers(const Frame *frame, Tile *tile, Batch *batch);
#define blend_layers VARIANT(blend_layers)
bool blend_layers(const Frame *frame, Tile *tile, ShadeLayers *shade);

/* From the points to the image: exposure, the tone curve, the sum over each pixel, and sRGB. */
#define resolve VARIANT(resolve)
void resolve(const Frame *frame, Tile *tile);

/* The same for one plain patch, whose points were stored at SPARE_POINTS. */
#define resolve_plain_patch VARIANT(resolve_plain_patch)
void resolve_plain_patch(const Frame *frame, Tile *tile, int first);

/* ---- On a batch of points ---- */

/* The tile's one batch. Lanes without a surface are worked on with the rest, so they start with numbers in
 * them. */
static inline Batch *tile_batch(Tile *tile)
{
    Buffer *batch = &tile->buffers[BUFFER_BATCH];
    if (batch->size < sizeof(Batch) && buffer_extend(batch, sizeof(Batch)))
        memset(batch->data, 0, sizeof(Batch));
    return batch->size < sizeof(Batch) ? NULL : batch->data;
}

/* Starts a batch from three arrays like those of Points. */
#define load_batch VARIANT(load_batch)
void load_batch(const Tile *tile, const int32_t *pixel, const int32_t *samples, const int32_t *id, int count,
                Batch *batch);

/* The same for a patch with one point in each pixel. */
#define load_whole_patch VARIANT(load_whole_patch)
void load_whole_patch(const Tile *tile, int first, const int32_t *ids, Batch *batch);

#define load_plain_patch VARIANT(load_plain_patch)
void load_plain_patch(const Frame *frame, const Tile *tile, int first, Batch *batch);

/* Fills in the surfaces, and starts the scene colour with what they emit. */
#define find_surfaces VARIANT(find_surfaces)
void find_surfaces(const Frame *frame, Batch *batch);

/* The same for the points of layers. */
#define find_layer_surfaces VARIANT(find_layer_surfaces)
void find_layer_surfaces(const Frame *frame, Batch *batch);

#define add_direct_light VARIANT(add_direct_light)
void add_direct_light(const Frame *frame, Tile *tile, Batch *batch);

/* Each does nothing unless the sky is of its kind. Without `occlusion`, every point sees the whole sky. */
#define add_stationary_sky VARIANT(add_stationary_sky)
void add_stationary_sky(const Frame *frame, const Occlusion *occlusion, Batch *batch);

#define add_movable_sky VARIANT(add_movable_sky)
void add_movable_sky(const Frame *frame, const Occlusion *occlusion, Batch *batch);

/* After every light, and on opaque surfaces only. */
#define apply_modulated_shadows VARIANT(apply_modulated_shadows)
void apply_modulated_shadows(const Frame *frame, Tile *tile, Batch *batch);

#define add_transmitted_light VARIANT(add_transmitted_light)
void add_transmitted_light(const Frame *frame, Batch *batch);

/* After all light: notes what the shadow catchers have lost of it, and makes them background. */
#define catch_shadows VARIANT(catch_shadows)
void catch_shadows(const Frame *frame, const Tile *tile, Batch *batch);

/* Gives points without a surface their colour. */
#define add_background VARIANT(add_background)
void add_background(const Frame *frame, Batch *batch);

/* In place of lighting: depth, normals, albedo or objects as colours. */
#define show_view VARIANT(show_view)
void show_view(const Frame *frame, Batch *batch);

/* The points that go through exposure and the tone curve. */
LANE_FUNCTION vmask is_exposed(const Frame *frame, const Surface *s)
{
    vmask sky =
        frame->pose->output.background == BACKGROUND_SKY ? v_not(has_trait(s, TRAIT_SURFACE)) : NO_LANE;
    return frame->view == OMBRA_VIEW_COLOR ? has_trait(s, TRAIT_LIT) | sky : NO_LANE;
}

/* Takes a plain patch from its batch straight to an opaque picture of bytes. False, and nothing is done, for
 * any other picture. */
#define resolve_batch VARIANT(resolve_batch)
bool resolve_batch(const Frame *frame, const Tile *tile, Batch *batch, int first);

/* Ends a batch of the tile's points from `first` on. */
#define store_batch VARIANT(store_batch)
void store_batch(const Frame *frame, const Batch *batch, Points *points, int first);

/* Then takes from the stored background what the shadow catchers lost. */
#define darken_background VARIANT(darken_background)
void darken_background(const Frame *frame, const Batch *batch, Points *points, int first);
