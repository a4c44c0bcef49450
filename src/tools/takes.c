#include "tools/takes.h"

#include <fnmatch.h>
#include <math.h>
#include <string.h>

#include "api/scene.h"
#include "import/scene_file.h"

static const double DEFAULT_FPS = 30;

static bool has_any_extension(const char *path, const char *const *extensions)
{
    while (*extensions && !path_has_extension(path, *extensions))
        extensions++;
    return *extensions != NULL;
}

bool inputs_list(Arena *arena, const char *folder, unsigned kinds, Names *names)
{
    static const char *const IMAGES[] = {".png", ".jpg", ".jpeg", ".hdr", ".pfm", NULL};
    static const char *const OTHER_MODELS[] = {
        ".3dm",  ".3ds",  ".3mf",  ".abc", ".amf", ".blend", ".c4d", ".dae",  ".drc", ".fbx",
        ".ifc",  ".iges", ".igs",  ".lwo", ".max", ".off",   ".skp", ".step", ".stp", ".usd",
        ".usda", ".usdc", ".usdz", ".vox", ".vrm", ".vtk",   ".wrl", ".x3d",  NULL};
    Names all;
    if (!folder_list(arena, folder, &all))
        return false;
    *names = (Names){all.items, 0};
    const char *first_other = NULL;
    size_t others = 0;
    for (size_t i = 0; i < all.count; i++) {
        const char *name = all.items[i];
        if (((kinds & INPUT_SCENES) && path_has_extension(name, ".json")) ||
            ((kinds & INPUT_MODELS) && ombra_is_model_path(name)) ||
            ((kinds & INPUT_IMAGES) && has_any_extension(name, IMAGES)))
            names->items[names->count++] = name;
        else if ((kinds & INPUT_MODELS) && has_any_extension(name, OTHER_MODELS) && others++ == 0)
            first_other = name;
    }
    if (others)
        warn(arena->context, "%s: skipped %zu model%s in a format that ombra does not read, such as %s",
             folder, others, others == 1 ? "" : "s", first_other);
    return context_alive(arena->context);
}

bool takes_validate(Context *context, const ombra_takes_desc *desc)
{
    int turntable = desc->scene.studio.turntable;
    if (desc->first_frame < 0 || desc->frame_count < 0 ||
        desc->frame_count > OMBRA_MAX_FRAME + 1 - desc->first_frame)
        return fail(context, "frames: their numbers run from 0 to %d", OMBRA_MAX_FRAME);
    if (turntable < 0 || turntable > OMBRA_MAX_FRAME + 1)
        return fail(context, "turntable: %d is not from 1 to %d", turntable, OMBRA_MAX_FRAME + 1);
    if (!(desc->fps >= 0 && isfinite(desc->fps)))
        return fail(context, "fps: %g is not a rate", desc->fps);
    if (desc->time && desc->frame_count && !turntable)
        return fail(context, "--time and --frames both say when to render: give one");
    return true;
}

bool takes_list(Arena *arena, const ombra_takes_desc *desc, const char *path, const ombra_scene *scene,
                Takes *takes)
{
    int frame_count = desc->frame_count;
    if (!frame_count && ombra_is_model_path(path))
        frame_count = desc->scene.studio.turntable;
    int first = desc->frame_count ? desc->first_frame : 0;
    int end = first + (frame_count ? frame_count : 1);
    size_t shot_count = 0;
    const ombra_shot *shots = desc->shots && scene ? ombra_scene_shots(scene, &shot_count) : NULL;
    size_t candidates = shot_count ? shot_count : 1;
    Take *selected = ARENA_RAW(arena, Take, candidates);
    *takes = (Takes){.sequence = frame_count > 0};
    for (size_t i = 0; selected && i < candidates; i++)
        if (!desc->shots || fnmatch(desc->shots, shot_count ? shots[i].name : "default", 0) == 0)
            selected[takes->shot_count++] =
                (Take){shot_count ? arena_print(arena, "%s", shots[i].name) : NULL, i, 0};
    takes->items = ARENA_RAW(arena, Take, takes->shot_count * (size_t)(end - first));
    for (size_t i = 0; takes->items && i < takes->shot_count; i++)
        for (int frame = first; frame < end; frame++)
            takes->items[takes->count++] = (Take){selected[i].shot, selected[i].shot_index, frame};
    return context_alive(arena->context);
}

