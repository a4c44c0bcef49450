/* A small encoder, straight from T.81, writes random coefficients; the formulas say what they should show. */
#include <stdlib.h>
#include <string.h>

#include "math/scalar.h"
#include "support/images.h"
#include "support/test.h"

enum { MAX_BLOCKS = 8, FRAME_AT = 2 + 69 + 277 + 277 + 6 };

typedef struct Sample {
    int width, height, components;
    int across, down; /* the first component's sampling; the others' is 1 */
    int restart_interval;
    bool progressive, adobe;
    uint8_t transform;
    int blocks[4][MAX_BLOCKS][MAX_BLOCKS][64]; /* in zigzag order; the kth has a step of 2 + k / 8 */
} Sample;

typedef struct Scan {
    int component; /* -1 for all */
    int first, last, high_bit, low_bit;
} Scan;

typedef struct Writer {
    Bytes file;
    uint32_t bits;
    int count, dc[4];
} Writer;

static Sample *random_sample(int width, int height, int components, int across, int down)
{
    Sample *sample = ARENA_NEW(test_arena(), Sample, 1);
    *sample =
        (Sample){.width = width, .height = height, .components = components, .across = across, .down = down};
    for (int i = 0; i < 4 * MAX_BLOCKS * MAX_BLOCKS; i++) {
        int *block = sample->blocks[i / MAX_BLOCKS / MAX_BLOCKS][i / MAX_BLOCKS % MAX_BLOCKS][i % MAX_BLOCKS];
        for (int k = 0; k < 64; k++)
            block[k] = test_random() < 1.5 / (k + 1) ? (int)((test_random() - 0.5) * (k ? 24 : 500)) : 0;
    }
    return sample;
}

static void put_bits(Writer *writer, int value, int count)
{
    while (count-- > 0) {
        writer->bits = (writer->bits << 1 | ((uint32_t)value >> count & 1)) & 255;
        if (++writer->count % 8 == 0)
            append_big_endian(&writer->file, writer->bits == 255 ? 0xff00 : writer->bits,
                              writer->bits == 255 ? 2 : 1);
    }
}

/* Symbols below 128 have codes of 8 bits, and the others of 12. */
static void put_value(Writer *writer, int zeros, int value)
{
    int size = value ? 32 - __builtin_clz((unsigned)abs(value)) : 0, symbol = zeros << 4 | size;
    put_bits(writer, symbol < 128 ? symbol : 2048 - 128 + symbol, symbol < 128 ? 8 : 12);
    put_bits(writer, value < 0 ? value - 1 : value, size);
}

/* When refining, coefficients sent before are passed over, and their next bits follow the symbol. */
static void put_ac(Writer *writer, const int *block, Scan scan)
{
    for (int k = int_max(scan.first, 1); k <= scan.last;) {
        int start = k, zeros = 0, value = 0;
        bool found = false;
        for (; k <= scan.last && !found; k++) {
            value = block[k] / (1 << scan.low_bit);
            if (!scan.high_bit || abs(value) < 2)
                found = value || ++zeros == 16;
        }
        put_value(writer, found ? int_min(zeros, 15) : 0, found ? value : 0);
        for (int i = start; scan.high_bit && i < k; i++)
            put_bits(writer, abs(block[i]) >> scan.low_bit, abs(block[i]) >> scan.high_bit > 0);
    }
}

static void put_unit(Writer *writer, const Sample *sample, Scan scan, int x, int y)
{
    for (int c = int_max(scan.component, 0);
         c < (scan.component < 0 ? sample->components : scan.component + 1); c++) {
        int across = scan.component < 0 && !c ? sample->across : 1,
            down = scan.component < 0 && !c ? sample->down : 1;
        for (int i = 0; i < across * down; i++) {
            const int *block = sample->blocks[c][y * down + i / across][x * across + i % across];
            int dc = block[0] >> scan.low_bit;
            if (scan.first == 0 && scan.high_bit)
                put_bits(writer, dc, 1);
            else if (scan.first == 0)
                put_value(writer, 0, dc - writer->dc[c]);
            writer->dc[c] = dc;
            put_ac(writer, block, scan);
        }
    }
}

static void put_marker(Writer *writer, int marker, int segment_size)
{
    put_bits(writer, -1, -writer->count & 7);
    append_big_endian(&writer->file, 0xff00 | (uint32_t)marker, 2);
    if (segment_size)
        put_bits(writer, segment_size + 2, 16);
    memset(writer->dc, 0, sizeof writer->dc);
}

