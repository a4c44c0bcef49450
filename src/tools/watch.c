/* Watching by stat(), which works on every file system and survives editors that save by renaming. */
#include <sys/stat.h>
#include <time.h>

#include "tools/takes.h"
#include "tools/warning_log.h"

typedef struct Watched {
    const char *path;
    uint64_t stamp;
} Watched;

struct ombra_watch {
    Arena arena;
    Buffer files; /* of Watched */
    double created;
    bool stale; /* a file changed between the watch's creation and its first stamp */
};

/* A step of FNV-1a. */
static uint64_t mix_in(uint64_t hash, int64_t fact)
{
    return (hash ^ (uint64_t)fact) * 0x100000001b3u;
}

static uint64_t mix_in_text(uint64_t hash, const char *text)
{
    for (; *text; text++)
        hash = mix_in(hash, *text);
    return mix_in(hash, 0);
}

/* Not the folder's own time, which every output written there would change. */
static uint64_t stamp_folder(Context *context, const char *path)
{
    Arena arena = {.context = context};
    WarningLog log;
    warning_log_mute(&log, context);
    Names names;
    uint64_t stamp = 1;
    if (inputs_list(&arena, path, INPUT_SCENES | INPUT_MODELS, &names))
        for (size_t i = 0; i < names.count; i++)
            stamp = mix_in_text(stamp, names.items[i]);
    else
        context_finish(context, NULL); /* whoever reads the folder reports it */
    warning_log_end(&log);
    arena_free(&arena);
    return stamp;
}

static double seconds_of(struct timespec time)
{
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static double wall_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return seconds_of(now);
}

static uint64_t stamp_file(Context *context, const char *path, double *changed)
{
    struct stat status;
    *changed = 0;
    if (stat(path, &status) != 0)
        return 0;
    if (S_ISDIR(status.st_mode))
        return stamp_folder(context, path);
    *changed = seconds_of(status.st_ctim);
    uint64_t stamp = mix_in(mix_in(1, (int64_t)status.st_ino), status.st_size);
    return mix_in(mix_in(stamp, status.st_ctim.tv_sec), status.st_ctim.tv_nsec);
}

ombra_watch *ombra_watch_create(ombra_context *context, ombra_error *error)
{
    ombra_watch *watch = memory_allocate(context, sizeof *watch);
    if (watch)
        *watch = (ombra_watch){.arena.context = context, .files.context = context, .created = wall_seconds()};
    context_finish(context, error);
    return watch;
}

void ombra_watch_destroy(ombra_watch *watch)
{
    if (!watch)
        return;
    buffer_free(&watch->files);
    arena_free(&watch->arena);
    memory_free(watch->arena.context, watch);
}

void ombra_watch_add(void *watch, const char *path)
{
    ombra_watch *self = watch;
    double changed;
    Watched file = {arena_print(&self->arena, "%s", path), stamp_file(self->arena.context, path, &changed)};
    self->stale |= changed >= self->created && changed <= wall_seconds();
    if (file.path)
        buffer_append(&self->files, &file, sizeof file);
}

bool ombra_watch_changed(ombra_watch *watch)
{
    const Watched *files = watch->files.data;
    double changed;
    for (size_t i = 0; !watch->stale && i < watch->files.size / sizeof *files; i++)
        watch->stale = stamp_file(watch->arena.context, files[i].path, &changed) != files[i].stamp;
    return watch->stale;
}
