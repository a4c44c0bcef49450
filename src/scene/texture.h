/* Mip-mapped textures, laid out for the sampler (shading/sampler.h). */
#pragma once

#include "formats/image.h"

typedef enum Wrap { WRAP_REPEAT, WRAP_CLAMP, WRAP_MIRROR } Wrap;

enum { TEXTURE_LEVELS = 16, TEXEL_ONE = 255 * 128 };

/* Level n has max(size >> n, 1) texels each way, inside a border of one texel that continues it as its wrap
 * mode would (a mirror repeats the edge), so a bilinear lookup never wraps. All levels share one row pitch:
 * level 0 lies on top, and the others side by side below it.
 *
 * A wide texel is four 16-bit numbers in the order r, b, g, a: linear, with TEXEL_ONE for 1. Colour needs
 * that to be filtered in linear light. Any other texel is four bytes in the order r, g, b, a. */
typedef struct Texture {
    /* The source. Readers fill in this much, and only textures in use are decoded. */
    const char *name; /* for messages */
    Bytes encoded;    /* or, if this is empty: */
    Image image;
    bool srgb;
    Wrap wrap_u, wrap_v;
    bool magnify_nearest, minify_nearest, no_mips;

    /* Filled in by textures_prepare(). */
    const uint8_t *texels;
    bool wide;
    int width, height, level_count;
    int32_t pitch;                        /* bytes from one row to the next */
    uint32_t level_start[TEXTURE_LEVELS]; /* bytes from `texels` to the top left of each level's border */
} Texture;

/* Decodes and lays out, in parallel, each one that has no texels yet. The list may repeat a texture. */
bool textures_prepare(Arena *arena, Texture *const *textures, size_t count);
