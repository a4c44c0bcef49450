/* Most points are nowhere near a shadow's edge. So the texels under a whole batch are first bounded by two
 * planes, with plain loads, and only points that lie between those are filtered. The others get just what the
 * filter would give. */
#include "shadows/pcf.h"

#include <float.h>

#include "shadows/receiver.h"
#include "shadows/texels.h"

/* The vectors of a batch that are still to be looked up. */
typedef struct Lookups {
    int count;
    int vector[BATCH_VECTORS];
    vmask lanes[BATCH_VECTORS];
    Receiver receiver[BATCH_VECTORS];
} Lookups;

/* ---- Bounds ---- */

enum { LARGEST_WINDOW = 80 * 80 }; /* texels: beyond this, filtering every point is cheaper */

/* Each texel (x0 + i, y0 + j) has a depth from low to high, plus i slope_x + j slope_y. */
typedef struct Slab {
    Rect texels;
    float slope_x, slope_y, low, high;
} Slab;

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

/* Sets the slab's texels to those under 4x4 squares whose top left texels are `corners`, and bounds them. */
static void bound_slab(Slab *slab, Rect corners, ShadowMap *map, PageDrawer *drawer)
{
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
}

/* Takes out the points whose planes are wholly above the slab or wholly below it. */
static void settle_by_slab(const Slab *slab, Lookups *lookups, const vfloat *weights, vfloat *shadowed)
{
    float x0 = (float)slab->texels.x0 - 1, y0 = (float)slab->texels.y0 - 1, gx = slab->slope_x,
          gy = slab->slope_y;
    float rounding = 1e-3f * (fabsf(gx) + fabsf(gy)), low = slab->low - rounding,
          high = slab->high + rounding;
    for (int i = 0; i < lookups->count; i++) {
        const Receiver *r = &lookups->receiver[i];
        vfloat height = v_fma(x0 - r->x, gx, v_fma(y0 - r->y, gy, r->depth));
        vfloat tilt = v_abs(r->slope_x - gx) + v_abs(r->slope_y - gy);
        vfloat doubt = v_fma(tilt, 2.01f, v_abs(r->depth) * 1e-6f); /* its texels are within 2 of it */
        vmask lit = v_at_least(height - doubt, high), dark = lookups->lanes[i] & v_less(height + doubt, low);
        int v = lookups->vector[i];
        shadowed[v] = v_select(dark, shadowed[v] + weights[v], shadowed[v]);
        lookups->lanes[i] &= v_not(lit | dark);
    }
}

/* ---- The filter ---- */

/* A vector of points and the 4x4 texels under each. */
typedef struct Tent {
    vint page, offset;
    vfloat fx, fy;                  /* how far the point lies from texel 1 towards texel 2 */
    vfloat depth, slope_x, slope_y; /* the receiver's plane, from the top left texel */
    vmask lanes;
    int vector;
} Tent;

LANE_FUNCTION vfloat shadowed_fraction(const float *depths, const Tent *tent)
{
    vfloat sum = {0};
    UNROLLED
    for (int j = 0; j < 4; j++) {
        vint texels[4];
        vi_gather4_at(depths + (ptrdiff_t)j * PAGE_SIZE, 1, &tent->offset, texels);
        vfloat row = {0}, row_start = j ? v_fma(tent->slope_y, (float)j, tent->depth) : tent->depth;
        UNROLLED
        for (int i = 0; i < 4; i++) {
            vfloat own_depth = i ? v_fma(tent->slope_x, (float)i, row_start) : row_start;
            row = v_select(v_greater((vfloat)texels[i], own_depth), row + tent_weight(i, tent->fx), row);
        }
        sum = v_fma(row, tent_weight(j, tent->fy), sum);
    }
    return sum * (1.0f / 16);
}

static void filter_the_rest(ShadowMap *map, PageDrawer *drawer, const Lookups *lookups, const vfloat *weights,
                            vfloat *shadowed)
{
    uint64_t unsettled = 0;
    for (int i = 0; i < lookups->count; i++)
        unsettled |= (uint64_t)v_any(lookups->lanes[i]) << i;
    Tent tents[BATCH_VECTORS], *end = tents;
    PageGrid grid = page_grid_of(map);
    for (; unsettled; unsettled &= unsettled - 1) {
        int i = __builtin_ctzll(unsettled);
        const Receiver *r = &lookups->receiver[i];
        vfloat x = v_floor(r->x), y = v_floor(r->y), fx = r->x - x, fy = r->y - y;
        TexelQuad quad = locate_in_grid(grid, x, y);
        vfloat depth = v_fma(r->slope_x, -1.0f - fx, v_fma(r->slope_y, -1.0f - fy, r->depth));
        *end++ = (Tent){quad.page,         quad.offset,       fx, fy, depth, r->slope_x, r->slope_y,
                        lookups->lanes[i], lookups->vector[i]};
    }
    for (Tent *first = tents; first < end; first++) { /* a page at a time: most batches lie in one */
        while (v_any(first->lanes)) {
            int page = first->page[v_first(first->lanes)];
            const float *depths = page_depths(map, page, drawer);
            for (Tent *tent = first; tent < end; tent++) {
                vmask lanes = tent->lanes & vi_equal(tent->page, page);
                tent->lanes &= v_not(lanes);
                vfloat *sum = &shadowed[tent->vector];
                if (depths && v_any(lanes))
                    *sum = v_select(
                        lanes, v_fma(shadowed_fraction(depths, tent), weights[tent->vector], *sum), *sum);
            }
        }
    }
}

