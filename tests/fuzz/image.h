/* What the targets for image formats share. */
#pragma once

#include <string.h>

#include "formats/image.h"
#include "fuzz.h"

/* Decodes a copy of the input that starts with `magic`, after `repair` (if any) has been over it. */
static inline int fuzz_image(const char *magic, Bytes input, void (*repair)(uint8_t *data, size_t size))
{
    if (input.size < strlen(magic))
        return 0;
    Arena arena = fuzz_begin();
    uint8_t *data = arena_copy(&arena, input.data, input.size);
    fuzz_require(data);
    for (size_t i = 0; magic[i]; i++)
        data[i] = (uint8_t)magic[i];
    if (repair)
        repair(data, input.size);
    Image image;
    bool ok = image_decode(&arena, "input", (Bytes){data, input.size}, &image);
    fuzz_require(!ok || image_check(arena.context, &image));
    fuzz_end(&arena, ok);
    return 0;
}
