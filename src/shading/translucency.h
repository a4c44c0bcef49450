/* How much light passes through a blended or transmissive surface. */
#pragma once

#include "shading/maps.h"

/* The inside of glass. */
typedef struct Volume {
    vfloat transmission;
    vfloat thickness; /* in metres */
    vfloat3 passed;   /* the share of light that crosses it */
} Volume;

#define read_volume VARIANT(read_volume)
void read_volume(Hits *hits, Volume volumes[BATCH_VECTORS]);

/* The share of a light that one face takes from what lies behind it. */
#define read_light_stopped VARIANT(read_light_stopped)
void read_light_stopped(Hits *hits, vfloat stopped[BATCH_VECTORS]);

/* Whether it is the same all over. Then reading it needs a count of hits, but no hits. */
static inline bool stops_light_evenly(const Hits *hits)
{
    bool glass_maps = has_map(hits, MAP_TRANSMISSION) || has_map(hits, MAP_THICKNESS) ||
                      has_map(hits, MAP_METALLIC_ROUGHNESS);
    return !hits->instance->mesh->colors && !has_map(hits, MAP_BASE_COLOR) && !has_map(hits, MAP_OPACITY) &&
           !(material_is_glass(hits->instance->material) && glass_maps);
}
