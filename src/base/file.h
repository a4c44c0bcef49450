/* Whole files in and out, and the paths that name them. */
#pragma once

#include "base/arena.h"

typedef struct Bytes {
    const uint8_t *data;
    size_t size;
} Bytes;

/* Reads a regular file; a pipe, a device or a folder is refused. A zero byte follows the data. */
bool file_read(Arena *arena, const char *path, Bytes *bytes);

/* The file appears whole or not at all, and missing folders are made. "-" is standard output. */
bool file_write(Context *context, const char *path, Bytes bytes);

/* `name` as seen from the folder that holds `file`; an absolute name stays as it is. */
char *path_beside(Arena *arena, const char *file, const char *name);

/* Whether the path ends with `extension` (".png"), in any letter case. */
bool path_has_extension(const char *path, const char *extension);
