/* What is kept from one frame to the next: memory, and results that do not depend on the time. */
#pragma once

#include "passes/frame_state.h"
#include "render/time_fade.h"
#include "shading/sky_views.h"
#include "shadows/static_maps.h"

/* Each part is made by the first frame that needs it. */
typedef struct KeptSky {
    Arena arena;
    const SkyMap *map;
    const SkyViews *views;
} KeptSky;

typedef struct Renderer {
    Context *context;
    Arena frame_arena;
    PagePool page_pool;
    atomic_uint tiles_begun;
    Tile **tiles; /* one for each thread, made when it first needs it */
    double seconds[PASS_COUNT];
    double progress_share; /* of what remains of the frame, that a loop over its tiles stands for */

    uint64_t revision; /* of the scene that the rest holds for */
    StaticMaps static_maps;
    TimeFade time_fade;
    KeptSky sky;
} Renderer;

Renderer *renderer_create(Context *context);
void renderer_destroy(Renderer *renderer);

/* Takes back the last frame's memory. */
void renderer_begin_frame(Renderer *renderer);

/* Drops the results of earlier frames: when the scene has changed, or a failure may have left one unfinished.
 */
void renderer_forget(Renderer *renderer);

/* Runs work(frame, tile) in parallel on each tile that touches `area`, with `patches` covering its part of
 * that. */
bool for_each_tile(Renderer *renderer, const Frame *frame, Rect area, void (*work)(const Frame *, Tile *));

/* Charges the time since `*since` to a pass of this frame, and moves `*since` to now. */
void renderer_charge(Renderer *renderer, Pass pass, double *since);
