/* Pixels of any layout as lanes of RGBA, and the colours of a heat map. */
#pragma once

#include "compare/difference.h"
#include "math/scalar.h"
#include "simd/pixel_words.h"

enum { SPAN_PIXELS = 128 };

/* A copy of part of a row, with room for vectors to read past its end. */
typedef struct SpanCopy {
    uint8_t bytes[(SPAN_PIXELS + 1) * 16];
} SpanCopy;

typedef struct Rgba {
    vfloat color[3], alpha; /* from 0 to full_scale() */
} Rgba;

static inline const uint8_t *pixel_address(const Image *image, int x, int y)
{
    return (const uint8_t *)image->pixels + (size_t)y * image_row_size(image) +
           (size_t)x * image_pixel_size(image);
}

/* True only if `count` pixels from (x, y) are the same bytes in both. */
static inline bool same_bytes(const Image *a, const Image *b, int x, int y, int count)
{
    return a->channels == b->channels && a->type == b->type &&
           memcmp(pixel_address(a, x, y), pixel_address(b, x, y), (size_t)count * image_pixel_size(a)) == 0;
}

/* Where to find `count` pixels from (x, y) and a word more. The edge repeats outside the image. */
static inline const uint8_t *span_at(const Image *image, int x, int y, int count, SpanCopy *copy)
{
    y = int_clamp(y, 0, image->height - 1);
    if (x >= 0 && x + count + 3 <= image->width)
        return pixel_address(image, x, y);
    size_t size = image_pixel_size(image);
    int first = int_max(-x, 0), end = int_min(image->width - x, count);
    memcpy(copy->bytes + (size_t)first * size, pixel_address(image, x + first, y),
           (size_t)(end - first) * size);
    for (int i = 0; i < first; i++)
        memcpy(copy->bytes + (size_t)i * size, pixel_address(image, 0, y), size);
    for (int i = end; i < count; i++)
        memcpy(copy->bytes + (size_t)i * size, pixel_address(image, image->width - 1, y), size);
    memset(copy->bytes + (size_t)count * size, 0, 4);
    return copy->bytes;
}

LANE_FUNCTION Rgba load_rgba(const Image *image, const uint8_t *span, int index)
{
    int size = (int)image_pixel_size(image), channels = image->channels;
    const uint8_t *from = span + (size_t)index * (size_t)size;
    vfloat samples[4] = {0};
    if (image->type == OMBRA_U8) {
        vint word = load_pixel_words(from, size);
        UNROLLED
        for (int c = 0; c < 4; c++)
            samples[c] = v_to_float(word >> 8 * c & 255) * 257.0f;
    } else {
        for (int c = 0; c < channels; c++) {
            vint word = vi_gather(from + c * size / channels, vi_lane_numbers() * size);
            samples[c] = image->type == OMBRA_U16 ? v_to_float(word & 0xffff) : (vfloat)word;
        }
    }
    vfloat opaque = v_splat(full_scale(image));
    if (channels < 3)
        return (Rgba){{samples[0], samples[0], samples[0]}, channels == 2 ? samples[1] : opaque};
    return (Rgba){{samples[0], samples[1], samples[2]}, channels == 4 ? samples[3] : opaque};
}

/* Blue through magenta and red to yellow as `heat` goes from 0 to 1, packed as 0xBBGGRR. */
LANE_FUNCTION vint heat_color(vfloat heat)
{
    vint red = v_to_int(v_saturate(heat * 3.0f) * 255.0f);
    vint green = v_to_int(v_saturate(heat * 2.5f - 1.5f) * 255.0f);
    vint blue = v_to_int(v_saturate(v_min(0.4f + heat * 3.0f, 2.0f - heat * 3.5f)) * 255.0f);
    return red | green << 8 | blue << 16;
}
