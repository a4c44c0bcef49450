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
    Affine to_map = {to_vec3(m->x), to_vec3(m->y), to_vec3(m->z), to_vec3(m->origin)};
    Box box = affine_box(&to_map, (Box){to_vec3(batch->low), to_vec3(batch->high)});
    Vec3 sizes = vec3_add(vec3_abs(to_map.origin), vec3_max(vec3_abs(box.low), vec3_abs(box.high)));
    double slack = 1e-5 * (sizes.x + sizes.y + sizes.z), w = view->orthographic ? 1 : slack - box.low.z;
    return slack - box.low.z >= placed->start &&
           (real_max(box.low.x, -box.high.x) - slack) * view->scale <= w * view->centre_x &&
           (real_max(box.low.y, -box.high.y) - slack) * view->scale <= w * view->centre_y;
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

LANE_FUNCTION vmask in_frustum(const PlacedMap *placed, float half_width, float half_height, vfloat3 position)
{
    vfloat3 p = v3_transform_point(&placed->from_camera, position);
    vfloat w = placed->map->bins.view.orthographic ? v_splat(1.0f) : -p.z;
    return v_at_least(-p.z, placed->start) & v_less(v_abs(p.x), w * half_width) &
           v_less(v_abs(p.y), w * half_height);
}

bool points_in_shadow(const Shadow *shadow, const Batch *batch, const vmask *wanted, vmask *inside)
{
    /* A static light stands for a lightmap, in which what moves can leave no mark. */
    bool spares_static =
        shadow->kind == KIND_PER_OBJECT && shadow->light->source->mobility == MOBILITY_STATIC;
    if (!spares_static && !has_frustum(shadow)) {
        memcpy(inside, wanted, BATCH_VECTORS * sizeof *inside);
        vmask all = NO_LANE;
        for (int v = 0; v < batch->vector_count; v++)
            all |= wanted[v];
        return v_any(all);
    }
    const View *view = &shadow->maps->map->bins.view;
    float half_width = (float)(view->centre_x / view->scale),
          half_height = (float)(view->centre_y / view->scale);
    unsigned any = 0;
    for (int v = 0; v < batch->vector_count; v++) {
        const Surface *s = &batch->surfaces[v];
        inside[v] = spares_static ? wanted[v] & has_trait(s, TRAIT_MOVABLE) : wanted[v];
        if (has_frustum(shadow) && v_any(inside[v]))
            inside[v] &= in_frustum(shadow->maps, half_width, half_height, s->position);
        any |= v_bits(inside[v]);
    }
    return any != 0;
}
