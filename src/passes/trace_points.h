/* As shading/trace.h, for points that have left their batches. */
#pragma once

#include "passes/frame_state.h"
#include "shading/trace.h"

/* A vector of a tile's points, from `i` on. */
#define TRACE_POINTS(points, i, lanes, term, value) \
    (TRACING ? trace_lanes(lanes_of_points(points, i, lanes), term, NULL, TRACED_VALUE(value)) : (void)0)

#define TRACE_TILE_COLOR(tile, term) (TRACING ? trace_tile_color(tile, term) : (void)0)

static inline TracedLanes lanes_of_points(const Points *points, int i, vmask lanes)
{
    vint pixel = vi_load(points->pixel + i);
    return (TracedLanes){.trace = points->trace,
                         .bits = v_bits(lanes & vi_less(vi_lane_numbers(), points->end - i)),
                         .x = TILE_X(pixel) + points->x0,
                         .y = TILE_Y(pixel) + points->y0,
                         .samples = vi_load(points->samples + i),
                         .id = vi_splat(NO_SURFACE)};
}

static inline void trace_tile_color(const Tile *tile, Term term)
{
    for (int run = 0, run_count = tile_run_count(tile); run < run_count; run++) {
        PointRun r = tile_run(tile, run);
        for (int i = r.first; i < r.first + r.count; i += LANES)
            TRACE_POINTS(&tile->points, i, EVERY_LANE, term, v3_load(tile->points.color, i));
    }
}
