#include "render/renderer.h"

#include <string.h>

#include "base/jobs.h"

Renderer *renderer_create(Context *context)
{
    size_t size = sizeof(Renderer) + (size_t)context->desc.threads * sizeof(Tile *);
    Renderer *renderer = memory_allocate(context, size);
    if (!renderer)
        return NULL;
    memset(renderer, 0, size);
    renderer->static_maps.arena.context = renderer->time_fade.arena.context = context;
    renderer->context = renderer->frame_arena.context = renderer->sky.arena.context = context;
    renderer->tiles = (Tile **)(renderer + 1);
    return renderer;
}

void renderer_forget(Renderer *renderer)
{
    static_maps_forget(&renderer->static_maps);
    time_fade_forget(&renderer->time_fade);
    arena_free(&renderer->sky.arena);
    renderer->sky = (KeptSky){.arena.context = renderer->context};
}

static void begin_frame_on(Tile *tile, Renderer *renderer, int worker)
{
    begin_holding(&tile->page_drawer.holder, &renderer->page_pool, worker);
    tile->met_surfaces = false;
}

static Tile *tile_create(Renderer *renderer, int worker)
{
    Tile *tile = memory_allocate_sparse(renderer->context, sizeof *tile); /* not cleared: it is large */
    if (!tile)
        return NULL;
    for (int i = 0; i < TILE_BUFFERS; i++)
        tile->buffers[i] = (Buffer){.context = renderer->context};
    page_drawer_init(&tile->page_drawer, renderer->context);
    begin_frame_on(tile, renderer, worker);
    tile->plain_patches = 0;
    memset(tile->seconds, 0, sizeof tile->seconds);
    return tile;
}

static void tile_destroy(Context *context, Tile *tile)
{
    if (!tile)
        return;
    for (int i = 0; i < TILE_BUFFERS; i++)
        buffer_free(&tile->buffers[i]);
    page_drawer_free(&tile->page_drawer);
    memory_free(context, tile);
}

void renderer_destroy(Renderer *renderer)
{
    if (!renderer)
        return;
    for (int worker = 0; worker < renderer->context->desc.threads; worker++)
        tile_destroy(renderer->context, renderer->tiles[worker]);
    renderer_forget(renderer);
    arena_free(&renderer->frame_arena);
    memory_free(renderer->context, renderer);
}

void renderer_begin_frame(Renderer *renderer)
{
    memset(renderer->seconds, 0, sizeof renderer->seconds);
    arena_reset(&renderer->frame_arena);
    renderer->page_pool = (PagePool){.arena = &renderer->frame_arena};
    for (int worker = 0; worker < renderer->context->desc.threads; worker++)
        if (renderer->tiles[worker])
            begin_frame_on(renderer->tiles[worker], renderer, worker);
}

typedef struct TileJobs {
    Renderer *renderer;
    const Frame *frame;
    void (*work)(const Frame *, Tile *);
    Rect area;
    int first_column, first_row, columns, count;
    double progress_step;
} TileJobs;

static void run_tile(void *data, size_t index, int worker)
{
    TileJobs *jobs = data;
    Tile *tile = jobs->renderer->tiles[worker];
    if (!tile && !(tile = jobs->renderer->tiles[worker] = tile_create(jobs->renderer, worker)))
        return;
    const Bins *bins = &jobs->frame->opaque;
    tile->number = (jobs->first_row + (int)index / jobs->columns) * bins->columns + jobs->first_column +
                   (int)index % jobs->columns;
    tile->page_drawer.holder.visit = (uint16_t)++jobs->renderer->tiles_begun;
    tile->worker = worker;
    tile->rect = bins_tile_rect(bins, tile->number);
    Rect part = rect_intersection(tile->rect, jobs->area);
    int x = tile->rect.x0, y = tile->rect.y0;
    tile->points.trace = jobs->frame->trace;
    tile->points.x0 = x;
    tile->points.y0 = y;
    tile->patches =
        (Rect){(part.x0 - x) & -PATCH_SIZE, (part.y0 - y) & -PATCH_SIZE,
               (part.x1 - x + PATCH_SIZE - 1) & -PATCH_SIZE, (part.y1 - y + PATCH_SIZE - 1) & -PATCH_SIZE};
    jobs->work(jobs->frame, tile);
    context_progress(jobs->frame->context, jobs->progress_step);
}

/* The passes of a tile are interleaved with those of others, so each gets its share of the time that all
 * took. */
static void share_out_time(Renderer *renderer, double wall_seconds)
{
    double sums[PASS_COUNT] = {0}, total = 0;
    for (int worker = 0; worker < renderer->context->desc.threads; worker++) {
        Tile *tile = renderer->tiles[worker];
        for (int pass = 0; tile && pass < PASS_COUNT; pass++) {
            sums[pass] += tile->seconds[pass];
            total += tile->seconds[pass];
            tile->seconds[pass] = 0;
        }
    }
    for (int pass = 0; pass < PASS_COUNT && total > 0; pass++)
        renderer->seconds[pass] += wall_seconds * sums[pass] / total;
}

bool for_each_tile(Renderer *renderer, const Frame *frame, Rect area, void (*work)(const Frame *, Tile *))
{
    double start = clock_seconds();
    int size = frame->opaque.tile_size;
    TileJobs jobs = {
        renderer, frame, work, area, .first_column = area.x0 / size, .first_row = area.y0 / size};
    jobs.columns = (area.x1 - 1) / size + 1 - jobs.first_column;
    jobs.count = jobs.columns * ((area.y1 - 1) / size + 1 - jobs.first_row);
    jobs.progress_step = (1 - renderer->context->progress) * renderer->progress_share / jobs.count;
    bool ok = parallel_for(renderer->context, (size_t)jobs.count, run_tile, &jobs);
    share_out_time(renderer, clock_seconds() - start);
    return ok;
}

void renderer_charge(Renderer *renderer, Pass pass, double *since)
{
    double now = clock_seconds();
    renderer->seconds[pass] += now - *since;
    *since = now;
}
