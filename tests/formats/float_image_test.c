#include <math.h>
#include <string.h>

#include "support/images.h"
#include "support/test.h"

#define FILE_OF(text) ((Bytes){(const uint8_t *)(text), sizeof(text) - 1})

static Bytes encode(const Image *image, ombra_image_format format)
{
    Buffer out = {.context = test_context()};
    Bytes file = {0};
    CHECK(image_encode(image, format, &out));
    append_bytes(&file, out.data, out.size);
    buffer_free(&out);
    return file;
}

static void check_floats(Bytes file, const float *wanted, size_t count)
{
    Image image = decode_everywhere(file);
    CHECK(image.type == OMBRA_F32 && image_size(&image) == count * sizeof(float));
    for (size_t i = 0; i < count; i++)
        CHECK_EQUAL(((float *)image.pixels)[i], wanted[i]);
}

TEST(pfm_runs_from_the_bottom_in_either_byte_order)
{
    float column[] = {1, -2};
    Bytes little = FILE_OF("Pf\n1 2\n-1.0\n\0\0\0\xc0\0\0\x80\x3f");
    check_floats(little, column, 2);
    check_floats(FILE_OF("Pf\r\n1  2\r\n1\r\n\xc0\0\0\0\x3f\x80\0\0"), column, 2);
    Bytes written = encode(&(Image){1, 2, 1, OMBRA_F32, column}, OMBRA_FORMAT_PFM);
    CHECK(written.size == little.size && memcmp(written.data, little.data, little.size) == 0);
}

TEST(pfm_keeps_every_bit_and_drops_alpha)
{
    Image image = random_image(7, 5, 3, OMBRA_F32),
          decoded = decode_everywhere(encode(&image, OMBRA_FORMAT_PFM));
    CHECK(same_image(&image, &decoded));
    float rgba[] = {1, 2, 3, 4, 5, 6, 7, 8};
    check_floats(encode(&(Image){2, 1, 4, OMBRA_F32, rgba}, OMBRA_FORMAT_PFM), (float[]){1, 2, 3, 5, 6, 7},
                 6);
    check_floats(encode(&(Image){2, 2, 2, OMBRA_F32, rgba}, OMBRA_FORMAT_PFM), (float[]){1, 3, 5, 7}, 4);
}

TEST(hdr_reads_flat_rows_in_either_direction)
{
    check_floats(FILE_OF("#?RGBE\n# note\n\n-Y 2 +X 1\n\x80\x40\0\x81\x10\x20\x30\0"),
                 (float[]){1, 0.5f, 0, 0, 0, 0}, 6);
    check_floats(FILE_OF("#?RADIANCE\r\n\r\n+Y 2 +X 1\r\n\x80\x40\0\x81\1\2\3\x88"),
                 (float[]){1, 2, 3, 1, 0.5f, 0}, 6);
}

TEST(hdr_is_within_a_step_of_its_largest_channel)
{
    for (int width = 7; width < 400; width += 150) {
        Image image = random_image(width, 3, 3, OMBRA_F32);
        float *samples = image.pixels;
        for (int i = 0; i < 9 * width; i++)
            samples[i] = i < 3 * width ? 0.25f : ldexpf(samples[i], i / 3 % 40 - 20);
        const float *ours = decode_everywhere(encode(&image, OMBRA_FORMAT_HDR)).pixels;
        const float *theirs = decode_everywhere(stb_hdr(&image)).pixels;
        for (int i = 0; i < 9 * width; i++) {
            const float *pixel = samples + (i - i % 3);
            float largest = fmaxf(fmaxf(pixel[0], pixel[1]), pixel[2]);
            CHECK_NEAR(ours[i], samples[i], largest / 255); /* it rounds, and stb_image_write truncates */
            CHECK_NEAR(theirs[i], samples[i], largest / 128);
        }
    }
}

TEST(hdr_clamps_what_it_cannot_hold)
{
    float grey[] = {NAN, -1, INFINITY, 0.9999f};
    check_floats(encode(&(Image){4, 1, 1, OMBRA_F32, grey}, OMBRA_FORMAT_HDR),
                 (float[]){0, 0, 0, 0, 0, 0, 0x1.fep126f, 0x1.fep126f, 0x1.fep126f, 1, 1, 1}, 12);
}

TEST(float_images_refuse_every_cut)
{
    Image narrow = random_image(3, 2, 3, OMBRA_F32), wide = random_image(9, 3, 3, OMBRA_F32);
    check_every_cut_is_refused(encode(&narrow, OMBRA_FORMAT_PFM));
    check_every_cut_is_refused(encode(&narrow, OMBRA_FORMAT_HDR));
    check_every_cut_is_refused(encode(&wide, OMBRA_FORMAT_HDR));
}

TEST(float_images_name_what_is_wrong)
{
    CHECK_CONTAINS(refusal(FILE_OF("PF\n16384 16384\n-1\nabcd")), "ends early");
    CHECK_CONTAINS(refusal(FILE_OF("PF\n16385 1\n-1\nabcd")), "past the limit");
    CHECK_CONTAINS(refusal(FILE_OF("PF\n1 -1\n-1\nabcd")), "no height");
    CHECK_CONTAINS(refusal(FILE_OF("Pf\n1 1\nx\nabcd")), "header is damaged");
    CHECK_CONTAINS(refusal(FILE_OF("#?RADIANCE\n\n-Y 16384 +X 16384\nabcd")), "ends early");
    CHECK_CONTAINS(refusal(FILE_OF("#?RADIANCE\n\n+X 1 -Y 1\nabcd")), "-Y height +X width");
    CHECK_CONTAINS(refusal(FILE_OF("#?RADIANCE\nFORMAT=32-bit_rle_xyze\n\n-Y 1 +X 1\nabcd")), "XYZE");
    CHECK_CONTAINS(refusal(FILE_OF("#?RADIANCE\n\n-Y 1 +X 8\n\2\2\0\x09\x88z")), "differs from the width");
    CHECK_CONTAINS(refusal(FILE_OF("#?RADIANCE\n\n-Y 1 +X 8\n\2\2\0\x08\x89z")), "does not fit");
}
