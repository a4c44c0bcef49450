/* PNG files are written by stb_image_write, with our deflate, CRC and memory in its hooks. */
#include "formats/checksum.h"
#include "formats/image_codecs.h"
#include "formats/zlib.h"

typedef struct Encoding {
    Arena arena; /* stb_image_write leaks when its last allocation fails; an arena cannot */
    size_t pixel_size;
} Encoding;

/* The hooks take no context. This is set only while png_encode() runs. */
static _Thread_local Encoding *encoding;

static unsigned char *deflate_hook(const unsigned char *data, int size, int *stream_size, int level)
{
    (void)level;
    Bytes stream;
    if (!zlib_deflate(&encoding->arena, (Bytes){data, (size_t)size}, encoding->pixel_size, &stream))
        return NULL;
    *stream_size = (int)stream.size;
    return (unsigned char *)stream.data;
}

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#define STBIWDEF __attribute__((unused)) static
#define STBIW_MALLOC(size) arena_allocate(&encoding->arena, (size_t)(size), 1)
#define STBIW_REALLOC(memory, size) NULL /* only its own deflate would ask */
#define STBIW_FREE(memory) ((void)(memory))
#define STBIW_ZLIB_COMPRESS deflate_hook
#define STBIW_CRC32(data, size) checksum_crc32((Bytes){data, (size_t)(size)})
#include <stb_image_write.h>

/* Each byte less the one above: as fast as a copy both ways, and it leaves a render's rows mostly near zero.
 */
static void choose_filter(void)
{
    stbi_write_force_png_filter = 2;
}

bool png_encode(const Image *image, Buffer *out)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, choose_filter);
    Encoding state = {{.context = out->context}, image_pixel_size(image)};
    encoding = &state;
    int size = 0;
    const uint8_t *png =
        stbi_write_png_to_mem(image->pixels, 0, image->width, image->height, image->channels, &size);
    encoding = NULL;
    bool ok = png && buffer_append(out, png, (size_t)size);
    arena_free(&state.arena);
    return ok;
}
