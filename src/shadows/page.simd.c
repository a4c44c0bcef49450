/* Draws one page of a shadow map. */
#include <sched.h>

#include "shading/alpha_mask.h"
#include "shadows/opacity_map.h"

/* From the rasterizer's blocks to rows, in which a filter finds four neighbours with one load. */
static void blocks_to_rows(const int32_t *blocks, float *rows, int width, int height)
{
    for (int y = 0; y < height; y += BLOCK_SIZE)
        for (int x = 0; x < width; x += PATCH_SIZE)
            vi_transpose_blocks(&blocks[TILE_INDEX(x, y)], &rows[y * PAGE_SIZE + x],
                                PAGE_SIZE * sizeof *rows);
}

static const float *rasterize_page(ShadowMap *map, int page, PageDrawer *drawer)
{
    if (bins_cluster_count(&map->bins, page) == 0)
        return NULL;
    RasterTarget target = {
        .bins = &map->bins, .tile = page, .sample_count = 1, .depth = drawer->depth, .mask = alpha_mask};
    Rect rect = bins_tile_rect(&map->bins, page);
    int width = rect.x1 - rect.x0, height = (rect.y1 - rect.y0 + BLOCK_SIZE - 1) & -BLOCK_SIZE;
    size_t most_rows = (size_t)int_min(map->bins.view.height + BLOCK_SIZE, PAGE_SIZE); /* of any page */
    float *rows = ARENA_RAW(map->arena, float, most_rows *PAGE_SIZE + MAX_LANES);
    clear_tile(&target);
    if (!rows || !rasterize_tile(&target, &drawer->scratch))
        return NULL; /* the frame has failed */
    blocks_to_rows(drawer->depth, rows, width, height);
    map->pages_drawn++;
    return rows;
}

static const float *texels_of_page(ShadowMap *map, int page, PageDrawer *drawer)
{
    if (map->holds_opacity)
        return rasterize_opacity_page(map, page, drawer);
    return rasterize_page(map, page, drawer);
}

const float *VARIANT(draw_page_apart)(const ShadowMap *map, int page, Arena *arena, PageDrawer *drawer)
{
    ShadowMap apart = *map;
    apart.arena = arena;
    return texels_of_page(&apart, page, drawer);
}

void draw_page(ShadowMap *map, int page, PageDrawer *drawer)
{
    double start = clock_seconds();
    Page *p = &map->pages[page];
    int undrawn = PAGE_UNDRAWN;
    if (atomic_compare_exchange_strong(&p->state, &undrawn, PAGE_DRAWING)) {
        p->depths = texels_of_page(map, page, drawer);
        p->state = PAGE_DRAWN;
    }
    while (p->state != PAGE_DRAWN) /* another thread got there first */
        sched_yield();
    drawer->seconds += clock_seconds() - start;
}
