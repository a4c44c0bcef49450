/* Rendering a scene's text and reading its pixels. */
#pragma once

#include "math/vector.h"
#include "support/test.h"

/* Runs `ombra render` on the scene with these options, which must succeed. The first gives linear floats,
 * exposed and before the tone curve; the second the PNG's bytes. The image lasts as long as the test. */
ombra_image render_linear(const char *scene, const char *options);
ombra_image render_png(const char *scene, const char *options);

/* A channel as it is stored: a float, or from 0 to 255. */
double channel_at(const ombra_image *image, int x, int y, int channel);
Vec3 color_at(const ombra_image *image, int x, int y);

bool same_image(const ombra_image *a, const ombra_image *b);

/* The promise: the same floats on every instruction set that this processor has, with 1, 2 and 7 threads, and
 * in regions. Keep the scene small. */
void check_same_everywhere(const char *scene, const char *options);

#define CHECK_COLOR(actual, r, g, b, within) \
    do {                                     \
        Vec3 color_ = (actual);              \
        CHECK_NEAR(color_.x, r, within);     \
        CHECK_NEAR(color_.y, g, within);     \
        CHECK_NEAR(color_.z, b, within);     \
    } while (0)

/* JSON without the backslashes. */
#define SCENE(...) #__VA_ARGS__
