/* glTF's containers and URIs, and files that are wrong. */
#include "gltf_sample.h"

static bool read_with_uri(const char *uri, Model *model)
{
    const char *text = double_quoted(arena_print(
        test_arena(),
        "\xef\xbb\xbf{'asset': {'version': '2.0'}, 'buffers': [{'uri': '%s', 'byteLength': 9}],\r\n"
        "'bufferViews': [{'buffer': 0, 'byteLength': 9}]," ONE_NODE "," TRIANGLE_MESH ","
        "'accessors': [{'bufferView': 0, 'componentType': 5121, 'type': 'VEC3', 'count': 3}]}",
        uri));
    return model_read(&(ModelSource){.arena = test_arena(), .path = test_write_text("Model.GLTF", text)},
                      model);
}

TEST(gltf_uris_as_exporters_write_them)
{
    static const char *const URIS[] = {"a%20b.bin",
                                       "a b.bin",
                                       "example 10%.bin",
                                       "raw%20name.bin",
                                       "caf%C3%A9.bin",
                                       "file:///C:/Users/artist/A%20B.BIN",
                                       "data:application/octet-stream;base64,AAAA/wAAAP8A",
                                       "data:;BASE64,AAAA_wAA\\nAP8AAQ==",
                                       "data:,%00%00%00%ff%00%00%00%FF%00"};
    static const char *const FILES[] = {"a b.bin", "example 10%.bin", "raw%20name.bin", "caf\xc3\xa9.bin"};
    for (size_t i = 0; i < COUNT_OF(FILES); i++)
        test_write(FILES[i], (const uint8_t[]){0, 0, 0, 255, 0, 0, 0, 255, 0}, 9);
    for (size_t i = 0; i < COUNT_OF(URIS); i++) {
        Model model;
        if (!read_with_uri(URIS[i], &model))
            FAIL("%s: %s", URIS[i], test_failure());
        CHECK_VECTOR(mesh_area_vector(model.rest.parts->mesh), 0, 0, 255 * 255 / 2.0);
    }
}

TEST(gltf_bad_uris_are_errors)
{
    static const char *const CASES[][2] = {
        {"lost.bin", "cannot find \"lost.bin\""},
        {"data:;base64", "no comma"},
        {"data:;base64,AA*A", "not valid base64"},
        {"data:;base64,AAAA", "buffer 0 is truncated: it has 3 of its 9 bytes"}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Model model;
        CHECK(!read_with_uri(CASES[i][0], &model));
        CHECK_CONTAINS(test_failure(), CASES[i][1]);
    }
}

TEST(gltf_extensions_that_we_lack_are_named)
{
    Sample sample = sample_triangle();
    sample_read(
        &sample,
        "'extensionsRequired': ['KHR_mesh_quantization'], 'extensionsUsed': ['KHR_xmp_json_ld']," ONE_NODE
        "," TRIANGLE_MESH);
    CHECK(test_warnings()[0] == 0);
    sample_read(&sample, "'extensionsUsed': ['KHR_materials_iridescence']," ONE_NODE "," TRIANGLE_MESH);
    CHECK_CONTAINS(test_warnings(), "KHR_materials_iridescence is ignored");
    CHECK_CONTAINS(sample_failure(&sample, "'extensionsRequired': ['KHR_draco_mesh_compression']"),
                   "sample.glb:1:25: requires the extension KHR_draco_mesh_compression");
}

#define PRIMITIVE(members) ONE_NODE ", 'meshes': [{'primitives': [{" members "}]}]"
#define CHANNEL(sampler, path)                              \
    "'nodes': [{}], 'animations': [{'samplers': [{" sampler \
    "}], 'channels': [{'sampler': 0, 'target': {'node': 0, 'path': '" path "'}}]}]"

