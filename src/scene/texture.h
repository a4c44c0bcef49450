/* Mip-mapped textures, laid out for the sampler (shading/sampler.h). */
#pragma once

#include "formats/image.h"

typedef enum Wrap { WRAP_REPEAT, WRAP_CLAMP, WRAP_MIRROR } Wrap;

enum { TEXTURE_LEVELS = 16, TEXEL_ONE = 255 * 128, STRIP_WIDTH = 8, STRIP_STEP = STRIP_WIDTH - 1 };

/* Level n has max(size >> n, 1) texels each way, inside a border of one texel that continues it as its wrap
 * mode would (a mirror repeats the edge), so a bilinear lookup never wraps. It is stored as upright strips of
 * STRIP_WIDTH texels, each beginning with the last column of the one before. So the 2x2 texels of a lookup
 * lie in one strip, in neighbouring cache lines, and a patch of pixels reads few pages of memory whichever
 * way it is turned.
 *
 * A wide texel is four 16-bit numbers in the order r, b, g, a: linear, with TEXEL_ONE for 1. Colour needs
 * that to be filtered in linear light. Any other texel is four bytes in the order r, g, b, a. */
typedef struct Texture {
    /* The source. Readers fill in this much, and only textures in use are decoded. */
    const char *name; /* for messages */
    Bytes encoded;    /* or, if this is empty: */
    Image image;
    uint32_t *waiting; /* if not NULL, counts the textures yet to decode `encoded`; the last discards it */
    bool srgb;
    Wrap wrap_u, wrap_v;
    bool magnify_nearest, minify_nearest, no_mips;

    /* Filled in by textures_prepare(). */
    const uint8_t *texels;
    bool wide;
    int width, height, level_count;
    uint32_t level_start[TEXTURE_LEVELS], strip_size[TEXTURE_LEVELS]; /* in texels */
} Texture;

/* Counts texels from `texels`. Column 0 and row 0 are the level's border. */
static inline size_t texel_index(const Texture *texture, int level, int strip, int row)
{
    return texture->level_start[level] + (size_t)strip * texture->strip_size[level] +
           (size_t)row * STRIP_WIDTH;
}

/* Decodes and lays out, in parallel, each one that has no texels yet. The list may repeat a texture. */
bool textures_prepare(Arena *arena, Texture *const *textures, size_t count);
