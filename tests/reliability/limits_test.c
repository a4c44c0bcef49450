/* Input past a limit, or a small file that claims a great deal, is refused by name before the work is done.
 */
#include <string.h>

#include "base/memory.h"
#include "cli/fixtures.h"
#include "import/gltf_sample.h"

/* The kernel holds it to a second of processor time and 1 GB. A sanitizer needs more of both. */
static void check_refused(const char *arguments, const char *message)
{
    bool sanitized = test_shell("ulimit -v 1000000 && ombra --version").status != 0;
    RUN(2, message,
        arena_print(test_arena(), "%s && ombra render %s -o out.png --threads 2 --max-memory 1G",
                    sanitized ? "ulimit -t 30" : "ulimit -t 1 && ulimit -v 1000000", arguments));
    RUN(1, NULL, "test -e out.png");
}

/* Each %d in `item` is its number. */
static const char *repeat(const char *item, int count)
{
    Buffer text = {.context = test_context()};
    for (int i = 0; i < count; i++)
        CHECK(buffer_print(&text, item, i));
    const char *copy = arena_copy(test_arena(), text.data, text.size + 1);
    buffer_free(&text);
    return copy;
}

static void write_glb(const Sample *sample, const char *members)
{
    Bytes file = sample_glb(sample, members);
    test_write("a.glb", file.data, file.size);
}

TEST(a_side_past_the_limit_is_refused)
{
    write_tetrahedron("a.obj", 1);
    check_refused("a.obj --size 16385x1", "16384");
    check_refused("a.obj --set output.size=[1,16385]", "16384");
    check_refused("a.obj --set lights.sun.shadow_resolution=16385", "16384");
    test_write_text("sky.pfm", "PF\n16385 1\n-1\n");
    check_refused("a.obj --sky sky.pfm", "16384");
}

TEST(too_many_lights_are_refused)
{
    test_write_text("a.json", arena_print(test_arena(), "{\"lights\": {%s}}", repeat("\"l%d\": {},", 4097)));
    check_refused("a.json", "4096");
    Sample sample = sample_triangle();
    write_glb(&sample, arena_print(test_arena(),
                                   TRIANGLE_MESH
                                   ", 'extensions': {'KHR_lights_punctual': {'lights': [{'type': 'point'}]}},"
                                   "'nodes': [%s {'mesh': 0}]",
                                   repeat("{'extensions': {'KHR_lights_punctual': {'light': 0}}},", 4097)));
    check_refused("a.glb", "4096");
}

TEST(deep_json_is_refused)
{
    test_write_text("a.json", repeat("[", 1000000));
    check_refused("a.json", "128");
    test_write_text("a.gltf", repeat("{\"a\":", 129));
    check_refused("a.gltf", "128");
}

TEST(too_many_triangles_are_refused)
{
    test_write_text("a.json",
                    arena_print(test_arena(), "{\"objects\": {%s}}",
                                repeat("\"o%d\": {\"shape\": \"sphere\", \"segments\": 256},", 4000)));
    check_refused("a.json", "triangles");
    test_write_text("a.json",
                    arena_print(test_arena(), "{\"objects\": {%s}}",
                                repeat("\"o%d\": {\"shape\": \"sphere\", \"segments\": 2048},", 100)));
    check_refused("a.json", "triangles");

    /* An accessor without a view is all zeros, so its count costs the file nothing. */
    Sample sample = sample_triangle();
    sample_accessor(&sample, "'componentType': 5126, 'type': 'VEC3', 'count': 600000003");
    write_glb(&sample, ONE_NODE ", 'meshes': [{'primitives': [{'attributes': {'POSITION': 1}}]}]");
    check_refused("a.glb", "a.glb");
    write_glb(&sample, TRIANGLE_MESH ", 'nodes': [{'mesh': 0, 'extensions': "
                                     "{'EXT_mesh_gpu_instancing': {'attributes': {'TRANSLATION': 1}}}}]");
    check_refused("a.glb", "a.glb");
}

