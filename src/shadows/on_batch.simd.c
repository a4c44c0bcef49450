#include "shadows/on_batch.h"

static const uint32_t *first_at_least(const uint32_t *entries, const uint32_t *end, uint32_t shadow)
{
    while (entries < end) {
        const uint32_t *middle = entries + (end - entries) / 2;
        if (*middle < shadow)
            entries = middle + 1;
        else
            end = middle;
    }
    return entries;
}

size_t place_in_tile(const ShadowSite *site, const Shadow *shadow)
{
    const ShadowPlan *plan = site->plan;
    const uint32_t *first = plan->tile_entries + plan->tile_starts[site->tile];
    const uint32_t *end = plan->tile_entries + plan->tile_starts[site->tile + 1];
    return (size_t)(first_at_least(first, end, (uint32_t)(shadow - plan->shadows)) - first);
}

ShadowSearch search_shadows(const ShadowSite *site, const Batch *batch, uint32_t first, uint32_t end)
{
    const ShadowPlan *plan = site->plan;
    const uint32_t *all_end = plan->tile_entries + plan->tile_starts[site->tile + 1];
    const uint32_t *next = first_at_least(plan->tile_entries + plan->tile_starts[site->tile], all_end, first);
    return (ShadowSearch){plan->shadows, next, first_at_least(next, all_end, end), .batch = batch};
}

static Rect pixels_of(const Batch *batch)
{
    if (batch->is_patch) {
        int x = (int)batch->x[0][0], y = (int)batch->y[0][0];
        return (Rect){x, y, x + PATCH_SIZE, y + PATCH_SIZE};
    }
    vfloat left = v_splat((float)OMBRA_MAX_SIDE), top = left, right = {0}, bottom = {0};
    for (int v = 0; v < batch->vector_count; v++) {
        vmask surface = has_trait(&batch->surfaces[v], TRAIT_SURFACE);
        left = v_select(surface, v_min(batch->x[v], left), left);
        top = v_select(surface, v_min(batch->y[v], top), top);
        right = v_select(surface, v_max(batch->x[v], right), right);
        bottom = v_select(surface, v_max(batch->y[v], bottom), bottom);
    }
    return (Rect){(int)v_lowest(left), (int)v_lowest(top), (int)v_highest(right) + 1,
                  (int)v_highest(bottom) + 1};
}

/* Whether the shadow lies within the view of one small map. */
static bool has_frustum(const Shadow *shadow)
{
    return shadow->group && shadow->layout == LAYOUT_SINGLE;
}

/* The batch's box is grown by more than the rounding in in_frustum(), which has the last word. */
static bool box_meets_frustum(const PlacedMap *placed, const Batch *batch)
{
    const Matrix *m = &placed->from_camera;
    const View *view = &placed->map->bins.view;
    vfloat3 low = v3_splat(batch->low), half = v3_scale(v3_sub(v3_splat(batch->high), low), 0.5f);
    vfloat3 centre = v3_transform_point(m, v3_add(low, half));
    vfloat slack = 1e-5f * (fabsf(m->origin.x) + fabsf(m->origin.y) + fabsf(m->origin.z) +
                            v3_largest(v3_abs(centre)) + v3_largest(half));
    vfloat3 reach = v3_step(
        v3_step(v3_step(v3_grey(slack), v3_abs(v3_splat(m->x)), half.x), v3_abs(v3_splat(m->y)), half.y),
        v3_abs(v3_splat(m->z)), half.z);
    vfloat farthest = reach.z - centre.z, w = view->orthographic ? v_splat(1.00001f) : farthest;
    return v_any(v_at_least(farthest, placed->start) &
                 v_at_most((v_abs(centre.x) - reach.x) * (float)view->scale, w * (float)view->centre_x) &
                 v_at_most((v_abs(centre.y) - reach.y) * (float)view->scale, w * (float)view->centre_y));
}

const Shadow *next_shadow(ShadowSearch *search, bool modulated)
{
    while (search->next < search->end) {
        const Shadow *shadow = &search->shadows[*search->next++];
        if (kind_modulates(shadow->kind) != modulated)
            continue;
        if (!has_frustum(shadow))
            return shadow;
        if (search->pixels.x1 == 0)
            search->pixels = pixels_of(search->batch);
        if (rects_overlap(shadow->on_screen, search->pixels) &&
            box_meets_frustum(shadow->maps, search->batch))
            return shadow;
    }
    return NULL;
}

/* Narrows `inside` to the points in the map's view. */
static void keep_in_frustum(const PlacedMap *placed, const Batch *batch, vmask *restrict inside)
{
    const View *view = &placed->map->bins.view;
    float half_width = (float)(view->centre_x / view->scale),
          half_height = (float)(view->centre_y / view->scale), start = placed->start;
    Matrix from_camera = placed->from_camera;
    bool orthographic = view->orthographic;
    for (int v = 0, count = batch->vector_count; v < count; v++) {
        vfloat3 p = v3_transform_point(&from_camera, batch->surfaces[v].position);
        vfloat w = orthographic ? v_splat(1.0f) : -p.z;
        inside[v] &= v_at_least(-p.z, start) & v_less(v_abs(p.x), w * half_width) &
                     v_less(v_abs(p.y), w * half_height);
    }
}

bool points_in_shadow(const Shadow *shadow, const Batch *batch, const vmask *wanted, vmask *inside)
{
    memcpy(inside, wanted, BATCH_VECTORS * sizeof *inside);
    /* A static light stands for a lightmap, in which what moves can leave no mark. */
    if (shadow->kind == KIND_PER_OBJECT && shadow->light->source->mobility == MOBILITY_STATIC)
        for (int v = 0; v < batch->vector_count; v++)
            inside[v] &= has_trait(&batch->surfaces[v], TRAIT_MOVABLE);
    if (has_frustum(shadow))
        keep_in_frustum(shadow->maps, batch, inside);
    vmask any = NO_LANE;
    for (int v = 0; v < batch->vector_count; v++)
        any |= inside[v];
    return v_any(any);
}
