/* Portable float maps: "PF" (colour) or "Pf" (grey), the size, a scale whose sign gives the byte order, and
 * then rows of floats from the bottom up. */
#include <string.h>

#include "formats/image_codecs.h"

bool pfm_decode(const ImageFile *file, Image *image)
{
    size_t at = 0;
    Bytes bytes = file->bytes, magic = header_word(bytes, &at);
    uint64_t width = header_integer(header_word(bytes, &at));
    uint64_t height = header_integer(header_word(bytes, &at));
    Bytes scale = header_word(bytes, &at);
    if (magic.size != 2 || at == bytes.size || !strchr("+-.0123456789", scale.data[0]))
        return image_refuse(file, "the PFM header is damaged");
    *image = (Image){.channels = magic.data[1] == 'F' ? 3 : 1, .type = OMBRA_F32};
    if (!image_set_size(file, width, height, image))
        return false;
    at += bytes.data[at] == '\r' && at + 1 < bytes.size && bytes.data[at + 1] == '\n' &&
                  bytes.size - at - 1 != image_size(image)
              ? 2
              : 1;
    if (bytes.size - at < image_size(image))
        return image_refuse(file, "the file ends early");
    uint32_t *samples = image->pixels = arena_allocate(file->arena, image_size(image), 1);
    if (!samples)
        return false;
    size_t row_size = image_row_size(image);
    for (size_t y = 0; y < height; y++)
        memcpy((char *)samples + y * row_size, bytes.data + at + (height - 1 - y) * row_size, row_size);
    if (scale.data[0] != '-') {
        for (size_t i = 0; i < image_size(image) / 4; i++) {
            uint32_t sample;
            memcpy(&sample, samples + i, 4);
            sample = __builtin_bswap32(sample);
            memcpy(samples + i, &sample, 4);
        }
    }
    return true;
}

bool pfm_encode(const Image *image, Buffer *out)
{
    size_t width = (size_t)image->width, kept = image->channels < 3 ? 4 : 12; /* bytes a pixel */
    if (!buffer_print(out, "P%c\n%d %d\n-1.0\n", kept == 4 ? 'f' : 'F', image->width, image->height))
        return false;
    uint8_t *to = buffer_extend(out, width * (size_t)image->height * kept);
    if (!to)
        return false;
    for (size_t y = (size_t)image->height; y-- > 0; to += width * kept) {
        const uint8_t *from = (const uint8_t *)image->pixels + y * image_row_size(image);
        if (kept == image_pixel_size(image)) {
            memcpy(to, from, width * kept);
            continue;
        }
        for (size_t x = 0; x < width; x++)
            memcpy(to + x * kept, from + x * (kept + 4), kept);
    }
    return true;
}
