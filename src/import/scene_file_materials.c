/* Each instance's material: its file's, a variant's or the scene's, and then the object's changes. */
#include <stdio.h>
#include <string.h>

#include "import/scene_file_build.h"

typedef struct Paint {
    const Material *material; /* NULL: not yet made */
    const Track *tracks;
    uint32_t animated; /* 1 + its place among the animated materials, or 0 */
} Paint;

typedef struct Painter {
    Build *build;
    Paint *scene_paints;
    Buffer animated, repaints, textures;
} Painter;

static const struct {
    const char *setting;
    MapKind kind;
    bool srgb;
} MAPS[] = {
    {"base_color_map", MAP_BASE_COLOR, true}, {"emissive_map", MAP_EMISSIVE, true},
    {"normal_map", MAP_NORMAL, false},        {"metallic_roughness_map", MAP_METALLIC_ROUGHNESS, false},
    {"occlusion_map", MAP_OCCLUSION, false},  {"specular_map", MAP_SPECULAR, false}};

static bool has_map(const SettingNode *node, const char *name)
{
    return node_member(node, name) && !node_is(node_member(node, name), "none");
}

static const Track *find_track(const Track *tracks, const char *name)
{
    while (tracks && strcmp(tracks->setting->name, name) != 0)
        tracks = tracks->next;
    return tracks;
}

static bool is_ever_translucent(const Material *material, const Track *tracks)
{
    const Track *track = find_track(tracks, "opacity");
    for (uint32_t i = 0; track && i < track->key_count; i++)
        if (track->keys[i].values[0] < 1)
            return true;
    return material->opacity < 1;
}

static bool changes_shadow(const Paint *paint)
{
    return paint->material->alpha_mode != ALPHA_OPAQUE &&
           (find_track(paint->tracks, "opacity") || find_track(paint->tracks, "alpha_cutoff") ||
            find_track(paint->tracks, "uv_scale") || find_track(paint->tracks, "uv_offset"));
}

/* The earlier tracks that the node does not override. */
static bool inherit_tracks(Arena *arena, const Track *earlier, const SettingNode *node, const Track **tracks)
{
    for (*tracks = NULL; earlier; earlier = earlier->next) {
        const char *name = earlier->setting->name;
        if (node_member(node, name) || node_member(node_member(node, "subsurface"), name))
            continue;
        Track *copy = arena_copy(arena, earlier, sizeof *earlier);
        if (!copy)
            return false;
        copy->next = *tracks;
        *tracks = copy;
    }
    return true;
}

/* Replaces the paint with a copy that has the node's settings. */
static bool change_paint(Build *build, const SettingNode *node, Paint *paint)
{
    Material *material = arena_copy(&build->arena, paint->material, sizeof *material);
    *paint = (Paint){material, paint->tracks, 0};
    if (!material || !inherit_tracks(&build->arena, paint->tracks, node, &paint->tracks) ||
        !node_read(&build->arena, node, material, &paint->tracks))
        return false;
    material->subsurface.enabled |= node_member(node, "subsurface") != NULL;
    if (node_member(node, "opacity") && !node_member(node, "alpha_mode") &&
        material->alpha_mode == ALPHA_OPAQUE && is_ever_translucent(material, paint->tracks))
        material->alpha_mode = ALPHA_BLEND;
    for (size_t i = 0; i < COUNT_OF(MAPS); i++) {
        const SettingNode *file = node_member(node, MAPS[i].setting);
        Map *map = &material->maps[MAPS[i].kind];
        if (file) {
            map->texture = NULL;
            map->channel = 0;
        }
        if (has_map(node, MAPS[i].setting) &&
            !assets_texture(build->assets, &build->arena, file, MAPS[i].srgb, &map->texture))
            return false;
    }
    return true;
}

/* Made when it is first used, so that an unused material reads no images. */
static Paint *scene_paint(Painter *painter, const SettingNode *reference)
{
    Build *build = painter->build;
    const SettingNode *node = tree_resolve(&build->tree, reference, "materials", "material");
    Paint *paint = node ? &painter->scene_paints[node->index] : NULL;
    if (!paint || paint->material)
        return paint;
    Material material = material_default();
    material.name = node->name;
    if (has_map(node, "base_color_map"))
        material.base_color = (Float3){1, 1, 1};
    if (has_map(node, "emissive_map"))
        material.emissive = (Float3){1, 1, 1};
    if (has_map(node, "metallic_roughness_map"))
        material.metallic = material.roughness = 1;
    Paint made = {.material = &material};
    if (!change_paint(build, node, &made))
        return NULL;
    *paint = made;
    return paint;
}

static bool fail_unknown_material(Build *build, const SettingNode *change, const Model *model)
{
    Nearest nearest = {.wanted = change->name};
    for (uint32_t i = 0; i < model->material_count; i++)
        nearest_consider(&nearest, model->materials[i].name);
    return node_fail_unknown(build->context, change, "material", &nearest);
}

