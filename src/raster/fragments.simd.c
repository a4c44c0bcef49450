/* Where single samples end: in the depth test, or with a hook. */
#include "raster/cover.h"

static void keep_nearest(const Fragments *queue, int32_t *restrict depths, int32_t *restrict ids)
{
    int count = queue->count;
    if (!ids) {
        for (int i = 0; i < count; i++)
            depths[queue->index[i]] = int_max(depths[queue->index[i]], queue->depth[i]);
        return;
    }
    for (int i = 0; i < count; i++) {
        int32_t at = queue->index[i], depth = queue->depth[i], id = queue->id[i], old = depths[at],
                old_id = ids[at];
        int32_t wins = -((int64_t)depth + (id < old_id) > old); /* without a branch, which would be a guess */
        depths[at] = int_max(old, depth);
        ids[at] = old_id ^ ((old_id ^ id) & wins);
    }
}

static void keep_nearest_runs(const Fragments *runs, int32_t *restrict depths, int32_t *restrict ids)
{
    for (int i = 0; i < runs->count; i += LANES)
        keep_nearer(depths, ids, runs->index[i], vi_load(runs->depth + i), vi_load(runs->id + i),
                    ids != NULL);
}

static void drop_hidden(Fragments *queue, const int32_t *depths)
{
    int kept = 0, count = queue->count;
    for (int i = 0; i < count; i += LANES) {
        vmask live = vi_less(vi_lane_numbers(), count - i);
        vint index = vi_select(live, vi_load(queue->index + i), 0), depth = vi_load(queue->depth + i);
        vint id = vi_load(queue->id + i);
        live &= depths ? vi_greater(depth, vi_gather(depths, index * (int)sizeof *depths))
                       : v_not(vi_equal(depth, NO_DEPTH));
        if (kept == i && v_all(live)) {
            kept += LANES;
            continue;
        }
        vi_store_chosen(queue->index + kept, live, index);
        vi_store_chosen(queue->depth + kept, live, depth);
        kept += vi_store_chosen(queue->id + kept, live, id);
    }
    queue->count = kept;
}

static bool is_masked(const Canvas *canvas)
{
    return canvas->target->mask && !canvas->direct && canvas->instance->material->alpha_mode == ALPHA_MASK;
}

/* Takes out the samples that are hidden or beyond the tile, and moves those of short runs to the other queue.
 */
static void sift_runs(Canvas *canvas, int shortest)
{
    Fragments *runs = &canvas->runs, *singles = &canvas->fragments;
    const int32_t *depths = canvas->target->depth;
    int kept = 0, tie_loses = canvas->target->collect != NULL;
    bool ragged = (canvas->width | canvas->height) % BLOCK_SIZE;
    for (int i = 0, count = runs->count; i < count; i += LANES) {
        vint index = vi_load(runs->index + i), depth = vi_load(runs->depth + i), id = vi_load(runs->id + i);
        vmask live = v_not(vi_equal(depth, NO_DEPTH));
        if (ragged)
            live &= vi_less(TILE_X(index), canvas->width) & vi_less(TILE_Y(index), canvas->height);
        if (depths)
            live &= v_not(vi_less(depth, vi_load(depths + runs->index[i]) + tie_loses));
        if (__builtin_popcount(v_bits(live)) < shortest && v_any(live)) {
            vi_store_chosen(singles->index + singles->count, live, index);
            vi_store_chosen(singles->depth + singles->count, live, depth);
            add_fragments(canvas, vi_store_chosen(singles->id + singles->count, live, id));
            continue;
        }
        vi_store(runs->index + kept, index);
        vi_store(runs->depth + kept, vi_select(live, depth, NO_DEPTH));
        vi_store(runs->id + kept, id);
        kept += v_any(live) ? LANES : 0;
    }
    runs->count = kept;
}

static void flush(const Canvas *canvas, Fragments *queue, bool in_runs)
{
    const RasterTarget *target = canvas->target;
    if (queue->count == 0)
        return;
    queue->in_runs = in_runs;
    if (is_masked(canvas))
        target->mask(target, canvas->instance, queue);
    if (target->collect) {
        if (!in_runs)
            drop_hidden(queue, target->depth);
        target->collect(target, canvas->instance, queue);
    } else if (target->depth) {
        (in_runs ? keep_nearest_runs : keep_nearest)(queue, target->depth, target->ids);
    }
    queue->count = 0;
}

void flush_fragments(Canvas *canvas)
{
    flush(canvas, &canvas->fragments, false);
}

/* A mask costs as much for an empty lane as for a fragment, so it gets only runs that are nearly full. */
void flush_runs(Canvas *canvas)
{
    const RasterTarget *target = canvas->target;
    int shortest = target->collect && !target->takes_runs ? LANES + 1 : is_masked(canvas) ? LANES * 3 / 4 : 0;
    if (shortest || target->depth || (canvas->width | canvas->height) % BLOCK_SIZE)
        sift_runs(canvas, shortest);
    flush(canvas, &canvas->runs, true);
}
