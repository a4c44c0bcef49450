/* Whole files in and out. */
#pragma once

#include "base/path.h"

typedef struct Bytes {
    const uint8_t *data;
    size_t size;
} Bytes;

/* Reads a regular file; a pipe, a device or a folder is refused. A zero byte follows the data. */
bool file_read(Arena *arena, const char *path, Bytes *bytes);

/* The same in pieces. file_open() returns a descriptor for close(), or -1. file_read_next() reads `*size`
 * bytes, and lowers that if the file ends first. */
int file_open(Context *context, const char *path, size_t *size);
bool file_read_next(Context *context, int file, const char *path, void *data, size_t *size);

/* The file appears whole or not at all, and missing folders are made. "-" is standard output. */
bool file_write(Context *context, const char *path, Bytes bytes);
