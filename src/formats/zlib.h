/* The zlib format (RFC 1950) around deflate (RFC 1951), as PNG uses it. */
#pragma once

#include "base/file.h"
#include "simd/dispatch.h"

enum {
    INFLATE_SLACK = 320, /* bytes after the output that inflating may scribble on */
    DEFLATE_SLACK = 64,
    DEFLATE_MAX_RATIO = 1032 /* two bits can stand for 258 bytes, and no more */
};

/* Fills exactly `size` bytes, and verifies the checksum. Returns NULL, or what is wrong with the stream. */
typedef const char *ZlibInflate(Bytes stream, uint8_t *out, size_t size);
DECLARE_VARIANTS(ZlibInflate, zlib_inflate);

/* Filtered rows, made on demand so that they are compressed while they are in the cache. */
typedef struct RowSource {
    size_t row_size, rows;
    size_t pixel_size; /* 1 to 4 bytes */
    /* Called from any thread. It may write DEFLATE_SLACK bytes past the row. */
    void (*make_row)(const struct RowSource *source, size_t y, uint8_t *out);
    const uint8_t *data;
} RowSource;

/* Compresses in parallel. The result is the same for every thread count and instruction set. */
typedef bool ZlibDeflate(Arena *arena, const RowSource *source, Bytes *stream);
DECLARE_VARIANTS(ZlibDeflate, zlib_deflate);
