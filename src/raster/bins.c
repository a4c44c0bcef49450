#include "raster/bins.h"

#include <string.h>

#include "base/jobs.h"

typedef struct SliceJob {
    Bins *bins;
    int slice;
} SliceJob;

typedef struct Binning {
    Arena *arena;
    SliceJob *jobs;
    Buffer *found; /* one for each worker */
} Binning;

/* The columns and rows of the tiles that a cluster's pixels are in. */
static inline Rect tiles_under(const Bins *bins, uint32_t per_step, const BinnedCluster *cluster)
{
    int edges[4] = {int_max(cluster->x0 - bins->overlap, 0), int_max(cluster->y0 - bins->overlap, 0),
                    cluster->x1 - 1, cluster->y1 - 1};
    int left = (int)((uint64_t)edges[0] * per_step >> 30), top = (int)((uint64_t)edges[1] * per_step >> 30);
    int right = (int)((uint64_t)edges[2] * per_step >> 30),
        bottom = (int)((uint64_t)edges[3] * per_step >> 30);
    return (Rect){left, top, int_min(right + 1, bins->columns), int_min(bottom + 1, bins->rows)};
}

/* A counting sort, which keeps the clusters of a tile in their order. */
static bool sort_into_tiles(Arena *arena, const Bins *bins, BinSlice *slice, size_t count)
{
    size_t tile_count = (size_t)bins->columns * (size_t)bins->rows, total = 0;
    uint32_t per_step =
        (1u << 30) / (uint32_t)(bins->tile_size - bins->overlap) + 1; /* to divide by multiplying */
    uint32_t *starts = ARENA_NEW(arena, uint32_t, tile_count + 1);
    if (!starts)
        return false;
    for (size_t i = 0; i < count; i++) {
        Rect tiles = tiles_under(bins, per_step, &slice->clusters[i]);
        for (int row = tiles.y0; row < tiles.y1; row++)
            for (int column = tiles.x0; column < tiles.x1; column++)
                starts[row * bins->columns + column]++;
    }
    for (size_t tile = 0; tile <= tile_count; tile++)
        starts[tile] = (uint32_t)(total += starts[tile]);
    if (total > UINT32_MAX)
        return fail(arena->context, "too many large triangles for an image of this size");
    slice->entries = ARENA_RAW(arena, uint32_t, total);
    if (!slice->entries)
        return false;
    for (size_t i = count; i-- > 0;) {
        Rect tiles = tiles_under(bins, per_step, &slice->clusters[i]);
        for (int row = tiles.y0; row < tiles.y1; row++)
            for (int column = tiles.x0; column < tiles.x1; column++)
                slice->entries[--starts[row * bins->columns + column]] = (uint32_t)i;
    }
    slice->starts = starts;
    return true;
}

static void fill_slice(void *data, size_t index, int worker)
{
    const Binning *binning = data;
    Bins *bins = binning->jobs[index].bins;
    size_t n = (size_t)binning->jobs[index].slice, shares = (size_t)bins->slice_count;
    Buffer found = binning->found[worker];
    found.size = 0;
    bool ok = PICK_VARIANT(found.context->desc.isa, cull_clusters)(
        bins, bins->drawn_count * n / shares, bins->drawn_count * (n + 1) / shares, &found);
    binning->found[worker] = found;
    BinSlice *slice = &bins->slices[n];
    if (ok && found.size && (slice->clusters = arena_copy(binning->arena, found.data, found.size)))
        sort_into_tiles(binning->arena, bins, slice, found.size / sizeof(BinnedCluster));
}

static void plan_tiles_and_slices(Bins *bins)
{
    int step = bins->tile_size - bins->overlap;
    bins->columns = int_max((bins->view.width - bins->overlap + step - 1) / step, 1);
    bins->rows = int_max((bins->view.height - bins->overlap + step - 1) / step, 1);
    memset(bins->slices, 0, sizeof bins->slices);
    bins->slice_count = 0;
    if (bins->drawn_count == 0)
        return;
    /* A rough measure of the work, in triangles, without visiting each instance. */
    size_t first = bins->instances[bins->drawn[0]].first_triangle;
    size_t last = bins->instances[bins->drawn[bins->drawn_count - 1]].first_triangle;
    size_t work = (last > first ? last - first : 0) + 500 * (size_t)bins->drawn_count;
    bins->slice_count = (int)size_min(size_min(1 + work / 200000, bins->drawn_count), MAX_SLICES);
}

bool bins_fill(Arena *arena, Bins *const *views, size_t count)
{
    Context *context = arena->context;
    Binning binning = {arena, ARENA_RAW(arena, SliceJob, count * MAX_SLICES),
                       ARENA_NEW(arena, Buffer, (size_t)context->desc.threads)};
    if (!binning.jobs || !binning.found)
        return false;
    size_t job_count = 0;
    for (size_t i = 0; i < count; i++) {
        plan_tiles_and_slices(views[i]);
        for (int slice = 0; slice < views[i]->slice_count; slice++)
            binning.jobs[job_count++] = (SliceJob){views[i], slice};
    }
    for (int worker = 0; worker < context->desc.threads; worker++)
        binning.found[worker].context = context;
    bool ok = parallel_for(context, job_count, fill_slice, &binning);
    for (int worker = 0; worker < context->desc.threads; worker++)
        buffer_free(&binning.found[worker]);
    return ok;
}
