/* A shadow map, to be looked at. */
#pragma once

#include "formats/image.h"
#include "shadows/shadow_map.h"

enum { LARGEST_MAP_PICTURE = 1024 };

typedef struct MapPicture {
    Image image;
    int pages, pages_read;
    double nearest, farthest; /* metres from the map's eye; equal if it is empty or holds opacity */
} MapPicture;

/* White is near the light, or clear. Pages that the frame never read are drawn here, and tinted blue. The map
 * is left as it is. */
bool picture_of_map(Arena *arena, const ShadowMap *map, MapPicture *picture);
