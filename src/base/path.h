/* The names of files: their parts, and what they lead to. */
#pragma once

#include "base/arena.h"

/* These follow links. */
bool path_exists(const char *path);
bool is_folder(const char *path);
bool is_same_file(const char *a, const char *b);

/* `name` as seen from the folder that holds `file`; an absolute name stays as it is. */
char *path_beside(Arena *arena, const char *file, const char *name);

/* Whether the path ends with `extension` (".png"), in any letter case. */
bool path_has_extension(const char *path, const char *extension);

/* NULL if either part is, so that one check serves a chain of these. */
char *path_join(Arena *arena, const char *folder, const char *name);

/* What follows the last slash. */
const char *path_file_name(const char *path);

/* The length of the path without its extension. */
int path_stem_length(const char *path);

/* One spelling for each place: absolute, with links resolved as far as the path exists. */
char *path_canonical(Arena *arena, const char *path);
