/* Reading a material's maps, for up to a batch of points on one instance. */
#pragma once

#include "shading/hit.h"
#include "shading/sampler.h"
#include "shading/surface.h"

typedef struct Hits {
    const Instance *instance;
    const Placement *placement;
    int count;
    bool on_one_triangle;
    const Map *last_read; /* the next map usually shares its footprints */
    Hit hit[BATCH_VECTORS];
    Footprint footprints[BATCH_VECTORS];
} Hits;

static inline void begin_hits(Hits *hits, const Instance *instance, const Placement *placement)
{
    hits->instance = instance;
    hits->placement = placement;
    hits->count = 0;
    hits->on_one_triangle = false;
    hits->last_read = NULL;
}

static inline bool has_map(const Hits *hits, MapKind kind)
{
    return hits->instance->material->maps[kind].texture != NULL;
}

/* A texel for each hit, or one white texel for them all where there is no map. */
typedef struct Texels {
    const Texel *first;
    ptrdiff_t step;
} Texels;

LANE_FUNCTION Texels white_texels(void)
{
    static const union {
        float numbers[4 * LANES];
        Texel texel;
    } white = {{[0 ... 4 * LANES - 1] = 1}};
    return (Texels){&white.texel, 0};
}

LANE_FUNCTION const Texel *texel_at(Texels texels, int hit)
{
    return texels.first + hit * texels.step;
}

/* 0 is red and 3 is alpha. */
LANE_FUNCTION vfloat channel_of(const Texel *texel, int channel)
{
    return v_load((const float *)texel + (ptrdiff_t)channel * LANES);
}

/* Starts the texels of the commonest maps on their way from memory, for other work to hide the wait. */
#define prefetch_maps VARIANT(prefetch_maps)
void prefetch_maps(Hits *hits);

/* The colours are multiplied by `factor`. */
#define sample_map VARIANT(sample_map)
void sample_map(Hits *hits, MapKind kind, Float3 factor, Texel texels[BATCH_VECTORS]);

LANE_FUNCTION Texels read_map(Hits *hits, MapKind kind, Texel room[BATCH_VECTORS])
{
    if (!has_map(hits, kind))
        return white_texels();
    sample_map(hits, kind, (Float3){1, 1, 1}, room);
    return (Texels){room, 1};
}

static inline bool base_color_varies(const Hits *hits)
{
    return has_map(hits, MAP_BASE_COLOR) || has_map(hits, MAP_OPACITY) || hits->instance->mesh->colors;
}

/* The base colour and the opacity: factors, maps and vertex colours together. */
#define read_base_color VARIANT(read_base_color)
void read_base_color(Hits *hits, Texel base[BATCH_VECTORS]);

/* Bends the normals of the triangles' fronts by a normal map. They come and go at any length. If they are
 * `even`, only the first is given, and stands for all. */
#define bend_normals VARIANT(bend_normals)
void bend_normals(Hits *hits, MapKind kind, bool even, vfloat3 normals[BATCH_VECTORS]);