TEST(gltf_wrong_documents_name_the_cause)
{
    static const char *const CASES[][2] = {
        {"'asset': {'version': '1.0'}", "glTF 1.0 is not supported"},
        {"'asset': 2", "not a glTF file"},
        {"'nodes': [{}]", "has no mesh, camera or light"},
        {"'nodes': {}", "nodes must be an array"},
        {"'nodes': [3]", "each item of nodes must be an object"},
        {"'nodes': [{'mesh': 0}]", "mesh 0 is out of range: the file has 0"},
        {"'nodes': [{'children': [-1]}]", "node -1 is out of range"},
        {"'nodes': [{'children': [0]}]", "the nodes form a cycle"},
        {"'nodes': [{}, {'children': [2, 0]}, {'children': [1]}]", "the nodes form a cycle"},
        {"'nodes': [{'children': [1, 2]}, {'children': [2]}, {}]", "node 2 has two parents"},
        {"'nodes': [{'scale': [1, 2]}]", "scale must have 3 numbers, not 2"},
        {"'nodes': [{'scale': [1, 2, 1e300]}]", "beyond 1e30"},
        {"'nodes': [{'scale': [1e20, 1, 1], 'children': [1]}, {'mesh': 0, 'scale': [1e20, 1, "
         "1]}]," TRIANGLE_MESH,
         "sample.glb: node 1 is moved or scaled"},
        {"'nodes': [{'extensions': {'EXT_mesh_gpu_instancing': {'attributes': {'TRANSLATION': 0, 'SCALE': "
         "3}}}}]",
         "differ in count"},
        {"'scenes': [{}], 'scene': 1", "scene 1 is out of range"},
        {"'materials': [{'alphaMode': 'CLIP'}]", "unknown alphaMode \"CLIP\""},
        {"'skins': [{}]", "the skin has no joints"},
        {PRIMITIVE("'attributes': {'POSITION': 0}, 'mode': 7"), "mode must be a whole number from 0 to 6"},
        {PRIMITIVE("'attributes': {'POSITION': 1}"), "POSITION needs 3 components"},
        {PRIMITIVE("'attributes': {'POSITION': 2}"), "NaN"},
        {PRIMITIVE("'attributes': {'POSITION': 0, 'COLOR_0': 2}"), "NaN"},
        {PRIMITIVE("'attributes': {'POSITION': 0}, 'indices': 1"), "index 3 is out of range"},
        {PRIMITIVE("'attributes': {'POSITION': 0}, 'indices': 4"), "indices must be unsigned"},
        {PRIMITIVE("'attributes': {'POSITION': 0, 'NORMAL': 3}"), "NORMAL has 1 elements"},
        {CHANNEL("'input': 4, 'output': 0", "scale"), "key 1 is earlier"},
        {CHANNEL("'input': 1, 'output': 0", "rotation"), "3 keys of rotation need 12 numbers"},
        {CHANNEL("'input': 1, 'output': 2", "scale"), "NaN"},
        {CHANNEL("'input': 1", "scale"), "needs an input and an output"},
        {"'buffers': [{'byteLength': 1e12}]", "buffer 0 is truncated"},
        {"'bufferViews': [{'buffer': 0, 'byteLength': 4e9}]", "the buffer view ends at byte 4000000000"},
        {"'bufferViews': [{'buffer': 0}]", "byteLength is missing"},
        {"'accessors': [{'type': 'VEC3', 'count': 1}]", "componentType"},
        {"'accessors': [{'componentType': 5126, 'type': 'VEC3', 'count': 4e9}]",
         "claims 4000000000 elements"},
        {"'accessors': [{'bufferView': 0, 'byteOffset': 4, 'componentType': 5126, 'type': 'VEC3', 'count': "
         "3}]",
         "end at byte 40, but buffer view 0 has only 36"},
        {"'accessors': [{'componentType': 5126, 'type': 'VEC3', 'count': 3, 'sparse': {'count': 3,"
         "'indices': {'bufferView': 1, 'componentType': 5121}, 'values': {'bufferView': 0}}}]",
         "sparse index 3"}};
    Sample sample = sample_triangle();
    SAMPLE_BYTES(&sample, 1, 0, 1, 3);
    SAMPLE_FLOATS(&sample, 3, 0, 0, 0, 1, 0, 0, 0, 1, NAN);
    SAMPLE_FLOATS(&sample, 3, 0, 0, 1);
    SAMPLE_FLOATS(&sample, 1, 1, 0);
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        const char *message = sample_failure(&sample, CASES[i][0]);
        CHECK_CONTAINS(message, CASES[i][1]);
        CHECK_CONTAINS(message, "sample.glb:");
    }
}

static const char *repeated(const char *item, size_t count)
{
    size_t length = strlen(item);
    char *text = ARENA_NEW(test_arena(), char, (length * count) + 1);
    for (size_t i = 0; i < count; i++)
        memcpy(text + i * length, item, length + 1);
    return text;
}

TEST(gltf_limits_are_refused_before_the_memory_is_spent)
{
    Sample sample = sample_triangle();
    sample_accessor(&sample, "'componentType': 5126, 'type': 'VEC3', 'count': 60000");
    test_context()->desc.max_memory = test_context()->memory_used + (32 << 20);
    CHECK_CONTAINS(
        sample_failure(&sample,
                       "'meshes': [{'primitives': [{'attributes': {'POSITION': 1}}]}], 'nodes': [{'mesh': 0,"
                       "'extensions': {'EXT_mesh_gpu_instancing': {'attributes': {'SCALE': 1}}}}]"),
        "1200000000 triangles after instancing are more than the limit of 200000000");
    const char *lights = arena_print(
        test_arena(), "'extensions': {'KHR_lights_punctual': {'lights': [{'type': 'point'}]}}, 'nodes': [%s]",
        repeated("{'extensions': {'KHR_lights_punctual': {'light': 0}}},", 4097));
    CHECK_CONTAINS(sample_failure(&sample, lights), "4097 lights are more than the limit of 4096");
}

TEST(gltf_deep_chain_of_nodes_needs_no_recursion)
{
    enum { DEPTH = 50000 };
    Buffer nodes = {.context = test_context()};
    CHECK(buffer_print(&nodes, TRIANGLE_MESH ", 'nodes': [{'mesh': 0}"));
    for (int i = 0; i < DEPTH; i++)
        CHECK(buffer_print(&nodes, ",{'children': [%d], 'translation': [1, 0, 0]}", i));
    CHECK(buffer_print(&nodes, "]"));
    Sample sample = sample_triangle();
    CHECK_EQUAL(sample_read(&sample, nodes.data).rest.parts->to_model.origin.x, DEPTH);
    buffer_free(&nodes);
}

TEST(gltf_cut_at_every_length_is_an_error)
{
    Sample sample = sample_triangle();
    Bytes whole = sample_glb(&sample, ONE_NODE "," TRIANGLE_MESH);
    for (uint32_t size = 0; size < whole.size; size++) {
        uint8_t *cut = arena_copy(test_arena(), whole.data, size);
        for (int honest = 0; honest < 2; honest++) {
            if (honest && size >= 12) /* the header's length is cut too */
                memcpy(cut + 8, &size, 4);
            Model model;
            CHECK(!sample_try((Bytes){cut, size}, &model));
            CHECK_CONTAINS(test_failure(), "sample.glb");
        }
    }
}
