#include "tools/map_picture.h"

#include "base/jobs.h"
#include "shadows/opacity_map.h"

/* Each pixel takes the texel at its corner. */
typedef struct Sampling {
    const ShadowMap *map;
    int width, height;
    float *values; /* a distance, or what passes of the light; below 0 where nothing was drawn */
    bool *unread;
    PageDrawer *drawers;
    Arena *arenas;
} Sampling;

static float value_at(const ShadowMap *map, const float *texels, int x, int y)
{
    if (map->holds_opacity) {
        uint32_t word = 0;
        if (texels)
            memcpy(&word, &texels[PLANE_TOTAL * page_plane_size(map) + (ptrdiff_t)y * PAGE_SIZE + x],
                   sizeof word);
        return 1 - (float)(word & ONE_IN_16_BITS) / ONE_IN_16_BITS;
    }
    float depth = texels ? texels[y * PAGE_SIZE + x] : -1;
    if (depth < 0)
        return -1;
    return (float)real_max(map->bins.view.orthographic ? map->bins.view.far - depth : 1 / depth, 0);
}

/* The first pixel whose texel is at least this one. */
static int pixel_from(int texel, int texels, int pixels)
{
    return int_min((texel * pixels + texels - 1) / texels, pixels);
}

static void sample_page(void *data, size_t index, int worker)
{
    const Sampling *s = data;
    const View *view = &s->map->bins.view;
    int page = (int)index;
    bool read = s->map->pages[page].was_read;
    arena_reset(&s->arenas[worker]);
    const float *texels = PICK_VARIANT(s->arenas->context->desc.isa, draw_page_apart)(
        s->map, page, &s->arenas[worker], &s->drawers[worker]);
    Rect rect = bins_tile_rect(&s->map->bins, page);
    /* A page leaves its overlap to the next one, if there is one. */
    int right = rect.x1 < view->width ? rect.x0 + PAGE_STEP : rect.x1;
    int bottom = rect.y1 < view->height ? rect.y0 + PAGE_STEP : rect.y1;
    int x0 = pixel_from(rect.x0, view->width, s->width), x1 = pixel_from(right, view->width, s->width);
    int y1 = pixel_from(bottom, view->height, s->height);
    for (int y = pixel_from(rect.y0, view->height, s->height); y < y1; y++) {
        for (int x = x0; x < x1; x++) {
            s->values[y * s->width + x] = value_at(s->map, texels, x * view->width / s->width - rect.x0,
                                                   y * view->height / s->height - rect.y0);
            s->unread[y * s->width + x] = !read;
        }
    }
}

static bool sample_pages(Arena *arena, Sampling *s, int page_count)
{
    Context *context = arena->context;
    size_t threads = (size_t)context->desc.threads;
    s->drawers = ARENA_RAW(arena, PageDrawer, threads);
    s->arenas = ARENA_NEW(arena, Arena, threads);
    if (!s->drawers || !s->arenas)
        return false;
    for (size_t i = 0; i < threads; i++) {
        s->arenas[i].context = context;
        page_drawer_init(&s->drawers[i], context);
    }
    bool ok = parallel_for(context, (size_t)page_count, sample_page, s);
    for (size_t i = 0; i < threads; i++) {
        arena_free(&s->arenas[i]);
        page_drawer_free(&s->drawers[i]);
    }
    return ok;
}

static void shade(const Sampling *s, MapPicture *picture)
{
    size_t count = (size_t)s->width * (size_t)s->height;
    double nearest = INFINITY, farthest = 0;
    for (size_t i = 0; i < count && !s->map->holds_opacity; i++) {
        nearest = s->values[i] >= 0 ? real_min(s->values[i], nearest) : nearest;
        farthest = real_max(s->values[i], farthest);
    }
    picture->nearest = real_min(nearest, farthest);
    picture->farthest = farthest;
    double per_metre = 0.75 / real_max(farthest - nearest, 1e-4 * farthest + 1e-30);
    uint8_t *out = picture->image.pixels;
    for (size_t i = 0; i < count; i++, out += 3) {
        double value = s->values[i];
        double grey = 255 * (s->map->holds_opacity ? value
                             : value < 0           ? 0
                                                   : 1 - (value - nearest) * per_metre);
        out[0] = (uint8_t)(s->unread[i] ? 12 + 0.55 * grey : grey);
        out[1] = (uint8_t)(s->unread[i] ? 20 + 0.65 * grey : grey);
        out[2] = (uint8_t)(s->unread[i] ? 44 + 0.8 * grey : grey);
    }
}

bool picture_of_map(Arena *arena, const ShadowMap *map, MapPicture *picture)
{
    const View *view = &map->bins.view;
    int longest = int_max(int_max(view->width, view->height), LARGEST_MAP_PICTURE);
    Sampling s = {map, int_max(view->width * LARGEST_MAP_PICTURE / longest, 1),
                  .height = int_max(view->height * LARGEST_MAP_PICTURE / longest, 1)};
    size_t count = (size_t)s.width * (size_t)s.height;
    s.values = ARENA_RAW(arena, float, count);
    s.unread = ARENA_RAW(arena, bool, count);
    *picture = (MapPicture){{s.width, s.height, 3, OMBRA_U8, arena_allocate(arena, count, 3)},
                            .pages = map->bins.columns * map->bins.rows};
    for (int page = 0; page < picture->pages; page++)
        picture->pages_read += map->pages[page].was_read;
    if (!s.values || !s.unread || !picture->image.pixels || !sample_pages(arena, &s, picture->pages))
        return false;
    shade(&s, picture);
    return true;
}
