#include "formats/image.h"

#include <inttypes.h>
#include <string.h>

#include "formats/image_codecs.h"

static bool starts_with(Bytes bytes, const char *magic)
{
    return bytes.size >= strlen(magic) && memcmp(bytes.data, magic, strlen(magic)) == 0;
}

static bool decode_any(const ImageFile *file, Image *image)
{
    if (starts_with(file->bytes, "\x89PNG"))
        return png_decode(file, image);
    if (starts_with(file->bytes, "\xff\xd8"))
        return jpeg_decode(file, image);
    if (starts_with(file->bytes, "#?"))
        return hdr_decode(file, image);
    if (starts_with(file->bytes, "PF") || starts_with(file->bytes, "Pf"))
        return pfm_decode(file, image);
    if (starts_with(file->bytes, "version https://git-lfs"))
        return image_refuse(file, "a Git LFS pointer in place of the image: run `git lfs pull`");
    return image_refuse(file, file->bytes.size ? "not a PNG, JPEG, Radiance HDR or PFM image"
                                               : "the file is empty");
}

bool image_decode(Arena *arena, const char *name, Bytes bytes, Image *image)
{
    Arena scratch = {.context = arena->context};
    Image decoded = {0};
    bool ok = decode_any(&(ImageFile){arena->context, arena, &scratch, name, bytes}, &decoded);
    arena_free(&scratch);
    *image = ok ? decoded : (Image){0};
    return ok;
}

bool image_read(Arena *arena, const char *path, Image *image)
{
    Arena scratch = {.context = arena->context};
    Bytes bytes;
    bool ok = file_read(&scratch, path, &bytes) && image_decode(arena, path, bytes, image);
    arena_free(&scratch);
    return ok;
}

bool image_check(Context *context, const Image *image)
{
    if (!image || !image->pixels)
        return fail(context, "the image has no pixels");
    if (image->width < 1 || image->height < 1 || image->width > OMBRA_MAX_SIDE ||
        image->height > OMBRA_MAX_SIDE)
        return fail(context, "the image is %dx%d: each side must be 1 to %d pixels", image->width,
                    image->height, OMBRA_MAX_SIDE);
    if (image->channels < 1 || image->channels > 4 || (unsigned)image->type > OMBRA_F32)
        return fail(context, "the image must have 1 to 4 channels of OMBRA_U8, OMBRA_U16 or OMBRA_F32");
    return true;
}

bool image_encode(const Image *image, ombra_image_format format, Buffer *out)
{
    if (!image_check(out->context, image))
        return false;
    if (format == OMBRA_FORMAT_PNG)
        return image->type == OMBRA_U8 ? png_encode(image, out)
                                       : fail(out->context, "PNG takes 8-bit samples");
    if (format != OMBRA_FORMAT_PFM && format != OMBRA_FORMAT_HDR)
        return fail(out->context, "there is no image format %d", (int)format);
    if (image->type != OMBRA_F32)
        return fail(out->context, "PFM and HDR take floating-point samples");
    return format == OMBRA_FORMAT_PFM ? pfm_encode(image, out) : hdr_encode(image, out);
}

bool image_write(Context *context, const char *path, const Image *image)
{
    ombra_image_format format = OMBRA_FORMAT_PNG;
    if (path_has_extension(path, ".pfm"))
        format = OMBRA_FORMAT_PFM;
    else if (path_has_extension(path, ".hdr"))
        format = OMBRA_FORMAT_HDR;
    else if (!path_has_extension(path, ".png") && strcmp(path, "-") != 0)
        return fail(context, "%s: cannot write: the name must end in .png, .pfm or .hdr", path);
    Buffer out = {.context = context};
    bool ok = image_encode(image, format, &out);
    if (!ok)
        failure_add_place(context, "%s", path);
    ok = ok && file_write(context, path, (Bytes){out.data, out.size});
    buffer_free(&out);
    return ok;
}

bool image_set_size(const ImageFile *file, uint64_t width, uint64_t height, Image *image)
{
    if (width == 0 || height == 0)
        return image_refuse(file, "the header gives no width or no height");
    if (width > OMBRA_MAX_SIDE || height > OMBRA_MAX_SIDE)
        return fail(file->context, "%s: %" PRIu64 "x%" PRIu64 " is past the limit of %d pixels a side",
                    file->name, width, height, OMBRA_MAX_SIDE);
    image->width = (int)width;
    image->height = (int)height;
    return true;
}

Bytes header_word(Bytes bytes, size_t *at)
{
    while (*at < bytes.size && bytes.data[*at] <= ' ')
        ++*at;
    size_t start = *at;
    while (*at < bytes.size && bytes.data[*at] > ' ')
        ++*at;
    return (Bytes){bytes.data + start, *at - start};
}

uint64_t header_integer(Bytes word)
{
    uint64_t value = 0;
    for (size_t i = 0; i < word.size; i++) {
        if (word.data[i] < '0' || word.data[i] > '9' || value > UINT32_MAX)
            return 0;
        value = value * 10 + word.data[i] - '0';
    }
    return value;
}
