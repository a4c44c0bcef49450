#include "base/path.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

bool is_same_file(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

bool is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool path_exists(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0;
}

char *path_join(Arena *arena, const char *folder, const char *name)
{
    if (!folder || !name)
        return NULL;
    bool needs_slash = *folder && *name && folder[strlen(folder) - 1] != '/';
    return arena_print(arena, "%s%s%s", folder, needs_slash ? "/" : "", name);
}

const char *path_file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

int path_stem_length(const char *path)
{
    const char *name = path_file_name(path);
    const char *dot = strrchr(name, '.');
    return dot && dot != name ? (int)(dot - path) : (int)strlen(path);
}

char *path_canonical(Arena *arena, const char *path)
{
    char *rest = arena_print(arena, "%s%s", *path == '/' ? "" : "./", path);
    char *place = rest ? arena_print(arena, "%s", *path == '/' ? "/" : "") : NULL;
    char *cursor = NULL;
    for (const char *part; place && (part = strtok_r(rest, "/", &cursor)); rest = NULL) {
        char resolved[PATH_MAX];
        char *next = path_join(arena, place, part);
        if (!next || realpath(next, resolved))
            place = next ? arena_print(arena, "%s", resolved) : NULL;
        else if (strcmp(part, "..") == 0 && strchr(place, '/')) /* out of a folder that is yet to be made */
            *strrchr(place, '/') = 0;
        else if (strcmp(part, ".") != 0)
            place = next;
    }
    return place;
}

char *path_beside(Arena *arena, const char *file, const char *name)
{
    const char *slash = strrchr(file, '/');
    int folder_length = slash && name[0] != '/' ? (int)(slash + 1 - file) : 0;
    return arena_print(arena, "%.*s%s", folder_length, file, name);
}

bool path_has_extension(const char *path, const char *extension)
{
    size_t length = strlen(path), tail = strlen(extension);
    return length >= tail && strcasecmp(path + length - tail, extension) == 0;
}
