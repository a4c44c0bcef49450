#include "base/prefault.h"

#include "base/jobs.h"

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
