#include "shadows/slab.h"

#include <float.h>

enum { LARGEST_WINDOW = 80 * 80 /* texels */, FEW_CLUSTERS = 6 };

/* The heights of a cluster's vertices over the slab's slope, with room for snapping and the rasterizer's
 * rounding. */
LANE_FUNCTION vfloat highest_vertices(const Slab *slab, const Bins *bins, const BinnedCluster *entry)
{
    const View *view = &bins->view;
    const Instance *instance = &bins->instances[entry->instance];
    const Cluster *cluster = &instance->mesh->clusters[entry->cluster];
    Affine from_origin = view_to_screen(view, instance->to_world.origin), shape = instance->to_world;
    shape.origin = (Vec3){0, 0, 0};
    Matrix to_screen = to_matrix(affine_compose(&from_origin, &shape));
    float steepness = fabsf(slab->slope_x) + fabsf(slab->slope_y),
          per_metre = 2 * (float)view->scale * steepness;
    Vec3 away = vec3_abs(vec3_sub(instance->to_world.origin, view->to_world.origin));
    float metres = (float)(away.x + away.y + away.z);
    vfloat highest = v_splat(-FLT_MAX);
    for (int i = 0; i < cluster->vertex_count; i += LANES) {
        vfloat3 p = v3_transform_point(
            &to_screen, (vfloat3){v_load(cluster->x + i), v_load(cluster->y + i), v_load(cluster->z + i)});
        vfloat per_w = view->orthographic ? v_splat(1.0f) : 1.0f / p.z;
        vfloat depth = view->orthographic ? (float)view->far - p.z : per_w;
        vfloat across = v_fma(p.x, per_w, -0.5f - (float)slab->texels.x0) * slab->slope_x,
               down = v_fma(p.y, per_w, -0.5f - (float)slab->texels.y0) * slab->slope_y;
        vfloat sizes = (view->orthographic ? v_splat((float)view->far) : depth) + v_abs(across) + v_abs(down);
        sizes = v_fma(metres * per_w, per_w + per_metre, sizes);
        vfloat height = v_fma(sizes, 4e-6f, depth - across - down);
        highest = v_max(
            highest, v_select(v_greater(p.z, (float)view->near) & v_less(height, FLT_MAX), height, FLT_MAX));
    }
    return highest + steepness / 32;
}

/* A page that holds only a floor or a wall need not be drawn: no texel is higher than the highest vertex.
 * True if that is below the slab's receiver, and then it raises `high`. */
static bool bound_by_vertices(const Slab *slab, const Bins *bins, int page, vfloat *high)
{
    if (bins_cluster_count(bins, page) > FEW_CLUSTERS)
        return false;
    float receiver = slab->receiver.z - (slab->receiver.x + 1 - (float)slab->texels.x0) * slab->slope_x -
                     (slab->receiver.y + 1 - (float)slab->texels.y0) * slab->slope_y;
    vfloat highest = v_splat(-FLT_MAX);
    for (const BinSlice *slice = bins->slices; slice < bins->slices + bins->slice_count; slice++) {
        for (uint32_t i = slice->starts ? slice->starts[page] : 0;
             slice->starts && i < slice->starts[page + 1]; i++) {
            const BinnedCluster *entry = &slice->clusters[slice->entries[i]];
            if (rects_overlap(slab->texels, (Rect){entry->x0, entry->y0, entry->x1, entry->y1}))
                highest = v_max(highest, highest_vertices(slab, bins, entry));
            if (!v_all(v_less(highest, receiver)))
                return false;
        }
    }
    *high = v_max(*high, highest);
    return true;
}

bool bound_slab(Slab *slab, Rect corners, ShadowMap *map, PageDrawer *drawer)
{
    if ((corners.x1 - corners.x0 + MAX_LANES) * (corners.y1 - corners.y0) > LARGEST_WINDOW)
        return false;
    slab->texels = (Rect){corners.x0, corners.y0, corners.x1 + 3, corners.y1 + 3};
    vfloat low = v_splat(FLT_MAX), high = v_splat(-FLT_MAX);
    for (int row = corners.y0 / PAGE_STEP; row * PAGE_STEP < corners.y1; row++) {
        for (int column = corners.x0 / PAGE_STEP; column * PAGE_STEP < corners.x1; column++) {
            if (bound_by_vertices(slab, &map->bins, row * map->bins.columns + column, &high))
                low = v_splat(-FLT_MAX);
            else
                bound_part(slab, part_in_page(map, drawer, slab->texels, column, row), &low, &high);
        }
    }
    slab->low = v_lowest(low);
    slab->high = v_highest(high);
    return true;
}

/* A flat patch lies between its corners, in the map as on the screen. The margins are for the
 * receivers' lift, which is not quite linear. */
Verdict judge_flat_patch(const PlacedMap *placed, PageDrawer *drawer, const Batch *batch, Slab *slab)
{
    const float margin = 0.25f; /* texels */
    const View *view = &placed->map->bins.view;
    Receiver r = receiver_in(placed, corner_positions(batch), v3_first(batch->surfaces[0].face_normal));
    r.x = to_top_left(r.x);
    r.y = to_top_left(r.y);
    if (!v_all(r.in_front & v_at_least(v_min(r.x, r.y), margin) & v_less(r.x, (float)view->width - 5) &
               v_less(r.y, (float)view->height - 5)))
        return UNDECIDED;
    Rect corners = {(int)(v_lowest(r.x) - margin), (int)(v_lowest(r.y) - margin),
                    (int)(v_highest(r.x) + margin) + 1, (int)(v_highest(r.y) + margin) + 1};
    *slab = slab_along(&r, 0);
    if (!bound_slab(slab, corners, placed->map, drawer))
        return UNDECIDED;
    SlabSides sides = sides_of_slab(slab, &r, v_fma(r.texel_depth, margin, rounding_of_depth(&r)));
    return v_all(sides.above) ? ALL_LIT : v_all(sides.below) ? ALL_DARK : UNDECIDED_WITH_SLAB;
}
