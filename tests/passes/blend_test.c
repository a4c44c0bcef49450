#include "support/from_above.h"

static const char *const RED_OVER_GREEN =
    "{" FROM_ABOVE "\"shadows\": {\"per_object\": false},"
    "\"materials\": {\"red\": {\"base_color\": [1, 0, 0], \"opacity\": 0.5, \"specular\": 0},"
    "                \"green\": {\"base_color\": [0, 1, 0], \"opacity\": 0.25, \"specular\": 0}},"
    "\"objects\": {\"red\": {\"shape\": \"plane\", \"size\": [2, 2], \"position\": [0, 2, 0], \"material\": "
    "\"red\"},"
    "              \"green\": {\"shape\": \"plane\", \"size\": [3, 3], \"position\": [0, 1, 0], "
    "\"material\": \"green\"}}}";

static const char *const MODES[] = {"--set output.antialias=edges", "--set output.antialias=none",
                                    "--set output.antialias=full"};

/* The diagonal pixels are where a plane's two triangles meet. */
TEST(layers_blend_from_the_nearest_to_the_farthest)
{
    for (size_t mode = 0; mode < COUNT_OF(MODES); mode++) {
        ombra_image image = render_linear(RED_OVER_GREEN, MODES[mode]);
        for (int y = 16; y < 48; y++)
            for (int x = 16; x < 48; x++)
                CHECK_COLOR(color_at(&image, x, y), 0.5, 0.5 * 0.25, 0.5 * 0.75, 1e-5);
        CHECK_COLOR(color_at(&image, 10, 32), 0, 0.25, 0.75, 1e-5);
        image = render_linear(RED_OVER_GREEN, with(MODES[mode], "--set objects.green.position=[0,3,0]"));
        CHECK_COLOR(color_at(&image, 32, 32), 0.75 * 0.5, 0.25, 0.75 * 0.5, 1e-5);
    }
}

TEST(crossing_layers_change_order_within_a_pixel)
{
    /* They cross in the middle of column 32. */
    ombra_image image = render_linear(
        RED_OVER_GREEN, "--set materials.green.unlit=true --set objects.green.rotation=[0,0,30] "
                        "--set objects.green.position=[0.03125,2,0]");
    CHECK_COLOR(color_at(&image, 31, 20), 0.5, 0.125, 0.375, 1e-5);
    CHECK_COLOR(color_at(&image, 33, 20), 0.375, 0.25, 0.375, 1e-5);
    CHECK_COLOR(color_at(&image, 32, 20), (0.5 + 0.375) / 2, (0.125 + 0.25) / 2, 0.375, 1e-5);
}

TEST(an_opaque_surface_hides_layers_sample_by_sample)
{
    /* Red's edge halves column 48. */
    const char *solid = "--set materials.red.opacity=1 --set objects.red.position=[0.03125,2,0]";
    ombra_image image = render_linear(RED_OVER_GREEN, solid);
    CHECK_COLOR(color_at(&image, 47, 20), 1, 0, 0, 1e-5);
    CHECK_COLOR(color_at(&image, 48, 20), 0.5, 0.25 / 2, 0.75 / 2, 1e-5);
    image = render_linear(RED_OVER_GREEN, with(solid, "--set objects.green.position=[0,3,0]"));
    CHECK_COLOR(color_at(&image, 48, 20), 0.75 / 2, 0.25, 0.75 / 2, 1e-5);
}

TEST(lit_layers_mix_before_the_tone_curve_and_unlit_ones_after)
{
    const char *bright = "--set output.tonemap=none --set exposure.value=1.5 --set materials.green.opacity=1";
    ombra_image image = render_png(RED_OVER_GREEN, bright);
    double half = 255 * linear_to_srgb(0.5), three_quarters = 255 * linear_to_srgb(0.75);
    CHECK_COLOR(color_at(&image, 32, 20), three_quarters, three_quarters, 0, 0.51);
    image = render_png(RED_OVER_GREEN, with(bright, "--set materials.green.unlit=true"));
    CHECK_COLOR(color_at(&image, 32, 20), half, half, 0, 0.51);
    image = render_png(RED_OVER_GREEN, with(bright, "--set materials.red.unlit=true"));
    CHECK_COLOR(color_at(&image, 32, 20), half, half, 0, 0.51);
}