/* From a point's place to that of its top left texel, in 256ths, so that the tent's weights sum exactly. */
LANE_FUNCTION vfloat to_top_left(vfloat x)
{
    return (x + (0x1.8p15f - 1.5f)) - 0x1.8p15f;
}

/* Finds the receivers that lie in the map, and returns the range of their top left texels. */
static Rect find_receivers(const PlacedMap *placed, const Batch *batch, const vfloat *weights,
                           Lookups *lookups)
{
    int count = 0;
    for (int v = 0; v < batch->vector_count; v++) {
        lookups->vector[count] = v;
        count += v_any(v_greater(weights[v], 0.0f));
    }
    MapLens lens = map_lens_of(placed);
    PageGrid grid = page_grid_of(placed->map);
    vfloat left = v_splat(grid.last_left + 1), top = v_splat(grid.last_top + 1), right = {0}, bottom = {0};
    for (int i = 0; i < count; i++) {
        int v = lookups->vector[i];
        Receiver r = receiver_through(&lens, batch->surfaces[v].position, batch->surfaces[v].face_normal);
        r.x = to_top_left(r.x);
        r.y = to_top_left(r.y);
        vmask lanes = v_greater(weights[v], 0.0f) & r.in_front & v_at_least(r.x, 0.0f) &
                      v_at_least(r.y, 0.0f) & v_less(r.x, grid.last_left + 1) &
                      v_less(r.y, grid.last_top + 1);
        left = v_select(lanes, v_min(left, r.x), left);
        top = v_select(lanes, v_min(top, r.y), top);
        right = v_select(lanes, v_max(right, r.x), right);
        bottom = v_select(lanes, v_max(bottom, r.y), bottom);
        lookups->receiver[i] = r;
        lookups->lanes[i] = lanes;
    }
    lookups->count = count;
    return (Rect){(int)v_lowest(left), (int)v_lowest(top), (int)v_highest(right) + 1,
                  (int)v_highest(bottom) + 1};
}

/* Batches come down the screen one after another, so the next one's texels are about one more such step away.
 */
LANE_FUNCTION void prefetch_next_texels(const ShadowMap *map, PageDrawer *drawer, Rect corners)
{
    Rect *last = &drawer->last_read[(uintptr_t)map * 0x9e3779b97f4a7c15 >> 61];
    Rect next = {2 * corners.x0 - last->x0, 2 * corners.y0 - last->y0, 2 * corners.x1 - last->x1 + 3,
                 2 * corners.y1 - last->y1 + 3};
    *last = corners;
    int column = (next.x0 + next.x1) / (2 * PAGE_STEP), row = (next.y0 + next.y1) / (2 * PAGE_STEP);
    if (column < 0 || row < 0 || column >= map->bins.columns || row >= map->bins.rows ||
        next.x1 - next.x0 > 64 || next.y1 - next.y0 > 64)
        return;
    const float *depths = page_depths_at_hand(map, row * map->bins.columns + column, drawer);
    if (!depths)
        return;
    Rect rect = bins_tile_rect(&map->bins, row * map->bins.columns + column),
         part = rect_intersection(next, rect);
    for (int x = (part.x0 - rect.x0) & -16; x < part.x1 - rect.x0; x += 16)
        for (int y = part.y0 - rect.y0; y < part.y1 - rect.y0; y++)
            __builtin_prefetch(&depths[y * PAGE_SIZE + x], 0, 2);
}

void add_pcf_shadow(const PlacedMap *placed, PageDrawer *drawer, const Batch *batch, const vfloat *weights,
                    vfloat *shadowed)
{
    Lookups lookups;
    Rect corners = find_receivers(placed, batch, weights, &lookups);
    if (rect_is_empty(corners))
        return;
    int middle = lookups.count / 2;
    if ((corners.x1 - corners.x0 + MAX_LANES) * (corners.y1 - corners.y0) <= LARGEST_WINDOW &&
        v_any(lookups.lanes[middle])) {
        int lane = v_first(lookups.lanes[middle]);
        Slab slab = {.slope_x = lookups.receiver[middle].slope_x[lane],
                     .slope_y = lookups.receiver[middle].slope_y[lane]};
        bound_slab(&slab, corners, placed->map, drawer);
        settle_by_slab(&slab, &lookups, weights, shadowed);
    }
    filter_the_rest(placed->map, drawer, &lookups, weights, shadowed);
    prefetch_next_texels(placed->map, drawer, corners);
}
