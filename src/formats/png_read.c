/* Reading PNG: every colour type and depth, interlaced or not. Samples are taken as they are stored: gamma
 * and colour profiles are not applied. */
#include "formats/crc.h"
#include "formats/image_codecs.h"
#include "formats/png_filter.h"
#include "formats/zlib.h"
#include "math/scalar.h"
#include "simd/bytes.h"

enum { GREY = 0, RGB = 2, PALETTE = 3, GREY_ALPHA = 4, RGB_ALPHA = 6 };

typedef struct Png {
    const ImageFile *file;
    Image *image;
    uint32_t color_type, depth;
    size_t samples; /* a pixel, as stored */
    bool interlaced;
    Bytes palette, transparency;
    Buffer stream;
} Png;

/* The pixels at (x + i step_x, y + j step_y). */
typedef struct Pass {
    size_t x, y, step_x, step_y;
    size_t width, height, row_size;
} Pass;

static bool read_header(Png *png, Bytes chunk)
{
    static const uint8_t SAMPLES[] = {
        [GREY] = 1, [RGB] = 3, [PALETTE] = 1, [GREY_ALPHA] = 2, [RGB_ALPHA] = 4};
    if (chunk.size != 13 || png->samples || chunk.data[10] || chunk.data[11] || chunk.data[12] > 1)
        return image_refuse(png->file, "the IHDR chunk is invalid");
    uint32_t depth = png->depth = chunk.data[8], type = png->color_type = chunk.data[9];
    png->interlaced = chunk.data[12];
    png->samples = type < COUNT_OF(SAMPLES) ? SAMPLES[type] : 0;
    uint32_t least = png->samples == 1 ? 1 : 8, most = type == PALETTE ? 8 : 16;
    if (!png->samples || depth < least || depth > most || (depth & (depth - 1)))
        return fail(png->file->context, "%s: PNG has no colour type %u with %u bits", png->file->name, type,
                    depth);
    return image_set_size(png->file, load_big_endian_32(chunk.data), load_big_endian_32(chunk.data + 4),
                          png->image);
}

static bool read_chunk(Png *png, const char *type, Bytes chunk)
{
    if (memcmp(type, "IHDR", 4) == 0)
        return read_header(png, chunk);
    if (!png->samples)
        return image_refuse(png->file, "the first chunk is not IHDR");
    if (memcmp(type, "IDAT", 4) == 0) {
        size_t rest = (size_t)(png->file->bytes.data + png->file->bytes.size - chunk.data);
        return (png->stream.data || buffer_reserve(&png->stream, rest)) &&
               buffer_append(&png->stream, chunk.data, chunk.size);
    }
    if (memcmp(type, "PLTE", 4) == 0)
        png->palette = chunk;
    else if (memcmp(type, "tRNS", 4) == 0)
        png->transparency = chunk;
    else if (!(type[0] & 0x20)) /* a capital marks a chunk that cannot be ignored */
        return image_refuse(png->file, "it has a critical chunk of unknown type");
    return true;
}

static bool read_chunks(Png *png)
{
    Bytes bytes = png->file->bytes;
    if (bytes.size >= 8 && memcmp(bytes.data + 4, "\r\n\x1a\n", 4) != 0)
        return image_refuse(png->file, "the PNG signature is damaged: was it copied as text?");
    for (size_t at = 8;;) {
        if (at + 12 > bytes.size || load_big_endian_32(bytes.data + at) > bytes.size - at - 12)
            return image_refuse(png->file, "the file ends early");
        const uint8_t *type = bytes.data + at + 4;
        Bytes chunk = {type + 4, load_big_endian_32(bytes.data + at)};
        if (crc32_of((Bytes){type, 4 + chunk.size}) != load_big_endian_32(chunk.data + chunk.size))
            return fail(png->file->context, "%s: the chunk at byte %zu fails its CRC", png->file->name, at);
        if (memcmp(type, "IEND", 4) == 0)
            return png->stream.size || image_refuse(png->file, "it has no image data");
        if (!read_chunk(png, (const char *)type, chunk))
            return false;
        at += 12 + chunk.size;
    }
}

static bool choose_layout(Png *png)
{
    bool indexed = png->color_type == PALETTE;
    if (indexed &&
        (png->palette.size == 0 || png->palette.size % 3 != 0 || png->palette.size > (size_t)3 * 256))
        return image_refuse(png->file, "the palette is missing or invalid");
    if (!indexed && (png->samples % 2 == 0 || png->transparency.size != 2 * png->samples))
        png->transparency.size = 0; /* it has alpha already, or no key that could match */
    png->image->channels = (indexed ? 3 : (int)png->samples) + (png->transparency.size > 0);
    png->image->type = png->depth == 16 ? OMBRA_U16 : OMBRA_U8;
    return true;
}

/* The whole image, or those of Adam7's passes that hold a pixel. */
static size_t list_passes(const Png *png, Pass passes[7])
{
    static const uint8_t GRIDS[8][4] = {{0, 0, 1, 1}, {0, 0, 8, 8}, {4, 0, 8, 8}, {0, 4, 4, 8},
                                        {2, 0, 4, 4}, {0, 2, 2, 4}, {1, 0, 2, 2}, {0, 1, 1, 2}};
    size_t count = 0, width = (size_t)png->image->width, height = (size_t)png->image->height;
    for (size_t i = png->interlaced; i < (png->interlaced ? 8 : 1); i++) {
        Pass pass = {.x = GRIDS[i][0], .y = GRIDS[i][1], .step_x = GRIDS[i][2], .step_y = GRIDS[i][3]};
        if (pass.x >= width || pass.y >= height)
            continue;
        pass.width = groups_of(pass.step_x, width - pass.x);
        pass.height = groups_of(pass.step_y, height - pass.y);
        pass.row_size = groups_of(8, pass.width * png->samples * png->depth);
        passes[count++] = pass;
    }
    return count;
}

