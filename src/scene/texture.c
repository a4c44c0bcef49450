#include "scene/texture.h"

#include <stdlib.h>
#include <string.h>

#include "base/jobs.h"
#include "math/scalar.h"

#define SPECIALISED static inline __attribute__((always_inline))

enum { BAND_TEXELS = 1 << 16, ROWS_AHEAD = 2 };

/* Four channels of 16 bits, in the order that the texture stores them. Sums work on all four at once. */
typedef uint64_t Texel;

typedef struct Level {
    int width, height;
} Level;

/* One level being filled. */
typedef struct Fill {
    const Texture *texture;
    Context *context;
    uint8_t *texels;
    const Image *image;
    const uint16_t *linear; /* of each sRGB byte, and the last again */
    Level level, above;
    int index, band_rows;
} Fill;

/* A level is worked on in plain rows, each given by its first texel inside the border. */
typedef struct Rows {
    uint8_t *made, *above[3];
} Rows;

SPECIALISED Texel load_texel(const uint8_t *row, size_t x, bool wide)
{
    Texel texel = 0;
    memcpy(&texel, row + x * (wide ? 8 : 4), wide ? 8 : 4);
    return wide ? texel : (texel | texel << 24) & 0x00ff00ff00ff00ff; /* r, b, g, a like a wide one */
}

SPECIALISED void store_texel(uint8_t *row, size_t x, Texel texel, bool wide)
{
    texel |= wide ? 0 : texel >> 24;
    memcpy(row + x * (wide ? 8 : 4), &texel, wide ? 8 : 4);
}

/* ---- Level 0 ---- */

/* 16 bits that hold only 8 are a multiple of 257, and give just what those 8 would. Floats are linear. */
SPECIALISED Texel convert_sample(const void *samples, size_t i, ombra_sample_type type, bool wide,
                                 const uint16_t *curve, bool srgb)
{
    if (type == OMBRA_F32)
        return (Texel)(real_clamp(((const float *)samples)[i], 0, 1) * TEXEL_ONE + 0.5);
    if (type == OMBRA_U8) {
        unsigned byte = ((const uint8_t *)samples)[i];
        return !wide ? byte : srgb ? curve[byte] : byte * 128;
    }
    unsigned value = ((const uint16_t *)samples)[i], byte = value / 257, rest = value % 257;
    if (!wide || !srgb)
        return (value * (wide ? 128 : 1) + 128) / 257;
    return (curve[byte] * (257 - rest) + curve[byte + 1] * rest + 128) / 257;
}

SPECIALISED void convert_row_as(const Fill *fill, int y, uint8_t *row, ombra_sample_type type,
                                size_t channels, bool wide)
{
    const void *from = (const uint8_t *)fill->image->pixels + (size_t)y * image_row_size(fill->image);
    const uint16_t *curve = fill->linear;
    for (size_t x = 0, width = (size_t)fill->level.width; x < width; x++) {
        size_t i = x * channels;
        Texel r = convert_sample(from, i, type, wide, curve, true);
        Texel g = channels >= 3 ? convert_sample(from, i + 1, type, wide, curve, true) : r;
        Texel b = channels >= 3 ? convert_sample(from, i + 2, type, wide, curve, true) : r;
        Texel opaque = wide ? TEXEL_ONE : 255;
        Texel a = channels % 2 ? opaque : convert_sample(from, i + channels - 1, type, wide, curve, false);
        store_texel(row, x, r | b << 16 | g << 32 | a << 48, wide);
    }
}

SPECIALISED void convert_row(const Fill *fill, int y, uint8_t *row, bool wide)
{
    const Image *image = fill->image;
    if (image->type == OMBRA_U8 && image->channels == 3)
        convert_row_as(fill, y, row, OMBRA_U8, 3, wide);
    else if (image->type == OMBRA_U8 && image->channels == 4)
        convert_row_as(fill, y, row, OMBRA_U8, 4, wide);
    else
        convert_row_as(fill, y, row, image->type, (size_t)image->channels, wide);
}

