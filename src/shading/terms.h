/* The numbers that kernels can be asked for, and who asks. Kernels hand them over with trace.h. */
#pragma once

#include "raster/view.h"

typedef enum Term {
    /* A Surface. Every point has traits. */
    TERM_TRAITS,
    TERM_INSTANCE,
    TERM_POSITION,
    TERM_NORMAL,
    TERM_BASE_COLOR,
    TERM_DIFFUSE_COLOR,
    TERM_F0,
    TERM_ROUGHNESS,
    TERM_EMISSIVE,
    TERM_OPACITY,
    /* Of an EyeLight. */
    TERM_ATTENUATION,
    TERM_N_DOT_L,
    TERM_PASSED,
    TERM_ILLUMINANCE,
    TERM_LIGHT_DIFFUSE,
    TERM_LIGHT_SPECULAR,
    TERM_LIGHT_LOBES,
    /* Of a Shadow, and the last of a PlacedMap. */
    TERM_LIT_FRACTION,
    TERM_SHADOW_FALLOFF,
    TERM_SHADOW_FACTOR,
    TERM_MAP_WEIGHT,

    TERM_SKY_VISIBILITY,
    TERM_SKY_NORMAL,
    TERM_SKY_IRRADIANCE,
    TERM_SKY_DIFFUSE,
    TERM_SKY_SPECULAR,
    TERM_SKY_LUMINANCE,
    TERM_SKY_ADDED_LUMINANCE,
    TERM_TRANSMITTED,
    TERM_BACKGROUND_THROUGH,
    TERM_CAUGHT,
    TERM_DIFFUSE_SHARE,
    TERM_SKIN_DIFFUSE,
    TERM_SKIN_SPECULAR,
    TERM_SKIN_BLURRED,
    /* A SceneColor: C, and then A. */
    TERM_AFTER_EMISSION,
    TERM_AFTER_STATIONARY_SKY,
    TERM_AFTER_LIGHTS,
    TERM_AFTER_MOVABLE_SKY,
    TERM_AFTER_MODULATED_SHADOWS,
    TERM_AFTER_TRANSMISSION,
    /* An opaque point's colour, before layers are laid over it. */
    TERM_FINISHED,
    /* Of the points that are resolved. Where there are layers, these are mixtures of those above. */
    TERM_RESOLVED_COLOR,
    TERM_RESOLVED_WEIGHT,
    TERM_EXPOSURE,
    TERM_EXPOSED,
    TERM_TONE_MAPPED,
    TERM_COUNT
} Term;

_Static_assert(TERM_COUNT <= 64, "Trace.terms has a bit for each");

/* One term at one point. */
typedef struct Traced {
    Term term;
    const void *subject; /* the light, shadow or map that it is of; else NULL */
    int x, y, samples;   /* these tell an opaque point from every other */
    bool layer;
    int32_t id; /* as in raster/tile.h; NO_SURFACE once the point has left its batch */
    int count;
    float values[4];
} Traced;

struct Frame;

typedef struct Trace {
    Rect area;      /* the pixels to tell of, */
    uint64_t terms; /* and a bit for each term */
    /* Once, before any term. `frame` lasts for the call, and what it points to, but for its pose, until the
     * next frame. */
    bool (*begin)(struct Trace *trace, const struct Frame *frame);
    /* From any thread, but never from two at once for one tile. */
    void (*take)(struct Trace *trace, const Traced *traced);
} Trace;
