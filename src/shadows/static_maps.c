#include "shadows/static_maps.h"

#include "shadows/opacity_map.h"
#include "shadows/views.h"

/* A light has at most two, since the ground counts as a caster only while something is below it. */
typedef struct KeptMaps {
    struct KeptMaps *next;
    uint32_t caster_count;
    MapSet set;
} KeptMaps;

bool create_maps(Arena *arena, const Pose *pose, const Shadow *shadow, const MapViews *views, MapSet *set)
{
    const Light *light = shadow->light->source;
    *set = (MapSet){views->layout, .count = views->count};
    for (int i = 0; i < views->count; i++) {
        set->maps[i] = shadow_map_create(arena, &views->views[i], pose->instances, shadow->casters.indices,
                                         shadow->casters.count);
        if (!set->maps[i])
            return false;
        set->maps[i]->bins.reach = light->type == LIGHT_DIRECTIONAL ? 0 : light->radius;
        if (shadow->kind == KIND_TRANSLUCENT)
            hold_opacity(set->maps[i], shadow->group->sphere);
    }
    return true;
}

static KeptMaps *build(Arena *arena, const Pose *pose, Shadow shadow)
{
    KeptMaps *maps = ARENA_NEW(arena, KeptMaps, 1);
    MapViews views = whole_scene_views(pose, &shadow);
    shadow.casters.indices =
        arena_copy(arena, shadow.casters.indices, shadow.casters.count * sizeof(uint32_t));
    if (!maps || !shadow.casters.indices || !create_maps(arena, pose, &shadow, &views, &maps->set))
        return NULL;
    maps->caster_count = shadow.casters.count;
    Bins *bins[MAX_MAPS];
    for (int i = 0; i < views.count; i++) {
        bins[i] = &maps->set.maps[i]->bins;
        maps->set.maps[i]->keep_in = arena;
    }
    return bins_fill(arena, bins, (size_t)views.count) ? maps : NULL;
}

const MapSet *static_maps_of(StaticMaps *kept, const Pose *pose, const Shadow *shadow)
{
    if (!kept->of_light && !(kept->of_light = ARENA_NEW(&kept->arena, KeptMaps *, pose->light_count)))
        return NULL;
    KeptMaps **link = &kept->of_light[shadow->light->source - pose->lights];
    while (*link && (*link)->caster_count != shadow->casters.count)
        link = &(*link)->next;
    if (!*link && !(*link = build(&kept->arena, pose, *shadow)))
        return NULL;
    const MapSet *set = &(*link)->set;
    for (int i = 0; i < set->count; i++) {
        set->maps[i]->bins.instances = pose->instances; /* for the pages that are still to be drawn */
        kept->page_count += atomic_exchange(&set->maps[i]->pages_drawn, 0);
    }
    return set;
}

void static_maps_forget(StaticMaps *kept)
{
    arena_free(&kept->arena);
    kept->of_light = NULL;
    kept->page_count = 0;
}
