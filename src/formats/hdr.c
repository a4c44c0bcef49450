/* Radiance pictures (Ward, "Real Pixels", 1991): three 8-bit mantissas that share an exponent. A mantissa m
 * with exponent e is read as m x 2^(e - 136), and written to the nearest, so that 1 and 0 survive exactly. */
#include <string.h>

#include "base/jobs.h"
#include "formats/image_codecs.h"
#include "math/scalar.h"

enum { MIN_PACKED_WIDTH = 8, MAX_RUN = 127, MAX_COPY = 128, MIN_RUN = 4 };

static bool is_word(Bytes word, const char *text)
{
    return word.size == strlen(text) && memcmp(word.data, text, word.size) == 0;
}

/* Lines up to an empty one, and then the size with the direction of each axis. */
static bool read_header(const ImageFile *file, size_t *at, Image *image, bool *bottom_up)
{
    Bytes bytes = file->bytes;
    for (bool empty = false; !empty;) {
        const uint8_t *end = memchr(bytes.data + *at, '\n', bytes.size - *at);
        if (!end)
            return image_refuse(file, "the file ends early");
        size_t start = 0;
        Bytes line = {bytes.data + *at, (size_t)(end - bytes.data) - *at}, word = header_word(line, &start);
        if (is_word(word, "FORMAT=32-bit_rle_xyze"))
            return image_refuse(file, "XYZE pictures are not supported: save it as RGBE");
        empty = word.size == 0;
        *at += line.size + 1;
    }
    Bytes words[4];
    for (size_t i = 0; i < COUNT_OF(words); i++)
        words[i] = header_word(bytes, at);
    *at += *at < bytes.size && bytes.data[*at] == '\r';
    if (*at >= bytes.size)
        return image_refuse(file, "the file ends early");
    ++*at;
    *bottom_up = is_word(words[0], "+Y");
    if (!(*bottom_up || is_word(words[0], "-Y")) || !is_word(words[2], "+X"))
        return image_refuse(file, "the size must read \"-Y height +X width\" or \"+Y height +X width\"");
    return image_set_size(file, header_integer(words[3]), header_integer(words[1]), image);
}

/* One of a packed row's four planes: runs, and stretches to copy. */
static bool unpack_plane(const ImageFile *file, size_t *at, uint8_t *plane, size_t width)
{
    Bytes bytes = file->bytes;
    for (size_t x = 0; x < width;) {
        if (*at >= bytes.size)
            return image_refuse(file, "the file ends early");
        size_t count = bytes.data[(*at)++];
        bool run = count > MAX_COPY;
        count -= run ? MAX_COPY : 0;
        if (count == 0 || count > width - x)
            return image_refuse(file, "a run does not fit its row");
        if (bytes.size - *at < (run ? 1 : count))
            return image_refuse(file, "the file ends early");
        if (run)
            memset(plane + x, bytes.data[*at], count);
        else
            memcpy(plane + x, bytes.data + *at, count);
        *at += run ? 1 : count;
        x += count;
    }
    return true;
}

static bool read_planes(const ImageFile *file, size_t *at, uint8_t *planes, size_t width)
{
    const uint8_t *row = file->bytes.data + *at;
    size_t left = file->bytes.size - *at;
    if (width >= MIN_PACKED_WIDTH && left >= 4 && row[0] == 2 && row[1] == 2 && row[2] < 128) {
        if (((size_t)row[2] << 8 | row[3]) != width)
            return image_refuse(file, "a row's length differs from the width");
        *at += 4;
        for (size_t plane = 0; plane < 4; plane++) {
            if (!unpack_plane(file, at, planes + plane * width, width))
                return false;
        }
        return true;
    }
    if (left < 4 * width)
        return image_refuse(file, "the file ends early");
    for (size_t i = 0; i < 4 * width; i++)
        planes[i % 4 * width + i / 4] = row[i];
    *at += 4 * width;
    return true;
}

bool hdr_decode(const ImageFile *file, Image *image)
{
    size_t at = 0;
    bool bottom_up = false;
    *image = (Image){.channels = 3, .type = OMBRA_F32};
    if (!read_header(file, &at, image, &bottom_up))
        return false;
    size_t width = (size_t)image->width, height = (size_t)image->height;
    if (file->bytes.size - at < height * (width / MAX_RUN * 8 + 4)) /* even if it were all runs */
        return image_refuse(file, "the file ends early");
    uint8_t *planes = ARENA_RAW(file->scratch, uint8_t, 4 * width);
    float *pixels = image->pixels = ARENA_RAW(file->arena, float, 3 * width * height);
    if (!planes || !pixels)
        return false;
    float scales[256] = {0};
    for (int exponent = 1; exponent < 256; exponent++)
        scales[exponent] = ldexpf(1, exponent - 136);
    for (size_t y = 0; y < height; y++) {
        if (!read_planes(file, &at, planes, width))
            return false;
        float *row = pixels + 3 * width * (bottom_up ? height - 1 - y : y);
        for (size_t x = 0; x < width; x++) {
            float scale = scales[planes[3 * width + x]];
            for (size_t c = 0; c < 3; c++)
                row[3 * x + c] = (float)planes[c * width + x] * scale;
        }
    }
    return true;
}

