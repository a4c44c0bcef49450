/* The public API for reading and writing images. */
#include <string.h>

#include "formats/image.h"

bool ombra_image_read(ombra_context *context, const char *path, ombra_image *image, ombra_error *error)
{
    Arena arena = {.context = context};
    Image decoded;
    void *pixels = image_read(&arena, path, &decoded) ? memory_allocate(context, image_size(&decoded)) : NULL;
    *image = (Image){0};
    if (pixels) {
        *image = decoded;
        image->pixels = memcpy(pixels, decoded.pixels, image_size(&decoded));
    }
    arena_free(&arena);
    return context_finish(context, error);
}

void ombra_image_free(ombra_context *context, ombra_image *image)
{
    memory_free(context, image->pixels);
    *image = (Image){0};
}

bool ombra_image_write(ombra_context *context, const char *path, const ombra_image *image, ombra_error *error)
{
    image_write(context, path, image);
    return context_finish(context, error);
}

bool ombra_image_encode(ombra_context *context, const ombra_image *image, ombra_image_format format,
                        ombra_bytes *bytes, ombra_error *error)
{
    Buffer out = {.context = context};
    if (!image_encode(image, format, &out))
        buffer_free(&out);
    *bytes = (ombra_bytes){out.data, out.size};
    return context_finish(context, error);
}

void ombra_bytes_free(ombra_context *context, ombra_bytes *bytes)
{
    memory_free(context, bytes->data);
    *bytes = (ombra_bytes){0};
}
