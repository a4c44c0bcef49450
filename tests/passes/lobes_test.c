/* Clearcoat, sheen and glass against the formulas of their glTF extensions. */
#include "support/from_above.h"

static const char *const SAMPLE =
    "{" FROM_ABOVE "\"materials\": {\"m\": {\"base_color\": [0.5, 0.5, 0.5], \"specular\": 0}},"
    "\"objects\": {\"sample\": {\"shape\": \"plane\", \"size\": [3, 3], \"material\": \"m\"}}}";

static const char *const FURNACE =
    "--set lights.sun.intensity=0 --set sky.color=[1,1,1] --set sky.ambient_occlusion=false";

static Vec3 middle(const char *options)
{
    ombra_image image = render_linear(SAMPLE, options);
    return color_at(&image, 32, 32);
}

static const char *tilted(double degrees, const char *options)
{
    return arena_print(test_arena(), "--set objects.sample.rotation=[0,0,%g] %s", degrees, options);
}

static const char *const COAT = "--set materials.m.clearcoat=0.8 --set materials.m.clearcoat_roughness=0.5";

TEST(a_coat_takes_its_fresnel_share_from_the_base_and_reflects_it)
{
    /* Head-on, pi D V = 1 / (4 alpha^2). */
    double weight = 0.8 * 0.04, alpha = 0.25;
    CHECK_NEAR(middle(COAT).x, (1 - weight) * 0.5 + weight / (4 * alpha * alpha), 1e-4);
    weight = 0.8 * (0.04 + 0.96 * pow(1 - cos_degrees(70), 5));
    CHECK_NEAR(middle(tilted(70, with(COAT, FURNACE))).x, (1 - weight) * 0.5 + weight, 1e-4);
    CHECK_NEAR(
        middle(tilted(70, with(COAT, "--set lights.sun.intensity=0 --set materials.m.emissive=[2,2,2]"))).x,
        (1 - weight) * 2, 1e-4);
}

TEST(the_bases_normal_map_does_not_bend_the_coat)
{
    uint8_t texel[3] = {255, 128, 255};
    ombra_image texture = {1, 1, 3, OMBRA_U8, texel};
    CHECK(ombra_image_write(test_context(), test_path("slope.png"), &texture, NULL));
    double weight = 0.8 * 0.04;
    CHECK_NEAR(middle(with(COAT, "--set materials.m.normal_map=slope.png")).x,
               (1 - weight) * 0.5 * cos_degrees(45) + weight * 4, 2e-3);
}

static double sheen_brdf(double n_l, double n_v, double n_h, double roughness)
{
    double per_alpha = 1 / (roughness * roughness);
    return (2 + per_alpha) * pow(fmax(1 - n_h * n_h, 0), per_alpha / 2) / (2 * PI) /
           (4 * (n_l + n_v - n_l * n_v));
}

static double sheen_integral(double n_v, double roughness)
{
    enum { STEPS = 100 };
    double sum = 0;
    for (int i = 0; i < STEPS; i++) {
        for (int j = 0; j < STEPS; j++) {
            double n_l = (i + 0.5) / STEPS, across = sqrt((1 - n_l * n_l) * (1 - n_v * n_v));
            double l_v = across * cos(PI * (j + 0.5) / STEPS) + n_l * n_v;
            sum += sheen_brdf(n_l, n_v, (n_l + n_v) / sqrt(2 + 2 * l_v), roughness) * n_l;
        }
    }
    return sum * 2 * PI / (STEPS * STEPS);
}

static const char *sheen(double roughness, const char *options)
{
    return arena_print(test_arena(),
                       "--set materials.m.sheen_color=[1,0,0] --set materials.m.sheen_roughness=%g %s",
                       roughness, options);
}

TEST(sheen_reflects_a_light_by_its_lobe)
{
    double cosine = cos_degrees(60);
    Vec3 color = middle(tilted(60, sheen(0.5, "")));
    CHECK_NEAR(color.x - color.y, PI * sheen_brdf(cosine, cosine, cosine, 0.5) * cosine, 1e-4);
    CHECK_NEAR(color.y, 0.5 * cosine * (1 - sheen_integral(cosine, 0.5)), 0.003);
}

