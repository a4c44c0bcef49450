#include "support/posed.h"

TEST(keys_are_linear_between_and_held_outside)
{
    posed_parse("{'lights': {'a': {'intensity': {'keys': [[1, 10], [3, 20], [3, 0], [4, 8]]},"
                " 'color': {'keys': [[0, '#000000'], [2, [1, 2, 4]]]}}}}");
    const double wanted[][2] = {{-5, 10}, {1, 10}, {1.5, 12.5}, {3, 0}, {3.25, 2}, {99, 8}};
    for (size_t i = 0; i < COUNT_OF(wanted); i++)
        CHECK_EQUAL(posed_at(wanted[i][0]).lights[0].intensity, wanted[i][1]);
    CHECK_VECTOR(posed_at(0.5).lights[0].color, 0.25, 0.5, 1, 0);
}

TEST(every_section_can_be_animated)
{
    posed_parse("{'output': {'background': {'keys': [[0, [0, 0, 0]], [1, [1, 1, 1]]]}},"
                " 'camera': {'position': {'keys': [[0, [0, 0, 2]], [1, [0, 0, 4]]]}, 'target': [0, 0, 0]},"
                " 'exposure': {'value': {'keys': [[0, 1], [1, 2]]}}, 'sky': {'color': {'keys': [[0, [0, 0, "
                "0]], [1, [2, 2, 2]]]}},"
                " 'shadows': {'fade_exponent': {'keys': [[0, 1], [1, 3]]}},"
                " 'materials': {'m': {'subsurface': {'radius': {'keys': [[0, 0], [1, 1]]}}}},"
                " 'objects': {'a': {'shape': 'box', 'material': 'm'}, 'b': {'shape': 'box', 'size': {'keys': "
                "[[0, 1], [1, 7]]}}},"
                " 'lights': {'sun': {'mobility': 'stationary'}}}");
    Pose early = posed_at(0.5), late = posed_at(1);
    CHECK_EQUAL(early.output.background_color.x, 0.5);
    CHECK_EQUAL(early.camera.to_world.origin.z, 3);
    CHECK_EQUAL(early.exposure.value, 1.5);
    CHECK(early.sky.zenith.x == 1 && early.sky.ground.x == 1);
    CHECK_EQUAL(early.shadows.fade_exponent, 2);
    CHECK(early.instances[0].material->subsurface.radius == 0.5f &&
          late.instances[0].material->subsurface.radius == 1);
    CHECK_VECTOR(early.bounds.high, 2, 2, 2, 0);
    CHECK(early.objects[0].mobility == MOBILITY_STATIC && early.objects[1].mobility == MOBILITY_MOVABLE);
}

TEST(rotation_is_about_x_then_y_then_z_after_the_scale)
{
    posed_parse("{'objects': {'a': {'shape': 'box', 'rotation': [90, 90, 90], 'scale': [1, 2, 3], "
                "'position': [5, 6, 7]}}}");
    Affine m = posed_at(0).instances[0].to_world;
    CHECK_VECTOR(m.x, 0, 0, -1, 0); /* x, x, -z, -z */
    CHECK_VECTOR(m.y, 0, 2, 0, 0);  /* y, z, x, y */
    CHECK_VECTOR(m.z, 3, 0, 0, 0);  /* z, -y, -y, x */
    CHECK_VECTOR(m.origin, 5, 6, 7, 0);
}

TEST(children_follow_their_parents_in_any_order)
{
    posed_parse("{'objects': {'hand': {'shape': 'box', 'parent': 'arm', 'position': [1, 0, 0]},"
                " 'arm': {'parent': 'base', 'rotation': {'keys': [[0, [0, 0, 0]], [1, [0, 90, 0]]]}},"
                " 'base': {'shape': 'box', 'size': 9, 'scale': 2, 'position': [0, 5, 0]}}}");
    Pose pose = posed_at(1);
    CHECK_VECTOR(pose.instances[0].to_world.origin, 0, 5, -2, 0);
    CHECK_VECTOR(box_half_size(pose.instances[0].bounds), 1, 1, 1, 0);
    CHECK(pose.objects[0].mobility == MOBILITY_MOVABLE && pose.objects[2].mobility == MOBILITY_STATIC);
    CHECK(pose.instances[1].object == 2 && pose.instances[1].first_triangle == 12 &&
          pose.triangle_count == 24);
}

TEST(shadow_parents_form_groups)
{
    posed_parse("{'objects': {'gem': {'shape': 'box', 'shadow_parent': 'sword'}, 'other': {'shape': 'box'},"
                " 'sword': {'shape': 'box', 'shadow_parent': 'hero'}, 'hero': {'shape': 'box'}}}");
    const Object *objects = posed_at(0).objects;
    CHECK(objects[0].group == 3 && objects[1].group == 1 && objects[2].group == 3 && objects[3].group == 3);
}

TEST(what_stands_still_is_not_posed_again)
{
    posed_parse("{'objects': {'a': {'shape': 'box', 'mobility': 'movable'}}, 'lights': {'sun': {}}}");
    CHECK(posed_at(0).instances == posed_at(5).instances && posed_at(0).lights == posed_at(5).lights);
}

