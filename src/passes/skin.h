/* Subsurface scattering reads a pixel's neighbours, so a tile with skin in it cannot finish at once. It is
 * put aside after lighting, blurred along its rows when all tiles are lit, and taken up again when all are
 * blurred:
 *
 *     C <- base_color x mix(f C, blur(f C), subsurface.color) + (1 - f) C,    f = sat(A P / Y(C))
 *
 * Tiles without skin know nothing of this. */
#pragma once

#include "passes/frame_state.h"

/* A pixel's `surface` is the low byte of its object's number, and then the leading bits of its distance. So
 * one subtraction tells whether another pixel is of the same object and near in depth. */
enum { NOT_SKIN = -1, DISTANCE_BITS = 24, DISTANCE_MASK = (1 << DISTANCE_BITS) - 1 };

LANE_FUNCTION vint leading_bits(vfloat distance)
{
    return (vint)v_clamp(distance, 0x1p-100f, 0x1p100f) >> (31 - DISTANCE_BITS);
}

LANE_FUNCTION vfloat distance_of_surface(vint surface)
{
    return (vfloat)((surface & DISTANCE_MASK) << (31 - DISTANCE_BITS));
}

/* A row of a tile. A pixel holds the mean of its samples of one surface of skin. */
typedef struct SkinRow {
    float diffuse[3][TILE_SIZE]; /* f C; 0 where there is no skin */
    int32_t surface[TILE_SIZE];
    float across[3][TILE_SIZE]; /* after the blur along the row */
    int32_t instance[TILE_SIZE];
    char padding[CACHE_LINE]; /* so that a column is not all in one set of the cache */
} SkinRow;

typedef struct SkinTile {
    SkinRow rows[TILE_SIZE];
    uint8_t sample_counts[TILE_PIXELS]; /* in each pixel's mean, if it has extra points */
    uint64_t patches;                   /* bit TILE_INDEX / PATCH_PIXELS: it has skin */
    bool cleared;                       /* the rows of the other patches are NOT_SKIN */

    /* The points. Each lacks tint x blur(f C), where the tint is base_color x subsurface.color in 3 x 10
     * bits. */
    int end;
    float *color[3], *weight;
    int32_t *tint, *flags;
} SkinTile;

static inline bool patch_has_skin(const SkinTile *skin, int index)
{
    return skin->patches >> (index / PATCH_PIXELS) & 1;
}

/* Sets frame->skin for the frame's region. */
bool plan_skin(Frame *frame);

/* Gives the batch's skin its colour, but for the light that scatters, which it puts aside. The batch is the
 * tile's points from `first` on. */
#define split_skin VARIANT(split_skin)
void split_skin(const Frame *frame, const Tile *tile, Batch *batch, int first);

/* Returns whether the tile has skin, and so has been put aside. */
#define put_skin_aside VARIANT(put_skin_aside)
bool put_skin_aside(const Frame *frame, const Tile *tile);

#define scatter_along_rows VARIANT(scatter_along_rows)
void scatter_along_rows(const Frame *frame, Tile *tile);

/* Leaves blur(f C) in the colours of the pixels' first points, in the patches that have skin. */
#define scatter_down_columns VARIANT(scatter_down_columns)
void scatter_down_columns(const Frame *frame, Tile *tile);

/* Adds that to the points that were put aside, and makes them the tile's again. */
#define take_skin_up VARIANT(take_skin_up)
void take_skin_up(const Frame *frame, Tile *tile);
