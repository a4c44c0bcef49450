/* One shadow: the maps of one light for some casters, as this frame's camera looks them up. */
#pragma once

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
} PlacedMap;

typedef struct Shadow {
    const Light *light;
    ShadowFilter filter;
    float alpha; /* it scales its light by mix(1, lit fraction, alpha) */
    MapLayout layout;
    int map_count;
    PlacedMap *maps;
    Matrix from_light; /* a cube: from the camera's eye space to the world's axes, around the light */
} Shadow;
