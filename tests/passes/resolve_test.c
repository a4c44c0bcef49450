/* From samples to pixels: anti-aliasing, tone curves and sRGB. */
#include "support/square.h"

static const char *const SMOOTH_MODES[] = {"edges", "full"};

static double srgb_level(double x)
{
    x = real_clamp(x, 0, 1);
    return 255 * (x <= 0.0031308 ? 12.92 * x : 1.055 * pow(x, 1 / 2.4) - 0.055);
}

/* Khronos PBR Neutral, as its specification writes it. */
static Vec3 neutral(Vec3 c)
{
    double low = fmin(c.x, fmin(c.y, c.z)), offset = low <= 0.08 ? low - low * low / 0.16 : 0.04;
    c = (Vec3){c.x - offset, c.y - offset, c.z - offset};
    double peak = fmax(c.x, fmax(c.y, c.z));
    if (peak <= 0.76)
        return c;
    double new_peak = 1 - 0.24 * 0.24 / (peak + 1 - 2 * 0.76), g = 1 / (0.15 * (peak - new_peak) + 1);
    return vec3_step(vec3_scale(c, g * new_peak / peak), (Vec3){1, 1, 1}, new_peak * (1 - g));
}

static double aces(double x)
{
    return x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14);
}

/* A wall that emits `radiance` and ends at the line x = edge + slope y, in pixels from the picture's centre
 * with y up. */
static const char *half_plane(const char *antialias, double radiance, double edge, double slope)
{
    return arena_print(
        test_arena(),
        "{\"output\": {\"size\": [32, 32], \"antialias\": \"%s\"}, \"sky\": {\"color\": [0, 0, 0]},"
        "\"camera\": {\"position\": [0, 0, 5], \"target\": [0, 0, 0], \"ortho_height\": 32},"
        "\"materials\": {\"glow\": {\"emissive\": [%g, %g, %g]}},"
        "\"objects\": {\"pivot\": {\"position\": [%g, 0, 0], \"rotation\": [0, 0, %.9g]},"
        "\"wall\": {\"shape\": \"box\", \"size\": [80, 80, 1], \"position\": [-40, 0, 0], \"parent\": "
        "\"pivot\","
        "\"material\": \"glow\"}}}",
        antialias, radiance, radiance, radiance, edge, -atan(slope) * 180 / PI);
}

TEST(an_upright_edge_gives_its_pixel_the_share_that_it_covers)
{
    for (int quarters = 1; quarters <= 3; quarters++)
        for (size_t mode = 0; mode < COUNT_OF(SMOOTH_MODES); mode++) {
            ombra_image image = render_linear(half_plane(SMOOTH_MODES[mode], 1, quarters / 4.0, 0), "");
            for (int x = 0; x < 32; x++)
                CHECK_NEAR(channel_at(&image, x, 7, 0), x == 16 ? quarters / 4.0 : x < 16, 1e-6);
        }
}

TEST(a_slanted_edge_is_within_a_sample_of_its_area_and_hard_without_antialiasing)
{
    const double edge = 0.3, slope = 0.23;
    ombra_image hard = render_linear(half_plane("none", 1, edge, slope), "");
    for (size_t mode = 0; mode < COUNT_OF(SMOOTH_MODES); mode++) {
        ombra_image image = render_linear(half_plane(SMOOTH_MODES[mode], 1, edge, slope), "");
        double bias = 0;
        for (int y = 0; y < 32; y++)
            for (int x = 0; x < 32; x++) {
                double reach = edge + slope * (16 - y) - (x - 16), area = 0; /* along the pixel's top */
                for (int strip = 0; strip < 50; strip++)
                    area += real_clamp(reach - slope * (strip + 0.5) / 50, 0, 1) / 50;
                CHECK_NEAR(channel_at(&image, x, y, 0), area, 0.25);
                CHECK_EQUAL(channel_at(&hard, x, y, 0), reach - slope / 2 > 0.5);
                bias += channel_at(&image, x, y, 0) - area;
            }
        CHECK_NEAR(bias / 32, 0, 0.02);
    }
}

TEST(a_png_averages_samples_after_the_tone_curve_and_a_pfm_before)
{
    for (size_t mode = 0; mode < COUNT_OF(SMOOTH_MODES); mode++) {
        const char *scene = half_plane(SMOOTH_MODES[mode], 40, 0.25, 0);
        ombra_image png = render_png(scene, ""), pfm = render_linear(scene, "");
        CHECK_NEAR(channel_at(&png, 16, 7, 0), srgb_level(neutral((Vec3){40, 40, 40}).x / 4), 0.51);
        CHECK_NEAR(channel_at(&pfm, 16, 7, 0), 10, 1e-5);
    }
}

