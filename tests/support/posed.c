#include "support/posed.h"

#include <string.h>

static ombra_scene *current;
static ombra_error error;

const char *with_quotes(const char *json)
{
    char *text = arena_print(test_arena(), "%s", json);
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    return text;
}

static ombra_scene *make_current(ombra_scene *scene)
{
    if (!scene)
        FAIL("%s", error.message);
    ombra_scene_destroy(current);
    return current = scene;
}

static const char *message_unless(bool succeeded)
{
    CHECK(!succeeded);
    return arena_print(test_arena(), "%s", error.message);
}

static ombra_scene *parse(const char *json)
{
    return ombra_scene_parse(test_context(), with_quotes(json), test_path("scene.json"), NULL, &error);
}

ombra_scene *posed_parse(const char *json)
{
    return make_current(parse(json));
}

const char *posed_parse_error(const char *json)
{
    return message_unless(parse(json) != NULL);
}

ombra_scene *posed_load(const char *name, const ombra_scene_desc *desc)
{
    return make_current(ombra_scene_load(test_context(), test_path(name), desc, &error));
}

const char *posed_load_error(const char *name, const ombra_scene_desc *desc)
{
    return message_unless(ombra_scene_load(test_context(), test_path(name), desc, &error) != NULL);
}

void posed_set(const char *assignment)
{
    if (!ombra_scene_set(current, with_quotes(assignment), &error))
        FAIL("%s", error.message);
}

const char *posed_set_error(const char *assignment)
{
    return message_unless(ombra_scene_set(current, with_quotes(assignment), &error));
}

Pose posed_at(double time)
{
    Pose pose;
    if (!scene_pose(current->scene, time, test_arena(), &pose))
        FAIL("%s", test_failure());
    return pose;
}

void posed_write_robot(void)
{
    static const float NUMBERS[] = {0, 0, 0, 1, 0, 0, 0, 1, 0, /* times */ 0, 2, /* places */ 0,
                                    0, 0, 4, 0, 0};
    test_write("robot.bin", NUMBERS, sizeof NUMBERS);
    test_write_text(
        "robot.gltf",
        with_quotes(
            "{'asset': {'version': '2.0'}, 'scenes': [{'nodes': [0, 1, 2]}],"
            " 'buffers': [{'uri': 'robot.bin', 'byteLength': 68}], 'bufferViews': [{'buffer': 0, "
            "'byteLength': 68}],"
            " 'accessors': [{'bufferView': 0, 'componentType': 5126, 'count': 3, 'type': 'VEC3'},"
            "  {'bufferView': 0, 'byteOffset': 36, 'componentType': 5126, 'count': 2, 'type': 'SCALAR'},"
            "  {'bufferView': 0, 'byteOffset': 44, 'componentType': 5126, 'count': 2, 'type': 'VEC3'}],"
            " 'materials': [{'name': 'red', 'pbrMetallicRoughness': {'baseColorFactor': [1, 0, 0, 1]}},"
            "  {'name': 'blue', 'pbrMetallicRoughness': {'baseColorFactor': [0, 0, 1, 1]}}],"
            " 'meshes': [{'primitives': [{'attributes': {'POSITION': 0}, 'material': 0, 'extensions':"
            "   {'KHR_materials_variants': {'mappings': [{'material': 1, 'variants': [0]}]}}}]},"
            "  {'primitives': [{'attributes': {'POSITION': 0}, 'material': 1}]}],"
            " 'nodes': [{'mesh': 0, 'extensions': {'KHR_lights_punctual': {'light': 0}}},"
            "  {'mesh': 1, 'translation': [0, 0, 2]}, {'name': 'eye', 'camera': 0, 'translation': [0, 0, "
            "9]}],"
            " 'cameras': [{'name': 'lens', 'type': 'perspective', 'perspective': {'yfov': 0.5, 'znear': "
            "0.25}}],"
            " 'animations': [{'name': 'slide', 'samplers': [{'input': 1, 'output': 2}],"
            "  'channels': [{'sampler': 0, 'target': {'node': 0, 'path': 'translation'}}]}],"
            " 'extensions': {'KHR_materials_variants': {'variants': [{'name': 'swapped'}]},"
            "  'KHR_lights_punctual': {'lights': [{'name': 'lamp', 'type': 'point', 'intensity': 2}]}}}"));
}
