/* PNG files are written by stb_image_write, with our deflate, CRC and memory in its hooks. */
#include "formats/crc.h"
#include "formats/image_codecs.h"
#include "formats/png_filter.h"

typedef struct Encoding {
    Arena arena; /* stb_image_write leaks when its last allocation fails; an arena cannot */
    const Image *image;
    Buffer *out;
    bool deflated;
} Encoding;

/* The hooks take no context. This is set only while png_encode() runs. */
static _Thread_local Encoding *encoding;

/* What it asks for after deflating is the file itself. */
static void *allocate_hook(size_t size)
{
    if (encoding->deflated)
        return buffer_extend(encoding->out, size);
    return arena_allocate(&encoding->arena, whole_huge_pages(size + DEFLATE_SLACK), 1);
}

static unsigned char *deflate_hook(const unsigned char *rows, int size, int *stream_size, int level)
{
    (void)level;
    ombra_isa isa = encoding->arena.context->desc.isa;
    size_t height = (size_t)encoding->image->height;
    RowSource source = {(size_t)size / height, height, image_pixel_size(encoding->image),
                        PICK_VARIANT(isa, png_filter_row), rows};
    Bytes stream;
    if (!PICK_VARIANT(isa, zlib_deflate)(&encoding->arena, &source, &stream))
        return NULL;
    encoding->deflated = true;
    *stream_size = (int)stream.size;
    return (unsigned char *)stream.data;
}

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#define STBIWDEF __attribute__((unused)) static
#define STBIW_MALLOC(size) allocate_hook((size_t)(size))
#define STBIW_REALLOC(memory, size) NULL /* only its own deflate would ask */
#define STBIW_FREE(memory) ((void)(memory))
#define STBIW_ZLIB_COMPRESS deflate_hook
#define STBIW_CRC32(data, size) crc32_of((Bytes){data, (size_t)(size)})
#include <stb_image_write.h>

/* Its filters run on one thread, so it passes the rows on as they are, and the deflate hook filters them. */
static void turn_off_filters(void)
{
    stbi_write_force_png_filter = 0;
}

bool png_encode(const Image *image, Buffer *out)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, turn_off_filters);
    Encoding state = {.arena.context = out->context, .image = image, .out = out};
    encoding = &state;
    int size = 0;
    bool ok = stbi_write_png_to_mem(image->pixels, 0, image->width, image->height, image->channels, &size);
    encoding = NULL;
    arena_free(&state.arena);
    return ok;
}
