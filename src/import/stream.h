/* A file read a window at a time, so that a large one is never in memory whole. */
#pragma once

#include "base/file.h"

typedef struct Stream {
    Context *context;
    const char *path;
    const char *at, *end; /* read from the file, and not yet consumed */
    size_t unread;
    int file;
    Buffer window;
} Stream;

bool stream_open(Context *context, const char *path, Stream *stream);
void stream_close(Stream *stream);

/* Needs no closing. */
static inline Stream stream_of_bytes(Context *context, const char *path, Bytes bytes)
{
    const char *text = (const char *)bytes.data;
    return (Stream){.context = context, .path = path, .at = text, .end = text + bytes.size, .file = -1};
}

/* Reads until `wanted` bytes are ready or the file ends, which is no failure. Ready bytes may move, and a
 * zero follows them. */
bool stream_fill(Stream *stream, size_t wanted);

static inline size_t stream_ready(const Stream *stream)
{
    return (size_t)(stream->end - stream->at);
}

static inline size_t stream_left(const Stream *stream)
{
    return stream_ready(stream) + stream->unread;
}

/* Makes `size` bytes ready, or fails because the file is cut short. */
bool stream_require(Stream *stream, size_t size);

/* Consumes `size` bytes. NULL, with the cause recorded, if the file has fewer. */
static inline const char *stream_take(Stream *stream, size_t size)
{
    if (stream_ready(stream) < size && !stream_require(stream, size))
        return NULL;
    stream->at += size;
    return stream->at - size;
}
