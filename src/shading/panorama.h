/* Equirectangular images in floats, and the filters that turn one into a SkyMap. */
#pragma once

#include "shading/sky_map.h"

typedef struct Panorama {
    float *rgb;
    int width, height;
    size_t pitch; /* floats from one row to the next */
} Panorama;

static inline float *panorama_row(const Panorama *panorama, int y)
{
    return panorama->rgb + (size_t)y * panorama->pitch;
}

/* The angle between straight up and the middle of a row. */
static inline double panorama_polar_degrees(const Panorama *panorama, int y)
{
    return 180 * (y + 0.5) / panorama->height;
}

enum { WIDEST_PANORAMA = 512, NARROWEST_PANORAMA = 32, PYRAMID_STAGES = 5 };

/* Stage n is WIDEST_PANORAMA >> n wide and half as high. Each row is there twice over, so that it can be read
 * from any longitude on without wrapping. Stages before `first` are left out. */
typedef struct Pyramid {
    Panorama stages[PYRAMID_STAGES];
    int first;
} Pyramid;

#define build_pyramid VARIANT(build_pyramid)
bool build_pyramid(Arena *arena, const Panorama *image, Pyramid *pyramid);

/* The sky as a mirror of this roughness shows it head-on, at the size of one of the pyramid's stages. */
#define blur_by_lobe VARIANT(blur_by_lobe)
bool blur_by_lobe(Arena *arena, const Pyramid *pyramid, int stage, float roughness, Panorama *blurred);

/* The panorama is no wider than WIDEST_PANORAMA. */
SkyIrradiance irradiance_of_panorama(const Panorama *panorama);