/* One paint for each of the model's materials: `*` applies first, then its index, then its name. */
static Paint *changed_paints(Build *build, const SettingNode *changes, const Model *model,
                             const Paint *replacement)
{
    Paint *paints = ARENA_NEW(&build->arena, Paint, model->material_count);
    for (uint32_t i = 0; paints && i < model->material_count; i++) {
        char index[16];
        snprintf(index, sizeof index, "%u", i);
        const char *const names[] = {"*", index, model->materials[i].name};
        paints[i] = replacement ? *replacement : (Paint){.material = &model->materials[i]};
        for (size_t n = 0; n < COUNT_OF(names); n++) {
            SettingNode *change = tree_entry(&build->tree, changes, names[n]);
            if (change && !change_paint(build, change, &paints[i]))
                return NULL;
            if (change)
                change->index++; /* counts its uses */
        }
    }
    for (const SettingNode *change = changes->first; paints && change; change = change->next)
        if (change->index == 0 && !fail_unknown_material(build, change, model))
            return NULL;
    return paints;
}

static bool find_variant(Build *build, const SettingNode *node, const Model *model,
                         const uint32_t **materials)
{
    const char *wanted = node_name(&build->arena, node);
    if (!wanted)
        return false;
    Pick pick = pick_start(wanted, node->json->type == JSON_NUMBER);
    for (uint32_t i = 0; i < model->variant_count; i++)
        pick_offer(&pick, i, model->variants[i].name);
    if (!pick_finish(&pick, build, node, "variant", model->variant_count))
        return false;
    *materials = model->variants[pick.index].materials;
    return true;
}

static bool paint_instance(Painter *painter, uint32_t index, Paint *paint)
{
    Instance *instance = &painter->build->instances[index];
    instance->material = paint->material;
    for (int kind = 0; kind < MAP_COUNT && (index == 0 || instance[-1].material != paint->material); kind++) {
        Texture *texture = paint->material->maps[kind].texture;
        if (texture && !texture->texels &&
            !buffer_append(&painter->textures, (void *)&texture, sizeof(Texture *)))
            return false;
    }
    if (!paint->tracks)
        return true;
    if (!paint->animated) {
        if (!buffer_append(&painter->animated, &(AnimatedMaterial){paint->material, paint->tracks},
                           sizeof(AnimatedMaterial)))
            return false;
        paint->animated = (uint32_t)(painter->animated.size / sizeof(AnimatedMaterial));
    }
    painter->build->scene.objects[instance->object].moves |= changes_shadow(paint);
    return buffer_append(&painter->repaints, &(Repaint){index, paint->animated - 1}, sizeof(Repaint));
}

static bool paint_object(Painter *painter, const SettingNode *node)
{
    Build *build = painter->build;
    const SceneObject *object = &build->scene.objects[node->index];
    const Model *model = object->model;
    const SettingNode *material = node_member(node, "material"), *changes = node_member(node, "materials");
    const SettingNode *variant = node_member(node, "variant");
    const uint32_t *variant_materials = NULL;
    Paint *replacement = material ? scene_paint(painter, material) : NULL;
    if ((material && !replacement) || (variant && !find_variant(build, variant, model, &variant_materials)))
        return false;
    Paint *changed = changes ? changed_paints(build, changes, model, replacement) : NULL;
    if (changes && !changed)
        return false;
    for (uint32_t part = 0; part < model->rest.part_count; part++) {
        uint32_t index = variant_materials ? variant_materials[part] : model->rest.parts[part].material;
        Paint own = {.material = &model->materials[index]};
        if (!paint_instance(painter, object->settings.object.first_instance + part,
                            changed       ? &changed[index]
                            : replacement ? replacement
                                          : &own))
            return false;
    }
    return true;
}

static bool paint_scene(Painter *painter)
{
    Build *build = painter->build;
    Scene *scene = &build->scene;
    uint32_t count = 0;
    for (SettingNode *node = node_first(node_member(build->tree.root, "materials")); node; node = node->next)
        node->index = count++;
    painter->scene_paints = ARENA_NEW(&build->arena, Paint, count);
    if (!painter->scene_paints)
        return false;
    for (uint32_t i = 0; i < scene->start.object_count; i++)
        if (!paint_object(painter, build->object_nodes[i]))
            return false;
    scene->animated_materials = arena_copy(&build->arena, painter->animated.data, painter->animated.size);
    scene->animated_material_count = painter->animated.size / sizeof(AnimatedMaterial);
    scene->repaints = arena_copy(&build->arena, painter->repaints.data, painter->repaints.size);
    scene->repaint_count = painter->repaints.size / sizeof(Repaint);
    return scene->animated_materials && scene->repaints &&
           (painter->textures.size == 0 ||
            textures_prepare(build->assets->arena, (Texture **)painter->textures.data,
                             painter->textures.size / sizeof(Texture *)));
}

bool build_materials(Build *build)
{
    Buffer empty = {.context = build->context};
    Painter painter = {.build = build, .animated = empty, .repaints = empty, .textures = empty};
    bool ok = paint_scene(&painter);
    buffer_free(&painter.animated);
    buffer_free(&painter.repaints);
    buffer_free(&painter.textures);
    return ok;
}