TEST(layers_on_a_transparent_background_have_no_fringe)
{
    ombra_image image = render_png(
        RED_OVER_GREEN, "--transparent --set output.tonemap=none --set objects.green.rotation=[0,10,0]");
    CHECK_NEAR(channel_at(&image, 32, 32, 3), 255 * (1 - 0.5 * 0.75), 0.5);
    CHECK_COLOR(color_at(&image, 32, 32), 255 * linear_to_srgb(0.5 / 0.625),
                255 * linear_to_srgb(0.125 / 0.625), 0, 0.51);
    int partial = 0;
    for (int y = 0; y < 16; y++) {
        for (int x = 0; x < 64; x++) {
            double alpha = channel_at(&image, x, y, 3);
            partial += alpha > 0 && alpha < 60;
            CHECK_COLOR(color_at(&image, x, y), 0, alpha > 0 ? 255 : 0, 0, 0);
        }
    }
    CHECK(partial > 10);
}

TEST(layers_are_opaque_in_the_other_views_and_count_as_in_view)
{
    ombra_image image = render_linear(RED_OVER_GREEN, "--strict --view depth");
    CHECK_NEAR(channel_at(&image, 32, 20, 0), 8, 1e-5);
    image = render_linear(RED_OVER_GREEN, "--strict");
    CHECK_NEAR(channel_at(&image, 32, 20, 0), 0.5, 1e-5);
}

TEST(blended_skin_keeps_its_colour)
{
    ombra_image image = render_linear(RED_OVER_GREEN, "--set materials.green.subsurface={}");
    CHECK_COLOR(color_at(&image, 10, 32), 0, 0.25, 0.75, 1e-5);
}

/* One mesh, so that they reach the stacks in no order. */
TEST(fifty_shuffled_layers_come_out_sorted)
{
    enum { LAYERS = 50 };
    Buffer obj = {.context = test_context()};
    double wanted = 0, clear = 1;
    for (int i = 0; i < LAYERS; i++) {
        int level = i * 37 % LAYERS;
        double y = level * -0.1, grey = level % 2;
        CHECK(buffer_print(&obj, "v -9 %g 9 %g %g %g\nv 9 %g 9 %g %g %g\nv 0 %g -9 %g %g %g\nf -3 -2 -1\n", y,
                           grey, grey, grey, y, grey, grey, grey, y, grey, grey, grey));
        wanted += clear * 0.1 * (i % 2);
        clear *= 0.9;
    }
    test_write("layers.obj", obj.data, obj.size);
    buffer_free(&obj);
    ombra_image image = render_linear(
        "{" FROM_ABOVE
        "\"materials\": {\"m\": {\"base_color\": [1, 1, 1], \"opacity\": 0.1, \"unlit\": true}},"
        "\"objects\": {\"stack\": {\"file\": \"layers.obj\", \"material\": \"m\"}}}",
        "");
    CHECK_COLOR(color_at(&image, 32, 32), wanted, wanted, wanted + clear, 1e-5);
}

TEST(layers_are_the_same_everywhere)
{
    const char *scene =
        "{\"output\": {\"size\": [200, 150], \"background\": [0.2, 0.3, 0.4]},"
        "\"materials\": {\"a\": {\"opacity\": 0.4, \"double_sided\": true},"
        "                \"b\": {\"opacity\": 0.7, \"unlit\": true, \"base_color\": [1, 0.5, 0]}},"
        "\"objects\": {\"ring\": {\"shape\": \"torus\", \"size\": [3, 1, 3], \"material\": \"a\"},"
        "              \"ball\": {\"shape\": \"sphere\", \"position\": [1, 0.3, 0], \"material\": \"b\"},"
        "              \"bar\": {\"shape\": \"box\", \"size\": [4, 0.3, 0.3], \"rotation\": [0, 20, 10]}}}";
    check_same_everywhere(scene, "");
    check_same_everywhere(scene, "--set materials.a.opacity=1 --set materials.a.alpha_mode=blend");
    check_same_everywhere(scene, "--set output.antialias=full");
}
