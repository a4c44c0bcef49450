#include "import/scene_file.h"

#include <string.h>
#include <strings.h>

#include "import/model_file.h"

enum { MOST_DOCUMENTS = 64 };

static const Json *top_setting(const Json *document, const char *name)
{
    for (uint32_t i = 0; document->type == JSON_OBJECT && i < document->count; i++)
        if (strcasecmp(document->items[i].key, name) == 0)
            return &document->items[i];
    return NULL;
}

static const Json *read_document(SceneSource *source, const char *path, const char *text)
{
    Context *context = source->arena.context;
    Arena scratch = {.context = context};
    Bytes bytes = {(const uint8_t *)text, text ? strlen(text) : 0};
    bool read = text || assets_read_file(&source->assets, &scratch, path, &bytes);
    const Json *document = read ? json_parse(&source->arena, path, bytes) : NULL;
    arena_free(&scratch);
    /* This comes before all other checks, since a newer file may well have settings that are unknown here. */
    const Json *version = document ? top_setting(document, "version") : NULL;
    if (!version || version->type != JSON_NUMBER || version->number <= 1)
        return document;
    json_record_failure(context, version,
                        "the file is version %g, and ombra " OMBRA_VERSION
                        " reads only version 1; it needs a newer ombra",
                        version->number);
    return NULL;
}

static bool read_documents(SceneSource *source, const char *path, const char *text)
{
    Context *context = source->arena.context;
    source->documents = ARENA_NEW(&source->arena, const Json *, MOST_DOCUMENTS);
    path = arena_print(&source->arena, "%s", path);
    for (const Json *extends = NULL; source->documents && path; text = NULL) {
        const Json *document = read_document(source, path, text);
        if (!document && extends)
            failure_add_place(context, "%s:%u:%u: extends", extends->file, extends->line, extends->column);
        if (!document)
            return false;
        source->documents[source->document_count++] = document;
        extends = top_setting(document, "extends");
        if (!extends || extends->type != JSON_STRING || !extends->string[0])
            return true; /* merging refuses a wrong one */
        path = path_beside(&source->arena, path, extends->string);
        for (size_t i = 0; path && i < source->document_count; i++)
            if (is_same_file(path, source->documents[i]->file))
                return json_fail(context, extends, "extends: a cycle: %s extends itself",
                                 source->documents[i]->file);
        if (source->document_count == MOST_DOCUMENTS)
            return json_fail(context, extends, "extends: the chain is past the limit of %d files",
                             MOST_DOCUMENTS);
    }
    return false;
}

static bool merge_changes(const SceneSource *source, const Buffer *changes, SettingTree *tree)
{
    const ombra_scene_desc *desc = &source->desc;
    if (desc->width || desc->height) {
        const char *size = arena_print(tree->arena, "output.size=[%d, %d]", desc->width, desc->height);
        if (!size || !tree_assign(tree, size))
            return false;
    }
    if ((desc->transparent && !tree_assign(tree, "output.background=transparent")) ||
        (desc->sky && !tree_set(tree, "sky.image", (Json){.type = JSON_STRING, .string = desc->sky})))
        return false;
    const char *text = changes->data;
    for (size_t at = 0; at < changes->size; at += strlen(text + at) + 1)
        if (!tree_assign(tree, text + at))
            return false;
    return true;
}

static bool merge_settings(const SceneSource *source, const ombra_shot *shot, const Buffer *changes,
                           SettingTree *tree)
{
    /* What a file expects holds for its own picture only. */
    for (size_t i = source->document_count; i-- > 0;)
        if (!tree_merge(tree, source->documents[i]) || (i > 0 && !tree_assign(tree, "expect=null")))
            return false;
    if ((source->studio && !studio_add(source->studio, tree)) || !merge_changes(source, changes, tree))
        return false;
    /* The changes may alter the shot, and they also win over it. */
    return !shot || (shot_apply(tree_entry(tree, node_member(tree->root, "shots"), shot->name), tree) &&
                     merge_changes(source, changes, tree));
}

static void free_build(Build *build)
{
    if (build) {
        arena_free(&build->arena);
        memory_free(build->context, build);
    }
}

static void tell_files(SceneSource *source)
{
    const char *const *paths = (const char *const *)source->assets.files_read.data;
    for (; source->files_told < source->assets.files_read.size / sizeof *paths; source->files_told++)
        if (source->desc.file_read)
            source->desc.file_read(source->desc.user, paths[source->files_told]);
}

typedef enum Occasion { ON_MEASURE, ON_OPEN, ON_SHOT, ON_TURN, ON_CHANGE } Occasion;

static bool make_build(SceneSource *source, Build *build, const ombra_shot *shot, const Buffer *changes,
                       Occasion occasion)
{
    if (!tree_start(&build->tree, &build->arena, &SCENE_SETTINGS) ||
        !merge_settings(source, shot, changes, &build->tree) ||
        (occasion == ON_MEASURE && !tree_assign(&build->tree, "objects.ground=null")) ||
        (occasion == ON_OPEN && !shots_read(&build->tree, source)) || !build_scene(build))
        return false;
    /* A scene with shots may hold settings that only some of them put to use. */
    bool as_rendered = occasion == ON_SHOT || (occasion == ON_OPEN && source->shot_count == 0);
    return !as_rendered || build_advise(build, &source->warned);
}

static bool rebuild(SceneSource *source, const ombra_shot *shot, const Buffer *changes, Occasion occasion)
{
    Context *context = source->arena.context;
    Build *build = memory_allocate(context, sizeof *build);
    if (!build)
        return false;
    *build = (Build){.arena = {.context = context}, .context = context, .assets = &source->assets};
    if (occasion == ON_TURN && source->scene.has_outline)
        build->known_outline = &source->scene.outline;
    if (!make_build(source, build, shot, changes, occasion)) {
        free_build(build);
        return false;
    }
    free_build(source->build);
    source->build = build;
    source->shot = shot;
    build->scene.revision = source->scene.revision + 1;
    source->scene = build->scene;
    return true;
}

