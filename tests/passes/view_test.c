/* --view, and which surface a pixel shows. */
#include "support/render.h"

/* A wall 2.5 from the camera fills the left half of the picture. */
static const char WALL[] = SCENE({
    "output" : {"size" : [ 32, 32 ]},
    "camera" : {"position" : [ 0, 0, 2.5 ], "target" : [ 0, 0, 0 ]},
    "exposure" : {"value" : 3},
    "materials" : {"paint" : {"base_color" : "#4080c0"}},
    "objects" : {
        "behind" : {"shape" : "box", "position" : [ -1, 0, -9 ]},
        "wall" : {
            "shape" : "plane",
            "size" : 10,
            "position" : [ -5, 0, 0 ],
            "rotation" : [ 90, 0, 0 ],
            "material" : "paint"
        }
    }
});

static void check_wall(ombra_image image, Vec3 wanted, double within)
{
    for (int y = 0; y < 32; y++)
        for (int x = 0; x < 32; x++) {
            Vec3 here = x < 16 ? wanted : (Vec3){0, 0, 0};
            CHECK_COLOR(color_at(&image, x, y), here.x, here.y, here.z, within);
        }
}

TEST(depth_is_in_metres_along_the_view_axis_and_zero_where_there_is_nothing)
{
    check_wall(render_linear(WALL, "--view depth"), (Vec3){2.5, 2.5, 2.5}, 1e-6);
    check_wall(render_linear(WALL, "--view depth --set camera.fov=120"), (Vec3){2.5, 2.5, 2.5}, 1e-6);
    check_wall(render_linear(WALL, "--view depth --set camera.ortho_height=3"), (Vec3){2.5, 2.5, 2.5}, 1e-6);
}

TEST(depths_and_ids_are_never_averaged_across_an_edge)
{
    const char *shift = "--set camera.ortho_height=3.2 --set 'objects.wall.position=[-5.03,0,0]'";
    check_wall(render_linear(WALL, arena_print(test_arena(), "--view depth %s", shift)),
               (Vec3){2.5, 2.5, 2.5}, 1e-6);
    check_wall(render_linear(WALL, arena_print(test_arena(), "--view id %s", shift)), (Vec3){2, 2, 2}, 0);
}

TEST(albedo_is_the_base_color_without_light_or_exposure)
{
    check_wall(render_linear(WALL, "--view albedo"), (Vec3){0.051269, 0.215861, 0.527115}, 1e-5);
    check_wall(render_png(WALL, "--view albedo"), (Vec3){0x40, 0x80, 0xc0}, 0);
}

TEST(ids_count_objects_from_one)
{
    check_wall(render_linear(WALL, "--view id"), (Vec3){2, 2, 2}, 0);
    ombra_image second = render_png(WALL, "--view id"),
                first = render_png(WALL, "--view id --set objects.behind=null");
    check_wall(second, color_at(&second, 0, 0), 0);
    CHECK(vec3_length(vec3_sub(color_at(&first, 0, 0), color_at(&second, 0, 0))) > 30);
}

TEST(normals_are_in_world_space)
{
    static const char ball[] = SCENE({
        "output" : {"size" : [ 32, 32 ]},
        "camera" : {"position" : [ 5, 0, 0 ], "target" : [ 0, 0, 0 ], "ortho_height" : 2},
        "objects" : {"ball" : {"shape" : "sphere", "size" : 2, "rotation" : [ 10, 20, 30 ]}}
    });
    ombra_image numbers = render_linear(ball, "--view normal"), picture = render_png(ball, "--view normal");
    for (int row = 6; row < 26; row++)
        for (int column = 6; column < 26; column++) {
            double y = (15.5 - row) / 16, z = (15.5 - column) / 16, x = sqrt(1 - y * y - z * z);
            CHECK_COLOR(color_at(&numbers, column, row), x, y, z, 0.005);
            CHECK_COLOR(color_at(&picture, column, row), 127.5 * (1 + x), 127.5 * (1 + y), 127.5 * (1 + z),
                        1.2);
        }
}

/* Triangles of a pixel or two and triangles that span tiles take different paths. */
TEST(of_surfaces_at_one_depth_the_first_shows)
{
    static const char *const SHAPES[] = {"\"shape\": \"box\", \"size\": 1.6",
                                         "\"shape\": \"sphere\", \"size\": 2",
                                         "\"shape\": \"sphere\", \"size\": 2, \"segments\": 256"};
    for (size_t i = 0; i < COUNT_OF(SHAPES); i++) {
        const char *scene = arena_print(
            test_arena(),
            "{\"output\": {\"size\": [150, 100]}, \"objects\": {\"a\": {%s}, \"b\": {%s}, \"c\": {%s}}}",
            SHAPES[i], SHAPES[i], SHAPES[i]);
        ombra_image all = render_linear(scene, "--view id");
        ombra_image alone = render_linear(scene, "--view id --set objects.b=null --set objects.c=null");
        CHECK(channel_at(&alone, 75, 50, 0) == 1 && same_image(&all, &alone));
        check_same_everywhere(scene, "--view id");
    }
}

TEST(a_camera_that_faces_away_gives_the_background_and_a_warning)
{
    test_write_text("wall.json", WALL);
    Run run = test_shell("ombra render wall.json --set 'camera.target=[0,0,9]' && test -s wall.png");
    CHECK_EQUAL(run.status, 0);
    CHECK_CONTAINS(run.err, "warning: wall.json: nothing is in view");
}

TEST(the_back_of_a_plane_gives_a_warning_and_an_empty_region_none)
{
    test_write_text("under.json", SCENE({
                        "camera" : {"position" : [ 0, -0.1, 0 ], "target" : [ 0, 0, -1 ]},
                        "objects" : {"floor" : {"shape" : "plane", "size" : 50}}
                    }));
    CHECK_CONTAINS(test_shell("ombra render under.json").err, "is seen from behind and needs double_sided");
    CHECK_EQUAL(
        test_shell("ombra render under.json --strict --set 'camera.position=[0,0.1,0]' --region 0,0,8,8")
            .status,
        0);
}