/* ---- Mips ---- */

static const Texel EVERY_OTHER = 0x0000ffff0000ffff, BOTH = 0x0000000100000001;

/* Halves round up on odd levels and down on even ones, so that the chain does not grow brighter. */
SPECIALISED void halve_row(const Fill *fill, const Rows *rows, bool wide)
{
    const uint8_t *upper = rows->above[0], *lower = rows->above[1];
    uint8_t *row = rows->made;
    Texel rounding = fill->index % 2 ? 2 * BOTH : BOTH;
    for (size_t x = 0, width = (size_t)fill->level.width; x < width; x++) {
        Texel a = load_texel(upper, 2 * x, wide) + load_texel(upper, 2 * x + 1, wide);
        Texel b = load_texel(lower, 2 * x, wide) + load_texel(lower, 2 * x + 1, wide);
        Texel even = (a & EVERY_OTHER) + (b & EVERY_OTHER) + rounding;
        Texel odd = (a >> 16 & EVERY_OTHER) + (b >> 16 & EVERY_OTHER) + rounding;
        store_texel(row, x, (even >> 2 & EVERY_OTHER) | (odd >> 2 & EVERY_OTHER) << 16, wide);
    }
}

/* The shares, out of 256, that texels 2i, 2i + 1 and 2i + 2 of `size` have in texel i of the next level.
 * For size = 2n + 1 they are (n - i, n, i + 1) / size: the areas that it covers. */
static void box_weights(int size, int i, unsigned weights[3])
{
    weights[0] = size == 1 ? 256 : size % 2 ? (unsigned)(((size / 2 - i) * 256 + size / 2) / size) : 128;
    weights[2] = size > 1 && size % 2 ? (unsigned)(((i + 1) * 256 + size / 2) / size) : 0;
    weights[1] = 256 - weights[0] - weights[2];
}

static int box_taps(int size)
{
    return int_min(size, 2 + size % 2);
}

SPECIALISED void shrink_row(const Fill *fill, int y, const Rows *rows, bool wide)
{
    unsigned down[3], across[3];
    box_weights(fill->above.height, y, down);
    for (int x = 0; x < fill->level.width; x++) {
        box_weights(fill->above.width, x, across);
        Texel even = BOTH << 15, odd = even;
        for (int j = 0; j < box_taps(fill->above.height); j++) {
            for (int i = 0; i < box_taps(fill->above.width); i++) {
                Texel texel = load_texel(rows->above[j], 2 * (size_t)x + (size_t)i, wide);
                even += (texel & EVERY_OTHER) * down[j] * across[i];
                odd += (texel >> 16 & EVERY_OTHER) * down[j] * across[i];
            }
        }
        store_texel(rows->made, (size_t)x, (even >> 16 & EVERY_OTHER) | (odd & ~EVERY_OTHER), wide);
    }
}

/* ---- One texture ---- */

static int strip_count(int width)
{
    return width / STRIP_STEP + 1;
}

/* Copies a row, with its border, to or from its level's strips. */
SPECIALISED void move_row(const Fill *fill, int level, int y, uint8_t *row, bool to_strips, bool wide)
{
    size_t size = wide ? 8 : 4, apart = fill->texture->strip_size[level] * size;
    uint8_t *piece = fill->texels + texel_index(fill->texture, level, 0, y + 1) * size;
    row -= size;
    for (int left = strip_count(level == fill->index ? fill->level.width : fill->above.width); left > 0;
         left--) {
        __builtin_prefetch(piece +
                           ROWS_AHEAD * STRIP_WIDTH * size); /* too many strips for the hardware to follow */
        memcpy(to_strips ? piece : row, to_strips ? row : piece, STRIP_WIDTH * size);
        piece += apart;
        row += STRIP_STEP * size;
    }
}