static void to_rgbe(const float *pixel, bool grey, uint8_t *rgbe, size_t stride)
{
    double color[3], largest = 0;
    for (size_t c = 0; c < 3; c++) {
        color[c] = real_clamp(pixel[grey ? 0 : c], 0, 0x1.fep126);
        largest = real_max(largest, color[c]);
    }
    int exponent = 0;
    frexp(largest * (256 / 255.5), &exponent); /* of what it will round to */
    bool black = largest < 0x1p-127;
    double scale = black ? 0 : ldexp(1, 8 - exponent);
    for (size_t c = 0; c < 3; c++)
        rgbe[c * stride] = (uint8_t)real_min(floor(color[c] * scale + 0.5), 255);
    rgbe[3 * stride] = (uint8_t)(black ? 0 : exponent + 128);
}

static size_t run_at(const uint8_t *plane, size_t x, size_t end)
{
    size_t count = 1;
    while (x + count < end && plane[x + count] == plane[x])
        count++;
    return count;
}

static uint8_t *pack_plane(const uint8_t *plane, size_t width, uint8_t *out)
{
    for (size_t x = 0, count = 0; x < width; x += count) {
        count = run_at(plane, x, size_min(width, x + MAX_RUN));
        if (count >= MIN_RUN) {
            *out++ = (uint8_t)(MAX_COPY + count);
            *out++ = plane[x];
            continue;
        }
        while (count < MAX_COPY && x + count < width &&
               run_at(plane, x + count, size_min(width, x + count + MIN_RUN)) < MIN_RUN)
            count++;
        *out++ = (uint8_t)count;
        memcpy(out, plane + x, count);
        out += count;
    }
    return out;
}

/* Rows are packed apart, each in room enough for its worst case, and then closed up. */
typedef struct Packing {
    const Image *image;
    uint8_t *rows, *planes; /* four planes for each worker */
    size_t row_room, *sizes;
} Packing;

static void encode_row(void *data, size_t y, int worker)
{
    const Packing *packing = data;
    size_t width = (size_t)packing->image->width, channels = (size_t)packing->image->channels;
    const float *pixel = (const float *)packing->image->pixels + y * width * channels;
    uint8_t *row = packing->rows + y * packing->row_room,
            *planes = packing->planes + 4 * width * (size_t)worker;
    bool packed = width >= MIN_PACKED_WIDTH;
    for (size_t x = 0; x < width; x++, pixel += channels)
        to_rgbe(pixel, channels < 3, packed ? planes + x : row + 4 * x, packed ? width : 1);
    if (!packed) {
        packing->sizes[y] = 4 * width;
        return;
    }
    memcpy(row, (uint8_t[]){2, 2, (uint8_t)(width >> 8), (uint8_t)width}, 4);
    uint8_t *to = row + 4;
    for (size_t plane = 0; plane < 4; plane++)
        to = pack_plane(planes + plane * width, width, to);
    packing->sizes[y] = (size_t)(to - row);
}

bool hdr_encode(const Image *image, Buffer *out)
{
    if (!buffer_print(out, "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y %d +X %d\n", image->height,
                      image->width))
        return false;
    size_t width = (size_t)image->width, height = (size_t)image->height;
    size_t row_room = 4 + 4 * (width + width / MAX_COPY + 1);
    Arena scratch = {.context = out->context};
    Packing packing = {image, buffer_reserve(out, height * row_room),
                       ARENA_RAW(&scratch, uint8_t, 4 * width * (size_t)out->context->desc.threads), row_room,
                       ARENA_RAW(&scratch, size_t, height)};
    bool ok = packing.rows && packing.planes && packing.sizes &&
              parallel_for(out->context, height, encode_row, &packing);
    for (size_t y = 0; ok && y < height; y++) {
        memmove((uint8_t *)out->data + out->size, packing.rows + y * row_room, packing.sizes[y]);
        out->size += packing.sizes[y];
    }
    arena_free(&scratch);
    return ok;
}
