#include <string.h>

#include "support/posed.h"

static ombra_scene *load_robot(ombra_studio_desc options)
{
    posed_write_robot();
    return posed_load("robot.gltf", &(ombra_scene_desc){.studio = options});
}

/* The exact bits of what the studio decides. */
static const char *view_and_light(void)
{
    Pose pose = posed_at(0.5);
    const Vec3 vectors[] = {pose.camera.to_world.x,
                            pose.camera.to_world.y,
                            pose.camera.to_world.origin,
                            {pose.camera.fov, pose.camera.near, pose.camera.ortho_height},
                            {pose.exposure.value, pose.sky.zenith.x, pose.sky.occlusion_radius},
                            pose.lights[1].direction,
                            pose.bounds.low,
                            pose.bounds.high};
    const char *text = "";
    for (size_t i = 0; i < COUNT_OF(vectors); i++)
        text = arena_print(test_arena(), "%s %a %a %a", text, vectors[i].x, vectors[i].y, vectors[i].z);
    return text;
}

TEST(a_bare_model_is_movable_and_lit_from_the_cameras_side)
{
    for (int elevation = -90; elevation <= 90; elevation += 30) {
        load_robot(
            (ombra_studio_desc){.azimuth = &(double){2.0 * elevation}, .elevation = &(double){elevation}});
        Pose pose = posed_at(0);
        CHECK(pose.object_count == 1 && strcmp(pose.objects[0].name, "model") == 0 &&
              pose.objects[0].mobility == MOBILITY_MOVABLE);
        CHECK(pose.sky.present && strcmp(pose.lights[1].name, "sun") == 0 && pose.lights[1].cast_shadows);
        double up = elevation * PI / 180;
        CHECK_VECTOR(pose.camera.to_world.z, sin(2 * up) * cos(up), sin(up), cos(2 * up) * cos(up), 1e-12);
        CHECK(vec3_dot(pose.lights[1].direction, pose.camera.to_world.z) < -0.25);
    }
}

TEST(a_turntables_frame_is_the_single_view_at_its_angle)
{
    load_robot((ombra_studio_desc){.azimuth = &(double){120}, .ground = true, .animation = "slide"});
    const char *single = view_and_light();
    ombra_scene *scene =
        load_robot((ombra_studio_desc){.turntable = 8, .ground = true, .animation = "slide"});
    double height = posed_at(0).camera.to_world.origin.y;
    CHECK(ombra_scene_turntable(scene) == 8 && strcmp(view_and_light(), single) != 0);
    for (int frame = 7; frame >= 2; frame--) {
        CHECK(ombra_scene_turn(scene, frame, NULL));
        CHECK_NEAR(posed_at(0).camera.to_world.origin.y, height, 1e-12);
    }
    CHECK_CONTAINS(view_and_light(), single);
}

TEST(the_ground_lies_under_the_model_and_leaves_the_framing_alone)
{
    load_robot((ombra_studio_desc){0});
    Camera without = posed_at(0).camera;
    ombra_scene *scene = load_robot((ombra_studio_desc){.ground = true, .edges = true});
    Pose pose = posed_at(0);
    const Instance *ground = &pose.instances[2];
    CHECK(ground->material->shadow_catcher && !ground->material->edges && pose.instances[0].material->edges);
    CHECK(ground->bounds.high.y < 0 && ground->bounds.high.y > -0.001 && ground->bounds.high.z > 3);
    CHECK(vec3_length(vec3_sub(pose.camera.to_world.origin, without.to_world.origin)) == 0 &&
          pose.camera.near == without.near);
    ombra_scene_info info;
    CHECK(ombra_scene_describe(scene, &info, NULL));
    CHECK(info.triangles == 2 && info.low[1] == 0 && info.high[0] == 1 && info.high[2] == 2);
    CHECK(info.materials.count == 3 && info.objects.count == 2 && info.lights.count == 2 &&
          info.variants.count == 1);
    CHECK(strcmp(info.clips.names[0], "slide") == 0 && strcmp(info.cameras.names[0], "lens") == 0);
}

TEST(strong_lights_in_the_file_lower_the_exposure)
{
    posed_write_robot();
    const char *setting = "lights.model/lamp.intensity=54000";
    posed_load("robot.gltf", &(ombra_scene_desc){.settings = &setting, .setting_count = 1});
    Pose pose = posed_at(0); /* the lamp is at a corner of the bounds, sqrt(1.5) from their centre */
    CHECK_NEAR(54000 / 1.5 * pose.exposure.value, 2, 1);
    CHECK_NEAR(pose.lights[1].intensity * pose.exposure.value, 2.5, 1);
}

TEST(the_printed_scene_is_the_same_scene)
{
    const ombra_studio_desc options[] = {{.ground = true, .zoom = 1.7, .animation = "0", .up = OMBRA_UP_Z},
                                         {.ortho = true, .edges = true, .azimuth = &(double){1 / 3.0}},
                                         {.camera = "eye", .ground = true}};
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        ombra_bytes text;
        CHECK(ombra_scene_to_json(load_robot(options[i]), &text, NULL));
        const char *wanted = view_and_light();
        test_write("elsewhere/printed.json", text.data, text.size);
        ombra_bytes_free(test_context(), &text);
        posed_load("elsewhere/printed.json", NULL);
        CHECK_CONTAINS(view_and_light(), wanted);
    }
}

TEST(wrong_studio_options_are_named)
{
    posed_write_robot();
    CHECK_CONTAINS(posed_load_error("robot.gltf", &(ombra_scene_desc){.studio.elevation = &(double){91}}),
                   "elevation: expected a number from -90 to 90");
    CHECK_CONTAINS(posed_load_error("robot.gltf", &(ombra_scene_desc){.studio.zoom = NAN}),
                   "zoom: expected a number");
    CHECK_CONTAINS(
        posed_load_error("robot.gltf", &(ombra_scene_desc){.studio = {.camera = "0", .turntable = 4}}),
        "cannot be combined");
    test_write_text("robot.fbx", "Kaydara");
    CHECK_CONTAINS(posed_load_error("robot.fbx", NULL), "a .fbx file is not a glTF");
    test_write_text("a.json", "{}");
    const char *setting = "materials.caly.metallic=1";
    posed_load("a.json",
               &(ombra_scene_desc){.studio.ground = true, .settings = &setting, .setting_count = 1});
    CHECK_CONTAINS(test_warnings(), "no effect on a scene file");
    CHECK_CONTAINS(test_warnings(), "materials.caly has no effect");
}

TEST(a_ground_with_another_material_still_fits_the_model)
{
    load_robot((ombra_studio_desc){.ground = true});
    Box wanted = posed_at(0).instances[2].bounds;
    const char *const settings[] = {"materials.stone={}", "objects.ground.material=stone"};
    posed_load("robot.gltf",
               &(ombra_scene_desc){.studio.ground = true, .settings = settings, .setting_count = 2});
    CHECK_VECTOR(posed_at(0).instances[2].bounds.low, wanted.low.x, wanted.low.y, wanted.low.z, 0);
    CHECK_EQUAL(test_context()->warning_count, 0);
}
