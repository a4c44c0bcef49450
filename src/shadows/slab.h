/* Most points are nowhere near a shadow's edge. So the texels under a whole batch are bounded by two planes,
 * with plain loads, and points wholly above or below those get just what the filter would give. */
#pragma once

#include <float.h>

#include "shadows/receiver.h"

/* Each texel (x0 + i, y0 + j) has a depth from low to high, plus i slope_x + j slope_y. */
typedef struct Slab {
    Rect texels;
    float slope_x, slope_y, low, high;
    Float3 receiver; /* the x, y and depth of the one that it takes its slope from */
} Slab;

LANE_FUNCTION Slab slab_along(const Receiver *r, int lane)
{
    return (Slab){.slope_x = r->slope_x[lane],
                  .slope_y = r->slope_y[lane],
                  .receiver = {r->x[lane], r->y[lane], r->depth[lane]}};
}

/* What the slab's slopes add at the texels from (x, y) on. */
LANE_FUNCTION vfloat rise_of_slab(const Slab *slab, int x, int y)
{
    return v_fma(v_to_float(vi_lane_numbers() + (x - slab->texels.x0)), slab->slope_x,
                 (float)(y - slab->texels.y0) * slab->slope_y);
}

/* What one page has of a slab's texels. */
typedef struct PagePart {
    Rect texels;
    const float *first; /* NULL if the page is blank */
} PagePart;

LANE_FUNCTION PagePart part_in_page(ShadowMap *map, PageDrawer *drawer, Rect texels, int column, int row)
{
    const float *depths = page_depths(map, row * map->bins.columns + column, drawer);
    int x = column * PAGE_STEP, y = row * PAGE_STEP;
    Rect part = rect_intersection(texels, (Rect){x, y, x + PAGE_SIZE, y + PAGE_SIZE});
    return (PagePart){part, depths ? &depths[(part.y0 - y) * PAGE_SIZE + part.x0 - x] : NULL};
}

/* Widens `low` and `high` to hold a part of the slab's texels, which lies in one page. */
LANE_FUNCTION void bound_texels(const Slab *slab, Rect part, const float *first, vfloat *low, vfloat *high)
{
    for (int x = part.x0; x < part.x1; x += LANES, first += LANES) {
        vfloat plane = rise_of_slab(slab, x, part.y0);
        vfloat lowest = *low, highest = *high;
        for (ptrdiff_t j = 0; j < part.y1 - part.y0; j++, plane += slab->slope_y) {
            vfloat height = v_load(first + j * PAGE_SIZE) - plane;
            lowest = v_min(lowest, height);
            highest = v_max(highest, height);
        }
        vmask in_part = vi_less(vi_lane_numbers(), part.x1 - x);
        *low = v_select(in_part, lowest, *low);
        *high = v_select(in_part, highest, *high);
    }
}

LANE_FUNCTION void bound_part(const Slab *slab, PagePart part, vfloat *low, vfloat *high)
{
    if (part.first)
        bound_texels(slab, part.texels, part.first, low, high);
    else
        *low = v_splat(-FLT_MAX);
}

/* Sets the slab's texels to those under 4x4 squares whose top left texels are `corners`, and bounds them.
 * False, and nothing is done, if they are so many that filtering every point is cheaper. */
#define bound_slab VARIANT(bound_slab)
bool bound_slab(Slab *slab, Rect corners, ShadowMap *map, PageDrawer *drawer);

typedef struct SlabSides {
    vmask above, below;
} SlabSides;

/* For receivers whose x and y are those of their top left texels, and whose depths may be off by `margin`. */
LANE_FUNCTION SlabSides sides_of_slab(const Slab *slab, const Receiver *r, vfloat margin)
{
    float x0 = (float)slab->texels.x0 - 1, y0 = (float)slab->texels.y0 - 1, gx = slab->slope_x,
          gy = slab->slope_y;
    float rounding = 1e-3f * (fabsf(gx) + fabsf(gy));
    vfloat height = v_fma(x0 - r->x, gx, v_fma(y0 - r->y, gy, r->depth));
    vfloat tilt = v_abs(r->slope_x - gx) + v_abs(r->slope_y - gy);
    vfloat doubt = v_fma(tilt, 2.01f, margin); /* its texels are within 2 of it */
    return (SlabSides){v_at_least(height - doubt, slab->high + rounding),
                       v_less(height + doubt, slab->low - rounding)};
}

LANE_FUNCTION vfloat rounding_of_depth(const Receiver *r)
{
    return v_abs(r->depth) * 1e-6f;
}

typedef enum Verdict { ALL_LIT, ALL_DARK, UNDECIDED, UNDECIDED_WITH_SLAB } Verdict;

/* For a batch that `is_flat`, from its corners alone. The slab, if it sets one, serves for every point. */
#define judge_flat_patch VARIANT(judge_flat_patch)
Verdict judge_flat_patch(const PlacedMap *placed, PageDrawer *drawer, const Batch *batch, Slab *slab);
