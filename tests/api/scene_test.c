#include <string.h>

#include "formats/json.h"
#include "support/posed.h"

static const float TRIANGLE[] = {0, 0, 0, 2, 0, 0, 0, 3, 0};

TEST(a_scene_is_built_from_arrays)
{
    ombra_scene *scene = posed_parse("{}");
    float positions[9], normals[] = {0, 0, 5, 0, 0, 5, 0, 0, 5};
    uint16_t white = 65535;
    memcpy(positions, TRIANGLE, sizeof positions);
    CHECK(ombra_scene_add_mesh(scene, "sail", &(ombra_mesh_desc){3, 1, positions, .normals = normals}, NULL));
    CHECK(ombra_scene_add_image(scene, "cloth", &(ombra_image){1, 1, 1, OMBRA_U16, &white}, NULL));
    memset(positions, 0, sizeof positions);
    posed_set("materials.m.base_color_map=cloth");
    posed_set("objects.a={'file': 'sail', 'material': 'm'}");
    posed_set("sky.image=cloth");
    Pose pose = posed_at(0);
    CHECK_VECTOR(pose.bounds.high, 2, 3, 0, 0);
    CHECK_EQUAL(pose.instances[0].mesh->normals[2].z, 1);
    CHECK(pose.instances[0].material->maps[MAP_BASE_COLOR].texture->texels);
    CHECK_NEAR(((const float *)pose.sky.image->pixels)[1], 1, 1e-6);
    ombra_error error;
    CHECK(!ombra_scene_add_mesh(scene, "cloth", &(ombra_mesh_desc){3, 1, .positions = TRIANGLE}, &error));
    CHECK_CONTAINS(error.message, "has been added already");
}

TEST(a_wrong_mesh_names_its_field)
{
    static const float NOT_FINITE[9] = {[4] = INFINITY}, ZEROS[9] = {0};
    static const uint32_t PAST_THE_END[] = {0, 1, 3};
    const struct {
        ombra_mesh_desc mesh;
        const char *message;
    } cases[] = {{{3, 1, .positions = NULL}, "positions: a mesh needs"},
                 {{3, 0, .positions = TRIANGLE}, "triangle_count"},
                 {{2, 1, .positions = TRIANGLE}, "vertex_count"},
                 {{3, 1, TRIANGLE, .indices = PAST_THE_END}, "indices: triangle 0 has vertex 3"},
                 {{3, 1, .positions = NOT_FINITE}, "positions: vertex 1 is not finite"},
                 {{3, 1, TRIANGLE, .normals = ZEROS}, "normals"}};
    ombra_error error;
    ombra_scene *scene = ombra_scene_create(test_context(), NULL, &error);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        CHECK(!ombra_scene_add_mesh(scene, "a", &cases[i].mesh, &error));
        CHECK_CONTAINS(error.message, cases[i].message);
    }
    ombra_scene_destroy(scene);
}

TEST(changing_a_setting_in_every_frame_takes_no_more_memory)
{
    ombra_scene *scene = posed_parse("{'objects': {'a': {'shape': 'box'}}}");
    size_t early = 0;
    for (int frame = 0; frame < 300; frame++) {
        CHECK(ombra_scene_set(scene, frame % 2 ? "objects.a.position=[1, 2, 3]" : "camera.fov=20", NULL));
        early = frame == 3 ? test_context()->memory_used : early;
    }
    CHECK_EQUAL(test_context()->memory_used, early);
}

TEST(running_out_of_memory_at_any_point_leaks_nothing)
{
    posed_write_robot();
    ombra_scene_desc desc = {.studio = {.ground = true, .edges = true, .animation = "slide"}};
    ombra_scene *scene = NULL;
    for (size_t limit = 256; !scene; limit += limit / 16) {
        ombra_error error;
        Context *context =
            ombra_context_create(&(ombra_context_desc){.threads = 1, .max_memory = limit}, &error);
        size_t before = context ? context->memory_used : 0;
        scene = context ? ombra_scene_load(context, test_path("robot.gltf"), &desc, &error) : NULL;
        CHECK(scene || error.status == OMBRA_OUT_OF_MEMORY);
        ombra_scene_destroy(scene);
        CHECK(!context || context->memory_used == before);
        ombra_context_destroy(context);
    }
}

TEST(the_schema_is_json_with_the_tables_ranges)
{
    ombra_bytes text;
    CHECK(ombra_settings_schema(test_context(), &text, NULL));
    const Json *schema = json_parse(test_arena(), "schema", (Bytes){text.data, text.size});
    ombra_bytes_free(test_context(), &text);
    const Json *camera =
        &json_member(json_member(json_member(schema, "properties"), "camera"), "anyOf")->items[1];
    const Json *fov = json_member(json_member(camera, "properties"), "fov");
    CHECK_EQUAL(json_member(fov, "default")->number, 45);
    CHECK_EQUAL(json_member(&json_member(fov, "anyOf")->items[1], "maximum")->number, 179);
}

TEST(the_reference_page_is_the_tables)
{
    ombra_bytes text;
    CHECK(ombra_settings_reference(test_context(), &text, NULL));
    test_write("settings.md", text.data, text.size);
    ombra_bytes_free(test_context(), &text);
    Run run = test_shell("diff \"$ROOT/docs/settings.md\" settings.md");
    if (run.status != 0)
        FAIL("docs/settings.md is out of date:\n%s%s", run.out, run.err);
}
