#include "gltf_sample.h"

static const char *one_primitive(const char *members)
{
    return arena_print(test_arena(), ONE_NODE ", 'meshes': [{'primitives': [{%s}]}]", members);
}

static const Mesh *read_primitive(const Sample *sample, const char *members)
{
    return sample_read(sample, one_primitive(members)).rest.parts[0].mesh;
}

TEST(gltf_bare_triangle_gets_the_defaults)
{
    Sample sample = sample_triangle();
    Model model = sample_read(&sample, ONE_NODE "," TRIANGLE_MESH);
    CHECK(model.rest.part_count == 1 && model.material_count == 1 && !model.rig);
    const Mesh *mesh = model.rest.parts[0].mesh;
    CHECK(mesh->cluster_count == 1 && !mesh->normals && !mesh->tangents && !mesh->uvs[0] && !mesh->colors);
    CHECK_VECTOR(mesh_area_vector(mesh), 0, 0, 0.5);
    CHECK(model.materials->metallic == 1 && model.materials->roughness == 1 &&
          model.materials->base_color.x == 1);
}

TEST(gltf_interleaved_and_quantized_attributes)
{
    static const struct {
        int16_t position[4];
        int8_t normal[4];
        uint16_t uv[2];
        int16_t second_uv[2];
        uint8_t color[4];
    } VERTICES[3] = {{{-300, 2, 3}, {0, -128, 0}, {65535, 13107}, {-32768, 32767}, {255, 51, 0, 7}},
                     {{5}, {3, 0, 4}, {0}, {0}, {0}},
                     {{0, 9}, {1}, {0}, {0}, {0}}};
    Sample sample = {0};
    sample_view(&sample, VERTICES, sizeof VERTICES, "'byteStride': 24");
    static const char *const FORMS[] = {
        "'componentType': 5122, 'type': 'VEC3'",
        "'byteOffset': 8, 'componentType': 5120, 'type': 'VEC3', 'normalized': true",
        "'byteOffset': 12, 'componentType': 5123, 'type': 'VEC2', 'normalized': true",
        "'byteOffset': 16, 'componentType': 5122, 'type': 'VEC2', 'normalized': true",
        "'byteOffset': 20, 'componentType': 5121, 'type': 'VEC3', 'normalized': true"};
    for (size_t i = 0; i < COUNT_OF(FORMS); i++)
        sample_accessor(&sample, arena_print(test_arena(), "'bufferView': 0, 'count': 3, %s", FORMS[i]));
    const Mesh *mesh = read_primitive(
        &sample,
        "'attributes': {'POSITION': 0, 'NORMAL': 1, 'TEXCOORD_0': 2, 'TEXCOORD_1': 3, 'COLOR_0': 4}");
    CHECK_VECTOR(mesh->positions[0], -300, 2, 3);
    CHECK_VECTOR(mesh->positions[2], 0, 9, 0);
    CHECK_VECTOR(mesh->normals[0], 0, -1, 0);
    CHECK_VECTOR(mesh->normals[1], 0.6, 0, 0.8);
    CHECK(mesh->uvs[0][0] == 1 && mesh->uvs[0][1] == 0.2f && mesh->uvs[1][0] == -1 && mesh->uvs[1][1] == 1);
    CHECK(mesh->colors[0] == 1 && mesh->colors[1] == 0.2f && mesh->colors[2] == 0 && mesh->colors[3] == 1);
}

TEST(gltf_sparse_accessors_replace_stored_elements_or_zeros)
{
    Sample sample = sample_triangle();
    SAMPLE_BYTES(&sample, 1, 0, 2);
    SAMPLE_FLOATS(&sample, 3, 7, 8, 9, 0, 5, 0);
    const char *sparse = "'componentType': 5126, 'type': 'VEC3', 'count': 3, 'sparse': {'count': 2,"
                         "'indices': {'bufferView': 1, 'componentType': 5121}, 'values': {'bufferView': 2}}";
    sample_accessor(&sample, arena_print(test_arena(), "'bufferView': 0, %s", sparse));
    sample_accessor(&sample, sparse);
    for (int zeros = 0; zeros < 2; zeros++) {
        const Mesh *mesh = read_primitive(&sample, zeros ? "'attributes': {'POSITION': 4}"
                                                         : "'attributes': {'POSITION': 3}");
        CHECK_VECTOR(mesh->positions[0], 7, 8, 9);
        CHECK_VECTOR(mesh->positions[1], 1 - zeros, 0, 0);
        CHECK_VECTOR(mesh->positions[2], 0, 5, 0);
    }
}

