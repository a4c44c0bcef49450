/* The files below a folder, and the parts of their names. */
#pragma once

#include "base/file.h"

typedef struct Names {
    const char **items;
    size_t count;
} Names;

bool is_folder(const char *path);
bool path_exists(const char *path);

/* Everything but folders at any depth, as paths from `folder`, sorted by bytes. Names that begin with a dot
 * are left out. A link to a folder is not followed, and is a warning. */
bool folder_list(Arena *arena, const char *folder, Names *files);

void names_sort(Names names);

/* Where `name` is in sorted names, or would go. */
size_t names_lower_bound(Names sorted, const char *name);
bool names_contain(Names sorted, const char *name);

/* NULL if either part is, so that one check serves a chain of these. */
char *path_join(Arena *arena, const char *folder, const char *name);

/* What follows the last slash. */
const char *path_file_name(const char *path);

/* The length of the path without its extension. */
int path_stem_length(const char *path);

/* One spelling for each place: absolute, with links resolved as far as the path exists. */
char *path_canonical(Arena *arena, const char *path);
