#include <stdlib.h>
#include <string.h>

#include "formats/adler.h"
#include "formats/crc.h"
#include "support/images.h"
#include "support/test.h"

enum { GREY = 0, RGB = 2, PALETTE = 3, GREY_ALPHA = 4, RGB_ALPHA = 6 };

/* A file to build, straight from the specification. */
typedef struct Sample {
    int width, height, type, depth;
    bool interlaced;
    Bytes palette, transparency;
    const uint16_t *values;
    int first_filter;
} Sample;

static int stored_channels(const Sample *sample)
{
    return (int[]){1, 0, 3, 1, 2, 0, 4}[sample->type];
}

static Sample random_sample(int width, int height, int type, int depth)
{
    Sample sample = {.width = width, .height = height, .type = type, .depth = depth};
    uint16_t *values = random_image(width, height, stored_channels(&sample), OMBRA_U16).pixels;
    for (int i = 0; i < width * height * stored_channels(&sample); i++)
        values[i] >>= 16 - depth;
    sample.values = values;
    if (type == PALETTE)
        sample.palette = (Bytes){random_image(256, 1, 3, OMBRA_U8).pixels, (size_t)3 << depth};
    return sample;
}

static int predict(int filter, int a, int b, int c)
{
    int to_a = abs(b - c), to_b = abs(a - c), to_c = abs(a + b - 2 * c);
    int nearest = to_b <= to_c ? b : c;
    return (int[]){0, a, b, (a + b) / 2, to_a <= to_b && to_a <= to_c ? a : nearest, 0}[filter];
}

/* The pixels that the pattern gives to `pass`, with each filter in turn. */
static void add_pass(const Sample *sample, char pass, Bytes *rows)
{
    static const char *const ADAM7[8] = {"16462646", "77777777", "56565656", "77777777",
                                         "36463646", "77777777", "56565656", "77777777"};
    int channels = stored_channels(sample), step = (channels * sample->depth + 7) / 8,
        filter = sample->first_filter;
    uint8_t above[8 + 512] = {0};
    for (int y = 0; y < sample->height; y++) {
        uint8_t row[sizeof above] = {0};
        int bit = 64; /* after a pixel of zeros */
        for (int i = 0; i < sample->width * channels; i++) {
            if (sample->interlaced && ADAM7[y % 8][i / channels % 8] != pass)
                continue;
            for (int k = sample->depth; k-- > 0; bit++)
                row[bit / 8] |=
                    (uint8_t)((sample->values[y * sample->width * channels + i] >> k & 1) << (7 - bit % 8));
        }
        if (bit == 64)
            continue;
        append_big_endian(rows, (uint32_t)filter, 1);
        for (int i = 8; i < (bit + 7) / 8; i++)
            append_big_endian(
                rows, (uint32_t)(row[i] - predict(filter, row[i - step], above[i], above[i - step])), 1);
        memcpy(above, row, sizeof row);
        filter = (filter + 1) % 5;
    }
}

static void add_chunk(Bytes *file, const char *type, Bytes data)
{
    append_big_endian(file, (uint32_t)data.size, 4);
    size_t start = file->size;
    append_bytes(file, type, 4);
    append_bytes(file, data.data, data.size);
    append_big_endian(file, crc32_of((Bytes){file->data + start, 4 + data.size}), 4);
}

static Bytes begin_file(const Sample *sample)
{
    Bytes file = {0}, header = {0};
    append_bytes(&file, "\x89PNG\r\n\x1a\n", 8);
    append_big_endian(&header, (uint32_t)sample->width, 4);
    append_big_endian(&header, (uint32_t)sample->height, 4);
    append_bytes(&header,
                 (uint8_t[]){(uint8_t)sample->depth, (uint8_t)sample->type, 0, 0, sample->interlaced}, 5);
    add_chunk(&file, "IHDR", header);
    add_chunk(&file, "tEXt", (Bytes){(const uint8_t *)"a\0b", 3});
    if (sample->palette.size)
        add_chunk(&file, "PLTE", sample->palette);
    if (sample->transparency.size)
        add_chunk(&file, "tRNS", sample->transparency);
    return file;
}

