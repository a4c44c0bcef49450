#include "support/images.h"

#include <string.h>

#include "support/test.h"

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#define STBIWDEF __attribute__((unused)) static
#include <stb_image_write.h>

typedef struct Decoding {
    Bytes file;
    Image first;
} Decoding;

Image random_image(int width, int height, int channels, ombra_sample_type type)
{
    Image image = {width, height, channels, type, NULL};
    image.pixels = arena_allocate(test_arena(), image_size(&image), 1);
    CHECK(image.pixels);
    for (size_t i = 0; type == OMBRA_F32 && i < image_size(&image) / sizeof(float); i++)
        ((float *)image.pixels)[i] = (float)test_random();
    for (size_t i = 0; type != OMBRA_F32 && i < image_size(&image); i++)
        ((uint8_t *)image.pixels)[i] = (uint8_t)(test_random() * 256);
    return image;
}

Image patchy_image(int width, int height, int channels)
{
    Image image = random_image(width, height, channels, OMBRA_U8);
    uint8_t *sample = image.pixels;
    for (int y = 0; y < height; y++) {
        for (int i = 0; i < width * channels; i++, sample++) {
            int x = i / channels, c = i % channels, patch = (x / 37 + y / 11) % 4;
            int values[4] = {*sample, x * (c + 1) + y, 40 * c, *sample < 20 ? 9 : x / 5};
            *sample = (uint8_t)(y % 50 > 40 ? 200 : values[patch]);
        }
    }
    return image;
}

void with_each_isa(void (*run)(Context *context, void *data), void *data)
{
    for (int isa = OMBRA_ISA_BASELINE; isa <= OMBRA_ISA_NEON; isa++) {
        if (!ombra_isa_supported((ombra_isa)isa))
            continue;
        Context *context = ombra_context_create(
            &(ombra_context_desc){.threads = isa, .isa = (ombra_isa)isa, .max_memory = 1 << 30}, NULL);
        CHECK(context);
        run(context, data);
        ombra_context_destroy(context);
    }
}

static void decode_and_compare(Context *context, void *data)
{
    Decoding *decoding = data;
    Arena arena = {.context = context};
    Image image;
    if (!image_decode(&arena, "sample", decoding->file, &image))
        FAIL("%s", context->error.message);
    if (!decoding->first.pixels) {
        decoding->first = image;
        decoding->first.pixels = arena_copy(test_arena(), image.pixels, image_size(&image));
    }
    CHECK(same_image(&image, &decoding->first));
    arena_free(&arena);
}

Image decode_everywhere(Bytes file)
{
    Decoding decoding = {.file = file};
    with_each_isa(decode_and_compare, &decoding);
    return decoding.first;
}

const char *refusal(Bytes file)
{
    Context *context = test_context();
    size_t limit = context->desc.max_memory;
    Arena arena = {.context = context};
    Bytes exact = {arena_copy(&arena, file.data, file.size), file.size}; /* so that ASan sees its end */
    Image image;
    context->desc.max_memory = context->memory_used + (1 << 20);
    bool decoded = image_decode(&arena, "sample", exact, &image);
    context->desc.max_memory = limit;
    arena_free(&arena);
    if (decoded)
        FAIL("a file of %zu bytes was accepted", file.size);
    CHECK(!image.pixels);
    return test_failure();
}

void check_every_cut_is_refused(Bytes file)
{
    decode_everywhere(file);
    for (size_t size = 0; size < file.size; size++)
        CHECK_CONTAINS(refusal((Bytes){file.data, size}), "sample: ");
}

static size_t room_for(size_t size)
{
    size_t room = 64;
    while (room < size)
        room *= 2;
    return room;
}

void append_bytes(Bytes *bytes, const void *data, size_t size)
{
    uint8_t *to = (uint8_t *)bytes->data;
    if (!to || bytes->size + size > room_for(bytes->size)) {
        to = arena_allocate(test_arena(), room_for(bytes->size + size), 1);
        CHECK(to);
        if (bytes->data)
            memcpy(to, bytes->data, bytes->size);
    }
    if (size)
        memcpy(to + bytes->size, data, size);
    *bytes = (Bytes){to, bytes->size + size};
}

void append_big_endian(Bytes *bytes, uint32_t value, int size)
{
    while (size-- > 0)
        append_bytes(bytes, &(uint8_t){(uint8_t)(value >> 8 * size)}, 1);
}

static void collect(void *bytes, void *data, int size)
{
    append_bytes(bytes, data, (size_t)size);
}

Bytes stb_png(const Image *image)
{
    Bytes file = {0};
    CHECK(stbi_write_png_to_func(collect, &file, image->width, image->height, image->channels, image->pixels,
                                 0));
    return file;
}

Bytes stb_hdr(const Image *image)
{
    Bytes file = {0};
    CHECK(
        stbi_write_hdr_to_func(collect, &file, image->width, image->height, image->channels, image->pixels));
    return file;
}
