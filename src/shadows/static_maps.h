/* Static casters look the same to a stationary or static light in every frame, so their maps are kept. */
#pragma once

#include "shadows/shadow.h"

/* A shadow's maps, before a camera looks them up. */
typedef struct MapSet {
    MapLayout layout;
    int count;
    ShadowMap *maps[MAX_MAPS];
} MapSet;

/* Half a gigabyte. A camera that roams past this many starts afresh. */
enum { MOST_KEPT_PAGES = 8192 };

/* Starts as (StaticMaps){.arena = {context}}. */
typedef struct StaticMaps {
    Arena arena;
    struct KeptMaps **of_light;
    int page_count;
} StaticMaps;

/* Maps in `arena`, ready for bins_fill(). */
bool create_maps(Arena *arena, const Pose *pose, const Shadow *shadow, const MapViews *views, MapSet *set);

/* The maps of a light's whole-scene shadow, with their bins filled, and whatever pages earlier frames drew.
 */
const MapSet *static_maps_of(StaticMaps *kept, const Pose *pose, const Shadow *shadow);

/* For when the scene has changed, or a frame has failed and may have left pages unfinished. */
void static_maps_forget(StaticMaps *kept);
