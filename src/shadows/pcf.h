/* Percentage-closer filtering (Reeves, Salesin and Cook 1987): compare first, then filter, with a tent over
 * 4x4 texels. */
#pragma once

#include "shadows/receiver.h"
#include "shadows/texels.h"

/* The tent's weight for texel i of 4, where the point lies `f` of the way from texel 1 to texel 2. They sum
 * to 4. */
LANE_FUNCTION vfloat tent_weight(int i, vfloat f)
{
    return i < 2 ? (float)(i + 1) - f : (float)(3 - i) + f;
}

/* The shadowed fraction; 0 in lanes that are not wanted. */
LANE_FUNCTION vfloat pcf_shadow(ShadowMap *map, PageDrawer *drawer, const Receiver *r, vmask wanted)
{
    vfloat left = v_floor(r->x - 1.5f), top = v_floor(r->y - 1.5f);
    vfloat fx = r->x - 1.5f - left, fy = r->y - 1.5f - top;
    TexelQuad quad = locate_texels(map, left, top);
    vfloat top_left = v_fma(r->slope_x, -1.0f - fx, v_fma(r->slope_y, -1.0f - fy, r->depth));
    vfloat shadowed = {0};
    for (vmask lanes, todo = wanted & r->in_front & quad.inside; v_any(todo);) {
        const float *depths = next_page(map, drawer, &quad, &todo, &lanes);
        if (!depths)
            continue;
        vfloat sum = {0}, row_start = top_left;
        UNROLLED
        for (int j = 0; j < 4; j++, row_start += r->slope_y) {
            vfloat texels[4], row = {0};
            fetch_texel_row(depths, &quad, lanes, j, texels);
            UNROLLED
            for (int i = 0; i < 4; i++) {
                vfloat own_depth = i ? v_fma(r->slope_x, (float)i, row_start) : row_start;
                row = v_select(v_greater(texels[i], own_depth), row + tent_weight(i, fx), row);
            }
            sum = v_fma(row, tent_weight(j, fy), sum);
        }
        shadowed = v_select(lanes, sum * (1.0f / 16), shadowed);
    }
    return shadowed;
}
