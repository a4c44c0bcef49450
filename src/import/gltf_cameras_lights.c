/* A glTF file's cameras and lights (KHR_lights_punctual): one for each node in the scene that holds one. */
#include <strings.h>

#include "import/gltf.h"

static const double DEGREES_A_RADIAN = 180 / PI;

static ModelCamera read_camera(Gltf *gltf, const Json *json, uint32_t index)
{
    static const char *const TYPES[] = {"perspective", "orthographic", NULL};
    int type = gltf_choice(gltf, json, "type", TYPES);
    const Json *lens = gltf_member(gltf, json, TYPES[type], JSON_OBJECT);
    Camera camera = {.fov = gltf_number(gltf, lens, "yfov", PI / 4, 1e-6, PI - 1e-2) * DEGREES_A_RADIAN,
                     .near = gltf_number(gltf, lens, "znear", 0, 0, 1e30)};
    if (type == 1)
        camera.ortho_height = 2 * real_max(fabs(gltf_number(gltf, lens, "ymag", 1, -1e30, 1e30)), 1e-30);
    return (ModelCamera){.name = gltf_name(gltf, json, "camera", index), .camera = camera};
}

bool gltf_read_cameras(Gltf *gltf)
{
    const Json *list = gltf_list(gltf, gltf->root, "cameras", JSON_OBJECT);
    ModelCamera *defined = ARENA_RAW(gltf->scratch, ModelCamera, list->count);
    for (uint32_t i = 0; gltf_ok(gltf) && i < list->count; i++)
        defined[i] = read_camera(gltf, &list->items[i], i);
    ModelPose *rest = &gltf->model->rest;
    size_t most = 0;
    for (uint32_t i = 0; i < gltf->rig->node_count; i++)
        most += json_member(gltf->nodes[i].json, "camera") != NULL;
    rest->cameras = ARENA_RAW(gltf->arena, ModelCamera, most);
    gltf->rig->camera_nodes = ARENA_RAW(gltf->arena, uint32_t, most);
    for (uint32_t i = 0; gltf_ok(gltf) && i < gltf->rig->node_count; i++) {
        uint32_t camera = gltf_index(gltf, gltf->nodes[i].json, "camera", list->count);
        if (camera == NO_INDEX || !gltf->nodes[i].shown)
            continue;
        gltf->rig->camera_nodes[rest->camera_count] = i;
        defined[camera].node_name = gltf_name(gltf, gltf->nodes[i].json, "node", i);
        rest->cameras[rest->camera_count++] = defined[camera];
    }
    return gltf_ok(gltf);
}

static Light read_light(Gltf *gltf, const Json *json, uint32_t index)
{
    static const char *const TYPES[] = {"directional", "point", "spot", NULL};
    const Json *spot = gltf_member(gltf, json, "spot", JSON_OBJECT);
    double outer = gltf_number(gltf, spot, "outerConeAngle", PI / 4, 1e-4, PI / 2);
    Light light = {.name = gltf_name(gltf, json, "light", index),
                   .type = (LightType)gltf_choice(gltf, json, "type", TYPES),
                   .color = gltf_color(gltf, json, "color", 1),
                   .intensity = (float)gltf_number(gltf, json, "intensity", 1, 0, 1e30),
                   .inner_angle = gltf_number(gltf, spot, "innerConeAngle", 0, 0, outer) * DEGREES_A_RADIAN,
                   .outer_angle = outer * DEGREES_A_RADIAN};
    if (gltf_require(gltf, json, "type") && light.type != LIGHT_DIRECTIONAL)
        light.radius = gltf_number(gltf, json, "range", 0, 0, 1e30);
    return light;
}

static bool is_light_name(const ModelPose *pose, const char *name)
{
    for (uint32_t i = 0; i < pose->light_count; i++)
        if (strcasecmp(pose->lights[i].name, name) == 0)
            return true;
    return false;
}

/* Scenes change lights by name, so one that repeats a name gains its node's index. */
static void add_light(Gltf *gltf, Light light, uint32_t node)
{
    ModelPose *rest = &gltf->model->rest;
    while (light.name && is_light_name(rest, light.name))
        light.name = arena_print(gltf->arena, "%s_%u", light.name, node);
    gltf->rig->light_nodes[rest->light_count] = node;
    rest->lights[rest->light_count++] = light;
}

static uint32_t light_of(Gltf *gltf, const GltfNode *node, uint32_t count)
{
    return node->shown
               ? gltf_index(gltf, gltf_extension(gltf, node->json, "KHR_lights_punctual"), "light", count)
               : NO_INDEX;
}

bool gltf_read_lights(Gltf *gltf)
{
    const Json *list =
        gltf_list(gltf, gltf_extension(gltf, gltf->root, "KHR_lights_punctual"), "lights", JSON_OBJECT);
    size_t count = 0;
    for (uint32_t i = 0; i < gltf->rig->node_count; i++)
        count += light_of(gltf, &gltf->nodes[i], list->count) != NO_INDEX;
    if (count > OMBRA_MAX_LIGHTS)
        return json_fail(gltf->context, list, "%zu lights are more than the limit of %d", count,
                         OMBRA_MAX_LIGHTS);
    Light *defined = ARENA_RAW(gltf->scratch, Light, list->count);
    gltf->model->rest.lights = ARENA_RAW(gltf->arena, Light, count);
    gltf->rig->light_nodes = ARENA_RAW(gltf->arena, uint32_t, count);
    for (uint32_t i = 0; gltf_ok(gltf) && i < list->count; i++)
        defined[i] = read_light(gltf, &list->items[i], i);
    for (uint32_t i = 0; count && gltf_ok(gltf) && i < gltf->rig->node_count; i++) {
        uint32_t light = light_of(gltf, &gltf->nodes[i], list->count);
        if (light != NO_INDEX)
            add_light(gltf, defined[light], i);
    }
    return gltf_ok(gltf);
}
