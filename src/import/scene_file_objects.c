/* A scene's objects: what each shows, and which of them move. */
#include "import/scene_file_build.h"

static ShapeForm form_of(const Build *build, const ObjectSettings *settings)
{
    uint32_t crowd = build->scene.start.object_count;
    int segments = settings->segments ? settings->segments : crowd > 20000 ? 16 : crowd > 2000 ? 32 : 64;
    return shape_form(settings->shape, settings->size, segments);
}

static bool find_shape(Build *build, const SettingNode *node, SceneObject *object)
{
    const ObjectSettings *settings = &object->settings;
    const SettingNode *size = node_member(node, "size");
    if (size && size->json->type == JSON_ARRAY && size->json->count == 2 && settings->shape != SHAPE_PLANE)
        return node_fail(build->context, size, "only a plane takes two numbers; give one or three");
    ShapeForm form = form_of(build, settings);
    object->form_height = form.height;
    build->object_assets[node->index] = assets_shape(build->assets, form);
    return build->object_assets[node->index] != NULL;
}

static bool find_clip(Build *build, const SettingNode *animation, SceneObject *object)
{
    const Model *model = object->model;
    if (model->clip_count == 0)
        return node_fail(build->context, animation, "its model has no clips");
    const SettingNode *clip = node_member(animation, "clip");
    const char *wanted = clip ? node_name(&build->arena, clip) : "0";
    if (!wanted)
        return false;
    Pick pick = pick_start(wanted, !clip || clip->json->type == JSON_NUMBER);
    for (uint32_t i = 0; i < model->clip_count; i++)
        pick_offer(&pick, i, model->clips[i].name);
    if (!pick_finish(&pick, build, clip ? clip : animation, "clip", model->clip_count))
        return false;
    object->clip = &model->clips[pick.index];
    return true;
}

static bool within_limit(Build *build, const SettingNode *node, uint64_t triangles)
{
    return triangles <= OMBRA_MAX_TRIANGLES ||
           node_fail(build->context, node, "with it the scene is past the limit of %d triangles",
                     OMBRA_MAX_TRIANGLES);
}

/* Every object's settings, before any mesh is made. */
static bool read_settings(Build *build, const SettingNode *objects)
{
    ObjectSettings initial = {0};
    if (!settings_initialize(&build->arena, setting_member(&SCENE_SETTINGS, "objects"), &initial))
        return false;
    SceneObject *object = build->scene.objects;
    uint64_t triangles = 0;
    for (const SettingNode *node = node_first(objects); node; node = node->next, object++) {
        *object = (SceneObject){.settings = initial};
        object->settings.object.name = node->name;
        if (!node_read(&build->arena, node, &object->settings, &object->tracks))
            return false;
        triangles += node_member(node, "shape") ? shape_triangle_count(form_of(build, &object->settings)) : 0;
        if (!within_limit(build, node, triangles))
            return false;
    }
    return true;
}

static bool read_object(Build *build, const SettingNode *node, SceneObject *object)
{
    static const ModelAsset NOTHING = {0};
    const SettingNode *file = node_member(node, "file"), *up = node_member(node, "up");
    const SettingNode *animation = node_member(node, "animation");
    const ModelAsset **asset = &build->object_assets[node->index];
    *asset = file ? assets_model(build->assets, &build->arena, file) : &NOTHING;
    if (!*asset || (node_member(node, "shape") && !find_shape(build, node, object)))
        return false;
    object->model = &(*asset)->model;
    object->z_up = up ? node_is(up, "z") : object->model->z_up;
    return !animation || find_clip(build, animation, object);
}

static bool make_instances(Build *build)
{
    Scene *scene = &build->scene;
    Instance *instance = build->instances = ARENA_RAW(&build->arena, Instance, scene->start.instance_count);
    uint32_t first_triangle = 0;
    for (uint32_t i = 0; instance && i < scene->start.object_count; i++) {
        const ModelPose *rest = &scene->objects[i].model->rest;
        for (uint32_t part = 0; part < rest->part_count; part++) {
            *instance++ = (Instance){.object = i, .first_triangle = first_triangle};
            first_triangle += rest->parts[part].mesh->triangle_count;
        }
    }
    return build->instances != NULL;
}

bool build_objects(Build *build)
{
    Scene *scene = &build->scene;
    const SettingNode *objects = node_member(build->tree.root, "objects");
    uint32_t count = scene->start.object_count = objects ? objects->count : 0, index = 0;
    scene->objects = ARENA_RAW(&build->arena, SceneObject, count);
    build->object_nodes = ARENA_RAW(&build->arena, const SettingNode *, count);
    build->object_assets = ARENA_RAW(&build->arena, const ModelAsset *, count);
    if (!scene->objects || !build->object_nodes || !build->object_assets || !read_settings(build, objects))
        return false;
    for (SettingNode *node = node_first(objects); node; node = node->next, index++) {
        SceneObject *object = &scene->objects[index];
        node->index = index;
        build->object_nodes[index] = node;
        if (!read_object(build, node, object) || (index % 256 == 0 && !context_alive(build->context)))
            return false;
        uint64_t triangles = scene->start.triangle_count + build->object_assets[index]->triangle_count;
        if (!within_limit(build, node, triangles))
            return false;
        scene->start.triangle_count = (uint32_t)triangles;
        object->settings.object.first_instance = scene->start.instance_count;
        object->settings.object.instance_count = object->model->rest.part_count;
        scene->start.instance_count += object->model->rest.part_count;
    }
    return make_instances(build);
}

