#include <string.h>

#include "cli/fixtures.h"
#include "formats/json.h"
#include "math/scalar.h"
#include "support/render.h"

/* From above, 20 pixels a metre: a lid at a height of 1 whose shadow falls 1 to its right. */
static const char LID[] = SCENE({
    "output" : {"size" : [ 160, 80 ], "tonemap" : "none"},
    "camera" : {"position" : [ 0, 5, 0 ], "target" : [ 0, 0, 0 ], "up" : [ 0, 0, -1 ], "ortho_height" : 4},
    "exposure" : {"pre_exposure" : 0.125},
    "sky" : {"color" : [ 0.2, 0.2, 0.2 ], "ambient_occlusion" : false},
    "materials" : {"matt" : {"base_color" : [ 0.5, 0.5, 0.5 ], "specular" : 0}},
    "objects" : {
        "floor" : {"shape" : "plane", "size" : [ 7, 9 ], "material" : "matt"},
        "<script>lid" : {"shape" : "plane", "position" : [ 0, 1, 0 ], "mobility" : "movable"}
    },
    "shadows" : {"texels_per_pixel" : 8},
    "lights" : {"a'&b" : {"direction" : [ 1, -1, 0 ], "mobility" : "stationary", "shadow_resolution" : 256}}
});

static Vec3 pixel_of(const char *name, int x, int y)
{
    Image image = read_image(name);
    return color_at(&image, x, y);
}

static void check_grey(const char *name, int x, double linear)
{
    double byte = 255 * linear_to_srgb(linear);
    CHECK_COLOR(pixel_of(name, x, 40), byte, byte, byte, 0.6);
}

TEST(each_pass_shows_what_its_formula_gives)
{
    enum { OPEN = 30, ON_LID = 78, SHADED = 100, OUTSIDE = 2 };
    test_write_text("lid.json", LID);
    RUN(0, NULL, "ombra passes lid.json -o . && ombra render lid.json && cmp lid.png final.png");
    double sun = 0.5 / PI * sqrt(0.5), sky = 0.5 * 0.2;
    check_grey("base-color.png", OPEN, 0.5);
    check_grey("after-lights.png", OPEN, sun);
    check_grey("after-lights.png", SHADED, 0);
    check_grey("after-sky.png", SHADED, sky);
    check_grey("diffuse.png", OPEN, sun + sky);
    check_grey("specular.png", OPEN, 0);
    check_grey("opaque.png", OUTSIDE, 0.2);
    CHECK(pixel_of("specular.png", ON_LID, 40).x > 10);
    CHECK_COLOR(pixel_of("normals.png", OPEN, 40), 127.5, 255, 127.5, 0.6);
    CHECK_EQUAL(pixel_of("depth.png", ON_LID, 40).x, 255);
    CHECK_NEAR(pixel_of("depth.png", OPEN, 40).x, 0.15 * 255, 1);
    CHECK_EQUAL(pixel_of("depth.png", OUTSIDE, 40).x, 0);
    CHECK(pixel_of("materials.png", ON_LID, 40).x != pixel_of("materials.png", OPEN, 40).x);
    CHECK_COLOR(pixel_of("shadow-0-mask.png", SHADED, 40), 0, 0, 0, 0);
    CHECK_COLOR(pixel_of("shadow-0-mask.png", ON_LID, 40), 255, 255, 255, 0);
    CHECK(pixel_of("shadow-0-mask.png", OPEN, 40).z > pixel_of("shadow-0-mask.png", OPEN, 40).x);
    Image map = read_image("shadow-0-map-0.png");
    CHECK(channel_at(&map, map.width / 2, map.height / 2, 0) > 100);
    CHECK(channel_at(&map, 0, 0, 0) < 20);
}

TEST(passes_and_explain_take_a_frame_of_a_turntable_and_passes_a_region)
{
    write_tetrahedron("a.obj", 1);
    RUN(0, NULL,
        "set -- a.obj --size 32x24 --region 10,6,9,7 && ombra render \"$@\" --azimuth 120 && "
        "ombra passes \"$@\" --turntable 4 --frames 1 -o p && cmp a.png p/final.png");
    CHECK(read_image("p/normals.png").width == 9 && read_image("p/depth.png").height == 7);
    CHECK_EQUAL(
        json_at(RUN(0, NULL, "ombra explain a.obj --pixel 1,1 --frames 6 --fps 4 --json"), "time")->number,
        1.5);
    RUN(2, "choose one", "ombra explain a.obj --pixel 1,1 --frames 0..1");
    RUN(2, "not within the 32x24 image", "ombra passes a.obj --size 32x24 --region 30,0,3,3");
}

TEST(the_page_of_passes_links_every_picture_and_keeps_names_as_text)
{
    test_write_text("<i>.json", LID);
    RUN(0, "ombra-passes", "ombra passes '<i>.json'");
    RUN(0, NULL,
        "cd ombra-passes && ls | grep -v index.html | sort > ../files && "
        "sed -n \"s/.*<img src='\\([^']*\\)'.*/\\1/p\" index.html | sort | cmp - ../files");
    Run page = RUN(0, "&#60;script&#62;lid", "cat ombra-passes/index.html");
    CHECK(!strstr(page.out, "<script") && !strstr(page.out, "<i>") && !strstr(page.out, "a'&b"));
    RUN(2, "lid.png", "touch lid.png && ombra passes '<i>.json' -o lid.png");
}

TEST(passes_says_when_it_leaves_shadows_out)
{
    Buffer lights = {.context = test_context()};
    for (int i = 0; i < 50; i++)
        CHECK(buffer_print(
            &lights, "\"l%d\": {\"direction\": [0, 0, -1], \"cascades\": 1, \"shadow_resolution\": 32},", i));
    write_flat_scene("many.json", "[1, 1, 1]",
                     arena_print(test_arena(), "\"lights\": {%s}", (char *)lights.data));
    buffer_free(&lights);
    Run page = RUN(0, "The frame has 50 maps. These are the first 48",
                   "ombra passes many.json --set materials.m.unlit=0 --set objects.ball.shape=sphere --set "
                   "objects.ball.position=[0,0,1] -o . && cat index.html");
    CHECK_CONTAINS(page.out, "The frame has 50 shadows in view. These are the first 48.");
    RUN(0, NULL, "test -e shadow-47-mask.png && test ! -e shadow-48-mask.png");
}
