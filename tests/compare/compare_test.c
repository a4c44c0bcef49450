#include "compare/compare.h"

#include <math.h>
#include <string.h>

#include "support/images.h"
#include "support/test.h"

static const ombra_compare_desc EXACT = {0}, FLIP = {.flip = true, .flip_limit = 0.1};

/* Every pixel has the first `channels` bytes of `color`. */
static Image flat(int width, int height, int channels, const uint8_t *color)
{
    Image image = {width, height, channels, OMBRA_U8, NULL};
    uint8_t *samples = image.pixels = arena_allocate(test_arena(), image_size(&image), 1);
    for (size_t i = 0; i < image_size(&image); i++)
        samples[i] = i < (size_t)channels ? color[i] : samples[i - (size_t)channels];
    return image;
}

static Image grey(int width, int height, uint8_t level)
{
    return flat(width, height, 1, &level);
}

static ombra_comparison compare(Image a, Image b, ombra_compare_desc desc)
{
    ombra_comparison result;
    CHECK(ombra_compare(test_context(), &a, &b, &desc, &result, NULL, NULL));
    return result;
}

static void check_fails_either_way(Image a, Image b)
{
    CHECK(!compare(a, b, EXACT).passed && !compare(b, a, EXACT).passed);
    CHECK(!compare(a, b, FLIP).passed && !compare(b, a, FLIP).passed);
}

TEST(compare_fails_a_change_of_brightness)
{
    check_fails_either_way(grey(64, 64, 128), grey(64, 64, 148));
    Image picture = patchy_image(96, 64, 3), darker = patchy_image(96, 64, 3);
    for (size_t i = 0; i < image_size(&picture); i++)
        ((uint8_t *)darker.pixels)[i] = (uint8_t)(((uint8_t *)picture.pixels)[i] * 0.92 + 0.5);
    check_fails_either_way(picture, darker);
}

TEST(compare_finds_a_small_defect_in_a_large_image)
{
    Image clean = grey(1920, 1080, 128), flawed = grey(1920, 1080, 128);
    for (size_t y = 500; y < 564; y++)
        memset((uint8_t *)flawed.pixels + y * 1920 + 900, 148, 64);
    ombra_comparison result = compare(clean, flawed, FLIP);
    CHECK(!result.passed && !compare(clean, flawed, EXACT).passed);
    CHECK(result.different_pixels == 4096 && result.max_x == 900 && result.max_y == 500);
    CHECK(result.flip_mean < 0.001 && result.flip_y == 512 && (result.flip_x == 896 || result.flip_x == 928));
}

TEST(compare_counts_alpha_but_not_the_colour_under_none)
{
    Image clear_red = flat(5, 5, 4, (uint8_t[]){255, 0, 0, 0}),
          clear_green = flat(5, 5, 4, (uint8_t[]){0, 255, 0, 0});
    check_fails_either_way(grey(5, 5, 255), flat(5, 5, 2, (uint8_t[]){255, 0}));
    check_fails_either_way(grey(5, 5, 0), flat(5, 5, 4, (uint8_t[4]){0}));
    CHECK(compare(clear_red, clear_green, EXACT).passed && compare(clear_red, clear_green, FLIP).passed);
}

TEST(compare_works_at_full_depth_and_across_layouts)
{
    Image low = {1, 1, 1, OMBRA_U16, &(uint16_t){0x8040}}, high = {1, 1, 1, OMBRA_U16, &(uint16_t){0x80a0}};
    CHECK(!compare(low, high, EXACT).passed);
    CHECK_NEAR(compare(low, high, EXACT).max_difference, 0x60 / 257.0, 1e-12);
    Image twins[] = {grey(1, 1, 0x80),
                     flat(1, 1, 2, (uint8_t[]){0x80, 255}),
                     flat(1, 1, 3, (uint8_t[]){0x80, 0x80, 0x80}),
                     {1, 1, 4, OMBRA_U16, (uint16_t[]){0x8080, 0x8080, 0x8080, 0xffff}}};
    for (size_t i = 0; i < 16; i++)
        CHECK(compare(twins[i / 4], twins[i % 4], EXACT).passed);
}

TEST(compare_passes_a_palette_file_against_its_rgb_twin)
{
    static const char PALETTE_PNG[] =
        "\x89\x50\x4e\x47\x0d\x0a\x1a\x0a\x00\x00\x00\x0d\x49\x48\x44\x52\x00\x00\x00\x02\x00\x00\x00\x01"
        "\x01\x03\x00\x00\x00\xce\xec\xed\xc9\x00\x00\x00\x06\x50\x4c\x54\x45\x0a\x14\x1e\xc8\x64\x32\x77"
        "\xa0\xb3\x9c\x00\x00\x00\x0a\x49\x44\x41\x54\x78\x9c\x63\x70\x00\x00\x00\x42\x00\x41\x29\x37\xf4"
        "\xef\x00\x00\x00\x00\x49\x45\x4e\x44\xae\x42\x60\x82";
    Image twin = {2, 1, 3, OMBRA_U8, (uint8_t[]){10, 20, 30, 200, 100, 50}};
    ombra_comparison result;
    CHECK(image_write(test_context(), test_path("rgb.png"), &twin));
    CHECK(ombra_compare_files(test_context(), test_write("palette.png", PALETTE_PNG, sizeof PALETTE_PNG - 1),
                              test_path("rgb.png"), NULL, &result, NULL, NULL));
    CHECK(result.passed);
}

