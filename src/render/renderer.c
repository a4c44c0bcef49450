#include "render/renderer.h"

#include <string.h>

#include "base/jobs.h"
#include "base/memory_sparse.h"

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

void renderer_destroy(Renderer *renderer)
{
    if (!renderer)
        return;
    for (int worker = 0; worker < renderer->context->desc.threads; worker++) {
        Tile *tile = renderer->tiles[worker];
        if (tile) {
            buffer_free(&tile->scratch);
            buffer_free(&tile->batch);
            buffer_free(&tile->stencils);
            buffer_free(&tile->page_drawer.opacity_sums);
            buffer_free(&tile->slabs);
            buffer_free(&tile->slab_table);
            buffer_free(&tile->page_drawer.scratch);
            memory_free(renderer->context, tile);
        }
    }
    renderer_forget(renderer);
    arena_free(&renderer->frame_arena);
    memory_free(renderer->context, renderer);
}

static Tile *workspace(Renderer *renderer, int worker)
{
    Tile *tile = renderer->tiles[worker];
    if (!tile && (tile = renderer->tiles[worker] = memory_allocate_sparse(renderer->context, sizeof *tile))) {
        tile->scratch = tile->page_drawer.scratch = (Buffer){.context = renderer->context};
        tile->batch = tile->stencils = tile->slabs = tile->slab_table = tile->page_drawer.opacity_sums =
            tile->scratch;
        tile->page_drawer.seconds = 0;
        tile->plain_patches = 0;
        memset(tile->page_drawer.last_read, 0, sizeof tile->page_drawer.last_read);
        memset(tile->seconds, 0, sizeof tile->seconds);
    }
    return tile;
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
    Tile *tile = workspace(jobs->renderer, worker);
    if (!tile)
        return;
    const Bins *bins = &jobs->frame->opaque;
    tile->number = (jobs->first_row + (int)index / jobs->columns) * bins->columns + jobs->first_column +
                   (int)index % jobs->columns;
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
