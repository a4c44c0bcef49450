#include "shadows/place.h"

#include "base/jobs.h"
#include "shading/shadow_fade.h"
#include "shadows/views.h"
#include "shadows/volume.h"

static bool has_static_maps(const Shadow *shadow)
{
    return !shadow->group && shadow->light->source->mobility != MOBILITY_MOVABLE;
}

static bool wants_volumes(const Shadow *shadow)
{
    return shadow->light->source->shadow_technique == TECHNIQUE_VOLUME && shadow->kind != KIND_TRANSLUCENT;
}

/* `ends` are those of cascades. */
static bool place_maps(const ShadowStage *stage, const MapSet *set, const double *ends, Shadow *shadow)
{
    shadow->maps = ARENA_RAW(stage->arena, PlacedMap, (size_t)set->count);
    if (!shadow->maps)
        return false;
    shadow->filter = wants_volumes(shadow) ? FILTER_HARD : stage->pose->shadows.filter;
    shadow->layout = set->layout;
    shadow->map_count = set->count;
    Affine turn = stage->camera->to_world;
    turn.origin = vec3_sub(turn.origin, set->maps[0]->bins.view.to_world.origin);
    shadow->from_light = to_matrix(turn);
    turn.origin = (Vec3){0, 0, 0};
    for (int i = 0; i < set->count; i++) {
        const View *view = &set->maps[i]->bins.view;
        Affine to_map = view_to_eye(view, stage->camera->to_world.origin);
        shadow->maps[i] = (PlacedMap){set->maps[i], to_matrix(affine_compose(&to_map, &turn)), (float)ends[i],
                                      (float)(shadow->group ? group_start(shadow->group, view) : view->near)};
    }
    return true;
}

/* Each level of a sun's static maps ends where the next one's texels are as small as pixels. To an
 * orthographic camera that is either at once or never. */
static bool place_static_maps(const ShadowStage *stage, const MapSet *set, Shadow *shadow)
{
    double ends[MAX_MAPS] = {0};
    for (int i = 0; i + 1 < set->count; i++) {
        ends[i] = stage->camera->scale / set->maps[i + 1]->bins.view.scale;
        if (stage->camera->orthographic)
            ends[i] = ends[i] > 1 ? 1e30 : 1e-30;
    }
    shadow->on_screen = shadow->light->on_screen;
    return place_maps(stage, set, ends, shadow);
}

static bool place_static_shadows(const ShadowStage *stage, StaticMaps *kept, ShadowPlan *plan)
{
    if (kept->page_count > MOST_KEPT_PAGES)
        static_maps_forget(kept);
    for (Shadow *shadow = plan->shadows; shadow < plan->shadows + plan->shadow_count; shadow++) {
        if (!has_static_maps(shadow))
            continue;
        const MapSet *set = static_maps_of(kept, stage->pose, shadow);
        if (!set || !place_static_maps(stage, set, shadow))
            return false;
    }
    return true;
}

typedef struct Placing {
    const ShadowStage *stage;
    Shadow *shadows;
} Placing;

static void place_new_shadow(void *data, size_t index, int worker)
{
    (void)worker;
    const Placing *placing = data;
    const ShadowStage *stage = placing->stage;
    Shadow *shadow = &placing->shadows[index];
    if (has_static_maps(shadow) || !shadow->casters.count ||
        (shadow->group && shadow_strength(shadow) <= FAINTEST_SHADOW))
        return;
    MapViews views = (shadow->group ? group_views : whole_scene_views)(stage->pose, shadow);
    shadow->on_screen = shadow->light->on_screen;
    if (shadow->group && views.layout == LAYOUT_SINGLE) {
        Rect reached = shadow_on_screen(stage, shadow->light->source, &views.views[0],
                                        group_start(shadow->group, &views.views[0]));
        shadow->on_screen = rect_intersection(shadow->on_screen, reached);
    }
    MapSet set;
    if (!rect_is_empty(shadow->on_screen) && create_maps(stage->arena, stage->pose, shadow, &views, &set))
        place_maps(stage, &set, views.ends, shadow);
}

