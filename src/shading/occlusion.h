/* How much of the sky the opaque surfaces see, kept on a grid that is coarser than the picture. */
#pragma once

#include "shading/placement.h"
#include "shading/surface.h"

/* With light weighted by its cosine, over pi: `share` is the part of the sky that is hidden, 1 - v, and
 * `moment` the integral of the hidden directions. Both are 0 in the open, and both can be averaged. */
typedef struct Hidden {
    vfloat share;
    vfloat3 moment;
} Hidden;

/* A whole hemisphere's moment is 2/3 N. This leaves out the part of that which any `share` of it has, and
 * keeps how lopsided it is. That holds for nearby normals too, so it can be blurred and used under a normal
 * map. */
LANE_FUNCTION Hidden lopsided_part(Hidden hidden, vfloat3 normal)
{
    return (Hidden){hidden.share, v3_step(hidden.moment, normal, hidden.share * (-2.0f / 3))};
}

/* From the top bit down: 11 bits of the share, and 7 with a sign for each axis of the moment. */
LANE_FUNCTION vint pack_hidden(Hidden hidden)
{
    const vfloat axes[3] = {hidden.moment.x, hidden.moment.y, hidden.moment.z};
    vuint word = (vuint)v_to_int(v_round(v_saturate(hidden.share) * 2047.0f));
    UNROLLED
    for (int i = 0; i < 3; i++)
        word = word << 7 | ((vuint)v_to_int(v_round(v_clamp(axes[i] * 200.0f, -63.0f, 63.0f))) & 127);
    return (vint)word;
}

/* Leaves out the factors below, so that they can be applied once to a sum. */
LANE_FUNCTION Hidden unpack_hidden(vint word)
{
    vuint bits = (vuint)word;
    return (Hidden){
        v_to_float((vint)(bits >> 21)),
        {v_to_float((vint)(bits << 11)), v_to_float((vint)(bits << 18)), v_to_float((vint)(bits << 25))}};
}

static const float PACKED_SHARE_UNIT = 1.0f / 2047, PACKED_MOMENT_UNIT = 0x1p-25f / 200;

LANE_FUNCTION Hidden add_hidden(Hidden sum, Hidden term, vfloat weight)
{
    return (Hidden){v_fma(term.share, weight, sum.share), v3_step(sum.moment, term.moment, weight)};
}

typedef struct OcclusionCell {
    float distance; /* along the view axis */
    int32_t hidden; /* its lopsided_part(), packed */
} OcclusionCell;

/* Cell (i, j) lies at the picture's position (step i, step j): on the corner of a pixel. */
typedef struct Occlusion {
    const OcclusionCell *cells; /* row by row */
    Rect rect;                  /* the cells that are there */
    int step;
    Lens lens;
    float min_occlusion;
} Occlusion;

/* How much of the sky a point sees. */
typedef struct Openness {
    vfloat visibility; /* v' = mix(v, 1, min_occlusion) */
    vfloat diffuse;    /* v' x mix(B.N, 1, v), for the bent normal B */
    vfloat3 normal;    /* mix(B, N, v) */
} Openness;

LANE_FUNCTION Openness wide_open(const Surface *s)
{
    return (Openness){v_splat(1.0f), v_splat(1.0f), s->normal};
}

/* Fills in `open` for each vector that has a lit point. */
#define look_up_occlusion VARIANT(look_up_occlusion)
void look_up_occlusion(const Occlusion *occlusion, const Batch *batch, Openness *open);