const ombra_shot *take_shot(const ombra_scene *scene, const Take *take)
{
    size_t count;
    const ombra_shot *shots = ombra_scene_shots(scene, &count);
    return take->shot && take->shot_index < count ? &shots[take->shot_index] : NULL;
}

const ombra_shot *take_expectations(const ombra_scene *scene, const Take *take)
{
    const ombra_shot *shot = take_shot(scene, take);
    return shot ? shot : &scene->source->no_shot;
}

bool take_select(ombra_scene *scene, const Take *take, const Take *previous, ombra_error *error)
{
    bool same_shot = previous && take->shot == previous->shot;
    return (same_shot || ombra_scene_select_shot(scene, take_shot(scene, take), error)) &&
           ombra_scene_turn(scene, take->frame, error);
}

ombra_frame_desc take_frame(const ombra_takes_desc *desc, const ombra_scene *scene, const Takes *takes,
                            const Take *take)
{
    const ombra_shot *shot = take_shot(scene, take);
    ombra_frame_desc frame = {.time = shot ? shot->time : 0, .region = desc->region, .view = desc->view};
    if (takes->sequence)
        frame.time = take->frame / (desc->fps > 0 ? desc->fps : DEFAULT_FPS);
    if (desc->time)
        frame.time = *desc->time;
    return frame;
}

bool fail_in(Context *context, const char *place, const ombra_error *error)
{
    char printable[sizeof error->message];
    ombra_escape(OMBRA_TEXT_TERMINAL, place, printable, sizeof printable);
    record_failure(context, error->status, "%s", error->message);
    if (!strstr(error->message, printable) && !strstr(error->message, place))
        failure_add_place(context, "%s", place);
    return false;
}

bool fail_no_shot(Context *context, const char *path, const char *glob)
{
    return fail(context, "%s: no shot matches '%s' (`ombra info` lists them)", path, glob);
}

bool require_unread(const ombra_scene *scene, const char *path)
{
    const Buffer *list = &scene->source->assets.files_read;
    const char *const *files = (const char *const *)list->data;
    for (size_t i = 0; i < list->size / sizeof *files; i++)
        if (is_same_file(path, files[i]))
            return fail(scene->context,
                        "an output would overwrite %s, which the input reads: choose another folder", path);
    return true;
}

bool require_pixel(Context *context, const ombra_scene *scene, int x, int y)
{
    ombra_output output = ombra_scene_output(scene);
    return (x >= 0 && y >= 0 && x < output.width && y < output.height) ||
           fail(context, "the pixel %d,%d is outside the %dx%d image, whose last is %d,%d", x, y,
                output.width, output.height, output.width - 1, output.height - 1);
}

static bool select_only_take(Arena *arena, const char *path, const ombra_takes_desc *desc, ombra_scene *scene,
                             ombra_frame_desc *frame)
{
    Takes takes;
    ombra_error error;
    if (!takes_list(arena, desc, path, scene, &takes))
        return false;
    if (takes.count == 0)
        return fail_no_shot(arena->context, path, desc->shots);
    if (takes.count > 1)
        return fail(arena->context, "%s: %zu shots or frames are selected: choose one", path, takes.count);
    *frame = take_frame(desc, scene, &takes, takes.items);
    return take_select(scene, takes.items, NULL, &error) || fail_in(arena->context, path, &error);
}

ombra_scene *ombra_scene_load_take(ombra_context *context, const char *path, const ombra_takes_desc *desc,
                                   ombra_frame_desc *frame, ombra_error *error)
{
    ombra_context_set_timeout(context, desc->timeout);
    if (!takes_validate(context, desc)) {
        context_finish(context, error);
        return NULL;
    }
    ombra_scene *scene = ombra_scene_load(context, path, &desc->scene, error);
    if (!scene)
        return NULL;
    Arena arena = {.context = context};
    select_only_take(&arena, path, desc, scene, frame);
    arena_free(&arena);
    if (context_finish(context, error))
        return scene;
    ombra_scene_destroy(scene);
    return NULL;
}
