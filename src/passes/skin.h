/* Subsurface scattering reads a pixel's neighbours, so a tile with skin in it cannot finish at once. It is
 * put aside after lighting, blurred along its rows when all tiles are lit, and taken up again when all are
 * blurred:
 *
 *     C <- base_color x mix(f C, blur(f C), subsurface.color) + (1 - f) C,    f = sat(A P / Y(C))
 *
 * Tiles without skin know nothing of this. What is put aside goes through main memory, so it is kept small.
 */
#pragma once

#include "base/jobs.h"
#include "passes/frame_state.h"
#include "shading/packed_color.h"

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

/* The light that scatters, in a patch, row by row. A pixel holds the mean of its samples of one surface of
 * skin. */
typedef struct SkinPatch {
    _Alignas(CACHE_LINE) int32_t surface[PATCH_PIXELS];
    int32_t light[2][PATCH_PIXELS];  /* f C, packed; the blur along the rows replaces it */
    int32_t instances[PATCH_PIXELS]; /* untouched, unless the patch has SEVERAL_INSTANCES */
} SkinPatch;

enum { SEVERAL_INSTANCES = -1 };

LANE_FUNCTION vfloat3 load_light(const SkinPatch *patch, int i)
{
    return unpack_color((vint[2]){vi_load(patch->light[0] + i), vi_load(patch->light[1] + i)});
}

LANE_FUNCTION void store_light(SkinPatch *patch, int i, vfloat3 light)
{
    vint words[2];
    pack_color(light, words);
    vi_store(patch->light[0] + i, words[0]);
    vi_store(patch->light[1] + i, words[1]);
}

/* A run of points. Each lacks tint x blur(f C), where the tint is base_color x subsurface.color. */
typedef struct KeptRun {
    _Alignas(CACHE_LINE) float color[3][PATCH_PIXELS];
    int32_t tint[PATCH_PIXELS];
    float weight[PATCH_PIXELS]; /* these two are untouched in a plain patch of ALL_SKIN */
    int32_t flags[PATCH_PIXELS];
} KeptRun;

/* 3 x 10 bits, rounded down. What that takes from the scattered light stays with the light that is not. */
LANE_FUNCTION vint pack_tint(vfloat3 tint)
{
    return v_to_int(v_saturate(tint.x) * 1023.0f) | v_to_int(v_saturate(tint.y) * 1023.0f) << 10 |
           v_to_int(v_saturate(tint.z) * 1023.0f) << 20;
}

LANE_FUNCTION vfloat3 unpack_tint(vint word)
{
    vfloat3 steps = {v_to_float(word & 1023), v_to_float(word >> 10 & 1023), v_to_float(word >> 20)};
    return v3_scale(steps, 1.0f / 1023);
}

enum { NO_SKIN, SOME_SKIN, ALL_SKIN };
enum { PATCHES_A_SIDE = TILE_SIZE / PATCH_SIZE, PATCHES_A_TILE = TILE_PIXELS / PATCH_PIXELS };

/* Patches and runs are numbered by their first point / PATCH_PIXELS. */
typedef struct SkinTile {
    uint64_t
        skin_patches; /* a bit for each patch with skin in any sample; the other `patches` are untouched */
    uint64_t plain_patches; /* these two are the Tile's */
    int end;
    int32_t instances[PATCHES_A_TILE];             /* of each patch's skin */
    uint8_t skin_in[MAX_SAMPLES * PATCHES_A_TILE]; /* each run; with NO_SKIN it has no tint yet */
    KeptRun *runs;
    uint8_t *sample_counts; /* in each pixel's mean, if the tile has extra points */
    SkinPatch *patches;
} SkinTile;

static inline bool patch_has_skin(const SkinTile *skin, int patch)
{
    return skin && skin->skin_patches >> patch & 1;
}

/* The processor cannot foresee these reads and writes, so loops ask for their next patch as they go. */
LANE_FUNCTION void prefetch_skin(const SkinPatch *patch, int i)
{
    __builtin_prefetch(patch->surface + i);
    __builtin_prefetch(patch->light[0] + i);
    __builtin_prefetch(patch->light[1] + i);
}

LANE_FUNCTION void prefetch_run(const KeptRun *run, int i)
{
    UNROLLED
    for (int channel = 0; channel < 3; channel++)
        __builtin_prefetch(run->color[channel] + i);
    __builtin_prefetch(run->tint + i);
}

/* Sets frame->skin for the frame's region. */
bool plan_skin(Frame *frame);

/* ---- While a tile is lit ---- */

/* Gives the batch's skin its colour, but for the light that scatters, which it puts aside. The batch is the
 * tile's points from `first` on. Returns whether it has skin. */
#define split_skin VARIANT(split_skin)
bool split_skin(const Frame *frame, const Tile *tile, Batch *batch, int first);

/* For a plain patch with skin, whose points were stored at SPARE_POINTS. */
#define put_plain_patch_aside VARIANT(put_plain_patch_aside)
void put_plain_patch_aside(const Frame *frame, const Tile *tile, int first);

/* The rest. Returns whether the tile has skin, and so has been put aside. */
#define put_skin_aside VARIANT(put_skin_aside)
bool put_skin_aside(const Frame *frame, const Tile *tile);

/* ---- When all are lit ---- */

/* Takes the frame, and the number of a row of patches in frame->skin.area. */
DECLARE_VARIANTS(Job, scatter_along_rows);

/* ---- When all rows are blurred ---- */

/* Leaves blur(f C) in the colours of the pixels' first points, in the patches that have skin. That of a plain
 * patch goes to SPARE_POINTS, and from there to `finish_plain_patch`. */
typedef void FinishPatch(const Frame *frame, Tile *tile, int first);
#define scatter_down_columns VARIANT(scatter_down_columns)
void scatter_down_columns(const Frame *frame, Tile *tile, FinishPatch *finish_plain_patch);

/* These add that to the points that were put aside, and return them to where they came from. */
#define take_plain_patch_up VARIANT(take_plain_patch_up)
void take_plain_patch_up(const Frame *frame, Tile *tile, int first);

#define take_skin_up VARIANT(take_skin_up)
void take_skin_up(const Frame *frame, Tile *tile);
