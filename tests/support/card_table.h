/* A scene whose shadows can be worked out by hand: a card that floats over a floor, seen from straight above.
 *
 * The picture is 12.8 m square at 10 pixels a metre. The floor is white Lambert, and the sky gives it 0.25.
 * The light `l` is a sun that gives it 1 more, from 45 degrees, so a thing at height h casts its shadow h
 * further along +x. The movable `card` is 2 m square, at (-3, 3, 0): its shadow is centred on the origin. It
 * asks for a resolution of 141. */
#pragma once

#include "support/render.h"

#define SKY_LIGHT 0.25
#define FULL_LIGHT 1.25

/* The scene, changed by the sections of `changes`, which is JSON without its outer braces and with single
 * quotes. */
const char *card_table(const char *changes, ...) PRINTF_LIKE(1, 2);

/* The pixel over a world position. Its centre is within 0.05 m; exact for odd multiples of that. */
Vec3 color_over(const ombra_image *image, double x, double z);

/* Renders the scene, and returns the green over a position. */
double green_over(const char *scene, const char *options, double x, double z);

/* The `shadows` of its report, as JSON text; and the first number of that name in such a text. */
const char *shadow_report(const char *scene, const char *options);
double reported(const char *report, const char *name);