SPECIALISED void fill_row(const Fill *fill, int y, const Rows *rows, bool wide)
{
    for (int j = 0; fill->index > 0 && j < box_taps(fill->above.height); j++)
        move_row(fill, fill->index - 1, 2 * y + j, rows->above[j], false, wide);
    if (fill->index == 0)
        convert_row(fill, y, rows->made, wide);
    else if (fill->above.width % 2 == 0 && fill->above.height % 2 == 0)
        halve_row(fill, rows, wide);
    else
        shrink_row(fill, y, rows, wide);

    size_t size = wide ? 8 : 4;
    uint8_t *first = rows->made, *last = first + (size_t)(fill->level.width - 1) * size;
    bool repeats_u = fill->texture->wrap_u == WRAP_REPEAT, repeats_v = fill->texture->wrap_v == WRAP_REPEAT;
    memcpy(first - size, repeats_u ? last : first, size);
    memcpy(last + size, repeats_u ? first : last, size);
    move_row(fill, fill->index, y, first, true, wide);
    if (y == 0)
        move_row(fill, fill->index, repeats_v ? fill->level.height : -1, first, true, wide);
    if (y == fill->level.height - 1)
        move_row(fill, fill->index, repeats_v ? -1 : fill->level.height, first, true, wide);
}

static void fill_band(void *data, size_t band, int worker)
{
    (void)worker;
    const Fill *fill = data;
    size_t row_size = (size_t)(2 * fill->level.width + 2 * STRIP_WIDTH) * sizeof(Texel);
    uint8_t *memory = memory_allocate(fill->context, 4 * row_size);
    if (!memory)
        return;
    uint8_t *first = (uint8_t *)memset(memory, 0, 4 * row_size) + sizeof(Texel);
    Rows rows = {first, {first + row_size, first + 2 * row_size, first + 3 * row_size}};
    int top = (int)band * fill->band_rows;
    for (int y = top; y < int_min(top + fill->band_rows, fill->level.height); y++) {
        if (fill->texture->wide)
            fill_row(fill, y, &rows, true);
        else
            fill_row(fill, y, &rows, false);
    }
    memory_free(fill->context, memory);
}

static Level level_of(const Image *image, int index)
{
    return (Level){int_max(image->width >> index, 1), int_max(image->height >> index, 1)};
}

/* Returns the bytes needed. */
static size_t lay_out(Texture *texture, const Image *image)
{
    texture->wide = texture->srgb || image->type == OMBRA_F32;
    texture->width = image->width;
    texture->height = image->height;
    texture->level_count =
        texture->no_mips ? 1 : 32 - __builtin_clz((unsigned)(image->width | image->height));
    uint32_t total = 0;
    for (int index = 0; index < texture->level_count; index++) {
        Level level = level_of(image, index);
        texture->level_start[index] = total;
        texture->strip_size[index] = (uint32_t)(level.height + 2) * STRIP_WIDTH;
        total += texture->strip_size[index] * (uint32_t)strip_count(level.width);
    }
    return (size_t)total * (texture->wide ? 8 : 4);
}

static bool build_texture(Arena *arena, Texture *texture, const Image *image, const uint16_t *linear)
{
    Fill fill = {texture, arena->context, ARENA_RAW(arena, uint8_t, lay_out(texture, image)), image,
                 .linear = linear};
    for (; fill.texels && fill.index < texture->level_count; fill.index++) {
        fill.above = fill.level;
        fill.level = level_of(image, fill.index);
        fill.band_rows = int_max(BAND_TEXELS / fill.level.width, 64);
        if (!parallel_for(arena->context, groups_of((size_t)fill.band_rows, (size_t)fill.level.height),
                          fill_band, &fill))
            return false;
    }
    texture->texels = fill.texels;
    return fill.texels != NULL;
}

/* ---- Many ---- */

typedef struct Preparation {
    Arena *arena;
    Texture **textures;   /* by source, and then by variant */
    size_t *group_starts; /* of the textures with one source, and the end of the last */
    Arena *scratch;       /* for each worker */
    uint16_t linear[257];
} Preparation;

