/* The public calls that make scenes and change them. */
#include "api/scene.h"

#include "import/model_file.h"
#include "import/scene_file.h"
#include "render/renderer.h"

bool ombra_is_model_path(const char *path)
{
    return is_model_path(path);
}

static ombra_scene *open_scene(Context *context, const char *path, const char *text,
                               const ombra_scene_desc *desc, ombra_error *error)
{
    static const ombra_scene_desc DEFAULTS = {0};
    ombra_scene *scene = memory_allocate(context, sizeof *scene);
    SceneSource *source = scene ? memory_allocate(context, sizeof *source) : NULL;
    if (!source) {
        memory_free(context, scene);
        context_finish(context, error);
        return NULL;
    }
    *scene = (ombra_scene){.context = context, .scene = &source->scene, .source = source};
    source_open(source, context, path, text, desc ? desc : &DEFAULTS);
    if (context_finish(context, error))
        return scene;
    ombra_scene_destroy(scene);
    return NULL;
}

ombra_scene *ombra_scene_load(ombra_context *context, const char *path, const ombra_scene_desc *desc,
                              ombra_error *error)
{
    return open_scene(context, path, NULL, desc, error);
}

ombra_scene *ombra_scene_parse(ombra_context *context, const char *json, const char *path,
                               const ombra_scene_desc *desc, ombra_error *error)
{
    return open_scene(context, path ? path : "scene", json ? json : "", desc, error);
}

ombra_scene *ombra_scene_create(ombra_context *context, const ombra_scene_desc *desc, ombra_error *error)
{
    return ombra_scene_parse(context, "{}", NULL, desc, error);
}

void ombra_scene_destroy(ombra_scene *scene)
{
    if (!scene)
        return;
    renderer_destroy(scene->renderer);
    source_close(scene->source);
    memory_free(scene->context, scene->source);
    memory_free(scene->context, scene);
}

bool ombra_scene_set(ombra_scene *scene, const char *assignment, ombra_error *error)
{
    source_set(scene->source, assignment);
    return context_finish(scene->context, error);
}

const ombra_shot *ombra_scene_shots(const ombra_scene *scene, size_t *count)
{
    *count = scene->source->shot_count;
    return scene->source->shots;
}

bool ombra_scene_select_shot(ombra_scene *scene, const ombra_shot *shot, ombra_error *error)
{
    source_select_shot(scene->source, shot);
    return context_finish(scene->context, error);
}

int ombra_scene_turntable(const ombra_scene *scene)
{
    return scene->source->studio ? scene->source->studio->options.turntable : 0;
}

bool ombra_scene_turn(ombra_scene *scene, int frame, ombra_error *error)
{
    source_turn(scene->source, frame);
    return context_finish(scene->context, error);
}

ombra_output ombra_scene_output(const ombra_scene *scene)
{
    const Output *output = &scene->scene->start.output;
    return (ombra_output){output->width, output->height, output->background == BACKGROUND_TRANSPARENT};
}
