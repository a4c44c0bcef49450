/* Fetching 4x4 texels of a shadow map for each lane, whichever pages they are in. */
#pragma once

#include "shadows/shadow_map.h"
#include "simd/lanes.h"

typedef struct TexelQuad {
    vmask inside; /* lanes whose texels are all in the map */
    vint page;
    vint offset; /* bytes from the start of the page to the top left texel */
} TexelQuad;

typedef struct PageGrid {
    float last_left, last_top, columns;
} PageGrid;

static inline PageGrid page_grid_of(const ShadowMap *map)
{
    return (PageGrid){(float)(map->bins.view.width - 5), (float)(map->bins.view.height - 5),
                      (float)map->bins.columns};
}

/* `left` and `top` are whole numbers, and not -0. Any lane's offset may be read in any page. */
LANE_FUNCTION TexelQuad locate_in_grid(PageGrid grid, vfloat left, vfloat top)
{
    vfloat x = v_clamp(left, 0.0f, grid.last_left), y = v_clamp(top, 0.0f, grid.last_top);
    vfloat column = v_floor(v_fma(x, 1.0f / PAGE_STEP, 0.5f / PAGE_STEP));
    vfloat row = v_floor(v_fma(y, 1.0f / PAGE_STEP, 0.5f / PAGE_STEP));
    vfloat texel =
        v_fma(v_fma(row, (float)-PAGE_STEP, y), (float)PAGE_SIZE, v_fma(column, (float)-PAGE_STEP, x));
    return (TexelQuad){vi_equal((vint)x, (vint)left) & vi_equal((vint)y, (vint)top),
                       v_to_int(v_fma(row, grid.columns, column)), v_to_int(texel) * 4};
}

LANE_FUNCTION TexelQuad locate_texels(const ShadowMap *map, vfloat left, vfloat top)
{
    return locate_in_grid(page_grid_of(map), left, top);
}

/* The lanes of `*left` that share the page of its first, which leave it. Returns the page's depths, or NULL.
 */
LANE_FUNCTION const float *next_page(ShadowMap *map, PageDrawer *drawer, const TexelQuad *quad, vmask *left,
                                     vmask *lanes)
{
    int page = quad->page[v_first(*left)];
    *lanes = *left & vi_equal(quad->page, page);
    *left &= v_not(*lanes);
    return page_depths(map, page, drawer);
}

/* A tent's weight for texel i of 4, where the point lies `f` of the way from texel 1 to 2. They sum to 4. */
LANE_FUNCTION vfloat tent_weight(int i, vfloat f)
{
    return i < 2 ? (float)(i + 1) - f : (float)(3 - i) + f;
}