/* A black texel meets a white one in the middle of pixel 16, where no triangle ends. */
TEST(only_full_antialiasing_shades_several_samples_inside_a_surface)
{
    write_map(2, 1, 1, (const uint8_t[]){0, 255});
    write_square(NULL, CLAMPED ", 'magFilter': 9728",
                 "'emissiveFactor': [1, 1, 1], 'emissiveTexture': {'index': 0}");
    for (size_t mode = 0; mode < COUNT_OF(SMOOTH_MODES); mode++) {
        ombra_image image = render_linear(
            SQUARE_SCENE,
            arena_print(test_arena(), "--set output.antialias=%s --set 'objects.square.position=[%g,0,0]'",
                        SMOOTH_MODES[mode], 0.45 / 16));
        CHECK_NEAR(channel_at(&image, 16, 3, 0), mode ? 0.5 : 1, 1e-4);
    }
}

TEST(an_unlit_white_disc_on_a_transparent_background_has_no_fringe)
{
    static const char scene[] = SCENE({
        "output" : {"size" : [ 32, 32 ]},
        "camera" : {"elevation" : 90, "ortho_height" : 32},
        "materials" : {"white" : {"base_color" : [ 1, 1, 1 ], "unlit" : true}},
        "objects" : {"disc" : {"shape" : "cylinder", "size" : [ 25, 0.1, 25 ], "material" : "white"}}
    });
    for (size_t mode = 0; mode < COUNT_OF(SMOOTH_MODES); mode++) {
        ombra_image image = render_png(
            scene, arena_print(test_arena(), "--transparent --set output.antialias=%s", SMOOTH_MODES[mode]));
        double area = 0;
        int partial = 0;
        for (int i = 0; i < 32 * 32; i++) {
            double alpha = channel_at(&image, i % 32, i / 32, 3);
            if (alpha > 0)
                CHECK_COLOR(color_at(&image, i % 32, i / 32), 255, 255, 255, 0);
            partial += alpha > 0 && alpha < 255;
            area += alpha / 255;
        }
        CHECK(partial > 30);
        CHECK_NEAR(area, PI * 12.5 * 12.5, 4);
        for (int corner = 0; corner < 4; corner++)
            CHECK_EQUAL(channel_at(&image, corner % 2 * 31, corner / 2 * 31, 3), 0);
    }
}

TEST(the_tone_curves_follow_their_formulas)
{
    uint8_t texels[32 * 32 * 3];
    for (size_t i = 0; i < sizeof texels; i++) /* each row is brighter than the last */
        texels[i] = (uint8_t)(test_random() * 8 * (floor((double)i / 96) + 1));
    write_map(32, 32, 3, texels);
    write_square(NULL, "", "'emissiveFactor': [1, 1, 1], 'emissiveTexture': {'index': 0}");
    ombra_image light = render_linear(SQUARE_SCENE, "--set exposure.value=12");
    ombra_image by_default = render_png(SQUARE_SCENE, "--set exposure.value=12");
    ombra_image filmic = render_png(SQUARE_SCENE, "--set exposure.value=12 --set output.tonemap=aces");
    ombra_image plain = render_png(SQUARE_SCENE, "--set exposure.value=12 --set output.tonemap=none");
    for (int i = 0; i < 32 * 32 * 3; i++) {
        int x = i / 3 % 32, y = i / 96, channel = i % 3;
        double exposed = channel_at(&light, x, y, channel);
        Vec3 curved = neutral(color_at(&light, x, y));
        CHECK_NEAR(srgb_level(exposed / 12), texels[i], 0.1);
        CHECK_NEAR(channel_at(&by_default, x, y, channel),
                   srgb_level((double[]){curved.x, curved.y, curved.z}[channel]), 0.51);
        CHECK_NEAR(channel_at(&filmic, x, y, channel), srgb_level(aces(exposed)), 0.51);
        CHECK_NEAR(channel_at(&plain, x, y, channel), srgb_level(exposed), 0.51);
    }
}

TEST(all_256_levels_pass_through_an_unlit_surface_unchanged)
{
    static const char *const OPTIONS[] = {"", "--set exposure.value=7 --set output.tonemap=aces",
                                          "--set exposure.pre_exposure=0.01 --set output.antialias=edges"};
    uint8_t texels[32 * 32 * 3];
    for (size_t i = 0; i < sizeof texels; i++)
        texels[i] = (uint8_t)i;
    write_map(32, 32, 3, texels);
    write_square(NULL, "'magFilter': 9728", WITH_COLOR_MAP ", 'extensions': {'KHR_materials_unlit': {}}");
    for (size_t i = 0; i < COUNT_OF(OPTIONS); i++) {
        ombra_image image = render_png(SQUARE_SCENE, OPTIONS[i]);
        for (int n = 0; n < 32 * 32 * 3; n++)
            CHECK_EQUAL(channel_at(&image, n / 3 % 32, n / 96, n % 3), texels[n]);
    }
}
