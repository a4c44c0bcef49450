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

static void drop_hidden(Fragments *queue, const int32_t *depths)
{
    int kept = 0;
    for (int i = 0; i < queue->count; i++) {
        queue->index[kept] = queue->index[i];
        queue->depth[kept] = queue->depth[i];
        queue->id[kept] = queue->id[i];
        kept += depths ? queue->depth[i] > depths[queue->index[i]] : queue->depth[i] != NO_DEPTH;
    }
    queue->count = kept;
}

void flush_fragments(Canvas *canvas)
{
    const RasterTarget *target = canvas->target;
    Fragments *queue = &canvas->fragments;
    if (queue->count == 0)
        return;
    if (target->mask && !canvas->direct && canvas->instance->material->alpha_mode == ALPHA_MASK)
        target->mask(target, canvas->instance, queue);
    if (target->collect) {
        drop_hidden(queue, target->depth);
        target->collect(target, canvas->instance, queue);
    } else {
        keep_nearest(queue, target->depth, target->ids);
    }
    queue->count = 0;
}