TEST(gltf_primitive_keeps_only_the_vertices_it_uses)
{
    Float3 positions[200];
    for (int i = 0; i < 200; i++)
        positions[i] = (Float3){NAN, 0, 0};
    positions[3] = (Float3){0, 0, 0};
    positions[70] = (Float3){0, 2, 0};
    positions[199] = (Float3){3, 0, 0};
    Sample sample = {0};
    sample_array(&sample, COMPONENT_F32, 3, positions, sizeof positions);
    SAMPLE_BYTES(&sample, 1, 199, 70, 3);
    SAMPLE_ARRAY(&sample, COMPONENT_U16, uint16_t, 1, 3, 199, 70);
    SAMPLE_ARRAY(&sample, COMPONENT_U32, uint32_t, 1, 70, 3, 199, 0); /* with one left over */
    for (int indices = 1; indices <= 3; indices++) {
        const Mesh *mesh = read_primitive(
            &sample, arena_print(test_arena(), "'attributes': {'POSITION': 0}, 'indices': %d", indices));
        CHECK_EQUAL(mesh->vertex_count, 3);
        CHECK_VECTOR(mesh_area_vector(mesh), 0, 0, 3);
    }
}

TEST(gltf_strips_and_fans_face_one_way)
{
    Sample sample = {0};
    SAMPLE_FLOATS(&sample, 3, 0, 1, 0, 0, 0, 0, 1, 1, 0, 1, 0, 0, 2, 1, 0);
    SAMPLE_BYTES(&sample, 1, 1, 3, 4, 2, 0);
    CHECK_VECTOR(mesh_area_vector(read_primitive(&sample, "'attributes': {'POSITION': 0}, 'mode': 5")), 0, 0,
                 1.5);
    CHECK_VECTOR(
        mesh_area_vector(read_primitive(&sample, "'attributes': {'POSITION': 0}, 'mode': 6, 'indices': 1")),
        0, 0, 1.5);
}

TEST(gltf_points_and_lines_become_unlit_solids)
{
    Sample sample = sample_triangle();
    const uint32_t solids[] = {3, 1, 3, 2}; /* points, lines, a loop, a strip */
    for (int mode = 0; mode < 4; mode++) {
        Model model = sample_read(
            &sample,
            one_primitive(arena_print(test_arena(), "'attributes': {'POSITION': 0}, 'mode': %d", mode)));
        const Mesh *mesh = model.rest.parts[0].mesh;
        CHECK(mesh->triangle_count == 8 * solids[mode] && mesh->closed && model.materials[0].unlit);
        CHECK(mesh->bounds.high.z > 0.001 && mesh->bounds.high.z < 0.01 && mesh->bounds.high.x > 1);
    }
    Model lit = sample_read(&sample, one_primitive("'attributes': {'POSITION': 0, 'NORMAL': 0}, 'mode': 0"));
    CHECK(!lit.materials[0].unlit);
}

TEST(gltf_points_are_sized_by_the_whole_model)
{
    Sample sample = sample_triangle();
    Model model = sample_read(
        &sample, "'nodes': [{'mesh': 0, 'scale': [0.01, 0.01, 0.01]}, {'mesh': 1, 'scale': [300, 400, 1]}],"
                 "'materials': [{'name': 'both'}], 'meshes': ["
                 "{'primitives': [{'attributes': {'POSITION': 0}, 'mode': 0, 'material': 0}]},"
                 "{'primitives': [{'attributes': {'POSITION': 0}, 'material': 0}]}]");
    CHECK_NEAR(vec3_length(part_vertex(&model.rest.parts[0], 0)), 500.0 / 200 * sqrt(1.5), 1e-4);
    CHECK(model.material_count == 2 && model.materials[model.rest.parts[0].material].unlit);
    CHECK(!model.materials[model.rest.parts[1].material].unlit);
}

