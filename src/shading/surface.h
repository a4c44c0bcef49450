/* What the kernels shade: batches of points on surfaces.
 *
 * A point need not be a pixel's centre. The extra samples of an edge and the layers of a blended surface are
 * only more points. Positions and directions are in the eye's space: x right, y up, and the camera at the
 * origin looking along -z. */
#pragma once

#include "raster/tile.h"
#include "shading/lobes.h"

/* What most materials hold constant. Vectors within one such material share one copy, which spares the cache.
 */
typedef struct MaterialTerms {
    vint instance;
    vfloat3 emissive;
    vfloat opacity, occlusion, roughness;
    vfloat alpha2; /* roughness^4 */
    vfloat3 f0;    /* the specular reflectance head-on, */
    vfloat f90;    /* and at a grazing angle */
    vfloat dielectric_f0,
        dielectric_f90; /* the same without the metal: what the diffuse layer does not get */
} MaterialTerms;

/* A vector of points. */
typedef struct Surface {
    vfloat3 position;
    vfloat3 view;        /* unit, towards the eye */
    vfloat3 normal;      /* unit, for shading */
    vfloat3 face_normal; /* unit, the triangle's own, on the side that is seen */
    vfloat n_v;
    vfloat3 base_color;    /* set only where something other than lighting needs it */
    vfloat3 diffuse_color; /* base colour x (1 - metallic) */
    vint traits;
    MaterialTerms *material;
} Surface;

typedef enum Trait {
    TRAIT_SURFACE = 1, /* without it the point is background, and the rest of its Surface holds anything */
    TRAIT_LIT = 2,
    TRAIT_MOVABLE = 4,
    TRAIT_SKIN = 8,
    TRAIT_SHADOW_CATCHER = 16,
    TRAIT_COAT = 256,
    TRAIT_SHEEN = 512,
    TRAIT_GLASS = 1024
} Trait;

LANE_FUNCTION vmask has_trait(const Surface *s, Trait trait)
{
    return vi_greater(s->traits & (int)trait, 0);
}

/* The light accumulator. */
typedef struct SceneColor {
    vfloat3 color;            /* C: all the light, times the pre-exposure */
    vfloat diffuse_luminance; /* A: the luminance of the diffuse light, not pre-exposed */
} SceneColor;

enum { BATCH_POINTS = PATCH_PIXELS, BATCH_VECTORS = BATCH_POINTS / LANES };

/* Few enough points to stay in the nearest caches from one pass to the next. */
typedef struct Batch {
    struct Trace *trace; /* see trace.h */
    int vector_count;
    bool has_surfaces, has_unlit, has_catchers;
    bool has_skin;    /* only skin reads the diffuse luminance, so without any it is not kept */
    bool has_tints;   /* without it, f0 and f90 are the dielectric's, and one channel serves for three */
    bool all_lit;     /* every lane is a lit surface */
    bool is_patch;    /* its points are the first of each pixel in a patch, in the tile's order */
    bool is_flat;     /* that, and they all lie in one plane */
    bool of_layers;   /* its points are not those of the depth buffer */
    Float3 low, high; /* the box around their positions */
    vfloat x[BATCH_VECTORS], y[BATCH_VECTORS]; /* in pixels from the whole image's top left */
    vint id[BATCH_VECTORS];                    /* as in raster/tile.h */
    vint samples[BATCH_VECTORS]; /* a bit for each of its pixel's samples that a point stands for */
    vmask lit[BATCH_VECTORS];    /* those with TRAIT_LIT */
    Surface surfaces[BATCH_VECTORS];
    SceneColor scene[BATCH_VECTORS];
    MaterialTerms terms[BATCH_VECTORS]; /* of the surfaces that do not share */

    bool has_lobes; /* without it, what follows is never touched */
    Coat coats[BATCH_VECTORS];
    Sheen sheens[BATCH_VECTORS];
    Glass glass[BATCH_VECTORS];
} Batch;

/* Of a patch: each lane has one of the four. */
LANE_FUNCTION vfloat3 corner_positions(const Batch *batch)
{
    const int last = PATCH_SIZE - 1,
              points[4] = {0, TILE_INDEX(last, 0), TILE_INDEX(0, last), TILE_INDEX(last, last)};
    vfloat3 corners = {0};
    UNROLLED
    for (int i = 0; i < 4; i++) {
        const vfloat3 *p = &batch->surfaces[points[i] / LANES].position;
        int lane = points[i] % LANES;
        corners = v3_select(vi_equal(vi_lane_numbers() & 3, i),
                            v3_splat((Float3){p->x[lane], p->y[lane], p->z[lane]}), corners);
    }
    return corners;
}

/* The reflectances that the specular lobe has. `tinted` is a constant for the batch's `has_tints`. */
LANE_FUNCTION vfloat3 f0_of(const MaterialTerms *terms, bool tinted)
{
    return tinted ? terms->f0 : v3_grey(terms->dielectric_f0);
}

LANE_FUNCTION vfloat f90_of(const MaterialTerms *terms, bool tinted)
{
    return tinted ? terms->f90 : terms->dielectric_f90;
}

/* For a set of samples. */
LANE_FUNCTION vfloat share_of_pixel(vint samples)
{
    static const float shares[16] = {0,     0.25f, 0.25f, 0.5f,  0.25f, 0.5f,  0.5f,  0.75f,
                                     0.25f, 0.5f,  0.5f,  0.75f, 0.5f,  0.75f, 0.75f, 1};
    return (vfloat)vi_lookup16(shares, samples);
}

static const Float3 REC_709 = {0.2126f, 0.7152f, 0.0722f};

LANE_FUNCTION vfloat luminance(vfloat3 color)
{
    return v3_dot(color, v3_splat(REC_709));
}

/* Adds light that has not been pre-exposed. The luminance is taken first. */
LANE_FUNCTION void accumulate(Batch *batch, int v, vmask where, vfloat3 diffuse, vfloat3 specular,
                              float pre_exposure)
{
    SceneColor *scene = &batch->scene[v];
    if (batch->has_skin)
        v_store_where(&scene->diffuse_luminance, where, scene->diffuse_luminance + luminance(diffuse));
    v3_store_where(&scene->color, where, v3_step(scene->color, v3_add(diffuse, specular), pre_exposure));
}
