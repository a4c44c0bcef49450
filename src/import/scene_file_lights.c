/* A scene's lights: those in its objects' files, and then its own. */
#include <string.h>

#include "import/scene_file_build.h"

typedef struct Lighting {
    Build *build;
    Light initial;
    const SettingNode *section;
    NameTable in_files;
    Buffer lights; /* SceneLight */
} Lighting;

static bool check_light(Build *build, const SettingNode *node, const SceneLight *source)
{
    const Light *light = &source->settings;
    Context *context = build->context;
    if (source->changes && light->mobility != MOBILITY_MOVABLE)
        return node_fail(context, node_member(node, "mobility"),
                         "a static or stationary light cannot be animated%s; make it movable",
                         source->tracks ? "" : ", as this one is by its object");
    if (light->shadow_mode != SHADOW_NORMAL && light->type != LIGHT_DIRECTIONAL && light->radius == 0)
        return node_fail(context, node_member(node, "shadow_mode"),
                         "a point or spot light needs a \"radius\" in a modulate mode");
    if (source->tracks)
        return true;
    const SettingNode *direction = node_member(node, "direction");
    if (direction && light->type != LIGHT_POINT && vec3_length(light->direction) == 0)
        return node_fail(context, direction, "it cannot be zero");
    const SettingNode *inner = node_member(node, "inner_angle");
    return !inner || light->inner_angle <= light->outer_angle ||
           node_fail(context, inner, "%g is more than outer_angle, which is %g", light->inner_angle,
                     light->outer_angle);
}

/* `node` holds its settings, or is NULL; `origin` is what brought it into the scene. */
static bool add_light(Lighting *lighting, SceneLight light, const SettingNode *node,
                      const SettingNode *origin)
{
    Build *build = lighting->build;
    if (lighting->lights.size == OMBRA_MAX_LIGHTS * sizeof light)
        return node_fail(build->context, origin, "with it the scene is past the limit of %d lights",
                         OMBRA_MAX_LIGHTS);
    if (!node_read(&build->arena, node, &light.settings, &light.tracks))
        return false;
    if (!node_member(node, "source_size"))
        light.settings.source_size = light.settings.type == LIGHT_DIRECTIONAL ? 2 : 0.1;
    light.follows_position = !node_member(node, "position");
    light.follows_direction = !node_member(node, "direction");
    light.changes = light.tracks || (light.object != NO_OBJECT && build->scene.objects[light.object].moves);
    return (!node || check_light(build, node, &light)) &&
           buffer_append(&lighting->lights, &light, sizeof light);
}

static bool add_file_light(Lighting *lighting, uint32_t object, uint32_t index)
{
    Build *build = lighting->build;
    const SettingNode *owner = build->object_nodes[object];
    const Light *own = &build->scene.objects[object].model->rest.lights[index];
    char *name = arena_print(&build->arena, "%s/%s", owner->name, own->name);
    if (name && name_table_find(&lighting->in_files, NULL, name))
        name = arena_print(&build->arena, "%s#%u", name, index);
    if (!name || !name_table_put(&lighting->in_files, NULL, name, name))
        return false;
    SceneLight light = {.settings = lighting->initial, .object = object, .index = index};
    light.settings.name = name;
    light.settings.type = own->type;
    light.settings.color = own->color;
    light.settings.intensity = own->intensity;
    light.settings.radius = own->radius;
    if (own->type == LIGHT_SPOT) {
        light.settings.inner_angle = own->inner_angle;
        light.settings.outer_angle = own->outer_angle;
    }
    return add_light(lighting, light, tree_entry(&build->tree, lighting->section, name), owner);
}

/* OBJECT/LIGHT is never a new light, so that a misspelt one is noticed. */
static bool add_own_light(Lighting *lighting, const SettingNode *node)
{
    Build *build = lighting->build;
    const char *slash = strchr(node->name, '/');
    const char *prefix =
        slash ? arena_print(&build->arena, "%.*s", (int)(slash - node->name), node->name) : NULL;
    const SettingNode *owner =
        prefix ? tree_entry(&build->tree, node_member(build->tree.root, "objects"), prefix) : NULL;
    if (!owner || !node_member(owner, "file")) {
        SceneLight light = {.settings = lighting->initial, .object = NO_OBJECT};
        light.settings.name = node->name;
        return add_light(lighting, light, node, node);
    }
    if (!build->scene.objects[owner->index].settings.lights)
        return true;
    Nearest nearest = {.wanted = node->name};
    const SceneLight *lights = lighting->lights.data;
    for (size_t i = 0; i < lighting->lights.size / sizeof *lights; i++)
        if (lights[i].object == owner->index)
            nearest_consider(&nearest, lights[i].settings.name);
    return node_fail_unknown(build->context, node, "light of the object's file", &nearest);
}

static bool gather_lights(Lighting *lighting)
{
    Build *build = lighting->build;
    Scene *scene = &build->scene;
    if (!settings_initialize(&build->arena, setting_member(&SCENE_SETTINGS, "lights"), &lighting->initial))
        return false;
    for (uint32_t object = 0; object < scene->start.object_count; object++)
        for (uint32_t i = 0;
             scene->objects[object].settings.lights && i < scene->objects[object].model->rest.light_count;
             i++)
            if (!add_file_light(lighting, object, i))
                return false;
    for (const SettingNode *node = node_first(lighting->section); node; node = node->next)
        if (!name_table_find(&lighting->in_files, NULL, node->name) && !add_own_light(lighting, node))
            return false;
    scene->start.light_count = (uint32_t)(lighting->lights.size / sizeof(SceneLight));
    scene->lights = arena_copy(&build->arena, lighting->lights.data, lighting->lights.size);
    Light *lights = ARENA_RAW(&build->arena, Light, scene->start.light_count);
    if (!scene->lights || !lights)
        return false;
    for (uint32_t i = 0; i < scene->start.light_count; i++) {
        lights[i] = scene_start_light(scene, &scene->lights[i]);
        scene->lights_change |= scene->lights[i].changes;
    }
    scene->start.lights = lights;
    return true;
}

bool build_lights(Build *build)
{
    Lighting lighting = {.build = build,
                         .section = node_member(build->tree.root, "lights"),
                         .in_files = {.arena = &build->arena},
                         .lights = {.context = build->context}};
    bool ok = gather_lights(&lighting);
    buffer_free(&lighting.lights);
    return ok;
}
