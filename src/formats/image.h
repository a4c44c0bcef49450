/* Images of any format that we read or write. */
#pragma once

#include "base/file.h"

typedef ombra_image Image;

/* Decodes PNG, JPEG, Radiance HDR or PFM, told apart by their first bytes. A palette is expanded, and fewer
 * than 8 bits are scaled to 8. `name` is for messages. */
bool image_decode(Arena *arena, const char *name, Bytes bytes, Image *image);

bool image_read(Arena *arena, const char *path, Image *image);

/* The extension picks the format: .png and "-" take OMBRA_U8, .pfm and .hdr take OMBRA_F32. */
bool image_write(Context *context, const char *path, const Image *image);