static inline uint32_t sample_at(const uint8_t *row, size_t index, uint32_t depth)
{
    if (depth == 16)
        return load_big_endian_16(row + 2 * index);
    size_t bit = index * depth;
    return (uint32_t)row[bit / 8] >> (8 - depth - bit % 8) & ((1U << depth) - 1);
}

static bool expand_palette(const Png *png, const uint8_t *row, size_t width, uint8_t *out, size_t stride)
{
    Bytes colors = png->palette, alphas = png->transparency;
    uint32_t depth = png->depth;
    for (size_t x = 0; x < width; x++, out += stride) {
        size_t index = depth == 8 ? row[x] : sample_at(row, x, depth);
        if (3 * index >= colors.size)
            return image_refuse(png->file, "a pixel's index is outside the palette");
        memcpy(out, colors.data + 3 * index, 3);
        if (alphas.size)
            out[3] = index < alphas.size ? alphas.data[index] : 255;
    }
    return true;
}

static inline void put_sample(uint8_t *pixel, size_t channel, uint32_t depth, uint32_t value)
{
    if (depth == 16)
        memcpy(pixel + 2 * channel, &(uint16_t){(uint16_t)value}, 2);
    else
        pixel[channel] = (uint8_t)value;
}

/* Widens the samples, and turns the transparent colour, if there is one, into alpha. */
static void expand_samples(const Png *png, const uint8_t *row, size_t width, uint8_t *out, size_t stride)
{
    Bytes key = png->transparency;
    uint32_t depth = png->depth, largest = (1U << depth) - 1, scale = depth < 8 ? 255 / largest : 1;
    for (size_t x = 0, samples = png->samples; x < width; x++, out += stride) {
        bool transparent = key.size > 0;
        for (size_t c = 0; c < samples; c++) {
            uint32_t value = sample_at(row, x * samples + c, depth);
            transparent = transparent && value == (load_big_endian_16(key.data + 2 * c) & largest);
            put_sample(out, c, depth, value * scale);
        }
        if (key.size)
            put_sample(out, samples, depth, transparent ? 0 : 0xffff);
    }
}

static bool expand_pass(const Png *png, const Pass *pass, const uint8_t *rows)
{
    size_t pixel_size = image_pixel_size(png->image);
    for (size_t y = 0; y < pass->height; y++, rows += pass->row_size) {
        uint8_t *out = (uint8_t *)png->image->pixels +
                       (pass->y + y * pass->step_y) * image_row_size(png->image) + pass->x * pixel_size;
        if (png->color_type != PALETTE)
            expand_samples(png, rows, pass->width, out, pass->step_x * pixel_size);
        else if (!expand_palette(png, rows, pass->width, out, pass->step_x * pixel_size))
            return false;
    }
    return true;
}

static bool read_pixels(const Png *png)
{
    const ImageFile *file = png->file;
    Pass passes[7];
    size_t pass_count = list_passes(png, passes), size = 0;
    for (size_t i = 0; i < pass_count; i++)
        size += passes[i].height * (1 + passes[i].row_size);
    if (size / DEFLATE_MAX_RATIO > png->stream.size)
        return image_refuse(file, "the compressed data is too short for the image");

    /* Most files store the very bytes that we want: those are unfiltered where they were inflated. */
    bool direct =
        png->depth == 8 && png->color_type != PALETTE && !png->interlaced && !png->transparency.size;
    ombra_isa isa = file->context->desc.isa;
    size_t margin = PNG_ROW_GROUP * image_row_size(png->image);
    uint8_t *bare = ARENA_RAW(direct ? file->arena : file->scratch, uint8_t,
                              whole_huge_pages(margin + size + INFLATE_SLACK));
    const uint8_t *zeros = ARENA_NEW(file->scratch, uint8_t, image_row_size(png->image));
    png->image->pixels = direct ? bare : arena_allocate(file->arena, image_size(png->image), 1);
    if (!bare || !zeros || !png->image->pixels)
        return false;
    uint8_t *rows = bare + margin;
    const char *fault =
        PICK_VARIANT(isa, zlib_inflate)((Bytes){png->stream.data, png->stream.size}, rows, size);
    if (fault)
        return image_refuse(file, fault);
    for (const Pass *pass = passes; pass < passes + pass_count; pass++) {
        if (!PICK_VARIANT(isa, png_unfilter)(rows, pass->row_size, pass->height,
                                             groups_of(8, png->samples * png->depth), zeros, bare))
            return image_refuse(file, "a row has an unknown filter");
        if (!direct && !expand_pass(png, pass, bare))
            return false;
        rows += pass->height * (1 + pass->row_size);
    }
    return true;
}

bool png_decode(const ImageFile *file, Image *image)
{
    Png png = {.file = file, .image = image, .stream = {.context = file->context}};
    bool ok = read_chunks(&png) && choose_layout(&png) && read_pixels(&png);
    memory_discard(png.stream.data, png.stream.size); /* or the C library would keep a copy for each thread */
    buffer_free(&png.stream);
    return ok;
}
