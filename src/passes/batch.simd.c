/* Between a tile's points and the batches that they are shaded in. */
#include "passes/passes.h"

/* For each set of samples: their mean place in the pixel, which lies in the triangle that covers them.
 * The mean of all four is the pixel's centre. */
#define SAMPLE_SUM(set, f) \
    (float)(((set)&1) * f(0) + ((set) >> 1 & 1) * f(1) + ((set) >> 2 & 1) * f(2) + ((set) >> 3) * f(3))
#define WHOLE_PIXEL(sample) SUBPIXELS
#define MEAN_X(set) (SAMPLE_SUM(set, SAMPLE_X) / SAMPLE_SUM(set, WHOLE_PIXEL))
#define MEAN_Y(set) (SAMPLE_SUM(set, SAMPLE_Y) / SAMPLE_SUM(set, WHOLE_PIXEL))
#define FOR_EACH_SET(f)                                                                                   \
    {                                                                                                     \
        0, f(1), f(2), f(3), f(4), f(5), f(6), f(7), f(8), f(9), f(10), f(11), f(12), f(13), f(14), f(15) \
    }

static const float mean_x[16] = FOR_EACH_SET(MEAN_X), mean_y[16] = FOR_EACH_SET(MEAN_Y);

static void begin_batch(const Tile *tile, int count, Batch *batch)
{
    batch->trace = tile->points.trace;
    batch->is_patch = batch->of_layers = batch->has_lobes = batch->has_catchers = false;
    batch->vector_count = (count + LANES - 1) / LANES;
}

void load_whole_patch(const Tile *tile, int first, const int32_t *ids, Batch *batch)
{
    begin_batch(tile, PATCH_PIXELS, batch);
    int x0 = tile->rect.x0 + TILE_X(first), y0 = tile->rect.y0 + TILE_Y(first);
    vfloat x = v_to_float((vi_lane_numbers() & 3) + x0) + 0.5f,
           y = v_to_float((vi_lane_numbers() >> 2) + y0) + 0.5f;
    UNROLLED
    for (int v = 0; v < BATCH_VECTORS; v++) {
        batch->x[v] = x + (float)TILE_X(v * LANES);
        batch->y[v] = y + (float)TILE_Y(v * LANES);
        batch->id[v] = vi_load(&ids[v * LANES]);
        batch->samples[v] = vi_splat(15);
    }
}

void load_plain_patch(const Frame *frame, const Tile *tile, int first, Batch *batch)
{
    load_whole_patch(tile, first, &tile->ids[first], batch);
    int x0 = tile->rect.x0 + TILE_X(first), y0 = tile->rect.y0 + TILE_Y(first);
    for (int i = 0; i < PATCH_PIXELS; i += BLOCK_PIXELS)
        __builtin_prefetch(&tile->ids[(first + PATCH_PIXELS + i) % TILE_PIXELS]);
    /* The image's rows arrive from memory while the patch is shaded. */
    Rect r = rect_intersection(frame->region, (Rect){x0, y0, x0 + PATCH_SIZE, y0 + PATCH_SIZE});
    if (rect_is_empty(r))
        return;
    const uint8_t *last = image_pixel(frame, r.x1 - 1, r.y0);
    size_t pitch = (size_t)frame->image.width * image_pixel_size(&frame->image);
    for (int row = 0; row < r.y1 - r.y0; row++)
        __builtin_prefetch(last + (size_t)row * pitch, 1);
}

void load_batch(const Tile *tile, const int32_t *pixel, const int32_t *samples, const int32_t *id, int count,
                Batch *batch)
{
    begin_batch(tile, count, batch);
    int x0 = tile->rect.x0, y0 = tile->rect.y0;
    for (int v = 0, i = 0; i < count; v++, i += LANES) {
        vmask live = vi_less(vi_lane_numbers(), count - i);
        vint index = vi_select(live, vi_load(pixel + i), 0), set = vi_select(live, vi_load(samples + i), 0);
        batch->x[v] = v_to_float(TILE_X(index) + x0) + (vfloat)vi_lookup16(mean_x, set);
        batch->y[v] = v_to_float(TILE_Y(index) + y0) + (vfloat)vi_lookup16(mean_y, set);
        batch->id[v] = vi_select(live, vi_load(id + i), NO_SURFACE);
        batch->samples[v] = set;
    }
}

void store_batch(const Frame *frame, const Batch *batch, Points *points, int first)
{
    Background background = frame->pose->output.background;
    for (int v = 0, i = first; v < batch->vector_count; v++, i += LANES) {
        const Surface *s = &batch->surfaces[v];
        vmask surface = has_trait(s, TRAIT_SURFACE);
        vfloat weight = share_of_pixel(batch->samples[v]);
        v3_store(points->color, i, batch->scene[v].color);
        v_store(points->weight + i,
                background == BACKGROUND_TRANSPARENT ? v_select(surface, weight, 0.0f) : weight);
        vi_store(points->as_is + i, vi_select(is_exposed(frame, s), 0, 1));
    }
}
