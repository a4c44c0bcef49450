/* Bounds on the texels in a rectangle of a shadow map, for a filter that would otherwise tap them. */
#pragma once

#include "shadows/slab.h"

/* No texel of the pages under the rectangle has a greater depth. */
#define highest_in_pages VARIANT(highest_in_pages)
float highest_in_pages(ShadowMap *map, PageDrawer *drawer, Rect texels);

/* Finds `low` and `high`. Where no filter reads, nothing is drawn. */
#define fit_slab VARIANT(fit_slab)
void fit_slab(Slab *slab, ShadowMap *map, PageDrawer *drawer);

typedef struct HeightRange {
    vfloat least, greatest;
} HeightRange;

/* How far a receiver's plane lies above one with the slab's slopes through a depth of 0 at its first texel,
 * within `reach` texels of the receiver each way. */
LANE_FUNCTION HeightRange plane_in_slab(const Slab *slab, const Receiver *r, float reach)
{
    float x0 = (float)slab->texels.x0 + 0.5f, y0 = (float)slab->texels.y0 + 0.5f;
    vfloat own = v_fma(x0 - r->x, slab->slope_x, v_fma(y0 - r->y, slab->slope_y, r->depth));
    vfloat tilt = v_abs(r->slope_x - slab->slope_x) + v_abs(r->slope_y - slab->slope_y);
    vfloat rounding = v_fma(v_abs(r->depth), 1e-6f, 0.02f * (fabsf(slab->slope_x) + fabsf(slab->slope_y)));
    vfloat doubt = v_fma(tilt, reach, rounding);
    return (HeightRange){own - doubt, own + doubt};
}

/* How far the slab's texels may rise above that plane. */
LANE_FUNCTION HeightRange heights_in_slab(const Slab *slab, const Receiver *r, float reach)
{
    HeightRange plane = plane_in_slab(slab, r, reach);
    return (HeightRange){slab->low - plane.greatest, slab->high - plane.least};
}

enum { SILHOUETTE_WIDTH = 32, SILHOUETTE_HEIGHT = 64 };

/* Sets bit i of rows[j] if the texel (x0 + i, y0 + j) lies above the slab, and clears it if it lies below.
 * False if any lies within it, or the slab is too large or not all in the map. */
#define trace_silhouette VARIANT(trace_silhouette)
bool trace_silhouette(const Slab *slab, ShadowMap *map, PageDrawer *drawer, uint32_t rows[SILHOUETTE_HEIGHT]);
