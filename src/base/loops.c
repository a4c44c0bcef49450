/* Loops built on parallel_for(). */
#include "base/jobs.h"

typedef struct UnevenLoop {
    JobSize *size;
    Job *job;
    void *data;
    size_t largest_shared;
} UnevenLoop;

static void run_if_small(void *data, size_t index, int worker)
{
    const UnevenLoop *loop = data;
    if (loop->size(loop->data, index) <= loop->largest_shared)
        loop->job(loop->data, index, worker);
}

bool parallel_for_uneven(Context *context, size_t count, JobSize *size, Job *job, void *data)
{
    size_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += size(data, i);
    UnevenLoop loop = {size, job, data, total / (size_t)context->desc.threads};
    for (size_t i = 0; i < count; i++)
        if (size(data, i) > loop.largest_shared && context_alive(context))
            job(data, i, 0);
    return parallel_for(context, count, run_if_small, &loop);
}

enum { SMALLEST_PAGE = 4 << 10, PIECE = 2 << 20 };

static void touch_piece(void *memory, size_t piece, int worker)
{
    (void)worker;
    for (size_t at = 0; at < PIECE; at += SMALLEST_PAGE)
        ((char *)memory)[piece * PIECE + at] = 0;
}

void *prefault(Context *context, void *memory, size_t size)
{
    if (memory && size / PIECE >= 2)
        parallel_for(context, size / PIECE, touch_piece, memory);
    return memory;
}
