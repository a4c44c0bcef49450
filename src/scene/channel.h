/* One keyed property of a model's node (glTF 2.0, appendix C). */
#pragma once

#include <stdint.h>

#include "math/trs.h"

typedef enum ChannelPath { PATH_TRANSLATION, PATH_ROTATION, PATH_SCALE, PATH_WEIGHTS } ChannelPath;
typedef enum Interpolation { INTERPOLATE_LINEAR, INTERPOLATE_STEP, INTERPOLATE_CUBIC } Interpolation;

typedef struct Channel {
    uint32_t node;
    ChannelPath path;
    Interpolation interpolation;
    uint32_t key_count, width; /* both at least 1 */
    const float *times;        /* none before the one it follows */
    const float *values;       /* `width` a key; for a cubic, the slope in, the value and the slope out */
} Channel;

/* Writes `width` numbers. The first and last keys are held. */
void channel_sample(const Channel *channel, double time, double *value);
