/* What a scene holds, as lists of names and as text. */
#include "api/scene.h"
#include "import/scene_file.h"

typedef enum List { OBJECTS, MATERIALS, CLIPS, CAMERAS, LIGHTS, VARIANTS, LIST_COUNT } List;

static void add_name(Buffer *list, const char *name)
{
    name = name ? name : "";
    buffer_append(list, (const void *)&name, sizeof name);
}

static void add_model_names(Buffer lists[LIST_COUNT], const Model *model)
{
    for (uint32_t i = 0; i < model->material_count; i++)
        add_name(&lists[MATERIALS], model->materials[i].name);
    for (uint32_t i = 0; i < model->clip_count; i++)
        add_name(&lists[CLIPS], model->clips[i].name);
    for (uint32_t i = 0; i < model->rest.camera_count; i++)
        add_name(&lists[CAMERAS], model->rest.cameras[i].name);
    for (uint32_t i = 0; i < model->variant_count; i++)
        add_name(&lists[VARIANTS], model->variants[i].name);
}

static void list_names(Build *build, ombra_scene_info *info)
{
    const Pose *pose = &build->scene.start;
    Buffer lists[LIST_COUNT];
    for (int i = 0; i < LIST_COUNT; i++)
        lists[i] = (Buffer){.context = build->context};
    NameTable files = {.arena = &build->arena};
    for (uint32_t i = 0; i < pose->object_count; i++) {
        const ModelAsset *asset = build->object_assets[i];
        add_name(&lists[OBJECTS], pose->objects[i].name);
        if (asset->path && !name_table_find(&files, NULL, asset->path) &&
            name_table_put(&files, NULL, asset->path, build))
            add_model_names(lists, &asset->model);
    }
    for (const SettingNode *node = node_first(node_member(build->tree.root, "materials")); node;
         node = node->next)
        add_name(&lists[MATERIALS], node->name);
    for (uint32_t i = 0; i < pose->light_count; i++)
        add_name(&lists[LIGHTS], pose->lights[i].name);
    ombra_names *const results[LIST_COUNT] = {&info->objects, &info->materials, &info->clips,
                                              &info->cameras, &info->lights,    &info->variants};
    for (int i = 0; i < LIST_COUNT; i++) {
        results[i]->names = (const char *const *)arena_copy(&build->arena, lists[i].data, lists[i].size);
        results[i]->count = lists[i].size / sizeof(const char *);
        buffer_free(&lists[i]);
    }
}

bool ombra_scene_describe(ombra_scene *scene, ombra_scene_info *info, ombra_error *error)
{
    const Pose *pose = &scene->scene->start;
    Box bounds = pose_tight_bounds(pose);
    if (box_is_empty(bounds))
        bounds = (Box){{0, 0, 0}, {0, 0, 0}};
    *info = (ombra_scene_info){.low = {bounds.low.x, bounds.low.y, bounds.low.z},
                               .high = {bounds.high.x, bounds.high.y, bounds.high.z}};
    for (uint32_t i = 0; i < pose->instance_count; i++)
        info->triangles +=
            pose->instances[i].material->shadow_catcher ? 0 : pose->instances[i].mesh->triangle_count;
    list_names(scene->source->build, info);
    return context_finish(scene->context, error);
}

static bool hand_over(Buffer *out, ombra_bytes *text, ombra_error *error)
{
    bool ok = context_finish(out->context, error);
    *text = ok ? (ombra_bytes){out->data, out->size} : (ombra_bytes){0};
    if (!ok)
        buffer_free(out);
    return ok;
}

bool ombra_scene_to_json(ombra_scene *scene, ombra_bytes *text, ombra_error *error)
{
    Buffer out = {.context = scene->context};
    build_print(scene->source->build, &out);
    return hand_over(&out, text, error);
}

bool ombra_settings_schema(ombra_context *context, ombra_bytes *text, ombra_error *error)
{
    Buffer out = {.context = context};
    settings_print_schema(&out);
    return hand_over(&out, text, error);
}

bool ombra_settings_reference(ombra_context *context, ombra_bytes *text, ombra_error *error)
{
    Buffer out = {.context = context};
    settings_print_reference(&out);
    return hand_over(&out, text, error);
}