TEST(gltf_broken_normals_and_tangents_are_replaced)
{
    Sample sample = sample_triangle();
    SAMPLE_FLOATS(&sample, 3, 0, 0, 0, NAN, 0, 0, 0, 2, 0);
    SAMPLE_FLOATS(&sample, 4, 2, 0, 0, -1, 1, 0, 0, 1, 1, 0, 0, 1);
    SAMPLE_FLOATS(&sample, 4, 1, 0, 0, 1, NAN, 0, 0, 1, 1, 0, 0, 1);
    const Mesh *mesh = read_primitive(&sample, "'attributes': {'POSITION': 0, 'NORMAL': 1, 'TANGENT': 2}");
    CHECK_VECTOR(mesh->normals[0], 0, 0, 1);
    CHECK_VECTOR(mesh->normals[1], 0, 0, 1);
    CHECK_VECTOR(mesh->normals[2], 0, 1, 0);
    CHECK(mesh->tangents[0] == 1 && mesh->tangents[3] == -1);
    CHECK(!read_primitive(&sample, "'attributes': {'POSITION': 0, 'NORMAL': 1, 'TANGENT': 3}")->tangents);
    CHECK(!read_primitive(&sample, "'attributes': {'POSITION': 0, 'TANGENT': 2}")->tangents);
}

TEST(gltf_far_vertices_move_their_distance_into_the_map)
{
    Sample sample = {0};
    SAMPLE_FLOATS(&sample, 3, 12958095, 4865499.5f, 0, 12958096, 4865499.5f, 0, 12958095, 4865500, 0);
    const ModelPart *part =
        sample_read(&sample, "'nodes': [{'mesh': 0, 'scale': [0.1, 1, 1]}]," TRIANGLE_MESH).rest.parts;
    CHECK_VECTOR(part->mesh->bounds.high, 1, 0.5, 0);
    CHECK_VECTOR(part_vertex(part, 1), 1295809.6, 4865499.5, 0);
}

TEST(gltf_nodes_compose_and_only_the_scene_is_drawn)
{
    Sample sample = sample_triangle();
    Model model = sample_read(
        &sample,
        "'scene': 1, 'scenes': [{'nodes': [3]}, {'nodes': [2, 2]}], 'nodes': ["
        "{'mesh': 0, 'scale': [-1, 1, 1]},"
        "{'mesh': 0, 'children': [0], 'translation': [0, 0, 5], 'rotation': [0, 0, 0.70710678, 0.70710678], "
        "'scale': [-2, 1, 1]},"
        "{'children': [1], 'matrix': [1,0,0,0, 0,3,0,0, 0,0,1,0, 10,0,0,1]}, {'mesh': 0}]," TRIANGLE_MESH);
    const ModelPart *parts = model.rest.parts;
    CHECK(model.rest.part_count == 2 && parts[0].mesh == parts[1].mesh);
    CHECK_VECTOR(part_vertex(&parts[0], 1), 10, 6, 5);
    CHECK_VECTOR(part_vertex(&parts[1], 1), 10, -6, 5);
    CHECK(affine_determinant(&parts[0].to_model) > 0 && affine_determinant(&parts[1].to_model) < 0);
}

TEST(gltf_instances_come_before_their_node)
{
    Sample sample = sample_triangle();
    SAMPLE_FLOATS(&sample, 3, 0, 0, 0, 0, 0, 4);
    SAMPLE_FLOATS(&sample, 4, 0, 0, 0, 1, 0, 0, 1, 0);
    SAMPLE_FLOATS(&sample, 3, 1, 1, 1, 3, 3, 3);
    Model model = sample_read(
        &sample, "'nodes': [{'mesh': 0, 'scale': [2, 2, 2], 'extensions': {'EXT_mesh_gpu_instancing':"
                 "{'attributes': {'TRANSLATION': 1, 'ROTATION': 2, 'SCALE': 3}}}}]," TRIANGLE_MESH);
    CHECK_EQUAL(model.rest.part_count, 2);
    CHECK_VECTOR(part_vertex(&model.rest.parts[0], 1), 2, 0, 0);
    CHECK_VECTOR(part_vertex(&model.rest.parts[1], 1), -6, 0, 8);
}

