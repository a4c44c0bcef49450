/* Traced terms, gathered into whole images. Only the opaque points go in, each by its share of the pixel. */
#pragma once

#include "tools/pixel_trace.h"

/* A tile's rows of each channel. */
typedef struct PlaneTile {
    _Alignas(CACHE_LINE) float channels[3][TILE_PIXELS];
} PlaneTile;

/* An entry is NULL while its tile is all zeros, so a plane costs memory only where something happens. */
typedef PlaneTile **Plane;

typedef enum PlaneName {
    /* Those of the terms that are shown as they are have the term's number. */
    PLANE_DEPTH = TERM_COUNT, /* of the first sample */
    PLANE_TRIANGLES,
    PLANE_MATERIALS,
    PLANE_POINTS, /* counts, like the next */
    PLANE_LAYERS,
    PLANE_DIFFUSE,
    PLANE_SPECULAR,
    PLANE_CASCADES,
    PLANE_MASKS
} PlaneName;

enum { MOST_MASKS = 48 };

/* A mask holds the lit fraction less this, which is what shows where the shadow was not looked up. */
static const Float3 NOT_LOOKED_UP = {0.27f, 0.36f, 0.55f};

typedef struct Planes {
    FrameTrace base;
    Arena *arena;
    Plane all[PLANE_MASKS + MOST_MASKS];
    int *mask_of_shadow; /* its plane, or 0 */
    int mask_count;
    const Shadow *cascaded;     /* the one that PLANE_CASCADES shows, or NULL */
    uint32_t *material_numbers; /* for each instance: the same for materials of one name */
} Planes;

bool trace_planes(Arena *arena, ombra_scene *scene, double time, Planes *planes);

/* The number of tiles in each. */
static inline size_t plane_size(const Planes *planes)
{
    return (size_t)planes->base.frame.opaque.columns * (size_t)planes->base.frame.opaque.rows;
}

bool plane_is_empty(const Planes *planes, int name);

/* How a plane becomes bytes: the tone curve of offset + scale x its value. */
typedef struct Developer {
    Float3 offset;
    float scale;
    Tonemap tonemap;
    bool srgb;
} Developer;

/* Writes a tile's part of an RGB image. `tile` may be NULL. */
typedef void DevelopTile(const Developer *developer, const PlaneTile *tile, Rect rect, const Image *image);
DECLARE_VARIANTS(DevelopTile, develop_tile);