/* One stored block, across two chunks. */
static Bytes end_file(Bytes file, const Sample *sample)
{
    Bytes rows = {0}, stream = {0};
    for (int pass = '1'; pass <= (sample->interlaced ? '7' : '1'); pass++)
        add_pass(sample, (char)pass, &rows);
    append_bytes(&stream, "\x78\x01\x01", 3);
    append_bytes(&stream, (uint16_t[]){(uint16_t)rows.size, (uint16_t)~rows.size}, 4);
    append_bytes(&stream, rows.data, rows.size);
    append_big_endian(&stream, adler32_of(rows), 4);
    add_chunk(&file, "IDAT", (Bytes){stream.data, 5});
    add_chunk(&file, "IDAT", (Bytes){stream.data + 5, stream.size - 5});
    add_chunk(&file, "IEND", (Bytes){0});
    return file;
}

static Bytes build(const Sample *sample)
{
    return end_file(begin_file(sample), sample);
}

static int wanted_value(const Sample *sample, int pixel, int channel)
{
    int channels = stored_channels(sample), white = sample->depth == 16 ? 65535 : 255;
    const uint16_t *values = sample->values + (ptrdiff_t)pixel * channels;
    if (sample->type == PALETTE && channel == 3)
        return values[0] < sample->transparency.size ? sample->transparency.data[values[0]] : 255;
    if (sample->type == PALETTE)
        return sample->palette.data[3 * values[0] + channel];
    if (channel < channels)
        return values[channel] * (white / ((1 << sample->depth) - 1));
    return memcmp(values, sample->values, 2 * (size_t)channels) == 0 ? 0
                                                                     : white; /* the first pixel is the key */
}

static void check_decodes(const Sample *sample)
{
    Image image = decode_everywhere(build(sample));
    CHECK(image.width == sample->width && image.height == sample->height);
    CHECK_EQUAL(image.channels,
                (sample->type == PALETTE ? 3 : stored_channels(sample)) + !!sample->transparency.size);
    CHECK_EQUAL(image.type, sample->depth == 16 ? OMBRA_U16 : OMBRA_U8);
    for (int i = 0; i < image.width * image.height * image.channels; i++) {
        int value = image.type == OMBRA_U16 ? ((uint16_t *)image.pixels)[i] : ((uint8_t *)image.pixels)[i];
        CHECK_EQUAL(value, wanted_value(sample, i / image.channels, i % image.channels));
    }
}

TEST(png_decodes_every_type_depth_filter_and_interlace)
{
    static const int KINDS[][2] = {{GREY, 1},        {GREY, 2},      {GREY, 4},      {GREY, 8},
                                   {GREY, 16},       {RGB, 8},       {RGB, 16},      {PALETTE, 1},
                                   {PALETTE, 2},     {PALETTE, 4},   {PALETTE, 8},   {GREY_ALPHA, 8},
                                   {GREY_ALPHA, 16}, {RGB_ALPHA, 8}, {RGB_ALPHA, 16}};
    static const int SIZES[][2] = {{1, 1}, {2, 35}, {5, 3}, {41, 37}};
    for (size_t i = 0; i < COUNT_OF(KINDS) * COUNT_OF(SIZES); i++) {
        const int *kind = KINDS[i / COUNT_OF(SIZES)], *size = SIZES[i % COUNT_OF(SIZES)];
        Sample sample = random_sample(size[0], size[1], kind[0], kind[1]);
        sample.first_filter = (int)(i % 5);
        check_decodes(&sample);
        sample.interlaced = true;
        for (int c = 0; sample.type < GREY_ALPHA && c < stored_channels(&sample); c++)
            append_big_endian(&sample.transparency, sample.values[c], 2);
        check_decodes(&sample);
    }
}

TEST(png_reads_another_encoders_files)
{
    for (int channels = 1; channels <= 4; channels++) {
        Image image = patchy_image(150, 90, channels), decoded = decode_everywhere(stb_png(&image));
        CHECK(same_image(&image, &decoded));
    }
}

typedef struct Encoding {
    Image image;
    Bytes first;
} Encoding;

static void encode_and_compare(Context *context, void *data)
{
    Encoding *encoding = data;
    Buffer out = {.context = context};
    CHECK(image_encode(&encoding->image, OMBRA_FORMAT_PNG, &out));
    if (!encoding->first.data)
        append_bytes(&encoding->first, out.data, out.size);
    CHECK(out.size == encoding->first.size && memcmp(out.data, encoding->first.data, out.size) == 0);
    buffer_free(&out);
}

static Bytes encode_everywhere(Image image)
{
    Encoding encoding = {.image = image};
    with_each_isa(encode_and_compare, &encoding);
    Image decoded = decode_everywhere(encoding.first);
    CHECK(same_image(&image, &decoded));
    return encoding.first;
}

