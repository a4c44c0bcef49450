#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE = 2 << 20 };

static void *allocate(Context *context, size_t size, bool huge_pages)
{
    size_t limit = context->desc.max_memory;
    size_t total = size + CACHE_LINE; /* the first line remembers the size */
    bool possible = size <= limit && size < SIZE_MAX / 2;
    if (!possible || atomic_fetch_add(&context->memory_used, total) + total > limit) {
        context->memory_used -= possible ? total : 0;
        record_failure(context, OMBRA_OUT_OF_MEMORY,
                       "needs more than the memory limit of %.4g MB (--max-memory)",
                       (double)limit / (1 << 20));
        return NULL;
    }
    void *start = NULL;
    if (posix_memalign(&start, huge_pages ? HUGE_PAGE : CACHE_LINE, total) != 0) {
        context->memory_used -= total;
        record_failure(context, OMBRA_OUT_OF_MEMORY, "out of memory, asking for %zu bytes", size);
        return NULL;
    }
#ifdef MADV_HUGEPAGE
    if (huge_pages)
        madvise(start, total / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
#endif
    *(size_t *)start = total;
    return (char *)start + CACHE_LINE;
}

void *memory_allocate(Context *context, size_t size)
{
    return allocate(context, size, size >= HUGE_PAGE - CACHE_LINE);
}

void *memory_allocate_sparse(Context *context, size_t size)
{
    return allocate(context, size, false);
}

void memory_free(Context *context, void *memory)
{
    if (!memory)
        return;
    void *start = (char *)memory - CACHE_LINE;
    context->memory_used -= *(size_t *)start;
    free(start);
}

void memory_discard(const void *bytes, size_t size)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE), before = -(uintptr_t)bytes % page;
    if (size >= before + page)
        madvise((char *)bytes + before, (size - before) / page * page, MADV_DONTNEED);
}

void *buffer_reserve(Buffer *buffer, size_t extra)
{
    if (!buffer->data || extra > buffer->capacity - buffer->size) {
        size_t capacity = extra < SIZE_MAX / 4 ? buffer->size + extra + buffer->capacity + 256 : SIZE_MAX;
        void *data = memory_allocate(buffer->context, capacity);
        if (!data)
            return NULL;
        if (buffer->data)
            memcpy(data, buffer->data, buffer->size);
        memory_free(buffer->context, buffer->data);
        buffer->data = data;
        buffer->capacity = capacity;
    }
    return (char *)buffer->data + buffer->size;
}

void *buffer_extend(Buffer *buffer, size_t extra)
{
    void *end = buffer_reserve(buffer, extra);
    if (end)
        buffer->size += extra;
    return end;
}

bool buffer_append(Buffer *buffer, const void *bytes, size_t size)
{
    void *end = buffer_extend(buffer, size);
    if (end && size)
        memcpy(end, bytes, size);
    return end != NULL;
}

bool buffer_print(Buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t length = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *end = buffer_reserve(buffer, length + 1);
    if (!end)
        return false;
    va_start(arguments, format);
    vsnprintf(end, length + 1, format, arguments);
    va_end(arguments);
    buffer->size += length;
    return true;
}

void buffer_free(Buffer *buffer)
{
    memory_free(buffer->context, buffer->data);
    *buffer = (Buffer){.context = buffer->context};
}
