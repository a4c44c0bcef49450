#include "shadows/shadow_map.h"

void page_drawer_init(PageDrawer *drawer, Context *context)
{
    drawer->scratch = drawer->opacity_sums = (Buffer){.context = context};
    drawer->holder = (PageHolder){.held.context = context};
    memset(drawer->last_read, 0, sizeof drawer->last_read);
    drawer->seconds = 0;
}

void page_drawer_free(PageDrawer *drawer)
{
    buffer_free(&drawer->scratch);
    buffer_free(&drawer->opacity_sums);
    buffer_free(&drawer->holder.held);
}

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
    map->pages = pages;
    return map;
}
