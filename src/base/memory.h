/* The heap, counted against the context's limit. Every allocation in the library comes through here. */
#pragma once

#include "base/context.h"

enum { CACHE_LINE = 64 };

/* Not cleared, and aligned to a cache line. On failure it records why and returns NULL. */
void *memory_allocate(Context *context, size_t size);
void memory_free(Context *context, void *memory);

/* For memory that may stay mostly untouched: it gets no huge pages, which are resident whole. */
void *memory_allocate_sparse(Context *context, size_t size);

/* Hands the system the pages of bytes that will not be read again, and cannot be freed by themselves. */
void memory_discard(const void *bytes, size_t size);

/* Bytes that grow at the end: a list of any one type, or text. Starts as (Buffer){context}. */
typedef struct Buffer {
    Context *context;
    void *data;
    size_t size, capacity;
} Buffer;

/* Makes room for `extra` more bytes, which may move the data, and returns where they go. */
void *buffer_reserve(Buffer *buffer, size_t extra);

/* The same, and counts them in `size`. */
void *buffer_extend(Buffer *buffer, size_t extra);

bool buffer_append(Buffer *buffer, const void *bytes, size_t size);

/* Appends text, and keeps a terminating zero after `size`. */
bool buffer_print(Buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);

void buffer_free(Buffer *buffer);
