#include "tools/folder.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void names_sort(Names names)
{
    if (names.count > 1)
        qsort(names.items, names.count, sizeof(const char *), compare_names);
}

size_t names_lower_bound(Names sorted, const char *name)
{
    size_t low = 0;
    for (size_t high = sorted.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (strcmp(sorted.items[middle], name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool names_contain(Names sorted, const char *name)
{
    size_t place = names_lower_bound(sorted, name);
    return place < sorted.count && strcmp(sorted.items[place], name) == 0;
}

typedef struct Walk {
    Arena *arena;
    const char *root;
    Buffer folders, files; /* of paths from the root */
} Walk;

static bool add_entry(Walk *walk, const char *folder, const char *name)
{
    const char *relative = path_join(walk->arena, folder, name);
    const char *path = path_join(walk->arena, walk->root, relative);
    struct stat status;
    if (!path)
        return false;
    if (lstat(path, &status) != 0)
        return errno == ENOENT || fail(walk->arena->context, "%s: %s", path, strerror(errno));
    if (S_ISLNK(status.st_mode) && is_folder(path)) {
        warn(walk->arena->context, "%s: a link to a folder is not followed", path);
        return true;
    }
    return buffer_append(S_ISDIR(status.st_mode) ? &walk->folders : &walk->files, &relative, sizeof relative);
}

static bool add_entries(Walk *walk, const char *folder)
{
    const char *path = path_join(walk->arena, walk->root, folder);
    DIR *stream = path ? opendir(path) : NULL;
    if (!stream)
        return path && fail(walk->arena->context, "%s: %s", path, strerror(errno));
    bool ok = true;
    for (const struct dirent *entry; ok && (errno = 0, entry = readdir(stream));)
        ok = entry->d_name[0] == '.' || add_entry(walk, folder, entry->d_name);
    ok = ok && (errno == 0 || fail(walk->arena->context, "%s: %s", path, strerror(errno)));
    closedir(stream);
    return ok;
}

bool folder_list(Arena *arena, const char *folder, Names *files)
{
    Walk walk = {arena, folder, {.context = arena->context}, {.context = arena->context}};
    bool ok = add_entries(&walk, "");
    for (size_t i = 0; ok && i < walk.folders.size / sizeof(const char *); i++)
        ok = add_entries(&walk, ((const char **)walk.folders.data)[i]);
    files->items = ok ? arena_copy(arena, walk.files.data, walk.files.size) : NULL;
    files->count = files->items ? walk.files.size / sizeof(const char *) : 0;
    names_sort(*files);
    buffer_free(&walk.folders);
    buffer_free(&walk.files);
    return files->items && context_alive(arena->context);
}
