/* The zlib format (RFC 1950) around deflate (RFC 1951), as PNG uses it. */
#pragma once

#include "base/file.h"

enum {
    INFLATE_SLACK = 320,     /* bytes after the output that inflating may scribble on */
    DEFLATE_MAX_RATIO = 1032 /* two bits can stand for 258 bytes, and no more */
};

/* Fills exactly `size` bytes, and verifies the checksum. Returns NULL, or what is wrong with the stream. */
const char *zlib_inflate(const Context *context, Bytes stream, uint8_t *out, size_t size);

/* Compresses filtered rows of `pixel_size` (1 to 4) bytes a pixel, in parallel. The result is the same for
 * every thread count and instruction set. */
bool zlib_deflate(Arena *arena, Bytes data, size_t pixel_size, Bytes *stream);
