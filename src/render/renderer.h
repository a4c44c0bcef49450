/* What is kept from one frame to the next: memory, and results that do not depend on the time. */
#pragma once

#include "passes/frame_state.h"

typedef struct Renderer {
    Context *context;
    Arena frame_arena;
    Tile **tiles; /* one for each thread, made when it first needs it */
    double seconds[PASS_COUNT];
} Renderer;

Renderer *renderer_create(Context *context);
void renderer_destroy(Renderer *renderer);

/* Runs work(frame, tile) in parallel on each tile that touches `area`, with `patches` covering its part of
 * that. */
bool for_each_tile(Renderer *renderer, const Frame *frame, Rect area, void (*work)(const Frame *, Tile *));

/* Charges the time since `*since` to a pass of this frame, and moves `*since` to now. */
void renderer_charge(Renderer *renderer, Pass pass, double *since);
