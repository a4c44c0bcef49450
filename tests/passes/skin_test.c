#include <string.h>

#include "support/render.h"

/* A slab seen from above at 100 pixels a metre, so that its radius is 20 pixels. */
enum { WIDTH = 280, HEIGHT = 140 };
static const char *const SLAB = SCENE({
    "output" : {"size" : [ 280, 140 ]},
    "camera" : {"position" : [ 0, 3, 0 ], "target" : [ 0, 0, 0 ], "up" : [ 0, 0, -1 ], "ortho_height" : 1.4},
    "sky" : {"color" : [ 2, 2, 2 ], "ambient_occlusion" : false},
    "materials" : {
        "skin" : {"base_color" : [ 0.8, 0.5, 0.3 ], "specular" : 0, "subsurface" : {"radius" : 0.2}},
        "matte" : {"base_color" : [ 0.8, 0.5, 0.3 ], "specular" : 0}
    },
    "objects" : {"slab" : {"shape" : "plane", "size" : [ 2.4, 1.2 ], "material" : "skin"}}
});

/* A spot of light 10 pixels in radius, beside the corner of four tiles at (128, 128). */
#define SPOT                                                                                                \
    "--set 'sky.color=[0,0,0]' --set 'objects.slab.size=[3,3]' --size 280x200 --set camera.ortho_height=2 " \
    "--set "                                                                                                \
    "'lights.spot={\"type\":\"spot\",\"position\":[-0.15,1,0.25],\"inner_angle\":5,\"outer_angle\":5.7}' "

#define CLUTTER                                                                                              \
    "--set "                                                                                                 \
    "'objects.ball={\"shape\":\"sphere\",\"size\":0.7,\"position\":[-0.1,0.2,0.3],\"material\":\"skin\"}' "  \
    "--set 'objects.block={\"shape\":\"box\",\"size\":0.3,\"position\":[0.6,0.2,0],\"rotation\":[0,20,0]}' " \
    "--set 'lights.sun={\"type\":\"directional\",\"direction\":[1,-1,0.3],\"intensity\":3}' "                \
    "--set materials.skin.specular=1 --set 'sky.color=[0.3,0.3,0.4]' --set sky.ambient_occlusion=1 "

TEST(skin_under_a_uniform_sky_is_washed_out_only_by_the_bug)
{
    for (int i = 0; i < 12; i++) {
        double p = pow(0.25, i % 3);
        bool bug = i / 3 % 2, stationary = i / 6;
        ombra_image image = render_linear(
            SLAB, arena_print(test_arena(),
                              "--size 56x28 --set exposure.pre_exposure=%g --set sky.mobility=%s "
                              "--set exposure.double_pre_exposure_bug=%d",
                              p, stationary ? "stationary" : "movable", bug));
        double f = bug && !stationary ? p : 1;
        for (int x = 5; x < 51; x++)
            CHECK_COLOR(color_at(&image, x, 14), 2 * (f * 0.8 + 1 - f), 2 * (f * 0.5 + 1 - f),
                        2 * (f * 0.3 + 1 - f), 1e-5);
    }
}

TEST(the_pre_exposure_bug_spares_direct_light_on_skin)
{
    const char *sun = "--size 56x28 --set 'sky.color=[1,1,1]' --set exposure.pre_exposure=0.25 "
                      "--set 'lights.sun={\"type\":\"directional\",\"intensity\":3.14159265}' "
                      "--set exposure.double_pre_exposure_bug=1";
    ombra_image image = render_linear(SLAB, sun);
    CHECK_COLOR(color_at(&image, 28, 14), 1.25 * 0.8 + 0.75, 1.25 * 0.5 + 0.75, 1.25 * 0.3 + 0.75, 1e-5);
}

TEST(specular_light_and_emission_do_not_take_the_color_of_skin)
{
    ombra_image image =
        render_linear(SLAB, "--size 56x28 --set materials.skin.specular=1 --set materials.skin.roughness=0 "
                            "--set 'materials.skin.emissive=[1,1,1]'");
    CHECK_COLOR(color_at(&image, 28, 14), 1.08 + 1.92 * 0.8, 1.08 + 1.92 * 0.5, 1.08 + 1.92 * 0.3, 0.002);
}

