/* Model files and images inside scenes. */
#include <string.h>

#include "support/posed.h"

static ombra_scene *parse_robot(const char *settings)
{
    posed_write_robot();
    return posed_parse(arena_print(
        test_arena(),
        "{'materials': {'clay': {'roughness': {'keys': [[0, 0], [1, 1]]}}},"
        " 'objects': {'r': {'file': 'robot.gltf', %s}, 'twin': {'file': 'robot.gltf', 'lights': false}}}",
        settings));
}

TEST(changes_to_a_files_materials_keep_the_rest)
{
    parse_robot("'materials': {'blue': {'roughness': 0.25}, '*': {'roughness': 0.75, 'unlit': true}, '0': "
                "{'opacity': 0.5}}");
    const Instance *instances = posed_at(0).instances;
    const Material *red = instances[0].material, *blue = instances[1].material;
    CHECK(red->base_color.x == 1 && red->roughness == 0.75f && red->unlit && red->alpha_mode == ALPHA_BLEND);
    CHECK(blue->base_color.z == 1 && blue->roughness == 0.25f && blue->unlit &&
          blue->alpha_mode == ALPHA_OPAQUE);
    CHECK(instances[2].mesh == instances[0].mesh && instances[2].material->roughness == 1);
    CHECK_CONTAINS(posed_set_error("objects.r.materials.blew.metallic=0"), "the nearest is \"blue\"");
}

TEST(a_replacement_keeps_its_keys_under_changes)
{
    parse_robot("'material': 'clay', 'materials': {'red': {'edges': true}, 'blue': {'roughness': 0.125}}");
    const Instance *instances = posed_at(0.5).instances;
    CHECK(instances[0].material->base_color.x == 0.8f && instances[0].material->edges);
    CHECK(instances[0].material->roughness == 0.5f && instances[1].material->roughness == 0.125f);
}

TEST(a_variant_picks_other_materials)
{
    parse_robot("'variant': 'swapped'");
    CHECK_CONTAINS(posed_at(0).instances[0].material->name, "blue");
    CHECK_CONTAINS(posed_set_error("objects.r.variant=1"), "there is no variant 1; the last index is 0");
}

TEST(clips_loop_or_hold_at_their_own_pace)
{
    parse_robot("'animation': 'slide'");
    CHECK_EQUAL(posed_at(2.5).instances[0].to_world.origin.x, 1);
    CHECK_EQUAL(posed_at(-0.5).instances[0].to_world.origin.x, 3);
    CHECK_EQUAL(posed_at(2.5).instances[2].to_world.origin.x, 0);
    posed_set("objects.r.animation={'clip': 0, 'speed': 0.5, 'offset': 1, 'loop': false}");
    CHECK_EQUAL(posed_at(1).instances[0].to_world.origin.x, 3);
    CHECK_EQUAL(posed_at(9).instances[0].to_world.origin.x, 4);
    CHECK_CONTAINS(posed_set_error("objects.r.animation=slid"),
                   "unknown clip \"slid\"; the nearest is \"slide\"");
    CHECK_CONTAINS(posed_set_error("objects.r.mobility=static"), "it is animated");
}

TEST(a_files_lights_follow_it_and_can_be_changed)
{
    parse_robot("'animation': 'slide', 'position': [0, 5, 0]");
    posed_set("lights.r/lamp.radius=7");
    Pose pose = posed_at(1);
    CHECK(pose.light_count == 1 && !pose.sky.present && strcmp(pose.lights[0].name, "r/lamp") == 0);
    CHECK(pose.lights[0].type == LIGHT_POINT && pose.lights[0].intensity == 2 && pose.lights[0].radius == 7);
    CHECK_VECTOR(pose.lights[0].position, 2, 5, 0, 0);
    CHECK_CONTAINS(posed_set_error("lights.r/lamp.mobility=static"), "as this one is by its object");
    CHECK_CONTAINS(posed_set_error("lights.r/lump.radius=1"), "the nearest is \"r/lamp\"");
    posed_set("lights.r/lamp.position=[1, 1, 1]");
    CHECK_VECTOR(posed_at(1).lights[0].position, 1, 1, 1, 0);
}

