/* A light as the camera sees it, in the floats that kernels use. */
#pragma once

#include "raster/view.h"

typedef struct EyeLight {
    const Light *source;
    LightType type;
    Float3 position, direction; /* in the eye's space */
    Float3 color;               /* times the intensity */
    float per_radius2;          /* 0 if it is unbounded */
    float cone_scale, cone_offset;
    float outer_cosine, outer_sine;
    Rect on_screen; /* the pixels that it can reach */
} EyeLight;

EyeLight eye_light_of(const Light *light, const View *camera);
