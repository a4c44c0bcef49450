#include "support/from_above.h"

/* The roof's shadow lies around x = 1. */
static const char *const ROOF =
    "{" FROM_ABOVE "\"materials\": {\"ground\": {\"shadow_catcher\": true, \"base_color\": [0.1, 0.9, 0.3]}},"
    "\"objects\": {\"ground\": {\"shape\": \"plane\", \"size\": [3.8, 3.8], \"material\": \"ground\"},"
    "  \"roof\": {\"shape\": \"plane\", \"position\": [-1, 2, 0], \"mobility\": \"movable\"}}}";

/* The sun and the sky give the ground 0.75 and 0.25. */
static const char *const LIGHTS = "--set lights.sun.direction=[1,-1,0] --set lights.sun.intensity=3.33216 "
                                  "--set sky.color=[0.25,0.25,0.25] --set sky.ambient_occlusion=false";

TEST(a_catcher_darkens_the_background_by_the_share_of_light_lost)
{
    ombra_image image = render_linear(ROOF, LIGHTS);
    CHECK_COLOR(color_at(&image, 48, 32), 0, 0, 0.25, 1e-4);
    image = render_linear(ROOF, with(LIGHTS, "--set output.background=sky --set exposure.pre_exposure=0.01"));
    CHECK_COLOR(color_at(&image, 48, 32), 0.0625, 0.0625, 0.0625, 1e-4);
    image = render_png(ROOF, with(LIGHTS, "--transparent"));
    CHECK_COLOR(color_at(&image, 48, 32), 0, 0, 0, 0);
    CHECK_NEAR(channel_at(&image, 48, 32, 3), 0.75 * 255, 0.5);
}

TEST(a_catcher_in_the_open_is_exactly_the_background)
{
    const char *occluded = with(LIGHTS, "--set sky.ambient_occlusion=true --set sky.occlusion_radius=0.3");
    ombra_image image = render_linear(ROOF, occluded),
                clear = render_png(ROOF, with(occluded, "--transparent"));
    for (int y = 0; y < 16; y++) {
        for (int x = 0; x < 64; x++) {
            CHECK_COLOR(color_at(&image, x, y), 0, 0, 1, 0);
            CHECK_EQUAL(channel_at(&clear, x, y, 3), 0);
        }
    }
}

TEST(a_catcher_takes_modulated_and_translucent_shadows)
{
    ombra_image image = render_linear(
        ROOF, with(LIGHTS,
                   "--set output.background=[1,1,1] --set shadows.texels_per_pixel=9 "
                   "--set lights.sun.shadow_mode=modulate --set lights.sun.mod_shadow_color=[0.2,0.4,0.6]"));
    CHECK_COLOR(color_at(&image, 48, 32), 0.2, 0.4, 0.6, 1e-3);
    image =
        render_linear(ROOF, with(LIGHTS, "--set shadows.texels_per_pixel=9 --set materials.veil.opacity=0.4 "
                                         "--set objects.roof.material=veil"));
    CHECK_COLOR(color_at(&image, 48, 32), 0, 0, 1 - 0.75 * 0.4, 1e-3);
}

TEST(a_catcher_takes_occlusion)
{
    ombra_image image =
        render_linear(ROOF, with(LIGHTS, "--set lights.sun.intensity=0 --set sky.ambient_occlusion=true "
                                         "--set sky.occlusion_radius=1 --set objects.roof.shape=box --set "
                                         "objects.roof.position=[0,0.25,0]"));
    CHECK(channel_at(&image, 41, 32, 2) < 0.9);
}

TEST(a_shadow_fades_out_before_the_catchers_rim)
{
    ombra_image image = render_linear(ROOF, with(LIGHTS, "--set objects.roof.position=[0,2,0]"));
    CHECK_NEAR(channel_at(&image, 61, 32, 2), 1, 0.05);
    CHECK(channel_at(&image, 58, 32, 2) < 0.5);
}

TEST(catchers_are_the_same_everywhere)
{
    check_same_everywhere(ROOF, with(LIGHTS, "--size 150x140 --set objects.roof.rotation=[0,20,0]"));
}
