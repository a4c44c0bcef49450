#include "shadows/shadow_map.h"

ShadowMap *shadow_map_create(Arena *arena, const View *view, const Instance *instances,
                             const uint32_t *casters, uint32_t caster_count)
{
    ShadowMap *map = ARENA_NEW(arena, ShadowMap, 1);
    Page *pages = ARENA_NEW(
        arena, Page, groups_of(PAGE_STEP, (size_t)view->width) * groups_of(PAGE_STEP, (size_t)view->height));
    if (!map || !pages)
        return NULL;
    map->bins = (Bins){.view = *view,
                       .instances = instances,
                       .drawn = casters,
                       .drawn_count = caster_count,
                       .sides = SIDES_THAT_CAST,
                       .tile_size = PAGE_SIZE,
                       .overlap = PAGE_OVERLAP};
    map->arena = arena;
    map->pages = pages;
    return map;
}
