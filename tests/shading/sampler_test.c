/* Texture filtering, against OpenGL's formulas. */
#include "support/square.h"

enum { REPEAT = 10497, CLAMP = 33071, MIRROR = 33648, NEAREST = 9728, LINEAR = 9729 };

static ombra_image render_albedo(const char *options)
{
    return render_linear(SQUARE_SCENE, arena_print(test_arena(), "--view albedo %s", options));
}

static const char *material_setting(const char *assignment)
{
    return arena_print(test_arena(), "--set 'objects.square.materials.0.%s'", assignment);
}

/* Texel i of an endless row, made from three of which the last is white. */
static double wrapped_texel(int i, int wrap)
{
    if (wrap == CLAMP)
        return i >= 2;
    return wrap == REPEAT ? (i + 12) % 3 == 2 : (i + 12) % 6 == 2 || (i + 12) % 6 == 3;
}

static double filtered(double coordinate, int wrap, int filter)
{
    if (filter == NEAREST)
        return wrapped_texel((int)floor(3 * coordinate), wrap);
    double x = 3 * coordinate - 0.5, t = x - floor(x);
    return (1 - t) * wrapped_texel((int)floor(x), wrap) + t * wrapped_texel((int)floor(x) + 1, wrap);
}

TEST(each_axis_wraps_its_own_way_under_both_filters)
{
    static const int WRAPS[] = {REPEAT, CLAMP, MIRROR};
    uint8_t texels[3][3][3] = {0}; /* red in the last column, and green in the last row */
    for (int i = 0; i < 3; i++)
        texels[i][2][0] = texels[2][i][1] = 255;
    write_map(3, 3, 3, (const uint8_t *)texels);
    for (int i = 0; i < 6; i++) {
        int across = WRAPS[i % 3], down = WRAPS[(i + 1) % 3], filter = i < 3 ? LINEAR : NEAREST;
        write_square(
            NULL,
            arena_print(test_arena(), "'wrapS': %d, 'wrapT': %d, 'magFilter': %d", across, down, filter),
            WITH_COLOR_MAP);
        ombra_image image = render_albedo(arena_print(test_arena(), "%s %s", material_setting("uv_scale=4"),
                                                      material_setting("uv_offset=[-2,-1]")));
        for (int y = 0; y < 32; y++)
            for (int x = 0; x < 32; x++)
                CHECK_COLOR(color_at(&image, x, y), filtered((x + 0.5) / 8 - 2, across, filter),
                            filtered((y + 0.5) / 8 - 1, down, filter), 0, 1e-3);
    }
}

static void write_stripes(const char *sampler)
{
    uint8_t texels[32 * 32];
    for (int i = 0; i < 32 * 32; i++)
        texels[i] = i % 2 ? 255 : 0;
    write_map(32, 32, 1, texels);
    write_square(NULL, sampler, WITH_COLOR_MAP);
}

/* Every level but the first is 0.5. Filtering the sRGB bytes would make that 0.214. */
TEST(trilinear_filtering_mixes_two_levels_in_linear_light)
{
    static const double TEXELS_PER_PIXEL[] = {0.5, 1, 1.2, 1.5, 1.8, 2, 5, 100};
    write_stripes("");
    for (size_t i = 0; i < COUNT_OF(TEXELS_PER_PIXEL); i++) {
        double step = TEXELS_PER_PIXEL[i], coarser = real_clamp(log2(step), 0, 1);
        ombra_image image = render_albedo(material_setting(arena_print(test_arena(), "uv_scale=%g", step)));
        for (int x = 0; x < 32; x++) {
            double finest = 1 - fabs(fmod((x + 0.5) * step + 1.5, 2) - 1);
            /* The level of detail is right to 0.045. */
            CHECK_NEAR(channel_at(&image, x, 9, 0), finest + (0.5 - finest) * coarser,
                       coarser > 0 && coarser < 1 ? 0.023 : 1e-3);
        }
    }
}

TEST(the_nearest_filter_reads_one_texel_however_small)
{
    write_stripes("'minFilter': 9728");
    ombra_image image = render_albedo(material_setting("uv_scale=3"));
    for (int x = 0; x < 32; x++)
        CHECK_NEAR(channel_at(&image, x, 9, 0), (3 * x + 1) % 2, 1e-4);
}

/* Between the centres of these texels, red is u and green is v. The square lies under the camera and reaches
 * behind it, so it is clipped too. */
TEST(texture_coordinates_follow_the_perspective)
{
    write_map(2, 2, 3, (const uint8_t[]){0, 0, 0, 255, 0, 0, 0, 255, 0, 255, 255, 0});
    write_square(NULL, CLAMPED, WITH_COLOR_MAP);
    ombra_image image =
        render_linear(SCENE({
                          "output" : {"size" : [ 32, 32 ], "antialias" : "none"},
                          "camera" : {"position" : [ 0, 0.2, 0.5 ], "target" : [ 0, 0.2, 0 ], "fov" : 90},
                          "objects" : {
                              "square" : {
                                  "file" : "square.glb",
                                  "rotation" : [ -90, 0, 0 ],
                                  "materials" : {"0" : {"uv_scale" : 0.5, "uv_offset" : [ 0.25, 0.25 ]}}
                              }
                          }
                      }),
                      "--view albedo");
    for (int y = 19; y < 32; y++)
        for (int x = 0; x < 32; x++) {
            double distance = 0.2 * 16 / (y + 0.5 - 16), right = distance * (x + 0.5 - 16) / 16;
            CHECK_COLOR(color_at(&image, x, y), (1 + right) / 2, (1.5 - distance) / 2, 0, 1e-3);
        }
}
