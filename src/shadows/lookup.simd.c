#include "shadows/lookup.h"

#include "shading/trace.h"
#include "shadows/filters.h"
#include "shadows/opacity_map.h"
#include "shadows/pcf.h"
#include "shadows/stencil.h"

/* Each cascade hands over to the next across the last part of its reach. */
static const float CASCADE_BLEND = 0.125f;

/* Adds what one map says, times a weight, for the lanes whose weight is above 0. False if that is nothing. */
static bool add_map(const Shadow *shadow, const PlacedMap *placed, PageDrawer *drawer, const Batch *batch,
                    const vfloat *weights, vfloat *shadowed)
{
    for (int v = 0; v < batch->vector_count; v++)
        TRACE_OF(placed, batch, v, v_greater(weights[v], 0.0f), TERM_MAP_WEIGHT, weights[v]);
    if (placed->map->holds_opacity)
        add_translucent_shadow(placed, drawer, batch, weights, shadowed);
    else if (shadow->filter == FILTER_PCF)
        return add_pcf_shadow(placed, drawer, batch, weights, shadowed);
    else
        add_filtered_shadow(shadow, placed, drawer, batch, weights, shadowed);
    return true;
}

/* `left` is the weight that no cascade has yet taken. */
static bool add_cascades(const Shadow *shadow, PageDrawer *drawer, const Batch *batch, vfloat *left,
                         vfloat *shadowed)
{
    vfloat distance[BATCH_VECTORS], weights[BATCH_VECTORS];
    for (int v = 0; v < batch->vector_count && shadow->map_count > 1; v++)
        distance[v] = v3_length(batch->surfaces[v].position);
    bool any = false;
    const PlacedMap *cascade = shadow->maps;
    for (; cascade < shadow->maps + shadow->map_count - 1; cascade++) {
        if (-batch->high.z > cascade->end * 1.001f)
            continue;
        vfloat most_left = {0};
        for (int v = 0; v < batch->vector_count; v++) {
            weights[v] =
                left[v] * v_saturate((cascade->end - distance[v]) * (1 / (CASCADE_BLEND * cascade->end)));
            left[v] -= weights[v];
            most_left = v_max(most_left, left[v]);
        }
        any |= add_map(shadow, cascade, drawer, batch, weights, shadowed);
        if (!v_any(v_greater(most_left, 0.0f)))
            return any;
    }
    return add_map(shadow, cascade, drawer, batch, left, shadowed) || any;
}

/* The face whose axis is nearest to a direction from the light. */
LANE_FUNCTION vint cube_face(vfloat3 direction)
{
    vfloat x = v_abs(direction.x), y = v_abs(direction.y), z = v_abs(direction.z);
    vmask along_x = v_at_least(x, v_max(y, z)), along_y = v_at_least(y, z);
    vfloat major = v_select(along_x, direction.x, v_select(along_y, direction.y, direction.z));
    return vi_select(along_x, 0, vi_select(along_y, 2, 4)) + vi_select(v_less(major, 0.0f), 1, 0);
}

static bool add_cube(const Shadow *shadow, PageDrawer *drawer, const Batch *batch, const vmask *wanted,
                     vfloat *shadowed)
{
    vint faces[BATCH_VECTORS], seen = {0};
    for (int v = 0; v < batch->vector_count; v++) {
        vint face = cube_face(v3_transform_point(&shadow->from_light, batch->surfaces[v].position));
        seen |= faces[v] = vi_select(wanted[v], vi_splat(1) << face, 0);
    }
    bool any = false;
    for (int face = 0; face < 6; face++) {
        if (!v_any(vi_greater(seen & vi_splat(1 << face), 0)))
            continue;
        vfloat weights[BATCH_VECTORS];
        for (int v = 0; v < batch->vector_count; v++)
            weights[v] = v_select(vi_equal(faces[v], 1 << face), 1.0f, 0.0f);
        any |= add_map(shadow, &shadow->maps[face], drawer, batch, weights, shadowed);
    }
    return any;
}

bool look_up_shadow(const Shadow *shadow, const ShadowSite *site, const Batch *batch, const vmask *wanted,
                    vfloat *shadowed)
{
    trim_pages(&site->drawer->holder);
    vfloat weights[BATCH_VECTORS];
    for (int v = 0; v < batch->vector_count; v++) {
        weights[v] = v_select(wanted[v], 1.0f, 0.0f);
        shadowed[v] = v_splat(0.0f);
    }
    if (shadow->volumes && !batch->of_layers) {
        read_stencil(shadow, site, batch, wanted, shadowed);
        return true;
    }
    return shadow->layout == LAYOUT_CUBE ? add_cube(shadow, site->drawer, batch, wanted, shadowed)
                                         : add_cascades(shadow, site->drawer, batch, weights, shadowed);
}
