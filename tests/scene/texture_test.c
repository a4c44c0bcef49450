#include "scene/texture.h"

#include <string.h>

#include "math/scalar.h"
#include "support/test.h"

/* A channel (r, g, b, a) of a texel, from 0 to 1. -1 and the level's size are on its border. */
static double texel(const Texture *texture, int level, int x, int y, int channel)
{
    int strip = x < 0 ? 0 : x / STRIP_STEP; /* of two that hold a column, the first */
    size_t index = texel_index(texture, level, strip, y + 1) + (size_t)(x + 1 - strip * STRIP_STEP);
    const uint8_t *at = texture->texels + index * (texture->wide ? 8 : 4);
    if (!texture->wide)
        return at[channel] / 255.0;
    uint16_t rbga[4];
    memcpy(rbga, at, sizeof rbga);
    return rbga[(int[]){0, 2, 1, 3}[channel]] / (double)TEXEL_ONE;
}

static Texture prepared(Texture texture)
{
    CHECK(textures_prepare(test_arena(), (Texture *[]){&texture, &texture}, 2));
    return texture;
}

static Image noise(int width, int height, int channels)
{
    Image image = {width, height, channels, OMBRA_U8, NULL};
    uint8_t *samples = image.pixels = ARENA_RAW(test_arena(), uint8_t, image_size(&image));
    for (size_t i = 0; i < image_size(&image); i++)
        samples[i] = (uint8_t)(test_random() * 256);
    return image;
}

static double level_mean(const Texture *texture, int level, int channel)
{
    int width = int_max(texture->width >> level, 1), height = int_max(texture->height >> level, 1);
    double sum = 0;
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            sum += texel(texture, level, x, y, channel);
    return sum / (width * height);
}

TEST(texture_mips_average_light_not_its_encoding)
{
    uint8_t pixels[] = {255, 0, 128, 255, 0, 0, 128, 0, 0, 0, 128, 0, 255, 255, 128, 255};
    Texture colour = prepared((Texture){.image = {2, 2, 4, OMBRA_U8, pixels}, .srgb = true});
    CHECK(colour.wide && colour.level_count == 2);
    const double wanted[] = {0.5, 0.25, 0.21586, 0.5};
    for (int channel = 0; channel < 4; channel++)
        CHECK_NEAR(texel(&colour, 1, 0, 0, channel), wanted[channel], 1e-4);
    Texture data = prepared((Texture){.image = colour.image});
    CHECK(!data.wide);
    CHECK_EQUAL(texel(&data, 1, 0, 0, 1) * 255, 64);
    CHECK_EQUAL(texel(&data, 1, 0, 0, 2) * 255, 128);
}

TEST(texture_mips_of_any_size_keep_the_mean)
{
    const int sizes[][3] = {{1, 1, 1}, {3, 1, 2}, {1, 37, 6}, {7, 10, 4}, {510, 300, 9}, {1022, 3, 10}};
    for (size_t i = 0; i < 2 * COUNT_OF(sizes); i++) {
        const int *size = sizes[i / 2];
        Texture texture = prepared((Texture){.image = noise(size[0], size[1], 4), .srgb = i % 2});
        CHECK_EQUAL(texture.level_count, size[2]);
        for (int level = 1; level < texture.level_count; level++)
            for (int channel = 0; channel < 4; channel++)
                CHECK_NEAR(level_mean(&texture, level, channel), level_mean(&texture, 0, channel),
                           texture.wide ? 0.002 : 0.006);
    }
}

TEST(texture_borders_follow_the_wrap_mode)
{
    Texture texture = prepared((Texture){.image = noise(12, 8, 3), .wrap_v = WRAP_MIRROR, .srgb = true});
    for (int level = 0; level < texture.level_count; level++) {
        int width = 12 >> level, height = 8 >> level;
        for (int y = -1; y <= height; y++)
            for (int x = -1; x <= width; x++)
                CHECK_EQUAL(texel(&texture, level, x, y, 1),
                            texel(&texture, level, (x + width) % width, int_clamp(y, 0, height - 1), 1));
    }
}

