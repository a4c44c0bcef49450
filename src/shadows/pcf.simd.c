#include "shadows/pcf.h"

#include "shadows/receiver.h"
#include "shadows/texels.h"

/* A vector of points and the 4x4 texels under each. */
typedef struct Tent {
    vint page, offset;
    vfloat fx, fy;                  /* how far the point lies from texel 1 towards texel 2 */
    vfloat depth, slope_x, slope_y; /* the receiver's plane, from the top left texel */
} Tent;

LANE_FUNCTION vfloat shadowed_fraction(const float *depths, const Tent *tent)
{
    vfloat sum = {0}, row_start = tent->depth;
    UNROLLED
    for (int j = 0; j < 4; j++, row_start += tent->slope_y) {
        vint texels[4];
        vi_gather4_at(depths + (ptrdiff_t)j * PAGE_SIZE, 1, &tent->offset, texels);
        vfloat row = {0};
        UNROLLED
        for (int i = 0; i < 4; i++) {
            vfloat own_depth = i ? v_fma(tent->slope_x, (float)i, row_start) : row_start;
            row = v_select(v_greater((vfloat)texels[i], own_depth), row + tent_weight(i, tent->fx), row);
        }
        sum = v_fma(row, tent_weight(j, tent->fy), sum);
    }
    return sum * (1.0f / 16);
}

void add_pcf_shadow(const PlacedMap *placed, PageDrawer *drawer, const Batch *batch, const vfloat *weights,
                    vfloat *shadowed)
{
    int vectors[BATCH_VECTORS + 1], count = 0;
    for (int v = 0; v < batch->vector_count; v++) {
        vectors[count] = v;
        count += v_any(v_greater(weights[v], 0.0f));
    }
    Receiver receivers[BATCH_VECTORS];
    MapLens lens = map_lens_of(placed);
    for (int i = 0; i < count; i++)
        receivers[i] = receiver_through(&lens, batch->surfaces[vectors[i]].position,
                                        batch->surfaces[vectors[i]].face_normal);

    Tent tents[BATCH_VECTORS];
    vmask left[BATCH_VECTORS];
    PageGrid grid = page_grid_of(placed->map);
    for (int i = 0; i < count; i++) {
        const Receiver *r = &receivers[i];
        vfloat x = v_floor(r->x - 1.5f), y = v_floor(r->y - 1.5f), fx = r->x - 1.5f - x, fy = r->y - 1.5f - y;
        TexelQuad quad = locate_in_grid(grid, x, y);
        vfloat depth = v_fma(r->slope_x, -1.0f - fx, v_fma(r->slope_y, -1.0f - fy, r->depth));
        tents[i] = (Tent){quad.page, quad.offset, fx, fy, depth, r->slope_x, r->slope_y};
        left[i] = v_greater(weights[vectors[i]], 0.0f) & r->in_front & quad.inside;
    }

    /* A page at a time. Most batches lie in one. */
    for (int first = 0; first < count; first++) {
        while (v_any(left[first])) {
            int page = tents[first].page[v_first(left[first])];
            const float *depths = page_depths(placed->map, page, drawer);
            for (int i = first; i < count; i++) {
                vmask lanes = left[i] & vi_equal(tents[i].page, page);
                left[i] &= v_not(lanes);
                vfloat *sum = &shadowed[vectors[i]];
                if (depths && v_any(lanes))
                    *sum = v_select(
                        lanes, v_fma(shadowed_fraction(depths, &tents[i]), weights[vectors[i]], *sum), *sum);
            }
        }
    }
}