TEST(no_pre_exposure_changes_a_picture_with_skin)
{
    ombra_image plain = render_png(SLAB, CLUTTER);
    static const double factors[] = {1.0 / 256, 0.013, 0.7, 16};
    for (size_t i = 0; i < COUNT_OF(factors); i++) {
        ombra_image image =
            render_png(SLAB, arena_print(test_arena(), CLUTTER "--set exposure.pre_exposure=%g", factors[i]));
        for (int n = 0; n < 3 * WIDTH * HEIGHT; n++)
            CHECK_NEAR(((uint8_t *)image.pixels)[n], ((uint8_t *)plain.pixels)[n], 1);
    }
}

static Vec3 sum_of(const ombra_image *image)
{
    Vec3 sum = {0};
    for (int i = 0; i < image->width * image->height; i++)
        sum = vec3_add(sum, color_at(image, i % image->width, i / image->width));
    return sum;
}

TEST(scattering_in_skin_keeps_the_energy_and_reaches_its_radius)
{
    static const char *const modes[] = {"none", "edges", "full"};
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        const char *options = arena_print(test_arena(), SPOT "--set output.antialias=%s", modes[i]);
        ombra_image skin = render_linear(SLAB, options);
        ombra_image matte =
            render_linear(SLAB, arena_print(test_arena(), "%s --set objects.slab.material=matte", options));
        Vec3 wanted = sum_of(&matte);
        CHECK_COLOR(sum_of(&skin), wanted.x, wanted.y, wanted.z, 1e-4 * wanted.z);
        for (int down = 0; down < 2; down++) { /* from the spot's centre at (125, 125) */
            CHECK_EQUAL(channel_at(&matte, down ? 125 : 137, down ? 137 : 125, 0), 0);
            CHECK(channel_at(&skin, down ? 125 : 137, down ? 137 : 125, 2) > 1e-4);
            Vec3 far = color_at(&skin, down ? 125 : 151, down ? 151 : 125);
            CHECK(far.x > 1e-4 && far.y == 0 && far.z == 0);
            CHECK_EQUAL(channel_at(&skin, down ? 125 : 156, down ? 156 : 125, 0), 0);
        }
    }
}

/* The spot lights the slab alone. Its neighbour covers x > 138 and would be well within the radius. */
TEST(scattering_in_skin_crosses_no_silhouette)
{
    static const char *const neighbours[] = {"matte", "skin"};
    for (size_t i = 0; i < COUNT_OF(neighbours); i++) {
        ombra_image image =
            render_linear(SLAB, arena_print(test_arena(),
                                            SPOT "--set "
                                                 "'objects.next={\"shape\":\"plane\",\"size\":[1,3],"
                                                 "\"position\":[0.48,0.01,0],\"material\":\"%s\"}'",
                                            neighbours[i]));
        CHECK(channel_at(&image, 137, 125, 0) > 0.001);
        CHECK_EQUAL(channel_at(&image, 138, 125, 0), 0);
    }
    test_write_text("step.obj", "v -2 0 -2\nv -2 0 2\nv 2 0 2\nv 2 0 -2\nf 1 2 3 4\n"
                                "v -0.02 0.25 -2\nv -0.02 0.25 2\nv 2 0.25 2\nv 2 0.25 -2\nf 5 6 7 8\n");
    ombra_image image =
        render_linear(SLAB, SPOT "--set 'objects.slab={\"file\":\"step.obj\",\"material\":\"skin\"}' "
                                 "--set objects.slab.size=null");
    CHECK(channel_at(&image, 137, 125, 0) > 0.001);
    CHECK_EQUAL(channel_at(&image, 138, 125, 0), 0);
}