TEST(a_long_chain_of_parents_is_posed_in_parallel)
{
    enum { COUNT = 30000 };
    Buffer text = {.context = test_context()};
    buffer_print(&text, "{'objects': {");
    for (int i = 0; i < COUNT; i++)
        buffer_print(&text, "'%d': {'shape': 'sphere', 'parent': %d, 'position': [1, 0, 0]},", i, i + 1);
    buffer_print(&text, "'%d': {'position': {'keys': [[0, [0, 0, 0]], [1, [0, 8, 0]]]}}}}", COUNT);
    posed_parse(text.data);
    buffer_free(&text);
    Pose pose = posed_at(0.5);
    for (int i = 0; i < COUNT; i++)
        CHECK_VECTOR(pose.instances[i].to_world.origin, COUNT - i, 4, 0, 0);
    CHECK_VECTOR(pose.bounds.high, COUNT + 0.5, 4.5, 0.5, 0);
}

TEST(scales_that_overflow_are_an_error)
{
    CHECK_CONTAINS(
        posed_parse_error(
            "{'objects': {'a': {'scale': 1e12}, 'b': {'shape': 'box', 'parent': 'a', 'scale': 1e12}}}"),
        "objects.b: at time 0 it reaches too far");
}

TEST(a_large_floor_does_not_set_the_scale)
{
    posed_parse(
        "{'objects': {'floor': {'shape': 'plane', 'size': 5000}, 'a': {'shape': 'box', 'size': [2, 3, 6]}}}");
    CHECK_NEAR(posed_at(0).sky.occlusion_radius, 0.7, 1e-12);
    CHECK_NEAR(posed_at(0).camera.near, 0.007, 1e-12);
    posed_set("objects.a=null");
    posed_set("camera={'position': [0, 2, 0], 'target': [0, 0, 0]}");
    CHECK_NEAR(posed_at(0).camera.near, 0.02, 1e-12);
}

/* The greatest distance of any vertex from the middle of the image, where its edges are at 1. */
static double extent_in_image(const Pose *pose)
{
    const Camera *camera = &pose->camera;
    double extent = 0, aspect = (double)pose->output.width / pose->output.height;
    for (const Instance *instance = pose->instances; instance < pose->instances + pose->instance_count;
         instance++) {
        for (uint32_t i = 0; i < instance->mesh->vertex_count; i++) {
            Vec3 p = vec3_sub(affine_point(&instance->to_world, to_vec3(instance->mesh->positions[i])),
                              camera->to_world.origin);
            double depth = -vec3_dot(p, camera->to_world.z);
            double half =
                camera->ortho_height > 0 ? camera->ortho_height / 2 : depth * tan(camera->fov * PI / 360);
            CHECK(depth > camera->near);
            extent = fmax(extent, fmax(fabs(vec3_dot(p, camera->to_world.x)) / aspect,
                                       fabs(vec3_dot(p, camera->to_world.y))) /
                                      half);
        }
    }
    return extent;
}

TEST(framing_holds_any_shape_from_any_side)
{
    static const char *const SHAPES[] = {"box", "sphere", "torus", "cylinder"};
    for (int i = 0; i < 60; i++) {
        double scale = pow(10, 9 * test_random() - 4),
               elevation = i % 5 < 2 ? 180 * (i % 5) - 90 : 180 * test_random() - 90;
        bool ball = i % 4 == 1;
        posed_parse(arena_print(
            test_arena(),
            "{'output': {'size': [%d, 500]}, 'camera': {'azimuth': %g, 'elevation': %g, %s},"
            " 'objects': {'a': {'shape': '%s', 'segments': 32, 'size': [1, %g, %g], 'scale': %g,"
            " 'rotation': [%g, 10, 0], 'position': [%g, 0, 0]}}}",
            100 + 20 * i, 360 * test_random(), elevation, i % 3 ? "'fov': 50" : "'ortho_height': 'auto'",
            SHAPES[i % 4], ball ? 1 : 0.1 + 3 * test_random(), ball ? 1 : 0.1 + 3 * test_random(), scale,
            90 * test_random(), 1000 * scale));
        Pose pose = posed_at(0);
        double extent = extent_in_image(&pose);
        CHECK(extent < 0.9 && extent > (ball ? 0.85 : 0.1));
    }
}

TEST(framing_is_fixed_and_holds_the_whole_motion)
{
    posed_parse("{'objects': {'a': {'shape': 'box', 'position': {'keys': [[0, [0, 0, 0]], [1, [0, 9, 0]], "
                "[2, [7, 0, 0]]]}}}}");
    Pose first = posed_at(0);
    for (int frame = 0; frame <= 25; frame++) {
        Pose pose = posed_at(frame / 10.0);
        CHECK(extent_in_image(&pose) < 1);
        CHECK_EQUAL(vec3_length(vec3_sub(pose.camera.to_world.origin, first.camera.to_world.origin)), 0);
    }
}

TEST(zoom_magnifies_and_a_target_is_in_the_middle)
{
    posed_parse("{'camera': {'target': [0.25, 0, 0], 'azimuth': 90, 'elevation': 0}, 'objects': {'a': "
                "{'shape': 'box'}}}");
    Pose plain = posed_at(0);
    CHECK_VECTOR(plain.camera.to_world.z, 1, 0, 0, 0);
    CHECK(plain.camera.to_world.origin.y == 0 && plain.camera.to_world.origin.z == 0);
    double extent = extent_in_image(&plain);
    posed_set("camera.zoom=3");
    Pose zoomed = posed_at(0);
    CHECK_NEAR(extent_in_image(&zoomed), 3 * extent, 1e-9);
}