TEST(one_picture_gives_one_texture_however_it_is_stored)
{
    Image grey = noise(9, 6, 1);
    for (int form = 0; form < 16; form++) {
        int channels = form % 4 + 1;
        uint8_t bytes[9 * 6 * 4];
        uint16_t words[9 * 6 * 4];
        for (int i = 0; i < 9 * 6 * channels; i++) {
            bool alpha = channels % 2 == 0 && i % channels == channels - 1;
            bytes[i] = alpha ? 255 : ((uint8_t *)grey.pixels)[i / channels];
            words[i] = (uint16_t)(bytes[i] * 257);
        }
        Image image = {9, 6, channels, form & 4 ? OMBRA_U16 : OMBRA_U8, form & 4 ? (void *)words : bytes};
        Texture a = prepared((Texture){.image = grey, .srgb = form & 8});
        Texture b = prepared((Texture){.image = image, .srgb = form & 8});
        CHECK(a.wide == b.wide);
        for (int i = 0; i < 9 * 6 * 4; i++)
            CHECK_EQUAL(texel(&a, 0, i / 4 % 9, i / 36, i % 4), texel(&b, 0, i / 4 % 9, i / 36, i % 4));
    }
}

TEST(deep_textures_keep_their_precision)
{
    Texture words =
        prepared((Texture){.image = {1, 1, 2, OMBRA_U16, (uint16_t[]){40000, 1000}}, .srgb = true});
    CHECK_NEAR(texel(&words, 0, 0, 0, 2), pow((40000 / 65535.0 + 0.055) / 1.055, 2.4), 5e-5);
    CHECK_NEAR(texel(&words, 0, 0, 0, 3), 1000 / 65535.0, 2e-5);
    Texture floats =
        prepared((Texture){.image = {1, 1, 3, OMBRA_F32, (float[]){0.3f, NAN, 7}}, .srgb = true});
    for (int channel = 0; channel < 4; channel++)
        CHECK_NEAR(texel(&floats, 0, 0, 0, channel), ((double[]){0.3, 0, 1, 1})[channel], 2e-5);
}

TEST(textures_share_texels_only_where_they_would_be_equal)
{
    Image image = noise(4, 4, 3);
    Texture a = {.image = image}, b = {.image = image, .magnify_nearest = true};
    Texture c = {.image = image, .wrap_u = WRAP_CLAMP, .no_mips = true}, d = {.image = noise(4, 4, 3)};
    CHECK(textures_prepare(test_arena(), (Texture *[]){&a, &c, &d, &b}, 4));
    CHECK(a.texels == b.texels && a.texels != c.texels && a.texels != d.texels);
    CHECK(b.level_count == 3 && c.level_count == 1);
}

TEST(a_file_outlasts_every_texture_that_is_yet_to_decode_it)
{
    Image image = noise(128, 128, 3); /* many pages as a PNG */
    Buffer png = {.context = test_arena()->context};
    CHECK(image_encode(&image, OMBRA_FORMAT_PNG, &png));
    uint32_t waiting = 2;
    Texture first = {.encoded = {png.data, png.size}, .waiting = &waiting}, later = first;
    bool ok = textures_prepare(test_arena(), (Texture *[]){&first, &first}, 2) && waiting == 1 &&
              textures_prepare(test_arena(), (Texture *[]){&later, &first}, 2);
    buffer_free(&png);
    CHECK(ok && waiting == 0);
    CHECK(memcmp(first.texels, later.texels, first.strip_size[0] * 4) == 0);
}

TEST(a_texture_that_does_not_decode_is_named)
{
    Texture texture = {.name = "wood.png", .encoded = {(const uint8_t *)"junk", 4}};
    CHECK(!textures_prepare(test_arena(), (Texture *[]){&texture}, 1));
    CHECK_CONTAINS(test_failure(), "wood.png");
}