TEST(png_is_written_the_same_everywhere_and_reads_back)
{
    static const int SIZES[][2] = {{1, 1}, {1, 300}, {21, 2}, {OMBRA_MAX_SIDE, 3}, {500, 300}};
    for (size_t i = 0; i < 4 * COUNT_OF(SIZES); i++)
        encode_everywhere(patchy_image(SIZES[i / 4][0], SIZES[i / 4][1], 1 + (int)(i % 4)));
    for (int width = 250; width < 340; width++) { /* runs around the longest match */
        Image flat = random_image(width, 1, 1, OMBRA_U8);
        memset(flat.pixels, 0, image_size(&flat));
        encode_everywhere(flat);
    }
}

TEST(png_is_small_when_flat_and_hardly_grows_when_random)
{
    Image image = random_image(400, 300, 3, OMBRA_U8);
    CHECK(encode_everywhere(image).size < image_size(&image) + image_size(&image) / 200);
    memset(image.pixels, 77, image_size(&image));
    CHECK(encode_everywhere(image).size < stb_png(&image).size);
}

TEST(png_refuses_every_cut_and_every_changed_byte)
{
    Bytes file = encode_everywhere(patchy_image(9, 7, 3));
    check_every_cut_is_refused(file);
    for (size_t i = 0; i < file.size; i++) {
        ((uint8_t *)file.data)[i] ^= 0x10;
        CHECK_CONTAINS(refusal(file), "sample: ");
        ((uint8_t *)file.data)[i] ^= 0x10;
    }
}

TEST(png_names_what_is_wrong)
{
    Sample good = random_sample(4, 4, PALETTE, 8), bad = good;
    bad.width = bad.height = OMBRA_MAX_SIDE;
    CHECK_CONTAINS(refusal(end_file(begin_file(&bad), &good)), "too short for the image");
    bad.width++;
    CHECK_CONTAINS(refusal(end_file(begin_file(&bad), &good)), "16385x16384 is past the limit");
    bad.width = 0;
    CHECK_CONTAINS(refusal(end_file(begin_file(&bad), &good)), "no width");
    bad = good;
    bad.depth = 16;
    CHECK_CONTAINS(refusal(end_file(begin_file(&bad), &good)), "no colour type 3 with 16 bits");
    bad = good;
    bad.palette.size = 3;
    CHECK_CONTAINS(refusal(build(&bad)), "outside the palette");
    bad.palette.size = 0;
    CHECK_CONTAINS(refusal(build(&bad)), "palette is missing");
    bad = good;
    bad.first_filter = 5;
    CHECK_CONTAINS(refusal(build(&bad)), "unknown filter");
    Bytes critical = begin_file(&good), empty = begin_file(&good);
    add_chunk(&critical, "CgBI", (Bytes){0});
    CHECK_CONTAINS(refusal(end_file(critical, &good)), "critical chunk");
    add_chunk(&empty, "IEND", (Bytes){0});
    CHECK_CONTAINS(refusal(empty), "no image data");
}

TEST(one_texture_renders_the_same_however_its_png_stores_it)
{
    static const int FORMS[][3] = {{RGB, 8, false},        {PALETTE, 8, false},    {GREY, 8, false},
                                   {GREY_ALPHA, 8, false}, {RGB_ALPHA, 16, false}, {GREY, 16, true},
                                   {RGB, 8, true}};
    static const char scene[] = SCENE({
        "output" : {"size" : [ 32, 32 ]},
        "materials" : {"mapped" : {"base_color_map" : "map.png", "metallic_roughness_map" : "map.png"}},
        "objects" : {"box" : {"shape" : "box", "material" : "mapped"}}
    });
    uint8_t greys[3 * 256];
    for (int i = 0; i < 3 * 256; i++)
        greys[i] = (uint8_t)(i / 3);
    ombra_image first = {0};
    for (size_t form = 0; form < COUNT_OF(FORMS); form++) {
        uint16_t values[19 * 13 * 4];
        Sample sample = {19, 13, FORMS[form][0], FORMS[form][1], FORMS[form][2], .values = values};
        sample.palette = (Bytes){greys, sample.type == PALETTE ? sizeof greys : 0};
        int channels = stored_channels(&sample);
        for (int i = 0; i < 19 * 13 * channels; i++) {
            bool alpha = channels % 2 == 0 && i % channels == channels - 1;
            values[i] = (uint16_t)((alpha ? 255 : i / channels * 37 % 256) * (sample.depth == 16 ? 257 : 1));
        }
        Bytes file = build(&sample);
        test_write("map.png", file.data, file.size);
        ombra_image image = render_linear(scene, "--strict");
        first = form ? first : image;
        CHECK(same_image(&first, &image));
    }
}
