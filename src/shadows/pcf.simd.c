/* Places a batch's points in the map, lets a slab settle those that it can, and filters the rest. */
#include "shadows/pcf.h"

#include "shadows/slab.h"
#include "shadows/texels.h"

/* The vectors of a batch that are still to be looked up. */
typedef struct Lookups {
    int count;
    int vector[BATCH_VECTORS];
    vmask lanes[BATCH_VECTORS];
    Receiver receiver[BATCH_VECTORS];
} Lookups;

/* Takes out the points whose planes are wholly above the slab or wholly below it. True if any is below. */
static bool settle_by_slab(const Slab *slab, Lookups *lookups, const vfloat *weights, vfloat *shadowed)
{
    vmask any = NO_LANE;
    /* The compiler knows that the loop does not change a copy. A wide one would wait for the fields' stores.
     */
    Slab copy = {.texels = {.x0 = slab->texels.x0, .y0 = slab->texels.y0},
                 .slope_x = slab->slope_x,
                 .slope_y = slab->slope_y,
                 .low = slab->low,
                 .high = slab->high};
    for (int i = 0, count = lookups->count; i < count; i++) {
        const Receiver *r = &lookups->receiver[i];
        SlabSides sides = sides_of_slab(&copy, r, rounding_of_depth(r));
        vmask dark = lookups->lanes[i] & sides.below;
        int v = lookups->vector[i];
        v_store_where(&shadowed[v], dark, shadowed[v] + weights[v]);
        lookups->lanes[i] &= v_not(sides.above | dark);
        any |= dark;
    }
    return v_any(any);
}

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
    vint texels[4][4];
    vi_gather_rows(depths, 1, &tent->offset, PAGE_SIZE * sizeof *depths, 4, 4, texels);
    UNROLLED
    for (int j = 0; j < 4; j++) {
        vfloat row = {0}, row_start = j ? v_fma(tent->slope_y, (float)j, tent->depth) : tent->depth;
        UNROLLED
        for (int i = 0; i < 4; i++) {
            vfloat own_depth = i ? v_fma(tent->slope_x, (float)i, row_start) : row_start;
            row = v_select(v_greater((vfloat)texels[j][i], own_depth), row + tent_weight(i, tent->fx), row);
        }
        sum = v_fma(row, tent_weight(j, tent->fy), sum);
    }
    return sum * (1.0f / 16);
}

/* False if there are none. */
static bool filter_the_rest(ShadowMap *map, PageDrawer *drawer, const Lookups *lookups, const vfloat *weights,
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
    return end > tents;
}

/* `orthographic` is a constant. */
LANE_FUNCTION void find_receivers(const PlacedMap *placed, bool orthographic, const Batch *batch,
                                  const vfloat *weights, Lookups *lookups)
{
    int count = 0;
    for (int v = 0, end = batch->vector_count; v < end; v++)
        if (v_any(v_greater(weights[v], 0.0f)))
            lookups->vector[count++] = v;
    MapLens lens = map_lens_of(placed);
    lens.orthographic = orthographic;
    for (int i = 0; i < count; i++) {
        int v = lookups->vector[i];
        Receiver r = receiver_through(&lens, batch->surfaces[v].position, batch->surfaces[v].face_normal);
        Receiver *kept = &lookups->receiver[i];
        kept->x = to_top_left(r.x);
        kept->y = to_top_left(r.y);
        kept->depth = r.depth;
        kept->slope_x = r.slope_x;
        kept->slope_y = r.slope_y;
        lookups->lanes[i] = v_greater(weights[v], 0.0f) & r.in_front;
    }
    lookups->count = count;
}

/* Takes out the receivers that miss the map, and returns the range of the others' top left texels. */
static Rect keep_those_in_map(const ShadowMap *map, Lookups *lookups)
{
    PageGrid grid = page_grid_of(map);
    float last_x = grid.last_left + 255.0f / 256, last_y = grid.last_top + 255.0f / 256;
    vfloat left = v_splat(grid.last_left + 1), top = v_splat(grid.last_top + 1), right = {0}, bottom = {0};
    for (int i = 0, count = lookups->count; i < count; i++) {
        vfloat x = lookups->receiver[i].x, y = lookups->receiver[i].y;
        vint moved = ((vint)v_clamp(x, 0.0f, last_x) ^ (vint)x) | ((vint)v_clamp(y, 0.0f, last_y) ^ (vint)y);
        vmask lanes = lookups->lanes[i] &= vi_equal(moved, 0);
        x = v_select(lanes, x, NAN); /* which the bounds pass over */
        y = v_select(lanes, y, NAN);
        left = v_min(x, left);
        top = v_min(y, top);
        right = v_max(x, right);
        bottom = v_max(y, bottom);
    }
    return (Rect){(int)v_lowest(left), (int)v_lowest(top), (int)v_highest(right) + 1,
                  (int)v_highest(bottom) + 1};
}

/* Batches come down the screen one after another, so the next one's texels are about one more such step away.
 */
LANE_FUNCTION void prefetch_next_texels(const ShadowMap *map, PageDrawer *drawer, Rect texels)
{
    Rect *last = &drawer->last_read[(uintptr_t)map * 0x9e3779b97f4a7c15 >> 61];
    Rect next = {2 * texels.x0 - last->x0, 2 * texels.y0 - last->y0, 2 * texels.x1 - last->x1,
                 2 * texels.y1 - last->y1};
    *last = texels;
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

/* Its slope is that of a point in the middle of the batch. */
LANE_FUNCTION bool bound_receivers(Slab *slab, const Lookups *lookups, Rect corners, ShadowMap *map,
                                   PageDrawer *drawer)
{
    int middle = lookups->count / 2;
    if (!v_any(lookups->lanes[middle]))
        return false;
    *slab = slab_along(&lookups->receiver[middle], v_first(lookups->lanes[middle]));
    return bound_slab(slab, corners, map, drawer);
}

bool add_pcf_shadow(const PlacedMap *placed, PageDrawer *drawer, const Batch *batch, const vfloat *weights,
                    vfloat *shadowed)
{
    ShadowMap *map = placed->map;
    Slab slab;
    Verdict verdict = batch->is_flat ? judge_flat_patch(placed, drawer, batch, &slab) : UNDECIDED;
    if (verdict == ALL_LIT || verdict == ALL_DARK) {
        for (int v = 0; v < BATCH_VECTORS && verdict == ALL_DARK; v++)
            shadowed[v] += weights[v];
        prefetch_next_texels(map, drawer, slab.texels);
        return verdict == ALL_DARK;
    }
    Lookups lookups;
    if (map->bins.view.orthographic)
        find_receivers(placed, true, batch, weights, &lookups);
    else
        find_receivers(placed, false, batch, weights, &lookups);
    Rect corners = keep_those_in_map(map, &lookups);
    if (rect_is_empty(corners))
        return false;
    bool any = (verdict == UNDECIDED_WITH_SLAB || bound_receivers(&slab, &lookups, corners, map, drawer)) &&
               settle_by_slab(&slab, &lookups, weights, shadowed);
    any |= filter_the_rest(map, drawer, &lookups, weights, shadowed);
    prefetch_next_texels(map, drawer, (Rect){corners.x0, corners.y0, corners.x1 + 3, corners.y1 + 3});
    return any;
}
