#include "import/stream.h"

#include <string.h>
#include <unistd.h>

#include "math/scalar.h"

enum { SMALLEST_READ = 256 << 10 };

bool stream_open(Context *context, const char *path, Stream *stream)
{
    *stream = stream_of_bytes(context, path, (Bytes){(const uint8_t *)"", 0});
    stream->window.context = context;
    stream->file = file_open(context, path, &stream->unread);
    return stream->file >= 0;
}

void stream_close(Stream *stream)
{
    if (stream->file >= 0)
        close(stream->file);
    buffer_free(&stream->window);
}

bool stream_fill(Stream *stream, size_t wanted)
{
    size_t kept = stream_ready(stream);
    if (kept >= wanted || stream->unread == 0)
        return true;
    size_t asked = size_min(wanted - kept + SMALLEST_READ, stream->unread), got = asked;
    if (kept)
        memmove(stream->window.data, stream->at, kept);
    stream->window.size = kept;
    char *room = buffer_reserve(&stream->window, asked + 1);
    if (!room || !file_read_next(stream->context, stream->file, stream->path, room, &got))
        return false;
    stream->unread = got < asked ? 0 : stream->unread - got;
    stream->at = stream->window.data;
    stream->end = room + got;
    room[got] = 0;
    return context_alive(stream->context);
}

bool stream_require(Stream *stream, size_t size)
{
    if (size <= stream_left(stream) && !stream_fill(stream, size))
        return false;
    return size <= stream_ready(stream) || fail(stream->context, "%s: the file is cut short", stream->path);
}