static size_t size_of_volumes(const void *data, size_t index)
{
    const Placing *placing = data;
    const Shadow *shadow = &placing->shadows[index];
    size_t clusters = 0;
    for (uint32_t i = 0; shadow->map_count && wants_volumes(shadow) && i < shadow->casters.count; i++)
        clusters += placing->stage->pose->instances[shadow->casters.indices[i]].mesh->cluster_count;
    return clusters;
}

static void place_volumes(void *data, size_t index, int worker)
{
    (void)worker;
    const Placing *placing = data;
    Shadow *shadow = &placing->shadows[index];
    if (shadow->map_count && wants_volumes(shadow))
        shadow->volumes = extrude_volumes(placing->stage, shadow);
}

static bool list_unfilled(const ShadowPlan *plan, Buffer *unfilled)
{
    for (const Shadow *shadow = plan->shadows; shadow < plan->shadows + plan->shadow_count; shadow++) {
        if (shadow->volumes && !buffer_append(unfilled, &(Bins *){&shadow->volumes->bins}, sizeof(Bins *)))
            return false;
        for (int i = 0; i < shadow->map_count && !has_static_maps(shadow); i++)
            if (!buffer_append(unfilled, &(Bins *){&shadow->maps[i].map->bins}, sizeof(Bins *)))
                return false;
    }
    return true;
}

/* Counts a shadow in each tile under it, or, with `entries`, takes one off each count and lists it there. */
static void visit_tiles(const ShadowPlan *plan, uint32_t shadow, int columns, uint32_t *entries)
{
    Rect r = plan->shadows[shadow].on_screen;
    for (int row = r.y0 / TILE_SIZE; row * TILE_SIZE < r.y1 && !rect_is_empty(r); row++) {
        for (int column = r.x0 / TILE_SIZE; column * TILE_SIZE < r.x1; column++) {
            uint32_t *count = &plan->tile_starts[row * columns + column];
            if (entries)
                entries[--*count] = shadow;
            else
                ++*count;
        }
    }
}

/* A counting sort, which keeps the shadows of a tile in their order. */
static bool sort_into_tiles(const ShadowStage *stage, ShadowPlan *plan)
{
    size_t columns = groups_of(TILE_SIZE, (size_t)stage->camera->width), total = 0;
    size_t tile_count = columns * groups_of(TILE_SIZE, (size_t)stage->camera->height);
    plan->tile_starts = ARENA_NEW(stage->arena, uint32_t, tile_count + 1);
    if (!plan->tile_starts)
        return false;
    for (uint32_t i = 0; i < plan->shadow_count; i++)
        visit_tiles(plan, i, (int)columns, NULL);
    for (size_t tile = 0; tile <= tile_count; tile++)
        plan->tile_starts[tile] = (uint32_t)(total += plan->tile_starts[tile]);
    if (total > UINT32_MAX)
        return fail(stage->arena->context, "too many large shadows for an image of this size");
    plan->tile_entries = ARENA_RAW(stage->arena, uint32_t, total);
    for (uint32_t i = plan->shadow_count; plan->tile_entries && i-- > 0;)
        visit_tiles(plan, i, (int)columns, plan->tile_entries);
    return plan->tile_entries != NULL;
}

bool place_shadows(const ShadowStage *stage, StaticMaps *kept, ShadowPlan *plan, Buffer *unfilled)
{
    Context *context = stage->arena->context;
    Placing placing = {stage, plan->shadows};
    for (uint32_t i = 0; i < plan->shadow_count; i++)
        plan->has_volumes |= wants_volumes(&plan->shadows[i]);
    return place_static_shadows(stage, kept, plan) &&
           parallel_for(context, plan->shadow_count, place_new_shadow, &placing) &&
           parallel_for_uneven(context, plan->has_volumes ? plan->shadow_count : 0, size_of_volumes,
                               place_volumes, &placing) &&
           list_unfilled(plan, unfilled) && sort_into_tiles(stage, plan);
}
