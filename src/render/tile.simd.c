/* The passes in order. They stay apart in the source and together in the cache. */
#include "render/tile.h"

#include "passes/kept_patches.h"
#include "passes/meter.h"
#include "passes/passes.h"
#include "passes/skin.h"

static void shade(const Frame *frame, Tile *tile, Batch *batch)
{
    find_surfaces(frame, batch);
    TRACE_SURFACES(batch);
    tile->met_surfaces |= batch->has_surfaces;
    if (frame->view != OMBRA_VIEW_COLOR) {
        show_view(frame, batch);
        return;
    }
    if (batch->has_surfaces) {
        add_stationary_sky(frame, frame->occlusion, batch);
        TRACE_SCENE_COLOR(batch, TERM_AFTER_STATIONARY_SKY);
        add_direct_light(frame, tile, batch);
        TRACE_SCENE_COLOR(batch, TERM_AFTER_LIGHTS);
        add_movable_sky(frame, frame->occlusion, batch);
        TRACE_SCENE_COLOR(batch, TERM_AFTER_MOVABLE_SKY);
        apply_modulated_shadows(frame, tile, batch);
        TRACE_SCENE_COLOR(batch, TERM_AFTER_MODULATED_SHADOWS);
        catch_shadows(frame, tile, batch);
    }
    add_background(frame, batch);
}

static void store_points(const Frame *frame, Tile *tile, const Batch *batch, int first)
{
    store_batch(frame, batch, &tile->points, first);
    darken_background(frame, batch, &tile->points, first);
}

/* A plain patch goes to the image at once, or waits for its skin to scatter. Only one with skin, a shadow
 * catcher or an unusual image needs points on the way, and borrows the tile's spare ones. */
static void finish_plain_patch(const Frame *frame, Tile *tile, Batch *batch, int first, bool has_skin)
{
    if (!has_skin && !batch->has_catchers && resolve_batch(frame, tile, batch, first))
        return;
    store_points(frame, tile, batch, SPARE_POINTS);
    if (has_skin)
        put_plain_patch_aside(frame, tile, first);
    else
        resolve_plain_patch(frame, tile, first);
}

static void shade_points(const Frame *frame, Tile *tile)
{
    const Points *points = &tile->points;
    Batch *batch = tile_batch(tile);
    for (int i = 0, count = batch ? tile_run_count(tile) : 0; i < count; i++) {
        PointRun run = tile_run(tile, i);
        bool plain = is_plain_patch(tile, run);
        if (plain)
            load_plain_patch(frame, tile, run.first, batch);
        else
            load_batch(tile, points->pixel + run.first, points->samples + run.first, points->id + run.first,
                       run.count, batch);
        batch->is_patch = run.first < TILE_PIXELS;
        if (recall_patch(frame, tile, batch, run.first))
            add_background(frame, batch);
        else
            shade(frame, tile, batch);
        keep_patch(frame, tile, batch, run.first);
        bool has_skin = frame->skin.tiles && split_skin(frame, tile, batch, run.first);
        if (plain)
            finish_plain_patch(frame, tile, batch, run.first, has_skin);
        else
            store_points(frame, tile, batch, run.first);
    }
}

static void shade_layers(const Frame *frame, Tile *tile, Batch *batch)
{
    find_layer_surfaces(frame, batch);
    tile->met_surfaces = true;
    TRACE_SURFACES(batch);
    add_stationary_sky(frame, NULL, batch);
    TRACE_SCENE_COLOR(batch, TERM_AFTER_STATIONARY_SKY);
    add_direct_light(frame, tile, batch);
    TRACE_SCENE_COLOR(batch, TERM_AFTER_LIGHTS);
    add_movable_sky(frame, NULL, batch);
    TRACE_SCENE_COLOR(batch, TERM_AFTER_MOVABLE_SKY);
    add_transmitted_light(frame, batch);
    TRACE_SCENE_COLOR(batch, TERM_AFTER_TRANSMISSION);
}

/* Charges the time since `*since` to a pass, less what went on drawing shadow maps meanwhile. */
static void charge(Tile *tile, Pass pass, double *since)
{
    double now = clock_seconds();
    tile->seconds[pass] += now - *since - tile->page_drawer.seconds;
    tile->seconds[PASS_SHADOW_MAPS] += tile->page_drawer.seconds;
    tile->page_drawer.seconds = 0;
    *since = now;
}

static void finish(const Frame *frame, Tile *tile, double since)
{
    TRACE_TILE_COLOR(tile, TERM_FINISHED);
    if (frame->layered.drawn_count) {
        if (!blend_layers(frame, tile, shade_layers))
            return;
        charge(tile, PASS_LAYERS, &since);
    }
    (frame->meter ? meter_tile : resolve)(frame, tile);
    charge(tile, PASS_RESOLVE, &since);
}

void VARIANT(render_tile)(const Frame *frame, Tile *tile)
{
    double since = clock_seconds();
    if (!find_visible_points(frame, tile))
        return;
    charge(tile, PASS_VISIBILITY, &since);
    if (frame->shadows.has_volumes) {
        if (!count_shadow_volumes(frame, tile))
            return;
        charge(tile, PASS_SHADOW_VOLUMES, &since);
    }
    cull_lights(frame, tile);
    shade_points(frame, tile);
    charge(tile, PASS_SHADING, &since);
    if (!put_skin_aside(frame, tile))
        finish(frame, tile, since);
}

static void finish_plain_skin(const Frame *frame, Tile *tile, int first)
{
    take_plain_patch_up(frame, tile, first);
    resolve_plain_patch(frame, tile, first);
}

void VARIANT(finish_skin_tile)(const Frame *frame, Tile *tile)
{
    double since = clock_seconds();
    if (!frame->skin.tiles[tile->number] || !rects_overlap(tile->rect, frame->region))
        return;
    if (frame->layered.drawn_count) { /* they need its depths and lights, which were not kept */
        if (!find_visible_points(frame, tile))
            return;
        cull_lights(frame, tile);
    }
    scatter_down_columns(frame, tile, finish_plain_skin);
    take_skin_up(frame, tile);
    charge(tile, PASS_SCATTERING, &since);
    finish(frame, tile, since);
}
