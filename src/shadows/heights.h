/* How far the texels near a point rise above its own plane: what the filters besides PCF work from. */
#pragma once

#include "shadows/receiver.h"
#include "shadows/texels.h"

/* A vector of points in a map. */
typedef struct Probe {
    ShadowMap *map;
    PageDrawer *drawer;
    Receiver receiver;
} Probe;

/* A square of texels around a point. Gathers are fastest if several are placed before any is read. */
typedef struct Tap {
    TexelQuad quad;
    vfloat top_left; /* the depth of the receiver's plane at that texel */
    vfloat fx, fy;   /* how far the point lies from one of the middle texels to the other */
} Tap;

/* For `side` x `side` texels, an `offset` from the receiver: rounded down, this is the first of them. */
LANE_FUNCTION vfloat start_of_tap(vfloat receiver, vfloat offset, int side)
{
    return receiver + offset - 0.5f * (float)(side - 1);
}

LANE_FUNCTION Tap place_tap(PageGrid grid, const Receiver *r, vfloat dx, vfloat dy, int side)
{
    vfloat x = start_of_tap(r->x, dx, side), y = start_of_tap(r->y, dy, side);
    vfloat left = v_floor(x), top = v_floor(y);
    vfloat depth = v_fma(r->slope_x, left + 0.5f - r->x, v_fma(r->slope_y, top + 0.5f - r->y, r->depth));
    return (Tap){locate_in_grid(grid, left, top), depth, x - left, y - top};
}

/* How far each texel rises above the receiver's plane towards the light, in units of depth, row by row. It is
 * 0 where it blocks nothing. */
LANE_FUNCTION void read_heights(const Probe *probe, const Tap *tap, int side, vmask wanted, vfloat *heights)
{
    const Receiver *r = &probe->receiver;
    UNROLLED
    for (int n = 0; n < side * side; n++)
        heights[n] = v_splat(0.0f);
    for (vmask lanes, todo = wanted & tap->quad.inside; v_any(todo);) {
        const float *depths = next_page(probe->map, probe->drawer, &tap->quad, &todo, &lanes);
        if (!depths)
            continue;
        vint texels[4][4];
        vi_gather_rows(depths, 1, &tap->quad.offset, PAGE_SIZE * sizeof *depths, side, side > 2 ? 4 : 2,
                       texels);
        UNROLLED
        for (int j = 0; j < side; j++) {
            UNROLLED
            for (int i = 0; i < side; i++) {
                vfloat plane = v_fma(r->slope_x, (float)i, v_fma(r->slope_y, (float)j, tap->top_left));
                heights[j * side + i] =
                    v_select(lanes, v_max((vfloat)texels[j][i] - plane, 0.0f), heights[j * side + i]);
            }
        }
    }
}

LANE_FUNCTION vfloat blocks(vfloat height)
{
    return v_select(v_greater(height, 0.0f), 1.0f, 0.0f);
}