static bool copy_desc(SceneSource *source, const ombra_scene_desc *desc)
{
    Arena *arena = &source->arena;
    source->desc = (ombra_scene_desc){.sky = desc->sky ? arena_print(arena, "%s", desc->sky) : NULL,
                                      .width = desc->width,
                                      .height = desc->height,
                                      .transparent = desc->transparent,
                                      .file_read = desc->file_read,
                                      .user = desc->user};
    const char **folders = ARENA_NEW(arena, const char *, desc->allowed_folder_count);
    for (size_t i = 0; folders && i < desc->allowed_folder_count; i++) {
        folders[i] = arena_print(arena, "%s", desc->allowed_folders[i]);
        if (!is_folder(desc->allowed_folders[i]))
            warn(arena->context, "--allow %s has no effect: there is no such folder",
                 desc->allowed_folders[i]);
    }
    source->assets.allowed_folders = folders;
    source->assets.allowed_count = desc->allowed_folder_count;
    for (size_t i = 0; i < desc->setting_count; i++)
        buffer_append(&source->changes, desc->settings[i], strlen(desc->settings[i]) + 1);
    return context_alive(arena->context);
}

/* The ground is sized by a first build without it. */
static bool open_studio(SceneSource *source, const char *path, const ombra_studio_desc *options)
{
    Studio *studio = source->studio = ARENA_NEW(&source->arena, Studio, 1);
    if (!studio || !studio_start(studio, &source->arena, path, options) ||
        !rebuild(source, NULL, &source->changes, options->ground ? ON_MEASURE : ON_OPEN) ||
        !studio_measure(studio, &source->scene, source->arena.context))
        return false;
    return (!options->ground && studio->brightness == 1) || rebuild(source, NULL, &source->changes, ON_OPEN);
}

static bool open_scene_file(SceneSource *source, const char *path, const char *text,
                            const ombra_studio_desc *options)
{
    Context *context = source->arena.context;
    if (!read_documents(source, path, text)) {
        const char *dot = strrchr(path, '.');
        if (!text && source->document_count == 0 && path_exists(path) && dot && !strchr(dot, '/') &&
            strncasecmp(dot, ".json", 5) != 0)
            failure_add_place(
                context,
                "a %s file is not a glTF, GLB, OBJ, STL or PLY model, so it was read as a scene file", dot);
        return false;
    }
    if (studio_options_given(options))
        warn(context,
             "%s: the studio's options have no effect on a scene file; use --set, as in camera.azimuth=90",
             path);
    return rebuild(source, NULL, &source->changes, ON_OPEN);
}

bool source_open(SceneSource *source, Context *context, const char *path, const char *text,
                 const ombra_scene_desc *desc)
{
    *source = (SceneSource){.arena = {.context = context},
                            .assets = {.arena = &source->arena,
                                       .cache = {.arena = &source->arena},
                                       .files_read = {.context = context}},
                            .changes = {.context = context},
                            .warned = {.arena = &source->arena}};
    bool ok = copy_desc(source, desc) &&
              (!text && is_model_path(path) ? open_studio(source, path, &desc->studio)
                                            : open_scene_file(source, path, text, &desc->studio));
    tell_files(source);
    return ok;
}

void source_close(SceneSource *source)
{
    free_build(source->build);
    buffer_free(&source->changes);
    buffer_free(&source->assets.files_read);
    arena_free(&source->arena);
}

static bool is_plain_value(const char *text)
{
    return !strchr(text, '{') && !strstr(text, "null");
}

/* One plain value leaves nothing of another at its path, so changing a setting in every frame piles nothing
 * up. */
static bool supersedes(const char *later, const char *earlier)
{
    size_t length = assignment_path_length(later);
    return later[length] && strncmp(later, earlier, length + 1) == 0 && is_plain_value(later + length) &&
           is_plain_value(earlier + length);
}

bool source_set(SceneSource *source, const char *assignment)
{
    Context *context = source->arena.context;
    if (strncasecmp(assignment, "shots", 5) == 0)
        return fail(context, "%s: shots cannot be changed once the scene is loaded", assignment);
    Buffer changes = {.context = context};
    const char *text = source->changes.data;
    for (size_t at = 0; at < source->changes.size; at += strlen(text + at) + 1)
        if (!supersedes(assignment, text + at))
            buffer_append(&changes, text + at, strlen(text + at) + 1);
    bool ok = buffer_append(&changes, assignment, strlen(assignment) + 1) && context_alive(context) &&
              rebuild(source, source->shot, &changes, ON_CHANGE);
    buffer_free(ok ? &source->changes : &changes);
    if (ok)
        source->changes = changes;
    tell_files(source);
    return ok;
}

bool source_select_shot(SceneSource *source, const ombra_shot *shot)
{
    if (shot && ((uintptr_t)shot - (uintptr_t)source->shots) / sizeof *shot >= source->shot_count)
        return fail(source->arena.context, "shot: it is not one of this scene's");
    if (!shot && source->shot_count == 0)
        return true;
    bool ok = rebuild(source, shot, &source->changes, ON_SHOT);
    tell_files(source);
    return ok;
}

bool source_turn(SceneSource *source, int frame)
{
    Studio *studio = source->studio;
    if (!studio || !studio->options.turntable || studio->frame == frame)
        return true;
    int before = studio->frame;
    studio->frame = frame;
    if (rebuild(source, source->shot, &source->changes, ON_TURN))
        return true;
    studio->frame = before;
    return false;
}
