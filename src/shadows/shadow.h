/* One shadow: the maps of one light for some casters, as this frame's camera looks them up. */
#pragma once

#include "shading/light.h"
#include "shadows/groups.h"
#include "shadows/shadow_map.h"

typedef enum MapLayout {
    LAYOUT_SINGLE,
    LAYOUT_CASCADES, /* from near the camera to far */
    LAYOUT_CUBE      /* looking along the world's +x, -x, +y, -y, +z, -z */
} MapLayout;

enum { MAX_MAPS = MAX_CASCADES };

/* The views that a shadow's maps are drawn from. */
typedef struct MapViews {
    MapLayout layout;
    int count;
    View views[MAX_MAPS];
    double ends[MAX_MAPS]; /* cascades: the distance from the camera at which each but the last ends */
} MapViews;

typedef struct PlacedMap {
    ShadowMap *map;
    Matrix from_camera; /* from the camera's eye space to the map's */
    float end;          /* of a cascade */
    float start;        /* no caster is nearer to the map's eye, along its axis */
} PlacedMap;

typedef struct Shadow {
    /* From plan_shadows(). */
    ShadowKind kind;
    const EyeLight *light;
    const Group *group; /* NULL for the whole scene */
    Casters casters;
    float alpha;     /* fade x shadow_amount */
    float time_fade; /* F; 1 until someone who knows the past changes it */

    /* From place_shadows(). */
    Rect on_screen; /* the pixels that it may fall on; if there are none it has no maps */
    ShadowFilter filter;
    MapLayout layout;
    int map_count;
    PlacedMap *maps;
    Matrix from_light;       /* a cube: from the camera's eye space to the world's axes, around the light */
    struct Volumes *volumes; /* NULL, or what opaque surfaces use in place of the maps */
} Shadow;

static inline float shadow_strength(const Shadow *shadow)
{
    return shadow->alpha * shadow->time_fade;
}