/* Objects that name other objects, as their parents or their shadow parents. */
typedef struct Links {
    uint32_t *target; /* or NO_OBJECT */
    uint32_t *order;  /* each object after its target */
    bool *named;
} Links;

static bool order_links(Build *build, const char *setting, Links *links)
{
    enum { UNSEEN, ON_PATH, ORDERED };
    uint32_t count = build->scene.start.object_count, ordered = 0;
    uint8_t *state = ARENA_NEW(&build->arena, uint8_t, count);
    if (!state)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t length = 0, at = i;
        for (; at != NO_OBJECT && state[at] == UNSEEN; at = links->target[at], length++)
            state[at] = ON_PATH;
        if (at != NO_OBJECT && state[at] == ON_PATH)
            return node_fail(build->context, node_member(build->object_nodes[at], setting),
                             "a cycle: by way of \"%s\", \"%s\" is its own %s",
                             build->object_nodes[links->target[at]]->name, build->object_nodes[at]->name,
                             setting);
        ordered += length;
        at = i;
        for (uint32_t step = 1; step <= length; step++, at = links->target[at]) {
            links->order[ordered - step] = at;
            state[at] = ORDERED;
        }
    }
    return true;
}

static bool find_links(Build *build, const char *setting, Links *links)
{
    uint32_t count = build->scene.start.object_count;
    *links = (Links){ARENA_RAW(&build->arena, uint32_t, count), ARENA_NEW(&build->arena, uint32_t, count),
                     ARENA_NEW(&build->arena, bool, count)};
    if (!links->target || !links->order || !links->named)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        const SettingNode *reference = node_member(build->object_nodes[i], setting);
        const SettingNode *target =
            reference ? tree_resolve(&build->tree, reference, "objects", "object") : NULL;
        if (reference && !target)
            return false;
        links->target[i] = target ? target->index : NO_OBJECT;
        if (target)
            links->named[target->index] = true;
    }
    return order_links(build, setting, links);
}

/* It is most likely a misspelt name in a path. */
static bool fail_empty_object(Build *build, const SettingNode *node)
{
    Nearest nearest = {.wanted = node->name};
    for (const SettingNode *other = node->parent->first; other; other = other->next)
        if (other != node)
            nearest_consider(&nearest, other->name);
    return node_fail(build->context, node,
                     "an object needs a \"shape\" or a \"file\", unless it is a parent%s%s%s",
                     nearest.best ? "; the nearest other object is \"" : "", nearest.best ? nearest.best : "",
                     nearest.best ? "\"" : "");
}

/* Its parent's is already decided. */
static bool decide_mobility(Build *build, uint32_t index)
{
    SceneObject *object = &build->scene.objects[index];
    const SceneObject *parent = object->parent == NO_OBJECT ? NULL : &build->scene.objects[object->parent];
    const SettingNode *given = node_member(build->object_nodes[index], "mobility");
    const char *cause = object->tracks || object->clip ? "it is animated"
                        : parent && parent->moves      ? "its parent is animated"
                        : object->moves                ? "its material's opacity is animated"
                                                       : NULL;
    object->moves = cause != NULL;
    if (cause && node_is(given, "static"))
        return node_fail(build->context, given, "it cannot be static, since %s; make it movable", cause);
    bool movable = given ? node_is(given, "movable")
                         : object->moves || (parent && parent->settings.object.mobility == MOBILITY_MOVABLE);
    object->settings.object.mobility = movable ? MOBILITY_MOVABLE : MOBILITY_STATIC;
    return true;
}

bool build_motion(Build *build)
{
    Scene *scene = &build->scene;
    uint32_t count = scene->start.object_count;
    Links parents, groups;
    Object *objects = ARENA_RAW(&build->arena, Object, count);
    scene->start.objects = objects;
    scene->order = ARENA_RAW(&build->arena, uint32_t, count);
    if (!objects || !scene->order || !find_links(build, "parent", &parents) ||
        !find_links(build, "shadow_parent", &groups))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t index = parents.order[i];
        const SettingNode *node = build->object_nodes[index];
        if (!node_member(node, "shape") && !node_member(node, "file") && !parents.named[index] &&
            !groups.named[index])
            return fail_empty_object(build, node);
        scene->objects[index].parent = parents.target[index];
        if (!decide_mobility(build, index))
            return false;
        scene->still_count += !scene->objects[index].moves;
    }
    uint32_t next_rank[2] = {0, scene->still_count};
    for (uint32_t i = 0; i < count; i++) {
        SceneObject *object = &scene->objects[parents.order[i]];
        object->rank = next_rank[object->moves]++;
        scene->order[object->rank] = parents.order[i];
        uint32_t member = groups.order[i], leader = groups.target[member];
        objects[member] = scene->objects[member].settings.object;
        objects[member].group = leader == NO_OBJECT ? member : objects[leader].group;
    }
    return true;
}
