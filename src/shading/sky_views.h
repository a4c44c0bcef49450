/* What a stationary sky sees of the static objects: their depth from fixed directions all round, drawn once.
 * Any point can be looked up in them, so the occlusion does not depend on how a surface is cut into
 * triangles. */
#pragma once

#include "shading/occlusion_grid.h"

enum { DIRECTIONS_PER_PHASE = 16, SKY_DIRECTIONS = PHASES * DIRECTIONS_PER_PHASE };

/* Large things and small things have maps of their own, so that a building does not blur what stands in it.
 */
enum { SIZE_CLASSES = 2 };

typedef struct SkyView {
    View view;
    const int32_t *depths; /* a word has 16 bits for each of two tiles side by side */
} SkyView;

typedef struct SkyViews {
    Box ground; /* flat, and under all else: it needs no map. Empty if there is none. */
    int class_count;
    Vec3 directions[SKY_DIRECTIONS];
    SkyView views[SIZE_CLASSES][SKY_DIRECTIONS];
} SkyViews;

/* They live in `arena`. */
typedef const SkyViews *DrawSkyViews(Arena *arena, const Pose *pose);
DECLARE_VARIANTS(DrawSkyViews, draw_sky_views);

/* The same, as one frame's camera looks them up. */
typedef struct EyeSkyViews {
    const SkyViews *source;
    Matrix to_ground; /* from the eye's space to the world's axes, around the ground's centre */
    Float3 directions[SKY_DIRECTIONS];
    Matrix to_texels[SIZE_CLASSES][SKY_DIRECTIONS]; /* from the eye's space to x, y and depth */
} EyeSkyViews;

#define place_sky_views VARIANT(place_sky_views)
void place_sky_views(const SkyViews *views, const View *camera, EyeSkyViews *placed);

#define look_up_sky_views VARIANT(look_up_sky_views)
Hidden look_up_sky_views(const EyeSkyViews *placed, const Cells *cells);
