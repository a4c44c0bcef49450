/* Warnings for settings that can have no effect, or look like a slip. Each names the cure. */
#include "import/scene_file_build.h"

/* The kinds of caster that a scene has. */
typedef struct Casters {
    bool movable, inset, translucent, light_environment;
} Casters;

static Casters find_casters(const Pose *pose)
{
    Casters casters = {0};
    for (uint32_t i = 0; i < pose->instance_count; i++) {
        const Object *object = &pose->objects[pose->instances[i].object];
        if (!object->cast_shadows)
            continue;
        casters.movable |= object->mobility == MOBILITY_MOVABLE;
        const Object *leader = &pose->objects[object->group];
        casters.inset |= object->inset_shadow || leader->inset_shadow;
        casters.translucent |= object->translucent_shadow && material_is_layered(pose->instances[i].material);
        casters.light_environment |= object->light_environment || leader->light_environment;
    }
    return casters;
}

static bool has_per_object_shadow(const Pose *pose, Casters casters)
{
    for (const Light *light = pose->lights; light < pose->lights + pose->light_count; light++) {
        bool splits = light->mobility != MOBILITY_MOVABLE || light->shadow_mode != SHADOW_NORMAL;
        if (casters.light_environment ||
            (light->cast_shadows &&
             ((casters.movable && splits) || (casters.inset && light->type == LIGHT_DIRECTIONAL) ||
              (casters.translucent && light->translucent_shadows))))
            return true;
    }
    return false;
}

static void warn_once(Build *build, NameTable *warned, const SettingNode *node, const char *message)
{
    const char *text = message ? arena_print(&build->arena, "%s %s", node_place(node).text, message) : NULL;
    if (!text || name_table_find(warned, NULL, text))
        return;
    warn(build->context, "%s", text);
    char *key = context_alive(build->context) ? arena_print(warned->arena, "%s", text) : NULL;
    if (key)
        name_table_put(warned, NULL, key, key);
}

static void advise(Build *build, NameTable *warned, const SettingNode *node, const char *why)
{
    if (node)
        warn_once(build, warned, node, arena_print(&build->arena, "has no effect: %s", why));
}

static bool is_always_one(const Scene *scene)
{
    const Exposure *exposure = &scene->start.exposure;
    if (scene->exposure_tracks)
        return false;
    return exposure->pre_exposure > 0 ? exposure->pre_exposure == 1
                                      : !exposure->automatic && exposure->value == 1;
}

/* One that a path has made is most likely a misspelt name. */
static void advise_on_materials(Build *build, NameTable *warned)
{
    const SettingNode *materials = node_member(build->tree.root, "materials");
    bool *used = ARENA_NEW(&build->arena, bool, materials ? materials->count : 0);
    for (uint32_t i = 0; used && i < build->scene.start.object_count; i++) {
        const SettingNode *reference = node_member(build->object_nodes[i], "material");
        const SettingNode *material =
            reference ? tree_resolve(&build->tree, reference, "materials", "material") : NULL;
        if (material)
            used[material->index] = true;
    }
    for (const SettingNode *node = node_first(materials); used && node; node = node->next)
        if (!used[node->index] && node->made_by_path)
            advise(build, warned, node,
                   "no object has this material; name it in objects.NAME.material, or change a file's own "
                   "material with objects.NAME.materials.MATERIAL");
}

/* A path creates what is missing, so a slip in a light's name adds a light. */
static void advise_on_lights(Build *build, NameTable *warned)
{
    const SettingNode *first = node_first(node_member(build->tree.root, "lights"));
    for (const SettingNode *node = first; node; node = node->next) {
        if (!node->made_by_path || strchr(node->name, '/') || node_member(node, "type") ||
            node_member(node, "direction"))
            continue;
        Nearest nearest = {.wanted = node->name};
        for (const SettingNode *other = first; other != node; other = other->next)
            nearest_consider(&nearest, other->name);
        if (nearest.best && nearest.distance <= 2)
            warn_once(build, warned, node,
                      arena_print(&build->arena,
                                  "is a new light, not \"%.80s\"; if you mean that, give it a type",
                                  nearest.best));
    }
}

bool build_advise(Build *build, NameTable *warned)
{
    const Scene *scene = &build->scene;
    const SettingNode *root = build->tree.root, *lights = node_member(root, "lights");
    Casters casters = find_casters(&scene->start);
    for (uint32_t i = 0; i < scene->start.light_count && !casters.movable; i++)
        if (scene->start.lights[i].shadow_mode != SHADOW_NORMAL)
            advise(build, warned,
                   node_member(tree_entry(&build->tree, lights, scene->start.lights[i].name), "shadow_mode"),
                   "only movable objects cast modulated shadows; give one \"mobility\": \"movable\"");
    if (!has_per_object_shadow(&scene->start, casters))
        for (const SettingNode *node = node_first(node_member(root, "shadows")); node; node = node->next)
            if (words_find("per_object filter", node->name) < 0)
                advise(
                    build, warned, node,
                    "nothing casts a per-object shadow; make an object movable and its light stationary, or "
                    "give an object \"inset_shadow\": true");
    if (scene->start.exposure.double_pre_exposure_bug && is_always_one(scene))
        advise(build, warned, node_member(node_member(root, "exposure"), "double_pre_exposure_bug"),
               "the pre-exposure is 1; set exposure.pre_exposure to 0.25, say");
    if (!scene->sky.sky.present)
        advise(build, warned, node_member(node_member(root, "sky"), "intensity"),
               "the sky is black; give it a \"color\", a \"zenith\" and \"ground\", or an \"image\"");
    advise_on_materials(build, warned);
    advise_on_lights(build, warned);
    return context_alive(build->context);
}