TEST(the_camera_can_be_a_files)
{
    parse_robot("'scale': 2, 'rotation': [0, 90, 0]");
    static const char *const NAMES[] = {"camera.from=r", "camera.from=r/lens", "camera.from=r/eye",
                                        "camera.from=r/0"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        posed_set(NAMES[i]);
        Camera camera = posed_at(0).camera;
        CHECK_VECTOR(camera.to_world.origin, 18, 0, 0, 1e-12);
        CHECK_VECTOR(camera.to_world.z, 1, 0, 0, 1e-12);
        CHECK_NEAR(camera.fov, 90 / PI, 1e-6);
        CHECK_EQUAL(camera.near, 0.5);
    }
    posed_set("camera.fov=70");
    CHECK_EQUAL(posed_at(0).camera.fov, 70);
    CHECK_CONTAINS(posed_set_error("camera.from=r/lense"), "the nearest is \"lens\"");
    CHECK_CONTAINS(posed_set_error("camera.from=twine/lens"), "the nearest is \"twin\"");
}

TEST(z_up_stands_a_file_upright)
{
    parse_robot("'up': 'z'");
    CHECK_VECTOR(posed_at(0).instances[1].bounds.low, 0, 2, -1, 0);
}

static void write_grey_png(const char *name, uint8_t grey)
{
    uint8_t pixel[3] = {grey, grey, grey};
    CHECK(image_write(test_context(), test_path(name), &(Image){1, 1, 3, OMBRA_U8, pixel}));
}

TEST(a_map_makes_its_factor_default_to_one)
{
    write_grey_png("a.png", 128);
    posed_parse(
        "{'materials': {'unused': {'normal_map': 'gone.png'}, 'm': {'base_color_map': 'a.png', "
        "'emissive_map': 'a.png',"
        " 'metallic_roughness_map': 'a.png', 'specular_map': 'a.png', 'roughness': 0.25, 'subsurface': {}}},"
        " 'objects': {'a': {'shape': 'box', 'material': 'm'}}, 'sky': {'image': 'a.png'}}");
    Pose pose = posed_at(0);
    const Material *material = pose.instances[0].material;
    CHECK(material->base_color.x == 1 && material->emissive.y == 1 && material->metallic == 1 &&
          material->roughness == 0.25f);
    const Map *maps = material->maps;
    CHECK(maps[MAP_BASE_COLOR].texture->srgb && maps[MAP_BASE_COLOR].texture == maps[MAP_EMISSIVE].texture);
    CHECK(!maps[MAP_SPECULAR].texture->srgb && maps[MAP_SPECULAR].texture->texels &&
          maps[MAP_SPECULAR].channel == 0);
    CHECK(material->subsurface.enabled && test_context()->warning_count == 0);
    CHECK_NEAR(((const float *)pose.sky.image->pixels)[2], 0.2158605, 1e-6);
    posed_set("objects.a.materials.*.emissive_map=none");
    CHECK(!posed_at(0).instances[0].material->maps[MAP_EMISSIVE].texture);
}

static void note_file(void *user, const char *path)
{
    buffer_print(user, "%s ", strrchr(path, '/') + 1);
}

TEST(each_file_is_read_once_and_told_of_even_on_failure)
{
    posed_write_robot();
    write_grey_png("a.png", 0);
    test_write_text(
        "a.json", with_quotes("{'objects': {'r': {'file': 'robot.gltf'}},"
                              " 'shots': {'a': {'set': {'objects.r.materials.red.normal_map': 'a.png'}}}}"));
    Buffer files = {.context = test_context()};
    ombra_scene_desc desc = {.file_read = note_file, .user = &files};
    ombra_scene *scene = posed_load("a.json", &desc);
    size_t count;
    for (int i = 0; i < 2; i++)
        CHECK(ombra_scene_select_shot(scene, ombra_scene_shots(scene, &count), NULL));
    test_write_text("b.json", with_quotes("{'objects': {'r': {'file': 'gone.glb'}}}"));
    posed_load_error("b.json", &desc);
    CHECK(strcmp(files.data, "a.json robot.gltf robot.bin a.png b.json gone.glb ") == 0);
    buffer_free(&files);
}
