/* glTF files that other tools are known to draw wrongly, from the file to the picture. */
#include "gltf_sample.h"
#include "import/mesh_files.h"
#include "support/square.h"

/* Renders a single-sided cube from -1 to 1, skinned to node 0 if a node asks, to NAME.png. */
static void render_cube(const char *name, const char *nodes)
{
    Sample sample = {0};
    SAMPLE_FLOATS(&sample, 3, -1, -1, -1, 1, -1, -1, -1, 1, -1, 1, 1, -1, -1, -1, 1, 1, -1, 1, -1, 1, 1, 1, 1,
                  1);
    SAMPLE_BYTES(&sample, 1, 4, 5, 7, 4, 7, 6, 1, 0, 2, 1, 2, 3, 5, 1, 3, 5, 3, 7, 0, 4, 6, 0, 6, 2, 6, 7, 3,
                 6, 3, 2, 0, 1, 5, 0, 5, 4);
    sample_accessor(&sample, "'componentType': 5121, 'type': 'VEC4', 'count': 8");
    Bytes file =
        sample_glb(&sample, arena_print(test_arena(),
                                        "'nodes': [%s], 'skins': [{'joints': [0]}],"
                                        "'materials': [{'pbrMetallicRoughness': {'baseColorFactor': [0.8, "
                                        "0.1, 0.1, 1], 'metallicFactor': 0}}],"
                                        "'meshes': [{'primitives': [{'attributes': {'POSITION': 0, "
                                        "'JOINTS_0': 2, 'WEIGHTS_0': 2}, 'indices': 1, 'material': 0}]}]",
                                        nodes));
    test_write("cube.glb", file.data, file.size);
    Run run = test_shell("ombra render cube.glb --strict --ground --size 96x64 -o %s.png", name);
    if (run.status != 0)
        FAIL("%s: %s", nodes, run.err);
}

static bool looks_like_the_plain_cube(const char *nodes)
{
    render_cube("changed", nodes);
    return test_shell("ombra compare plain.png changed.png --tolerance 3 --max-pixels 30").status == 0;
}

TEST(gltf_mirrored_cube_is_not_inside_out)
{
    render_cube("plain", "{'mesh': 0}");
    CHECK(looks_like_the_plain_cube("{'mesh': 0, 'scale': [-1, 1, 1]}"));
    CHECK(looks_like_the_plain_cube(
        "{'children': [1], 'scale': [-1, 1, 1]}, {'mesh': 0, 'scale': [-1, 1, 1]}"));
    CHECK(looks_like_the_plain_cube("{'scale': [-1, 1, 1]}, {'mesh': 0, 'skin': 0}"));
    CHECK(!looks_like_the_plain_cube("{'mesh': 0, 'scale': [0.9, 1, 1]}"));
}

TEST(gltf_cube_of_any_size_and_place_is_framed_alike)
{
    render_cube("plain", "{'mesh': 0}");
    CHECK(looks_like_the_plain_cube("{'mesh': 0, 'scale': [5e-5, 5e-5, 5e-5]}"));
    CHECK(looks_like_the_plain_cube("{'mesh': 0, 'scale': [5e4, 5e4, 5e4]}"));
    CHECK(looks_like_the_plain_cube("{'mesh': 0, 'translation': [12958095.125, 4865499.47, 0]}"));
    CHECK(
        looks_like_the_plain_cube("{'scale': [0.01, 0.01, 0.01], 'children': [1]}, {'mesh': 0, 'skin': 0}"));
}

TEST(gltf_required_extension_leaves_no_image)
{
    test_write_text(
        "a.gltf",
        double_quoted("{'asset': {'version': '2.0'}, 'extensionsRequired': ['KHR_texture_basisu']}"));
    Run run = test_shell("ombra render a.gltf");
    CHECK_EQUAL(run.status, 2);
    CHECK_CONTAINS(run.err, "KHR_texture_basisu");
    CHECK(test_shell("test -e a.png").status != 0);
}

TEST(gltf_finds_an_escaped_image_and_a_buffer_with_a_bare_percent_sign)
{
    write_row_png("a b.png", 1, (const uint8_t[]){0, 255, 0});
    test_write("example 10%.bin", (const float[]){-9, -9, 0, 9, -9, 0, 0, 9, 0}, 36);
    test_write_text(
        "a.gltf",
        double_quoted(
            "{'asset': {'version': '2.0'}, 'buffers': [{'uri': 'example 10%.bin', 'byteLength': 36}],"
            "'bufferViews': [{'buffer': 0, 'byteLength': 36}], 'images': [{'uri': 'a%20b.png'}],"
            "'accessors': [{'bufferView': 0, 'componentType': 5126, 'type': 'VEC3', 'count': 3},"
            "{'bufferView': 0, 'componentType': 5126, 'type': 'VEC2', 'count': 3}],"
            "'textures': [{'source': 0}], 'materials': [{" WITH_COLOR_MAP "}]," ONE_NODE ","
            "'meshes': [{'primitives': [{'material': 0, 'attributes': {'POSITION': 0, 'TEXCOORD_0': "
            "1}}]}]}"));
    ombra_image image =
        render_linear(SQUARE_SCENE, "--view albedo --strict --set objects.square.file=a.gltf");
    CHECK_COLOR(color_at(&image, 16, 16), 0, 1, 0, 1e-4);
}
