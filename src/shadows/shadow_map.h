/* A shadow map is drawn a page at a time, when a lookup first needs that page, by the thread that needs it.
 * So it costs what the camera sees of it, in time and in memory, whatever its resolution. */
#pragma once

#include "raster/bins.h"
#include "raster/tile.h"

/* Pages overlap, so that the 4x4 texels of a filter always lie in one. */
enum { PAGE_SIZE = TILE_SIZE, PAGE_OVERLAP = 4, PAGE_STEP = PAGE_SIZE - PAGE_OVERLAP };

/* Rows of PAGE_SIZE depths, as raster/view.h defines them; -FLT_MAX where nothing was drawn. */
typedef struct Page {
    atomic_int state;
    const float *depths; /* NULL if nothing at all was */
} Page;

enum { PAGE_UNDRAWN, PAGE_DRAWING, PAGE_DRAWN };

typedef struct ShadowMap {
    Bins bins;
    Arena *arena; /* where its pages go */
    Page *pages;
    atomic_int pages_drawn;

    bool holds_opacity; /* then its pages are those of opacity_map.h */
    float z_start, z_per_metre;
} ShadowMap;

/* What a thread needs to draw pages. */
typedef struct PageDrawer {
    _Alignas(CACHE_LINE) int32_t depth[TILE_PIXELS];
    Buffer scratch, opacity_sums;
    Rect last_read[8]; /* texels, by a hash of their map: where the next batch will read follows from it */
    double seconds;    /* spent so far */
} PageDrawer;

/* A map that lives in `arena`, ready for bins_fill(). It refers to `casters`, which are indices of
 * `instances`. */
ShadowMap *shadow_map_create(Arena *arena, const View *view, const Instance *instances,
                             const uint32_t *casters, uint32_t caster_count);

#define draw_page VARIANT(draw_page)
void draw_page(ShadowMap *map, int page, PageDrawer *drawer);

/* The same page in `arena`, to be looked at. The map is left as it is. */
typedef const float *DrawPageApart(const ShadowMap *map, int page, Arena *arena, PageDrawer *drawer);
DECLARE_VARIANTS(DrawPageApart, draw_page_apart);

static inline const float *page_depths(ShadowMap *map, int page, PageDrawer *drawer)
{
    if (atomic_load_explicit(&map->pages[page].state, memory_order_acquire) != PAGE_DRAWN)
        draw_page(map, page, drawer);
    return map->pages[page].depths;
}