static void put_scan(Writer *writer, const Sample *sample, Scan scan)
{
    int count = scan.component < 0 ? sample->components : 1;
    put_marker(writer, 0xda, 4 + 2 * count);
    put_bits(writer, count, 8);
    for (int i = 0; i < count; i++)
        put_bits(writer, (1 + (scan.component < 0 ? i : scan.component)) << 8, 16);
    put_bits(writer, scan.first << 16 | scan.last << 8 | scan.high_bit << 4 | scan.low_bit, 24);
    int unit_width = scan.component ? 8 * sample->across : 8,
        unit_height = scan.component ? 8 * sample->down : 8;
    int across = (sample->width + unit_width - 1) / unit_width,
        down = (sample->height + unit_height - 1) / unit_height;
    for (int i = 0; i < across * down; i++) {
        if (i && sample->restart_interval && i % sample->restart_interval == 0)
            put_marker(writer, 0xd0 + (i / sample->restart_interval - 1) % 8, 0);
        put_unit(writer, sample, scan, i % across, i / across);
    }
}

static void put_headers(Writer *writer, const Sample *sample)
{
    put_marker(writer, 0xd8, 0);
    put_marker(writer, 0xdb, 65);
    for (int k = -1; k < 64; k++)
        put_bits(writer, k < 0 ? 0 : 2 + k / 8, 8);
    for (uint8_t class = 0; class <= 0x10; class += 0x10) {
        put_marker(writer, 0xc4, 17 + 256);
        append_bytes(&writer->file, (uint8_t[17]){class, [8] = 128, [12] = 128}, 17);
        for (uint32_t symbol = 0; symbol < 256; symbol++)
            append_big_endian(&writer->file, symbol, 1);
    }
    put_marker(writer, 0xdd, 2);
    put_bits(writer, sample->restart_interval, 16);
    put_marker(writer, sample->progressive ? 0xc2 : 0xc0, 6 + 3 * sample->components);
    put_bits(writer, 8 << 16 | sample->height, 24);
    put_bits(writer, sample->width << 8 | sample->components, 24);
    for (int c = 0; c < sample->components; c++)
        put_bits(writer, (c + 1) << 16 | (c ? 0x11 : sample->across << 4 | sample->down) << 8, 24);
    if (sample->adobe) {
        put_marker(writer, 0xee, 12);
        append_bytes(&writer->file, (uint8_t[12]){'A', 'd', 'o', 'b', 'e', [11] = sample->transform}, 12);
    }
}

static Bytes build(const Sample *sample)
{
    Writer writer = {0};
    put_headers(&writer, sample);
    put_scan(&writer, sample, sample->progressive ? (Scan){-1, 0, 0, 0, 1} : (Scan){-1, 0, 63, 0, 0});
    for (int c = 0; sample->progressive && c < sample->components; c++) {
        const Scan scans[] = {
            {c, 1, 5, 0, 2}, {c, 6, 63, 0, 2}, {c, 1, 63, 2, 1}, {c, 0, 0, 1, 0}, {c, 1, 63, 1, 0}};
        for (size_t i = 0; i < COUNT_OF(scans); i++)
            put_scan(&writer, sample, scans[i]);
    }
    put_marker(&writer, 0xd9, 0);
    return writer.file;
}

/* T.81, A.3.3. The zigzag runs up and down each diagonal in turn. */
static double sample_at(const Sample *sample, int c, int x, int y)
{
    const int *block = sample->blocks[c][y / 8][x / 8];
    double sum = 128;
    for (int diagonal = 0, k = 0; diagonal < 15; diagonal++) {
        for (int i = int_max(diagonal - 7, 0); i <= int_min(diagonal, 7); i++, k++) {
            int u = diagonal % 2 ? diagonal - i : i, v = diagonal - u, value = block[k] * (2 + k / 8);
            if (value)
                sum += value * (u ? cos((2 * (x % 8) + 1) * u * PI / 16) : sqrt(0.5)) *
                       (v ? cos((2 * (y % 8) + 1) * v * PI / 16) : sqrt(0.5)) / 4;
        }
    }
    return real_clamp(sum, 0, 255);
}

/* Bilinear between centred samples; the nearest one past a ratio of 2. */
static double upsampled(const Sample *sample, int c, int x, int y)
{
    int across = c ? sample->across : 1, down = c ? sample->down : 1;
    if (across > 2 || across * down == 1)
        return sample_at(sample, c, x / across, y / down);
    int other_x = int_clamp(x / across + (across - 1) * (x % 2 * 2 - 1), 0, (sample->width - 1) / across);
    int other_y = int_clamp(y / down + (down - 1) * (y % 2 * 2 - 1), 0, (sample->height - 1) / down);
    return (9 * sample_at(sample, c, x / across, y / down) + 3 * sample_at(sample, c, other_x, y / down) +
            3 * sample_at(sample, c, x / across, other_y) + sample_at(sample, c, other_x, other_y)) /
           16;
}

static void wanted_color(const Sample *sample, int x, int y, double color[4])
{
    for (int c = 0; c < sample->components; c++)
        color[c] = upsampled(sample, c, x, y);
    if (sample->components > 1 && (!sample->adobe || sample->transform)) {
        double luma = color[0], red = luma + 1.402 * (color[2] - 128), blue = luma + 1.772 * (color[1] - 128);
        color[0] = real_clamp(red, 0, 255);
        color[1] = real_clamp((luma - 0.299 * red - 0.114 * blue) / 0.587, 0, 255);
        color[2] = real_clamp(blue, 0, 255);
    }
    for (int c = 0; sample->components == 4 && c < 3; c++)
        color[c] = (sample->transform ? 255 - color[c] : color[c]) * color[3] / 255;
}