TEST(compare_fails_different_sizes_and_gives_both)
{
    Image images[2] = {grey(1, 1, 0), grey(64, 64, 0)};
    for (int first = 0; first < 2; first++) {
        ombra_comparison result =
            compare(images[first], images[!first], (ombra_compare_desc){255, 9999, true, 1});
        CHECK(!result.passed && !result.same_size);
        CHECK(result.width[first] == 1 && result.height[first] == 1);
        CHECK(result.width[!first] == 64 && result.height[!first] == 64);
    }
}

TEST(compare_is_loosened_by_tolerance_and_max_pixels)
{
    Image a = grey(131, 40, 100), b = grey(131, 40, 102);
    ((uint8_t *)b.pixels)[131 * 20 + 130] = ((uint8_t *)b.pixels)[131 * 39 + 7] = 95;
    ombra_comparison result = compare(a, b, (ombra_compare_desc){.tolerance = 2, .max_pixels = 1});
    CHECK(!result.passed && result.different_pixels == 2);
    CHECK(result.max_difference == 5 && result.max_x == 130 && result.max_y == 20);
    CHECK(compare(a, b, (ombra_compare_desc){.tolerance = 2, .max_pixels = 2}).passed);
    CHECK(compare(a, b, (ombra_compare_desc){.tolerance = 5}).passed);
    CHECK_EQUAL(compare(a, b, (ombra_compare_desc){.tolerance = 1.99}).different_pixels, 131 * 40);
}

TEST(compare_tells_floats_apart_by_one_bit_or_a_nan)
{
    float first[] = {1, NAN, INFINITY, 0}, second[] = {1, -NAN, INFINITY, -0.0f};
    Image a = {4, 1, 1, OMBRA_F32, first}, b = {4, 1, 1, OMBRA_F32, second}, bytes = grey(4, 1, 0);
    CHECK(compare(a, b, EXACT).passed);
    second[0] = nextafterf(1, 2);
    CHECK_EQUAL(compare(a, b, EXACT).max_difference, 255 * 0x1p-23);
    second[1] = 0;
    CHECK_EQUAL(compare(a, b, (ombra_compare_desc){.tolerance = 1e9}).different_pixels, 1);

    ombra_comparison result;
    CHECK(!compare_images(test_context(), &a, &bytes, &EXACT, &result, NULL));
    CHECK_CONTAINS(test_failure(), "linear floats");
    CHECK(!compare_images(test_context(), &a, &a, &(ombra_compare_desc){.tolerance = NAN}, &result, NULL));
    CHECK_CONTAINS(test_failure(), "tolerance");
}

TEST(the_heat_map_is_grey_but_for_the_pixels_that_differ)
{
    Image a = patchy_image(150, 3, 1), b = a, map;
    uint8_t *changed = b.pixels = arena_copy(test_arena(), a.pixels, image_size(&a));
    changed[149] ^= 1;
    changed[200] ^= 128;
    ombra_comparison result;
    CHECK(ombra_compare(test_context(), &a, &b, NULL, &result, &map, NULL));
    const uint8_t *pixel = map.pixels;
    for (int i = 0; i < 450; i++, pixel += 3)
        CHECK_EQUAL(pixel[0] != pixel[1] && pixel[0] > 128, i == 149 || i == 200);
    ombra_image_free(test_context(), &map);
}

/* NVIDIA's tool, v1.6, at 67 pixels a degree. */
TEST(flip_agrees_with_its_authors_on_flat_greys)
{
    CHECK_NEAR(compare(grey(64, 64, 128), grey(64, 64, 148), FLIP).flip_mean, 0.240963, 5e-5);
    ombra_comparison faint = compare(grey(64, 64, 128), grey(64, 64, 129), FLIP);
    CHECK_NEAR(faint.flip_mean, 0.029862, 1e-5);
    CHECK(faint.passed);
}

static Image pattern(int shift)
{
    Image image = flat(90, 150, 3, (uint8_t[3]){0});
    uint8_t *pixel = image.pixels;
    for (int y = 0; y < 150; y++) {
        for (int x = shift; x < 90 + shift; x++, pixel += 3)
            memcpy(pixel,
                   (uint8_t[]){(uint8_t)(x * y / 16), (x / 9 + y / 7) % 2 ? 220 : 30, (uint8_t)(x * 23)}, 3);
    }
    return image;
}

static void check_shifted_pattern(Context *context, void *data)
{
    Image a = pattern(0), b = pattern(1), map;
    ombra_comparison result;
    CHECK(compare_images(context, &a, &b, &FLIP, &result, &map));
    CHECK_NEAR(result.flip_mean, 0.383125, 1e-5);
    CHECK_NEAR(result.flip_worst, 0.416823, 1e-5);
    Bytes *first = data, mine = {0};
    append_bytes(&mine, (double[]){result.flip_mean, result.flip_worst}, 2 * sizeof(double));
    append_bytes(&mine, map.pixels, image_size(&map));
    ombra_image_free(context, &map);
    *first = first->data ? *first : mine;
    CHECK(memcmp(first->data, mine.data, mine.size) == 0);
}

/* The values are from tests/corpus/flip.py, which convolves in two dimensions and in doubles. */
TEST(flip_follows_the_paper_with_the_same_bits_everywhere)
{
    with_each_isa(check_shifted_pattern, &(Bytes){0});
}
