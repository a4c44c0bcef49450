/* A stage for planes that face up: 64x64 pixels at 16 a metre, with the origin in the middle and +x to the
 * right. Under its sun, straight overhead, a matte plane shows its base colour. */
#pragma once

#include "support/render.h"

#define FROM_ABOVE                                                                                         \
    "\"camera\": {\"position\": [0, 10, 0], \"target\": [0, 0, 0], \"up\": [0, 0, -1], \"ortho_height\": " \
    "4},"                                                                                                  \
    "\"output\": {\"size\": [64, 64], \"background\": [0, 0, 1]},"                                         \
    "\"lights\": {\"sun\": {\"type\": \"directional\", \"intensity\": 3.14159265}},"

static inline const char *with(const char *options, const char *more)
{
    return arena_print(test_arena(), "%s %s", options, more);
}
