/* The files below a folder. */
#pragma once

#include "base/file.h"

typedef struct Names {
    const char **items;
    size_t count;
} Names;

/* Everything but folders at any depth, as paths from `folder`, sorted by bytes. Names that begin with a dot
 * are left out. A link to a folder is not followed, and is a warning. */
bool folder_list(Arena *arena, const char *folder, Names *files);

void names_sort(Names names);

/* Where `name` is in sorted names, or would go. */
size_t names_lower_bound(Names sorted, const char *name);
bool names_contain(Names sorted, const char *name);