TEST(the_edge_of_skin_has_no_fringe)
{
    for (int full = 0; full < 2; full++) {
        ombra_image image =
            render_png(SLAB, arena_print(test_arena(),
                                         "--transparent --set exposure.value=0.25 "
                                         "--set 'objects.slab.rotation=[0,20,0]' --set output.antialias=%s",
                                         full ? "full" : "edges"));
        Vec3 inside = color_at(&image, WIDTH / 2, HEIGHT / 2);
        int partial = 0;
        for (int i = 0; i < WIDTH * HEIGHT; i++) {
            double alpha = channel_at(&image, i % WIDTH, i / WIDTH, 3);
            partial += alpha > 0 && alpha < 255;
            if (alpha > 0)
                CHECK_COLOR(color_at(&image, i % WIDTH, i / WIDTH), inside.x, inside.y, inside.z, 1);
        }
        CHECK(partial > 100);
    }
}

#define VEIL                                                                                                \
    "--set 'materials.veil={\"base_color\":[0,0,0],\"specular\":0,\"opacity\":0.25}' --set 'objects.veil={" \
    "\"shape\":\"plane\",\"size\":[0.5,3],\"rotation\":[0,0,45],\"material\":\"veil\",\"cast_shadows\":"    \
    "false}' "

/* The veil passes through the slab at x = 140, and is above it on the right. */
TEST(blended_surfaces_lie_over_scattered_skin)
{
    ombra_image image = render_linear(SLAB, VEIL);
    CHECK_COLOR(color_at(&image, 138, 70), 1.6, 1, 0.6, 1e-5);
    CHECK_COLOR(color_at(&image, 141, 70), 1.2, 0.75, 0.45, 1e-5);
}

/* With any blended surface in view, every patch keeps all its points. Without, most take a shorter way. */
TEST(a_veil_in_one_corner_changes_no_skin_elsewhere)
{
    static const char *const modes[] = {"--set output.antialias=none", "--transparent", ""};
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        const char *options = arena_print(test_arena(), CLUTTER "--set exposure.value=0.5 %s ", modes[i]);
        ombra_image bare = render_png(SLAB, options);
        ombra_image veiled = render_png(SLAB, arena_print(test_arena(),
                                                          "%s" VEIL "--set 'objects.veil.size=[0.1,0.1]' "
                                                          "--set 'objects.veil.position=[-1.1,1,-0.6]'",
                                                          options));
        size_t row = (size_t)WIDTH * (size_t)bare.channels, top = 20 * row;
        CHECK(memcmp(bare.pixels, veiled.pixels, top) != 0);
        CHECK(memcmp((char *)bare.pixels + top, (char *)veiled.pixels + top, HEIGHT * row - top) == 0);
    }
}

/* The second slab covers x > 130, so the two share patches, and the spot lights both. */
TEST(two_kinds_of_skin_in_one_patch_each_keep_their_radius)
{
    const char *next = SPOT "--set 'materials.thin={\"specular\":0,\"subsurface\":{\"radius\":0.05}}' "
                            "--set 'objects.next={\"shape\":\"plane\",\"size\":[1,3],"
                            "\"position\":[0.4,0.01,0],\"material\":\"thin\"}'";
    ombra_image image = render_linear(SLAB, next);
    CHECK(channel_at(&image, 129, 148, 0) > 1e-4);
    CHECK(channel_at(&image, 130, 136, 0) > 1e-4);
    CHECK_EQUAL(channel_at(&image, 130, 142, 0), 0);
}

TEST(a_modulated_shadow_on_skin_scatters_and_keeps_its_color)
{
    ombra_image image = render_linear(
        SLAB,
        "--set "
        "'objects.lid={\"shape\":\"plane\",\"size\":[1,3],\"position\":[0.5,4,0],\"mobility\":\"movable\"}' "
        "--set 'lights.sun={\"type\":\"directional\",\"intensity\":3.14159265,\"shadow_mode\":\"modulate\","
        "\"mod_shadow_color\":[0.5,0.5,0.5]}'");
    CHECK_COLOR(color_at(&image, 190, 70), 1.5 * 0.8, 1.5 * 0.5, 1.5 * 0.3, 1e-4);
    CHECK(channel_at(&image, 148, 70, 0) > 1.5 * 0.8 + 0.01);
}

TEST(skin_is_the_same_everywhere)
{
    check_same_everywhere(SLAB, CLUTTER VEIL "--set camera.ortho_height=null --set camera.fov=26");
    check_same_everywhere(
        SLAB, CLUTTER "--size 140x70 --set output.antialias=full --set materials.skin.subsurface.radius=5");
}
