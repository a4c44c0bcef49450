#include "shadows/height_bounds.h"

#include <float.h>

/* The part of a rectangle that filters may read. */
static Rect within_map(const ShadowMap *map, Rect texels)
{
    return rect_intersection(texels, (Rect){0, 0, map->bins.view.width - 3, map->bins.view.height - 3});
}

/* The columns and rows of pages. */
static Rect pages_under(const ShadowMap *map, Rect texels)
{
    Rect r = within_map(map, texels);
    if (rect_is_empty(r))
        return (Rect){0};
    return (Rect){int_min(r.x0 / PAGE_STEP, map->bins.columns - 1),
                  int_min(r.y0 / PAGE_STEP, map->bins.rows - 1),
                  int_min((r.x1 - 1) / PAGE_STEP + 1, map->bins.columns),
                  int_min((r.y1 - 1) / PAGE_STEP + 1, map->bins.rows)};
}

/* Found when it is first asked for. Threads that do so at once find the same. */
static float highest_in_page(ShadowMap *map, int page, PageDrawer *drawer)
{
    _Atomic float *known = &map->pages[page].highest;
    float found = atomic_load_explicit(known, memory_order_relaxed);
    if (found != 0)
        return found;
    const float *depths = page_depths(map, page, drawer);
    Rect rect = bins_tile_rect(&map->bins, page);
    vfloat highest = v_splat(-FLT_MAX);
    for (int x = 0; depths && x < rect.x1 - rect.x0; x += LANES) {
        vfloat in_column = highest;
        for (ptrdiff_t y = 0; y < rect.y1 - rect.y0; y++)
            in_column = v_max(v_load(depths + y * PAGE_SIZE + x), in_column);
        highest = v_select(vi_less(vi_lane_numbers(), rect.x1 - rect.x0 - x), in_column, highest);
    }
    found = v_highest(highest);
    atomic_store_explicit(known, found, memory_order_relaxed);
    return found;
}

float highest_in_pages(ShadowMap *map, PageDrawer *drawer, Rect texels)
{
    Rect pages = pages_under(map, texels);
    float highest = -FLT_MAX;
    for (int row = pages.y0; row < pages.y1; row++)
        for (int column = pages.x0; column < pages.x1; column++)
            highest =
                (float)real_max(highest, highest_in_page(map, row * map->bins.columns + column, drawer));
    return highest;
}

static bool is_within_map(const ShadowMap *map, Rect texels)
{
    return texels.x0 >= 0 && texels.y0 >= 0 && texels.x1 <= map->bins.view.width - 3 &&
           texels.y1 <= map->bins.view.height - 3;
}

void fit_slab(Slab *slab, ShadowMap *map, PageDrawer *drawer)
{
    Rect inside = within_map(map, slab->texels), pages = pages_under(map, slab->texels);
    vfloat low = v_splat(is_within_map(map, slab->texels) ? FLT_MAX : -FLT_MAX), high = v_splat(-FLT_MAX);
    for (int row = pages.y0; row < pages.y1; row++) {
        for (int column = pages.x0; column < pages.x1; column++) {
            bound_part(slab, part_in_page(map, drawer, inside, column, row), &low, &high);
        }
    }
    slab->low = v_lowest(low);
    slab->high = v_highest(high);
}

/* Sets the bits of the texels that are not below the slab, and of those that are not above it. */
LANE_FUNCTION void trace_part(const Slab *slab, PagePart part, uint32_t *not_below, uint32_t *not_above)
{
    Rect r = part.texels;
    for (int x = r.x0; x < r.x1; x += LANES) {
        vmask in_part = vi_less(vi_lane_numbers(), r.x1 - x);
        vfloat rise = rise_of_slab(slab, x, r.y0);
        for (ptrdiff_t j = 0; j < r.y1 - r.y0; j++, rise += slab->slope_y) {
            vfloat height =
                part.first ? v_load(part.first + j * PAGE_SIZE + (x - r.x0)) - rise : v_splat(-FLT_MAX);
            not_below[j] |= v_bits(in_part & v_at_least(height, slab->low)) << (x - slab->texels.x0);
            not_above[j] |= v_bits(in_part & v_at_most(height, slab->high)) << (x - slab->texels.x0);
        }
    }
}

bool trace_silhouette(const Slab *slab, ShadowMap *map, PageDrawer *drawer, uint32_t rows[SILHOUETTE_HEIGHT])
{
    Rect all = slab->texels, pages = pages_under(map, all);
    if (all.x1 - all.x0 > SILHOUETTE_WIDTH || all.y1 - all.y0 > SILHOUETTE_HEIGHT || !is_within_map(map, all))
        return false;
    uint32_t not_above[SILHOUETTE_HEIGHT] = {0}, within = 0;
    memset(rows, 0, sizeof not_above);
    for (int row = pages.y0; row < pages.y1; row++) {
        for (int column = pages.x0; column < pages.x1; column++) {
            PagePart part = part_in_page(map, drawer, all, column, row);
            trace_part(slab, part, rows + (part.texels.y0 - all.y0), not_above + (part.texels.y0 - all.y0));
        }
    }
    for (int j = 0; j < all.y1 - all.y0; j++)
        within |= rows[j] & not_above[j];
    return !within;
}