TEST(sheen_reflects_a_uniform_sky_by_the_integral_of_its_lobe)
{
    for (int i = 1; i <= 4; i++) {
        for (int degrees = 0; degrees <= 75; degrees += 25) {
            double albedo = sheen_integral(cos_degrees(degrees), i * 0.25);
            CHECK_COLOR(middle(tilted(degrees, sheen(i * 0.25, FURNACE))), 0.5 * (1 - albedo) + albedo,
                        0.5 * (1 - albedo), 0.5 * (1 - albedo), 0.02);
        }
    }
}

/* A pane over a floor that glows white left of x = 0. */
static const char *const PANE =
    "{" FROM_ABOVE
    "\"materials\": {\"glass\": {\"base_color\": [1, 1, 1], \"transmission\": 1, \"roughness\": 0},"
    "                \"glow\": {\"base_color\": [0, 0, 0], \"specular\": 0, \"emissive\": [1, 1, 1]}},"
    "\"objects\": {\"pane\": {\"shape\": \"plane\", \"size\": [3, 3], \"position\": [0, 3, 0], \"material\": "
    "\"glass\"},"
    "  \"floor\": {\"shape\": \"plane\", \"size\": [4, 4], \"position\": [-2, 0, 0], \"material\": "
    "\"glow\"}}}";

static ombra_image through_pane(const char *options)
{
    return render_linear(PANE, with("--set lights.sun.intensity=0", options));
}

TEST(glass_shows_what_is_behind_it_less_what_it_reflects)
{
    ombra_image image = through_pane("");
    CHECK_COLOR(color_at(&image, 31, 32), 0.96, 0.96, 0.96, 1e-3);
    CHECK_COLOR(color_at(&image, 32, 32), 0, 0, 0.96, 1e-3);
    image =
        through_pane("--set materials.glass.transmission=0.5 --set materials.glass.base_color=[1,0.5,0.25] "
                     "--set exposure.value=2 --set exposure.pre_exposure=0.1");
    CHECK_COLOR(color_at(&image, 20, 32), 0.96, 0.48, 0.24, 1e-3);
    image = through_pane("--set materials.glow.opacity=0.5");
    CHECK_COLOR(color_at(&image, 20, 32), 0.48, 0.48, 0.96, 1e-3);
}

TEST(clear_glass_vanishes_in_a_furnace)
{
    ombra_image image =
        through_pane(with(FURNACE, "--set output.background=sky --set materials.glass.roughness=0.4 "
                                   "--set objects.pane.shape=sphere --set objects.pane.size=[3,3,3]"));
    for (int x = 0; x < 64; x++)
        CHECK_COLOR(color_at(&image, x, 32), 1, 1, 1, 1e-3);
}

TEST(glass_on_a_transparent_background_is_transparent)
{
    ombra_image image = render_png(PANE, "--transparent --set lights.sun.intensity=0");
    CHECK_NEAR(channel_at(&image, 40, 32, 3), 0.04 * 255, 1);
    CHECK_EQUAL(channel_at(&image, 20, 32, 3), 255);
}

/* A shape's thickness is in units of its size. */
TEST(a_volume_absorbs_by_beers_law_and_its_thickness_scales)
{
    ombra_image image = through_pane("--set materials.glass.thickness=0.5 --set objects.pane.scale=2 "
                                     "--set materials.glass.attenuation_color=[0.9,0.5,0] "
                                     "--set materials.glass.attenuation_distance=1.5");
    CHECK_COLOR(color_at(&image, 20, 32), 0.96 * 0.81, 0.96 * 0.25, 0, 1e-3);
}

TEST(a_volume_refracts_by_snells_law)
{
    ombra_image image =
        through_pane("--set objects.pane.rotation=[0,0,40] --set materials.glass.thickness=0.5 "
                     "--set materials.glass.specular=0");
    double turned = 40 - asin(sin_degrees(40) / 1.5) * 180 / PI, white = 0;
    for (int x = 16; x < 48; x++)
        white += channel_at(&image, x, 32, 0);
    CHECK_NEAR(white, 16 - 16 * (0.5 * 3) * sin_degrees(turned), 0.02);
}

TEST(rough_glass_blurs_and_keeps_the_light)
{
    double before = 0;
    for (int i = 1; i <= 3; i++) {
        ombra_image image = through_pane(arena_print(test_arena(),
                                                     "--set materials.glass.specular=0 "
                                                     "--set materials.glass.roughness=%g",
                                                     0.1 + i * 0.2));
        double spilt = channel_at(&image, 33, 32, 0);
        CHECK(i == 1 || spilt > before + 0.05);
        CHECK_NEAR(spilt + channel_at(&image, 30, 32, 0), 1, 0.15);
        before = spilt;
    }
    ombra_image image = through_pane("--set materials.glass.roughness=1 --set materials.glass.ior=1");
    CHECK_NEAR(channel_at(&image, 32, 32, 0), 0, 1e-3);
}