static size_t source_size(const Texture *texture)
{
    return texture->encoded.size ? texture->encoded.size : image_size(&texture->image);
}

/* The largest come first, so that no thread starts on one when the others are nearly done. */
static int compare_sources(const Texture *a, const Texture *b)
{
    if (source_size(a) != source_size(b))
        return source_size(a) > source_size(b) ? -1 : 1;
    if (a->encoded.size && b->encoded.size)
        return a->encoded.data == b->encoded.data ? 0
                                                  : memcmp(a->encoded.data, b->encoded.data, a->encoded.size);
    if (a->encoded.size || b->encoded.size)
        return a->encoded.size ? -1 : 1;
    return memcmp(&a->image, &b->image, sizeof a->image);
}

/* Textures of one source and variant have the same texels. */
static int variant(const Texture *texture)
{
    return texture->srgb | texture->no_mips << 1 | (texture->wrap_u == WRAP_REPEAT) << 2 |
           (texture->wrap_v == WRAP_REPEAT) << 3;
}

static int compare_textures(const void *first, const void *second)
{
    const Texture *a = *(Texture *const *)first, *b = *(Texture *const *)second;
    int order = compare_sources(a, b);
    return order ? order : variant(a) - variant(b);
}

static void prepare_group(void *data, size_t group, int worker)
{
    const Preparation *work = data;
    Texture **first = &work->textures[work->group_starts[group]],
            **end = &work->textures[work->group_starts[group + 1]];
    Image image = (*first)->image;
    arena_reset(&work->scratch[worker]);
    if ((*first)->encoded.size &&
        !image_decode(&work->scratch[worker], (*first)->name, (*first)->encoded, &image))
        return;
    for (Texture **texture = first; texture < end; texture++) {
        if (texture > first && variant(texture[0]) == variant(texture[-1])) {
            lay_out(*texture, &image);
            texture[0]->texels = texture[-1]->texels;
        } else if (!build_texture(work->arena, *texture, &image, work->linear)) {
            return;
        }
    }
    for (Texture **texture = first; texture < end; texture++) {
        if (texture[0]->waiting && --*texture[0]->waiting == 0)
            memory_discard(texture[0]->encoded.data, texture[0]->encoded.size);
        texture[0]->waiting = NULL; /* the list may repeat it */
    }
}

static bool prepare_all(Preparation *work, size_t count)
{
    Context *context = work->arena->context;
    qsort((void *)work->textures, count, sizeof(Texture *), compare_textures);
    size_t groups = 0;
    for (size_t i = 0; i < count; i++)
        if (i == 0 || compare_sources(work->textures[i - 1], work->textures[i]) != 0)
            work->group_starts[groups++] = i;
    work->group_starts[groups] = count;
    for (int byte = 0; byte <= 256; byte++)
        work->linear[byte] = (uint16_t)(srgb_to_linear(int_min(byte, 255) / 255.0) * TEXEL_ONE + 0.5);
    for (int worker = 0; worker < context->desc.threads; worker++)
        work->scratch[worker] = (Arena){.context = context};
    bool ok = parallel_for(context, groups, prepare_group, work);
    for (int worker = 0; worker < context->desc.threads; worker++)
        arena_discard(&work->scratch[worker]);
    return ok;
}

bool textures_prepare(Arena *arena, Texture *const *textures, size_t count)
{
    Arena lists = {.context = arena->context};
    Preparation work = {.arena = arena,
                        .textures = ARENA_RAW(&lists, Texture *, count),
                        .group_starts = ARENA_RAW(&lists, size_t, count + 1),
                        .scratch = ARENA_RAW(&lists, Arena, (size_t)arena->context->desc.threads)};
    bool ok = work.textures && work.group_starts && work.scratch;
    size_t wanted = 0;
    for (size_t i = 0; ok && i < count; i++)
        if (!textures[i]->texels)
            work.textures[wanted++] = textures[i];
    ok = ok && (wanted == 0 || prepare_all(&work, wanted));
    arena_free(&lists);
    return ok;
}
