/* What image.c asks of each format. */
#pragma once

#include "formats/image.h"

typedef struct ImageFile {
    Context *context;
    Arena *arena;   /* for the pixels */
    Arena *scratch; /* freed after decoding */
    const char *name;
    Bytes bytes;
} ImageFile;

static inline bool image_refuse(const ImageFile *file, const char *cause)
{
    return fail(file->context, "%s: %s", file->name, cause);
}

/* A large buffer's tail would fault in as hundreds of small pages: a fifth of the time to encode 1080p. */
static inline size_t whole_huge_pages(size_t size)
{
    const size_t page = 2 << 20;
    return size < page || size % page < page / 8 ? size : (size + page - 1) / page * page;
}

/* Sets the size that a header declares, if it is within the limit. */
bool image_set_size(const ImageFile *file, uint64_t width, uint64_t height, Image *image);

/* The next word from `*at`, which moves just past it; and its value, or 0 if it is not digits. */
Bytes header_word(Bytes bytes, size_t *at);
uint64_t header_integer(Bytes word);

bool png_decode(const ImageFile *file, Image *image);
bool jpeg_decode(const ImageFile *file, Image *image);
bool hdr_decode(const ImageFile *file, Image *image);
bool pfm_decode(const ImageFile *file, Image *image);

/* These append a file to `out`, and expect the sample type that the format holds. */
bool png_encode(const Image *image, Buffer *out);
bool hdr_encode(const Image *image, Buffer *out);
bool pfm_encode(const Image *image, Buffer *out);