static void check_decodes(Sample *sample, double within)
{
    Image image = decode_everywhere(build(sample));
    CHECK(image.width == sample->width && image.height == sample->height);
    CHECK_EQUAL(image.channels, sample->components == 1 ? 1 : 3);
    for (int i = 0; i < image.width * image.height; i++) {
        double color[4] = {0};
        wanted_color(sample, i % image.width, i / image.width, color);
        for (int c = 0; c < image.channels; c++)
            CHECK_NEAR(((uint8_t *)image.pixels)[i * image.channels + c], color[c], within);
    }
    for (int variant = 1; variant < 4; variant++) {
        sample->progressive = variant & 1;
        sample->restart_interval = variant & 2;
        Image again = decode_everywhere(build(sample));
        CHECK(same_image(&image, &again));
    }
}

TEST(jpeg_matches_the_formulas_in_every_subsampling_and_coding)
{
    static const int SAMPLINGS[][2] = {{1, 1}, {2, 1}, {1, 2}, {2, 2}, {4, 1}, {4, 2}};
    check_decodes(random_sample(1, 1, 1, 1, 1), 0.75);
    check_decodes(random_sample(43, 35, 1, 1, 1), 0.75);
    for (size_t i = 0; i < COUNT_OF(SAMPLINGS);
         i++) { /* roundings of Y, of chroma twice, and of the result */
        check_decodes(random_sample(51, 29, 3, SAMPLINGS[i][0], SAMPLINGS[i][1]), 3);
        check_decodes(random_sample(32, 16, 3, SAMPLINGS[i][0], SAMPLINGS[i][1]), 3);
    }
}

TEST(jpeg_follows_adobes_colour_transforms)
{
    static const uint8_t KINDS[][2] = {{3, 0}, {3, 1}, {4, 0}, {4, 2}};
    for (size_t i = 0; i < COUNT_OF(KINDS); i++) {
        Sample *sample = random_sample(19, 9, KINDS[i][0], 1, 1);
        sample->adobe = true;
        sample->transform = KINDS[i][1];
        check_decodes(sample, 3);
    }
}

TEST(jpeg_refuses_every_cut)
{
    Sample *sample = random_sample(20, 17, 3, 2, 2);
    check_every_cut_is_refused(build(sample));
    sample->progressive = true;
    sample->restart_interval = 3;
    check_every_cut_is_refused(build(sample));
}

static const char *refusal_with(const Sample *sample, size_t at, uint32_t value, int size)
{
    Bytes file = build(sample);
    for (int i = 0; i < size; i++)
        ((uint8_t *)file.data)[at + (size_t)i] = (uint8_t)(value >> 8 * (size - 1 - i));
    return refusal(file);
}

TEST(jpeg_names_what_is_wrong)
{
    const size_t scan_at = FRAME_AT + 19;
    Sample *sample = random_sample(20, 17, 3, 2, 2);
    CHECK_CONTAINS(refusal_with(sample, FRAME_AT + 5, 0x40004000, 4), "too short for the image");
    CHECK_CONTAINS(refusal_with(sample, FRAME_AT + 5, 0xffffffff, 4), "65535x65535 is past the limit");
    CHECK_CONTAINS(refusal_with(sample, FRAME_AT + 5, 200, 2), "compressed data is damaged");
    CHECK_CONTAINS(refusal_with(sample, FRAME_AT + 1, 0xc9, 1), "arithmetic");
    CHECK_CONTAINS(refusal_with(sample, FRAME_AT + 4, 12, 1), "of 8 bits");
    CHECK_CONTAINS(refusal_with(sample, FRAME_AT + 11, 0, 1), "frame header");
    CHECK_CONTAINS(refusal_with(sample, FRAME_AT + 14, 0x31, 1), "fraction");
    CHECK_CONTAINS(refusal_with(sample, FRAME_AT + 12, 1, 1), "quantization table is missing");
    CHECK_CONTAINS(refusal_with(sample, FRAME_AT - 2, 1, 2), "restart marker");
    CHECK_CONTAINS(refusal_with(sample, 6, 4, 1), "quantization table is invalid");
    CHECK_CONTAINS(refusal_with(sample, 2 + 69 + 4, 4, 1), "Huffman table is invalid");
    CHECK_CONTAINS(refusal_with(sample, scan_at + 1, 0xd9, 1), "no image data");
    CHECK_CONTAINS(refusal_with(sample, scan_at + 5, 9, 1), "does not exist");
    CHECK_CONTAINS(refusal_with(sample, scan_at + 6, 0x11, 1), "Huffman table is missing");
    sample->progressive = true;
    CHECK_CONTAINS(refusal_with(sample, scan_at + 12, 5, 1), "scan header");
    CHECK_CONTAINS(refusal_with(sample, scan_at + 13, 0x10, 1), "out of order");
}
