/* A shadow map is drawn a page at a time, when a lookup first needs that page, by the thread that needs it.
 * So it costs what the camera sees of it, in time and in memory, whatever its resolution. */
#pragma once

#include "raster/bins.h"
#include "raster/tile.h"
#include "shadows/page_pool.h"

/* Pages overlap, so that the 4x4 texels of a filter always lie in one. */
enum { PAGE_SIZE = TILE_SIZE, PAGE_OVERLAP = 4, PAGE_STEP = PAGE_SIZE - PAGE_OVERLAP };

typedef struct ShadowMap {
    Bins bins;
    Arena *keep_in; /* where its pages stay; NULL if they come from the frame's pool */
    Page *pages;
    atomic_int pages_drawn; /* each counts once, however often it is drawn */

    bool holds_opacity; /* then its pages are those of opacity_map.h */
    float z_start, z_per_metre;
} ShadowMap;

/* The words in the rows of any of its pages. */
static inline ptrdiff_t page_plane_size(const ShadowMap *map)
{
    return (ptrdiff_t)int_min(map->bins.view.height + BLOCK_SIZE, PAGE_SIZE) * PAGE_SIZE;
}

/* What a thread needs to draw pages. */
typedef struct PageDrawer {
    _Alignas(CACHE_LINE) int32_t depth[TILE_PIXELS];
    Buffer scratch, opacity_sums;
    PageHolder holder;
    Rect last_read[8]; /* texels, by a hash of their map: where the next batch will read follows from it */
    double seconds;    /* spent so far */
} PageDrawer;

void page_drawer_init(PageDrawer *drawer, Context *context);
void page_drawer_free(PageDrawer *drawer);

/* A map that lives in `arena`, ready for bins_fill(). It refers to `casters`, which are indices of
 * `instances`. */
ShadowMap *shadow_map_create(Arena *arena, const View *view, const Instance *instances,
                             const uint32_t *casters, uint32_t caster_count);

#define take_page VARIANT(take_page)
void take_page(ShadowMap *map, int page, PageDrawer *drawer);

/* The same page in `arena`, to be looked at. The map is left as it is. */
typedef const float *DrawPageApart(const ShadowMap *map, int page, Arena *arena, PageDrawer *drawer);
DECLARE_VARIANTS(DrawPageApart, draw_page_apart);

/* Rows of PAGE_SIZE depths, as raster/view.h defines them, with -FLT_MAX where nothing was drawn; NULL if
 * nothing at all was. They last until the thread's next trim_pages(). */
static inline const float *page_depths(ShadowMap *map, int page, PageDrawer *drawer)
{
    if (!holds_page(&drawer->holder, &map->pages[page]))
        take_page(map, page, drawer);
    return map->pages[page].texels;
}

/* The same if they are at hand, else NULL. */
static inline const float *page_depths_at_hand(const ShadowMap *map, int page, const PageDrawer *drawer)
{
    return holds_page(&drawer->holder, &map->pages[page]) ? map->pages[page].texels : NULL;
}
