/* For tests of images: making them, decoding them on every instruction set, and damaging their files. */
#pragma once

#include "formats/image.h"
#include "support/render.h"

/* Every sample is random; floats lie in [0, 1). */
Image random_image(int width, int height, int channels, ombra_sample_type type);

/* Patches of noise, gradients and flat colour, as a render has. */
Image patchy_image(int width, int height, int channels);

/* Calls `run` with a context for each instruction set that this machine has, each with its own thread count.
 */
void with_each_isa(void (*run)(Context *context, void *data), void *data);

/* Fails the test unless the file decodes, and to the same pixels on every instruction set. */
Image decode_everywhere(Bytes file);

/* The message with which the file is refused, in a context too small for any large allocation. */
const char *refusal(Bytes file);

void check_every_cut_is_refused(Bytes file);

/* Bytes that grow in the test's arena. They start zeroed. */
void append_bytes(Bytes *bytes, const void *data, size_t size);
void append_big_endian(Bytes *bytes, uint32_t value, int size);

/* stb_image_write with its own deflate and filters, as a second encoder. */
Bytes stb_png(const Image *image);
Bytes stb_hdr(const Image *image);
