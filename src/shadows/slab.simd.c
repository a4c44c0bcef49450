#include "shadows/slab.h"

#include <float.h>

enum { LARGEST_WINDOW = 80 * 80 }; /* texels */

/* Widens `low` and `high` to hold a part of the slab's texels, which lies in one page. */
LANE_FUNCTION void bound_texels(const Slab *slab, Rect part, const float *first, vfloat *low, vfloat *high)
{
    for (int x = part.x0; x < part.x1; x += LANES, first += LANES) {
        vfloat plane = v_fma(v_to_float(vi_lane_numbers() + (x - slab->texels.x0)), slab->slope_x,
                             (float)(part.y0 - slab->texels.y0) * slab->slope_y);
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

bool bound_slab(Slab *slab, Rect corners, ShadowMap *map, PageDrawer *drawer)
{
    if ((corners.x1 - corners.x0 + MAX_LANES) * (corners.y1 - corners.y0) > LARGEST_WINDOW)
        return false;
    slab->texels = (Rect){corners.x0, corners.y0, corners.x1 + 3, corners.y1 + 3};
    vfloat low = v_splat(FLT_MAX), high = v_splat(-FLT_MAX);
    for (int row = corners.y0 / PAGE_STEP; row * PAGE_STEP < corners.y1; row++) {
        for (int column = corners.x0 / PAGE_STEP; column * PAGE_STEP < corners.x1; column++) {
            const float *depths = page_depths(map, row * map->bins.columns + column, drawer);
            int x = column * PAGE_STEP, y = row * PAGE_STEP;
            Rect part = rect_intersection(slab->texels, (Rect){x, y, x + PAGE_SIZE, y + PAGE_SIZE});
            if (depths)
                bound_texels(slab, part, &depths[(part.y0 - y) * PAGE_SIZE + part.x0 - x], &low, &high);
            else
                low = v_splat(-FLT_MAX);
        }
    }
    slab->low = v_lowest(low);
    slab->high = v_highest(high);
    return true;
}

/* Each lane has one of the four corners. */
LANE_FUNCTION vfloat3 corner_positions(const Batch *batch)
{
    vfloat3 corners = {0};
    UNROLLED
    for (int i = 0; i < 4; i++) {
        const vfloat3 *p = &batch->surfaces[PATCH_CORNERS[i] / LANES].position;
        int lane = PATCH_CORNERS[i] % LANES;
        corners = v3_select(vi_equal(vi_lane_numbers() & 3, i),
                            v3_splat((Float3){p->x[lane], p->y[lane], p->z[lane]}), corners);
    }
    return corners;
}

/* A patch on one triangle lies between its corners, in the map as on the screen. The margins are for the
 * receivers' lift, which is not quite linear. */
Verdict judge_flat_patch(const PlacedMap *placed, PageDrawer *drawer, const Batch *batch, Slab *slab)
{
    const float margin = 0.25f; /* texels */
    const View *view = &placed->map->bins.view;
    Receiver r = receiver_in(placed, corner_positions(batch), batch->surfaces[0].face_normal);
    r.x = to_top_left(r.x);
    r.y = to_top_left(r.y);
    if (!v_all(r.in_front & v_at_least(v_min(r.x, r.y), margin) & v_less(r.x, (float)view->width - 5) &
               v_less(r.y, (float)view->height - 5)))
        return UNDECIDED;
    Rect corners = {(int)(v_lowest(r.x) - margin), (int)(v_lowest(r.y) - margin),
                    (int)(v_highest(r.x) + margin) + 1, (int)(v_highest(r.y) + margin) + 1};
    *slab = (Slab){.slope_x = r.slope_x[0], .slope_y = r.slope_y[0]};
    if (!bound_slab(slab, corners, placed->map, drawer))
        return UNDECIDED;
    SlabSides sides = sides_of_slab(*slab, &r, v_fma(r.texel_depth, margin, rounding_of_depth(&r)));
    return v_all(sides.above) ? ALL_LIT : v_all(sides.below) ? ALL_DARK : UNDECIDED_WITH_SLAB;
}
