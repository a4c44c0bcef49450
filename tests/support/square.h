/* A textured square that fills the picture, for tests of sampling. */
#pragma once

#include "support/render.h"

/* Writes square.glb: from -1 to 1 in XY, facing +Z, with uv (0, 0) at its top left. `tangent` is four floats
 * or NULL. Texture 0 is map.png. `sampler` and `material` are JSON members, with ' in place of ". */
void write_square(const float *tangent, const char *sampler, const char *material);

void write_map(int width, int height, int channels, const uint8_t *bytes);

/* The object `square`, seen head-on in 32x32 pixels without anti-aliasing, under a black sky. */
extern const char SQUARE_SCENE[];

#define WITH_COLOR_MAP "'pbrMetallicRoughness': {'metallicFactor': 0, 'baseColorTexture': {'index': 0}}"
#define CLAMPED "'wrapS': 33071, 'wrapT': 33071"
