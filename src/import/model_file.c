#include "import/model_file.h"

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

enum { DEEPEST_NAME = 64 }; /* folders; each shorter end of a name is searched for too */

static bool gltf_read_whole(const ModelSource *source, Stream *stream, Model *model)
{
    return stream_fill(stream, stream_left(stream)) &&
           gltf_read(source, (Bytes){(const uint8_t *)stream->at, stream_ready(stream)}, model);
}

typedef struct ModelFormat {
    const char *extension;
    bool (*read)(const ModelSource *source, Stream *stream, Model *model);
} ModelFormat;

static const ModelFormat FORMATS[] = {
    {".gltf", gltf_read_whole}, {".glb", gltf_read_whole}, {".obj", obj_read},
    {".stl", stl_read},         {".ply", ply_read},
};

static const ModelFormat *find_format(const char *path)
{
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++)
        if (path_has_extension(path, FORMATS[i].extension))
            return &FORMATS[i];
    return NULL;
}

bool is_model_path(const char *path)
{
    return find_format(path) != NULL;
}

static bool note_file(const ModelSource *source, const char *path)
{
    if (!source->files_read)
        return true;
    const char *copy = arena_print(source->arena, "%s", path);
    return copy && buffer_append(source->files_read, (const void *)&copy, sizeof copy);
}

bool model_read(const ModelSource *source, Model *model)
{
    static const char LFS_POINTER[] = "version https://git-lfs";
    Context *context = source->arena->context;
    const ModelFormat *format = find_format(source->path);
    if (!format)
        return fail(context, "%s: not a model file (.gltf, .glb, .obj, .stl or .ply)", source->path);
    *model = (Model){0};
    Stream stream;
    if (!note_file(source, source->path) || !stream_open(context, source->path, &stream))
        return false;
    bool ok = stream_fill(&stream, sizeof LFS_POINTER);
    if (ok && strncmp(stream.at, LFS_POINTER, strlen(LFS_POINTER)) == 0)
        ok = fail(context, "%s: a Git LFS pointer, not the model; run `git lfs pull`", source->path);
    ok = ok && format->read(source, &stream, model);
    stream_close(&stream);
    return ok;
}

/* The search for one file that a model names. */
typedef struct Search {
    const ModelSource *source;
    char name[PATH_MAX];   /* with forward slashes */
    char folder[PATH_MAX]; /* the model's */
    char path[PATH_MAX];   /* the result, links resolved */
    bool forbidden;        /* the file exists, but where the model may not read */
    bool ambiguous;        /* several names differ from it only in letter case */
} Search;

/* Folder 0 is the model's own, and the rest are the allowed ones. */
static const char *permitted_folder(const Search *search, size_t index)
{
    return index == 0 ? search->folder : search->source->allowed_folders[index - 1];
}

static bool is_permitted(const Search *search, const char *resolved)
{
    for (size_t i = 0; i <= search->source->allowed_count; i++) {
        char folder[PATH_MAX];
        if (!realpath(permitted_folder(search, i), folder))
            continue;
        size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
        if (strncmp(resolved, folder, length) == 0 && resolved[length] == '/')
            return true;
    }
    return false;
}

/* Gives the last name in `path`, which starts at `name`, the letter case that it has in its folder. */
static bool match_letter_case(Search *search, char *path, char *name)
{
    name[-1] = 0;
    DIR *folder = opendir(*path ? path : "/");
    name[-1] = '/';
    if (!folder)
        return false;
    int matches = 0;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (strcasecmp(entry->d_name, name) == 0) {
            memcpy(name, entry->d_name, strlen(name) + 1);
            matches++;
        }
    }
    closedir(folder);
    search->ambiguous |= matches > 1;
    return matches == 1;
}

/* Whether `name` in `folder`, in any letter case, is a file that the model may read. */
static bool try_name(Search *search, const char *folder, const char *name)
{
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s/%s", folder, name) >= (int)sizeof path)
        return false;
    struct stat status;
    for (char *part = path + strlen(folder) + 1, *slash = part; slash;) {
        slash = strchr(part, '/');
        if (slash)
            *slash = 0;
        if (lstat(path, &status) != 0 && !match_letter_case(search, path, part))
            return false;
        if (slash) {
            *slash = '/';
            part = slash + 1;
        }
    }
    if (!realpath(path, search->path) || stat(search->path, &status) != 0 || S_ISDIR(status.st_mode))
        return false;
    bool permitted = is_permitted(search, search->path);
    search->forbidden |= !permitted;
    return permitted;
}

/* The name as it stands, and then ever shorter ends of it in each permitted folder: exporters leave paths
 * from the artist's machine. */
static bool find_file(Search *search, const ModelSource *source, const char *name)
{
    *search = (Search){.source = source};
    const char *last_slash = strrchr(source->path, '/');
    snprintf(search->folder, sizeof search->folder, "%.*s.",
             last_slash ? (int)(last_slash + 1 - source->path) : 0, source->path);
    if (snprintf(search->name, sizeof search->name, "%s", name) >= (int)sizeof search->name)
        return false;
    int depth = 0;
    for (char *at = search->name; (at = strpbrk(at, "/\\")); depth++)
        *at++ = '/';
    if (depth > DEEPEST_NAME)
        return false;
    if (search->name[0] == '/' && try_name(search, "", search->name + 1))
        return true;
    for (const char *rest = search->name; *rest && !search->ambiguous; rest += strcspn(rest, "/")) {
        rest += strspn(rest, "/");
        if (rest > search->name && (strncmp(rest, "./", 2) == 0 || strncmp(rest, "../", 3) == 0))
            continue;
        for (size_t i = 0; i <= source->allowed_count; i++)
            if (try_name(search, permitted_folder(search, i), rest))
                return true;
    }
    return false;
}

bool model_has_named(const ModelSource *source, const char *name)
{
    Search search;
    return find_file(&search, source, name);
}

bool model_read_named(const ModelSource *source, Arena *arena, const char *name, Need need, Bytes *bytes)
{
    Context *context = arena->context;
    Search search;
    *bytes = (Bytes){0};
    if (find_file(&search, source, name))
        return note_file(source, search.path) && file_read(arena, search.path, bytes);
    const char *expected = path_beside(arena, source->path, search.name);
    if (!expected || !note_file(source, expected))
        return false;
    if (search.forbidden)
        return fail(context, "%s: \"%.400s\" lies outside the model's folder; --allow DIR lets it be read",
                    source->path, name);
    if (search.ambiguous)
        return fail(context, "%s: \"%.400s\" could be any of several files that differ only in letter case",
                    source->path, name);
    bool elsewhere = search.name[0] == '/' || strchr(search.name, ':') || strstr(search.name, "../");
    const char *hint = elsewhere ? " in the model's folder; --allow DIR adds a folder to look in" : "";
    if (need == FILE_REQUIRED)
        return fail(context, "%s: cannot find \"%.400s\"%s", source->path, name, hint);
    warn(context, "%s: cannot find \"%.400s\"%s", source->path, name, hint);
    return true;
}