TEST(rough_glass_glows_in_front_of_a_light)
{
    CHECK_NEAR(middle("--set lights.sun.direction=[0,1,0] --set materials.m.transmission=1").x,
               0.5 / (4 * 0.25 * 0.25), 1e-3);
}

TEST(lobes_are_the_same_everywhere)
{
    check_same_everywhere(
        "{\"output\": {\"size\": [200, 150], \"background\": [0.2, 0.3, 0.4]},"
        "\"materials\": {\"a\": {\"transmission\": 0.9, \"thickness\": 0.5, \"roughness\": 0.4, "
        "\"clearcoat\": 1},"
        "                \"b\": {\"sheen_color\": [1, 0.5, 0], \"sheen_roughness\": 0.4}},"
        "\"objects\": {\"ring\": {\"shape\": \"torus\", \"size\": [3, 1, 3], \"material\": \"a\"},"
        "              \"ball\": {\"shape\": \"sphere\", \"position\": [1, 0.3, 0], \"material\": \"b\"},"
        "              \"bar\": {\"shape\": \"box\", \"size\": [4, 0.3, 0.3], \"rotation\": [0, 20, 10]}}}",
        "");
}

TEST(glass_works_with_skin_auto_exposure_and_a_catcher)
{
    check_same_everywhere(PANE,
                          "--size 150x140 --set materials.glow.subsurface={\\\"radius\\\":0.2} "
                          "--set materials.glow.base_color=[1,0.5,0.4] --set exposure.value=auto "
                          "--set sky.color=[0.3,0.3,0.3] --set materials.glass.roughness=0.3 "
                          "--set materials.ground.shadow_catcher=true --set objects.ground.shape=plane "
                          "--set objects.ground.position=[0.5,-1,0] --set objects.ground.material=ground");
}

TEST(extreme_glass_stays_finite)
{
    static const char *const extremes[] = {
        "--set materials.glass.thickness=1e9 --set materials.glass.attenuation_distance=1e-9",
        "--set materials.glass.ior=100 --set materials.glass.roughness=1 --set materials.glass.thickness=1",
        "--set objects.pane.shape=sphere --set objects.pane.size=[30,30,30] --set "
        "materials.glass.thickness=1 "
        "--set materials.glass.double_sided=true --set camera.ortho_height=null",
        "--size 1x1 --set materials.glass.roughness=1"};
    for (size_t i = 0; i < COUNT_OF(extremes); i++) {
        ombra_image image = through_pane(extremes[i]);
        for (int x = 0; x < image.width; x++)
            CHECK_NEAR(channel_at(&image, x, image.height / 2, 0), 0.5, 0.5001);
    }
}

/* With skin in the scene, even hidden in a box, what lies behind glass is lit again for the picture. */
TEST(light_kept_from_behind_glass_is_what_lighting_again_gives)
{
    const char *scene = SCENE({
        "output" : {"size" : [ 300, 200 ], "background" : [ 0.2, 0.3, 0.4 ]},
        "camera" : {"position" : [ 1, 2, 4 ], "target" : [ 0, 0.2, 0 ]},
        "sky" : {"color" : [ 1, 1, 1 ], "ambient_occlusion" : true},
        "materials" : {"glass" : {"transmission" : 1, "roughness" : 0}, "inner" : {}},
        "objects" : {
            "floor" : {"shape" : "plane", "size" : [ 5, 5 ]},
            "step" : {"shape" : "box", "size" : [ 4, 0.6, 1 ]},
            "hidden" : {"shape" : "sphere", "size" : 0.1, "material" : "inner"},
            "bead" : {"shape" : "sphere", "size" : 0.25, "position" : [ 0, 0.3, 0.8 ], "material" : "glass"}
        }
    });
    ombra_image kept = render_linear(scene, ""),
                again = render_linear(scene, "--set materials.inner.subsurface={}");
    CHECK(same_image(&kept, &again));
    const char *unlit_step =
        "--set materials.paint.unlit=true --set objects.step.material=paint --set output.background=sky";
    kept = render_png(scene, unlit_step);
    again =
        render_png(scene, arena_print(test_arena(), "%s --set materials.inner.subsurface={}", unlit_step));
    CHECK(same_image(&kept, &again));
}