TEST(gltf_meshopt_view_is_decoded_and_its_fallback_never_read)
{
    Sample sample = sample_triangle();
    const uint8_t stream[] = {0xd1, 8, 2, 2, 0, 0, 0, 0}; /* +2, -1, -1 */
    sample_view(&sample, stream, sizeof stream, "");
    const char *view =
        "{'buffer': 1, 'byteLength': 6, 'extensions': {'EXT_meshopt_compression': {'buffer': 0,"
        "'byteOffset': 36, 'byteLength': 8, 'byteStride': 2, 'mode': 'INDICES', 'count':";
    sample_accessor(&sample, "'bufferView': 2, 'componentType': 5123, 'type': 'SCALAR', 'count': 3");
    const char *plain = sample.views, *primitive = "'attributes': {'POSITION': 0}, 'indices': 1";
    sample.views = arena_print(test_arena(), "%s%s 3}}}", plain, view);
    CHECK_VECTOR(mesh_area_vector(read_primitive(&sample, primitive)), 0, 0, -0.5);
    sample.views = arena_print(test_arena(), "%s%s 2}}}", plain, view);
    CHECK_CONTAINS(sample_failure(&sample, one_primitive(primitive)),
                   "the compressed buffer view is damaged");
    sample.views = arena_print(test_arena(), "%s%s 4000000000}}}", plain, view);
    CHECK_CONTAINS(sample_failure(&sample, one_primitive(primitive)), "is too short for its count");
}

TEST(gltf_cameras_and_lights_follow_their_nodes)
{
    Sample sample = sample_triangle();
    Model model =
        sample_read(&sample, "'cameras': [{'name': 'wide', 'type': 'perspective', 'perspective': {'yfov': "
                             "1.57079633, 'znear': 0.25}},"
                             "{'type': 'orthographic', 'orthographic': {'ymag': 3, 'znear': 0}}],"
                             "'extensions': {'KHR_lights_punctual': {'lights': [{'name': 'lamp', 'type': "
                             "'spot', 'color': [1, 0.5, 0],"
                             "'intensity': 20, 'range': 7, 'spot': {'innerConeAngle': 0.52359878}}]}},"
                             "'nodes': [{'camera': 1, 'extensions': {'KHR_lights_punctual': {'light': 0}}},"
                             "{'name': 'rig', 'camera': 0, 'translation': [1, 2, 3], 'rotation': [0, "
                             "0.70710678, 0, 0.70710678], 'scale': [5, 5, 5],"
                             "'extensions': {'KHR_lights_punctual': {'light': 0}}}]");
    CHECK(model.rest.part_count == 0 && model.rest.camera_count == 2 && model.rest.light_count == 2);
    const ModelCamera *cameras = model.rest.cameras;
    CHECK(cameras[0].camera.ortho_height == 6 && strcmp(cameras[0].name, "camera_1") == 0);
    CHECK(strcmp(cameras[1].name, "wide") == 0 && strcmp(cameras[1].node_name, "rig") == 0);
    CHECK_NEAR(cameras[1].camera.fov, 90, 1e-5);
    CHECK(cameras[1].camera.near == 0.25 && cameras[1].camera.ortho_height == 0);
    CHECK_VECTOR(cameras[1].camera.to_world.z, 1, 0, 0);
    const Light *light = &model.rest.lights[1];
    CHECK(strcmp(model.rest.lights[0].name, "lamp") == 0 && strcmp(light->name, "lamp_1") == 0);
    CHECK(light->type == LIGHT_SPOT && light->intensity == 20 && light->radius == 7 &&
          light->color.y == 0.5f);
    CHECK_VECTOR(light->position, 1, 2, 3);
    CHECK_VECTOR(light->direction, -1, 0, 0);
    CHECK_NEAR(light->inner_angle, 30, 1e-5);
    CHECK_NEAR(light->outer_angle, 45, 1e-5);
}

TEST(gltf_repeated_geometry_is_converted_once)
{
    Sample sample = sample_triangle();
    const ModelPart *parts =
        sample_read(
            &sample, ONE_NODE
            ", 'materials': [{}], 'meshes': [{'primitives': ["
            "{'attributes': {'POSITION': 0}}, {'attributes': {'POSITION': 0}, 'material': 0},"
            "{'attributes': {'POSITION': 0, 'NORMAL': 0}}, {'attributes': {'POSITION': 0, 'COLOR_0': 0}}]}]")
            .rest.parts;
    CHECK(parts[0].mesh == parts[1].mesh && parts[0].material != parts[1].material);
    CHECK(parts[2].mesh->normals && !parts[3].mesh->normals && parts[3].mesh->colors);
}
