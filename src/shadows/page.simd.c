/* Draws one page of a shadow map. */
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

/* A cluster's box may touch a page that its triangles miss. */
static bool is_blank(const int32_t *blocks, int width, int height)
{
    for (int x = 0; x < width; x += PATCH_SIZE) {
        vint nearest = vi_splat(NO_DEPTH);
        for (int i = 0; i < height * PATCH_SIZE; i += LANES)
            nearest = vi_max(nearest, vi_load(&blocks[TILE_INDEX(x, 0) + i]));
        if (v_any(vi_greater(nearest, NO_DEPTH)))
            return false;
    }
    return true;
}

static float *memory_for_page(const ShadowMap *map, Arena *keep_in, PageDrawer *drawer)
{
    size_t planes = map->holds_opacity ? OPACITY_PLANES : 1;
    if (keep_in)
        return ARENA_RAW(keep_in, float, planes *(size_t)page_plane_size(map) + MAX_LANES);
    return page_memory(drawer->holder.pool, map->holds_opacity ? PAGE_OF_OPACITY : PAGE_OF_DEPTHS,
                       (planes * TILE_PIXELS + MAX_LANES) * sizeof(float));
}

/* NULL if there is nothing in it, or the frame has failed. */
static float *draw_page(const ShadowMap *map, int page, Arena *keep_in, PageDrawer *drawer)
{
    if (bins_cluster_count(&map->bins, page) == 0)
        return NULL;
    if (map->holds_opacity) {
        float *planes = memory_for_page(map, keep_in, drawer);
        return planes && rasterize_opacity_page(map, page, drawer, planes) ? planes : NULL;
    }
    RasterTarget target = {
        .bins = &map->bins, .tile = page, .sample_count = 1, .depth = drawer->depth, .mask = alpha_mask};
    Rect rect = bins_tile_rect(&map->bins, page);
    int width = rect.x1 - rect.x0, height = (rect.y1 - rect.y0 + BLOCK_SIZE - 1) & -BLOCK_SIZE;
    clear_tile(&target);
    if (!rasterize_tile(&target, &drawer->scratch) || is_blank(drawer->depth, width, height))
        return NULL;
    float *rows = memory_for_page(map, keep_in, drawer);
    if (rows)
        blocks_to_rows(drawer->depth, rows, width, height);
    return rows;
}

const float *VARIANT(draw_page_apart)(const ShadowMap *map, int page, Arena *arena, PageDrawer *drawer)
{
    return draw_page(map, page, arena, drawer);
}

void take_page(ShadowMap *map, int page, PageDrawer *drawer)
{
    Page *p = &map->pages[page];
    bool has_casters = bins_cluster_count(&map->bins, page) > 0;
    double start = has_casters ? clock_seconds() : 0;
    uint64_t holders = lock_page(p); /* which waits if another thread is drawing it */
    if (!holders) {
        p->texels = draw_page(map, page, map->keep_in, drawer);
        p->kind = map->holds_opacity ? PAGE_OF_OPACITY : PAGE_OF_DEPTHS;
        if (has_casters && !p->was_read)
            map->pages_drawn++;
        p->was_read = true;
    }
    hold_page(&drawer->holder, p, holders, map->keep_in != NULL);
    drawer->seconds += has_casters ? clock_seconds() - start : 0;
}
