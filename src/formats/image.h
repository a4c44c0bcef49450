/* Images of any format that we read or write. */
#pragma once

#include "base/file.h"

typedef ombra_image Image;

/* Decodes PNG, JPEG, Radiance HDR or PFM, told apart by their first bytes. A palette is expanded, and fewer
 * than 8 bits are scaled to 8. `name` is for messages. */
bool image_decode(Arena *arena, const char *name, Bytes bytes, Image *image);

bool image_read(Arena *arena, const char *path, Image *image);

/* Whether an image from the caller has pixels, and a size and a layout that can be. */
bool image_check(Context *context, const Image *image);

/* Appends a whole file to `out`. PNG takes OMBRA_U8; PFM and HDR take OMBRA_F32, and drop alpha. */
bool image_encode(const Image *image, ombra_image_format format, Buffer *out);

/* The extension picks the format: .png and "-" take OMBRA_U8, .pfm and .hdr take OMBRA_F32. */
bool image_write(Context *context, const char *path, const Image *image);

static inline size_t image_pixel_size(const Image *image)
{
    return (size_t)image->channels * (image->type == OMBRA_U8 ? 1 : image->type == OMBRA_U16 ? 2 : 4);
}

static inline size_t image_row_size(const Image *image)
{
    return (size_t)image->width * image_pixel_size(image);
}

static inline size_t image_size(const Image *image)
{
    return (size_t)image->height * image_row_size(image);
}