TEST(a_small_file_that_claims_a_huge_image_is_refused)
{
    write_tetrahedron("a.obj", 1);
    test_write_text("sky.pfm", "PF\n16384 16384\n-1\n0123");
    check_refused("a.obj --sky sky.pfm", "sky.pfm");
    test_write_text("sky.hdr", "#?RADIANCE\n\n-Y 16384 +X 16384\n0123");
    check_refused("a.obj --sky sky.hdr", "sky.hdr");
    check_refused("a.obj --sky \"$ROOT/tests/fuzz/seeds/png/claims-2-gb.png\"", "claims-2-gb.png");
    Bytes jpeg;
    CHECK(file_read(test_arena(), "tests/fuzz/seeds/jpeg/progressive.jpg", &jpeg));
    uint8_t *frame = (uint8_t *)jpeg.data;
    while (frame[0] != 0xff || frame[1] != 0xc2)
        frame++;
    memcpy(frame + 5, (const uint8_t[]){0x40, 0, 0x40, 0}, 4);
    test_write("sky.jpg", jpeg.data, jpeg.size);
    check_refused("a.obj --sky sky.jpg", "sky.jpg");
}

TEST(a_small_file_that_claims_a_huge_mesh_is_refused)
{
    test_write_text("a.ply",
                    "ply\nformat binary_little_endian 1.0\nelement vertex 300000000\nproperty float x\n"
                    "property float y\nproperty float z\nelement face 100000000\n"
                    "property list uchar int vertex_indices\nend_header\n0123");
    check_refused("a.ply", "a.ply");
    test_write("a.stl", (const uint8_t[134]){[83] = 0x0a}, 134);
    check_refused("a.stl", "a.stl");
    test_write_text(
        "a.gltf",
        double_quoted("{'asset': {'version': '2.0'}, " ONE_NODE ", " TRIANGLE_MESH ","
                      "'accessors': [{'bufferView': 0, 'componentType': 5126, 'type': 'VEC3', 'count': 3}],"
                      "'bufferViews': [{'buffer': 0, 'byteLength': 4000000000}],"
                      "'buffers': [{'byteLength': 4000000000, 'uri': 'data:;base64,AAAA'}]}"));
    check_refused("a.gltf", "a.gltf");
}

TEST(a_node_graph_with_countless_paths_is_refused)
{
    const char *nodes = "";
    for (int i = 0; i < 90; i++)
        nodes = arena_print(test_arena(), "%s{'children': [%d, %d]},", nodes, i + 1, i + 2);
    Sample sample = sample_triangle();
    write_glb(&sample, arena_print(test_arena(), TRIANGLE_MESH ", 'nodes': [%s {}, {'mesh': 0}]", nodes));
    check_refused("a.glb", "parent");
}

TEST(a_frame_past_the_memory_limit_is_refused)
{
    write_tetrahedron("a.obj", 1);
    check_refused("a.obj --size 16384x16384 --transparent", "memory");
}

TEST(a_pipe_or_a_device_is_refused_wherever_it_is_named)
{
    write_tetrahedron("a.obj", 1);
    RUN(0, NULL, "mkfifo pipe.png pipe.glb pipe.json pipe.mtl && (echo mtllib pipe.mtl; cat a.obj) > b.obj");
    check_refused("pipe.glb", "not a regular file");
    check_refused("pipe.json", "not a regular file");
    check_refused("b.obj", "not a regular file");
    check_refused("a.obj --sky pipe.png", "not a regular file");
    check_refused("a.obj --sky /dev/zero", "not a regular file");
    test_write_text("a.json", "{\"extends\": \"/dev/zero\"}");
    check_refused("a.json", "not a regular file");
}

TEST(text_from_a_model_reaches_the_terminal_without_control_characters)
{
    Sample sample = sample_triangle();
    write_glb(&sample, ONE_NODE
              ", 'meshes': [{'primitives': [{'attributes': {'POSITION': 0}, 'material': 0}]}],"
              "'materials': [{'name': 'm\\u001b[2J\\u009b\\u0007'}], 'extensionsUsed': ['x\\u001b\\r']");
    test_write_text("b.obj",
                    "mtllib \033]0;t\a\x9b.mtl\nusemtl \033[2J\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    test_write_text("c.ply", "ply\nformat \033[2J\x9b 1.0\n");
    Run run = RUN(
        0, "m?[2J",
        "for f in a.glb b.obj c.ply; do for command in info 'info --json' 'info --scene' 'render --size 8x8' "
        "'render --json --animation x' 'explain --size 8x8 --pixel 4,4'; do ombra $command $f; done; done; "
        "true");
    CHECK(!strpbrk(run.out, "\033\x9b\a\r") && !strpbrk(run.err, "\033\x9b\a\r"));
}
