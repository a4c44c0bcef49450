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
    for (int i = 0; i < runs->count; i += LANES) {
        int at = runs->index[i];
        vint depth = vi_load(runs->depth + i), old = vi_load(depths + at);
        vi_store(depths + at, vi_max(old, depth));
        if (ids) {
            vint id = vi_load(runs->id + i), old_id = vi_load(ids + at);
            vi_store(ids + at, vi_select(vi_greater(depth, old + ((id - old_id) >> 31)), id, old_id));
        }
    }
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

static void flush(const Canvas *canvas, Fragments *queue, bool in_runs)
{
    const RasterTarget *target = canvas->target;
    if (queue->count == 0)
        return;
    queue->in_runs = in_runs;
    if (target->mask && !canvas->direct && canvas->instance->material->alpha_mode == ALPHA_MASK)
        target->mask(target, canvas->instance, queue);
    if (target->collect && !in_runs)
        drop_hidden(queue, target->depth);
    if (target->collect)
        target->collect(target, canvas->instance, queue);
    else
        (in_runs ? keep_nearest_runs : keep_nearest)(queue, target->depth, target->ids);
    queue->count = 0;
}

void flush_fragments(Canvas *canvas)
{
    flush(canvas, &canvas->fragments, false);
}

void flush_runs(Canvas *canvas)
{
    flush(canvas, &canvas->runs, true);
}
