/* Keeps a tile's points while the diffuse light on its skin scatters. */
#include "passes/skin.h"
#include "passes/trace_points.h"

enum { FLAG_SAMPLES = 16, FLAG_AS_IS = 20 }; /* the bits at which they start, after the pixel */

static void keep_colors(const Points *points, PointRun from, KeptRun *kept)
{
    for (int i = 0; i < from.count; i += LANES)
        v3_store(kept->color, i, v3_load(points->color, from.first + i));
}

/* The points of a plain patch have no pixel or samples. */
static void keep_the_rest(const Points *points, PointRun from, KeptRun *kept)
{
    for (int i = 0, at = from.first; i < from.count; i += LANES, at += LANES) {
        vint flags = vi_select(vi_equal(vi_load(points->as_is + at), 0), 0, 1 << FLAG_AS_IS);
        if (from.first != SPARE_POINTS)
            flags |= (vi_load(points->pixel + at) & (TILE_PIXELS - 1)) | (vi_load(points->samples + at) & 15)
                                                                             << FLAG_SAMPLES;
        vi_store(kept->flags + i, flags);
        v_store(kept->weight + i, v_load(points->weight + at));
    }
}

void put_plain_patch_aside(const Frame *frame, const Tile *tile, int first)
{
    const SkinTile *skin = frame->skin.tiles[tile->number];
    PointRun spare = {SPARE_POINTS, PATCH_PIXELS};
    keep_colors(&tile->points, spare, &skin->runs[first / PATCH_PIXELS]);
    if (skin->skin_in[first / PATCH_PIXELS] != ALL_SKIN)
        keep_the_rest(&tile->points, spare, &skin->runs[first / PATCH_PIXELS]);
}

bool put_skin_aside(const Frame *frame, const Tile *tile)
{
    const SkinTile *skin = frame->skin.tiles ? frame->skin.tiles[tile->number] : NULL;
    for (int i = 0, count = skin ? tile_run_count(tile) : 0; i < count; i++) {
        PointRun run = tile_run(tile, i);
        if (is_plain_patch(tile, run))
            continue;
        keep_colors(&tile->points, run, &skin->runs[run.first / PATCH_PIXELS]);
        keep_the_rest(&tile->points, run, &skin->runs[run.first / PATCH_PIXELS]);
    }
    return skin != NULL;
}

static void restore_the_rest(const KeptRun *kept, Points *points, PointRun to)
{
    for (int i = 0, at = to.first; i < to.count; i += LANES, at += LANES) {
        vint flags = vi_load(kept->flags + i);
        v_store(points->weight + at, v_load(kept->weight + i));
        vi_store(points->pixel + at, flags & (TILE_PIXELS - 1));
        vi_store(points->samples + at, flags >> FLAG_SAMPLES & 15);
        vi_store(points->as_is + at, flags >> FLAG_AS_IS);
    }
}

/* Before, the points' colours are blur(f C), or anything where there is no tint. */
static void restore_colors(const KeptRun *kept, bool tinted, Points *points, PointRun to)
{
    for (int i = 0, at = to.first; i < to.count; i += LANES, at += LANES) {
        vfloat3 color = v3_load(kept->color, i);
        if (tinted) {
            vint tint = vi_load(kept->tint + i);
            vfloat3 blurred = v3_load(points->color, at);
            TRACE_POINTS(points, at, vi_greater(tint, 0), TERM_SKIN_BLURRED, blurred);
            color = v3_select(vi_greater(tint, 0), v3_fma(unpack_tint(tint), blurred, color), color);
        }
        v3_store(points->color, at, color);
    }
}

void take_plain_patch_up(const Frame *frame, Tile *tile, int first)
{
    const SkinTile *skin = frame->skin.tiles[tile->number];
    Points *points = &tile->points;
    PointRun spare = {SPARE_POINTS, PATCH_PIXELS};
    restore_colors(&skin->runs[first / PATCH_PIXELS], true, points, spare);
    if (skin->skin_in[first / PATCH_PIXELS] != ALL_SKIN) {
        restore_the_rest(&skin->runs[first / PATCH_PIXELS], points, spare);
        return;
    }
    for (int i = SPARE_POINTS; i < SPARE_POINTS + PATCH_PIXELS; i += LANES) {
        v_store(points->weight + i, v_splat(1.0f));
        vi_store(points->as_is + i, vi_splat(0));
    }
}

static void copy_from_first_points(Points *points, PointRun extra)
{
    for (int i = extra.first; i < extra.first + extra.count; i += LANES)
        for (int channel = 0; channel < 3; channel++)
            v_store(points->color[channel] + i,
                    (vfloat)vi_gather(points->color[channel], vi_load(points->pixel + i) * 4));
}

void take_skin_up(const Frame *frame, Tile *tile)
{
    const SkinTile *skin = frame->skin.tiles[tile->number];
    Points *points = &tile->points;
    points->end = skin->end;
    tile->plain_patches = skin->plain_patches;
    /* Backwards, since the extra points read what the first ones will overwrite. */
    for (int i = tile_run_count(tile); i-- > 0;) {
        PointRun run = tile_run(tile, i);
        if (is_plain_patch(tile, run))
            continue;
        const KeptRun *kept = &skin->runs[run.first / PATCH_PIXELS];
        bool tinted = skin->skin_in[run.first / PATCH_PIXELS] != NO_SKIN;
        restore_the_rest(kept, points, run);
        if (tinted && run.first >= TILE_PIXELS)
            copy_from_first_points(points, run);
        restore_colors(kept, tinted, points, run);
    }
}
