/* The visibility buffer (Burns and Hunt 2013): only a triangle's number is kept for each sample. Each surface
 * in a pixel is then shaded once, however many of its samples it covers and however much was drawn over. */
#include "passes/layer_stacks.h"
#include "passes/passes.h"
#include "shading/alpha_mask.h"

enum { ALL_SAMPLES = (1 << MAX_SAMPLES) - 1 };

LANE_FUNCTION void set_first_points(Points *points, int index, vint samples, vint id)
{
    vi_store(points->pixel + index, vi_lane_numbers() + index);
    vi_store(points->samples + index, samples);
    vi_store(points->id + index, id);
}

/* Samples of one triangle join in one point, unless every sample is to be shaded. */
LANE_FUNCTION void split_pixels(const int32_t *ids, int index, bool join, Points *points)
{
    vint id[MAX_SAMPLES], left = vi_splat(ALL_SAMPLES);
    UNROLLED
    for (int sample = 0; sample < MAX_SAMPLES; sample++)
        id[sample] = vi_load(&ids[sample * TILE_PIXELS + index]);
    UNROLLED
    for (int sample = 0; sample < MAX_SAMPLES; sample++) {
        vint samples = vi_splat(1 << sample);
        UNROLLED
        for (int other = sample + 1; other < MAX_SAMPLES; other++)
            samples |= vi_select(vi_equal(id[other], id[sample]), (int)join << other, 0);
        samples &= left;
        left ^= samples;
        if (sample == 0) {
            set_first_points(points, index, samples, id[0]);
            if (v_all(vi_equal(left, 0)))
                return;
            continue;
        }
        vmask extra = vi_greater(samples, 0);
        vi_store_chosen(points->pixel + points->end, extra, vi_lane_numbers() + index);
        vi_store_chosen(points->samples + points->end, extra, samples);
        points->end += vi_store_chosen(points->id + points->end, extra, id[sample]);
    }
}

static bool has_edges(const int32_t *ids, int sample_count)
{
    vint unlike = {0};
    for (ptrdiff_t sample = 1; sample < sample_count; sample++)
        for (int i = 0; i < PATCH_PIXELS; i += LANES)
            unlike |= vi_load(ids + i) ^ vi_load(ids + sample * TILE_PIXELS + i);
    return !v_all(vi_equal(unlike, 0));
}

bool find_visible_points(const Frame *frame, Tile *tile)
{
    RasterTarget target = {&frame->opaque, tile->number, frame->sample_count,
                           tile->depth,    tile->ids,    .mask = alpha_mask};
    clear_tile(&target);
    if (!rasterize_tile(&target, &tile->buffers[BUFFER_SCRATCH]))
        return false;
    Points *points = &tile->points;
    points->end = TILE_PIXELS;
    bool join = frame->pose->output.antialias != ANTIALIAS_FULL;
    bool points_are_read = frame->meter || frame->trace;
    tile->plain_patches = 0;
    for (int patch = 0, patch_count = tile_run_count(tile); patch < patch_count; patch++) {
        int first = tile_run(tile, patch).first;
        if (join && !points_are_read && !may_have_layers(frame, tile, first) &&
            !has_edges(tile->ids + first, frame->sample_count)) {
            /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): no extra points yet */
            tile->plain_patches |= (uint64_t)1 << first / PATCH_PIXELS;
            continue;
        }
        for (int i = first; i < first + PATCH_PIXELS; i += LANES) {
            if (frame->sample_count == 1)
                set_first_points(points, i, vi_splat(ALL_SAMPLES), vi_load(tile->ids + i));
            else
                split_pixels(tile->ids, i, join, points);
        }
    }
    return true;
}
