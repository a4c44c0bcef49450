/* Splits the light on skin into diffuse and specular, and keeps a tile's points while the diffuse part
 * scatters. */
#include "passes/skin.h"
#include "passes/trace_points.h"

/* A batch's points, as they go into the rows. */
typedef struct Scattering {
    _Alignas(CACHE_LINE) float diffuse[3][BATCH_POINTS];
    float radius[BATCH_POINTS];
    int32_t surface[BATCH_POINTS], instance[BATCH_POINTS];
} Scattering;

/* f. A is not pre-exposed and C is, so A gets its one factor of P here. */
LANE_FUNCTION vfloat diffuse_fraction(SceneColor scene, float pre_exposure)
{
    vfloat all = luminance(scene.color);
    return v_select(v_greater(all, 0.0f), v_saturate(scene.diffuse_luminance * pre_exposure / all), 0.0f);
}

/* Rounds down. What that takes from the scattered light stays with the light that is not scattered. */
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

/* Returns the tint. */
LANE_FUNCTION vint split_vector(const Frame *frame, Batch *batch, int v, Scattering *out)
{
    const Surface *s = &batch->surfaces[v];
    vmask skin = has_trait(s, TRAIT_SKIN);
    vfloat3 strength = {0}, diffuse = {0};
    vint surface = vi_splat(NOT_SKIN), tint = {0};
    vfloat radius = {0};
    for (vmask left = skin; v_any(left);) {
        int32_t index = s->material->instance[v_first(left)];
        const Instance *instance = &frame->pose->instances[index];
        vmask lanes = left & vi_equal(s->material->instance, index);
        vint word = leading_bits(-s->position.z) | (int32_t)(instance->object << DISTANCE_BITS);
        strength = v3_select(lanes, v3_splat(instance->material->subsurface.color), strength);
        radius = v_select(lanes, instance->material->subsurface.radius, radius);
        surface = vi_select(lanes, word, surface);
        left &= v_not(lanes);
    }
    if (v_any(skin)) {
        vfloat3 color = v3_min(batch->scene[v].color, v3_grey(v_splat(1e30f)));
        vfloat fraction = diffuse_fraction(batch->scene[v], frame->pre_exposure);
        diffuse = v3_select(skin, v3_scale(color, fraction), diffuse);
        TRACE(batch, v, skin, TERM_DIFFUSE_SHARE, fraction);
        TRACE(batch, v, skin, TERM_SKIN_DIFFUSE, diffuse);
        TRACE(batch, v, skin, TERM_SKIN_SPECULAR, v3_sub(color, diffuse));
        tint = vi_select(skin, pack_tint(v3_mul(s->base_color, strength)), 0);
        color = v3_fma(v3_sub(s->base_color, unpack_tint(tint)), diffuse, v3_sub(color, diffuse));
        batch->scene[v].color = v3_select(skin, color, batch->scene[v].color);
    }
    int i = v * LANES;
    v3_store(out->diffuse, i, diffuse);
    vi_store(out->surface + i, surface);
    v_store(out->radius + i, radius);
    vi_store(out->instance + i, s->material->instance);
    return tint;
}

/* ---- Into the rows ---- */

static void patch_to_rows(const void *blocks, void *rows)
{
    for (ptrdiff_t y = 0; y < PATCH_SIZE; y += BLOCK_SIZE)
        vi_transpose_blocks((const int32_t *)blocks + y * PATCH_SIZE,
                            (char *)rows + y * (ptrdiff_t)sizeof(SkinRow), sizeof(SkinRow));
}

static void add_patch(SkinTile *skin, const Scattering *points, int first)
{
    SkinRow *row = &skin->rows[TILE_Y(first)];
    int x = TILE_X(first);
    for (int channel = 0; channel < 3; channel++)
        patch_to_rows(points->diffuse[channel], &row->diffuse[channel][x]);
    patch_to_rows(points->surface, &row->surface[x]);
    patch_to_rows(points->instance, &row->instance[x]);
    skin->patches |= (uint64_t)1 << (first / PATCH_PIXELS);
}

static void clear_other_patches(SkinTile *skin)
{
    for (int first = 0; first < TILE_PIXELS && !skin->cleared; first += PATCH_PIXELS) {
        for (int i = 0; i < PATCH_PIXELS && !patch_has_skin(skin, first); i += LANES) {
            SkinRow *row = &skin->rows[TILE_Y(first) + i / PATCH_SIZE];
            v3_store(row->diffuse, TILE_X(first) + i % PATCH_SIZE, (vfloat3){0});
            vi_store(row->surface + TILE_X(first) + i % PATCH_SIZE, vi_splat(NOT_SKIN));
        }
    }
    skin->cleared = true;
}

static inline int count_samples(int32_t samples)
{
    return (samples & 1) + (samples >> 1 & 1) + (samples >> 2 & 1) + (samples >> 3 & 1);
}

static inline bool same_surface(int32_t a, int32_t b, float radius)
{
    float gap = distance_of_surface(vi_splat(a))[0] - distance_of_surface(vi_splat(b))[0];
    return (a & ~DISTANCE_MASK) == (b & ~DISTANCE_MASK) && fabsf(gap) <= radius;
}

/* Returns false if the pixel already holds other skin. */
static bool join_pixel(SkinTile *skin, const Points *points, int point, const Scattering *from, int i)
{
    int pixel = points->pixel[point], x = TILE_X(pixel), count = count_samples(points->samples[point]),
        before = 0;
    SkinRow *row = &skin->rows[TILE_Y(pixel)];
    if (row->surface[x] == NOT_SKIN) {
        row->surface[x] = from->surface[i];
        row->instance[x] = from->instance[i];
        skin->patches |= (uint64_t)1 << (pixel / PATCH_PIXELS);
    } else if (same_surface(row->surface[x], from->surface[i], from->radius[i])) {
        before =
            skin->sample_counts[pixel] ? skin->sample_counts[pixel] : count_samples(points->samples[pixel]);
    } else {
        return false;
    }
    skin->sample_counts[pixel] = (uint8_t)(before + count);
    float share = (float)count / (float)(before + count);
    for (int channel = 0; channel < 3; channel++)
        row->diffuse[channel][x] += (from->diffuse[channel][i] - row->diffuse[channel][x]) * share;
    return true;
}

/* A point that cannot join its pixel keeps its light unscattered. Returns what is left of the tint. */
static vint add_extra_points(SkinTile *skin, const Points *points, int first, const Scattering *from,
                             Batch *batch, int v, vint tint)
{
    int i = v * LANES, alone = 0;
    FOR_EACH_BIT (lane, v_bits(has_trait(&batch->surfaces[v], TRAIT_SKIN)))
        alone |= !join_pixel(skin, points, first + i + (int)lane, from, i + (int)lane) << lane;
    vmask lanes = vi_greater(vi_splat(alone) >> vi_lane_numbers() & 1, 0);
    vfloat3 *color = &batch->scene[v].color;
    *color = v3_select(lanes, v3_fma(unpack_tint(tint), v3_load(from->diffuse, i), *color), *color);
    return vi_select(lanes, 0, tint);
}

static SkinTile *new_skin_tile(Arena *arena, int end)
{
    size_t room = groups_of(MAX_LANES, (size_t)end) * MAX_LANES + MAX_LANES;
    SkinTile *skin = ARENA_RAW(arena, SkinTile, 1);
    float *floats = ARENA_RAW(arena, float, 4 * room);
    int32_t *words = ARENA_RAW(arena, int32_t, 2 * room);
    if (!skin || !floats || !words)
        return NULL;
    skin->patches = 0;
    skin->cleared = false;
    skin->end = end;
    for (size_t channel = 0; channel < 3; channel++)
        skin->color[channel] = floats + channel * room;
    skin->weight = floats + 3 * room;
    skin->flags = words;
    skin->tint = memset(words + room, 0, room * sizeof *words);
    if (end > TILE_PIXELS)
        memset(skin->sample_counts, 0, sizeof skin->sample_counts);
    return skin;
}

void split_skin(const Frame *frame, const Tile *tile, Batch *batch, int first)
{
    vint traits = {0};
    for (int v = 0; v < batch->vector_count; v++)
        traits |= batch->surfaces[v].traits;
    if (!v_any(vi_greater(traits & TRAIT_SKIN, 0)))
        return;
    SkinTile *skin = frame->skin.tiles[tile->number];
    if (!skin && !(skin = frame->skin.tiles[tile->number] = new_skin_tile(frame->arena, tile->points.end)))
        return; /* the frame has failed */
    bool extra = first >= TILE_PIXELS;
    if (extra)
        clear_other_patches(skin);
    Scattering scattering;
    for (int v = 0, i = first; v < batch->vector_count; v++, i += LANES) {
        vint tint = split_vector(frame, batch, v, &scattering);
        vi_store(skin->tint + i,
                 extra ? add_extra_points(skin, &tile->points, first, &scattering, batch, v, tint) : tint);
    }
    if (!extra)
        add_patch(skin, &scattering, first);
}

/* ---- The points ---- */

enum { FLAG_SAMPLES = 16, FLAG_AS_IS = 20 }; /* the bits at which they start, after the pixel */

bool put_skin_aside(const Frame *frame, const Tile *tile)
{
    SkinTile *skin = frame->skin.tiles ? frame->skin.tiles[tile->number] : NULL;
    if (!skin)
        return false;
    clear_other_patches(skin);
    const Points *points = &tile->points;
    for (int run = 0, run_count = tile_run_count(tile); run < run_count; run++) {
        PointRun r = tile_run(tile, run);
        for (int i = r.first; i < r.first + r.count; i += LANES) {
            v3_store(skin->color, i, v3_load(points->color, i));
            v_store(skin->weight + i, v_load(points->weight + i));
            vi_store(skin->flags + i,
                     (vi_load(points->pixel + i) & (TILE_PIXELS - 1)) |
                         (vi_load(points->samples + i) & 15) << FLAG_SAMPLES |
                         vi_select(vi_equal(vi_load(points->as_is + i), 0), 0, 1 << FLAG_AS_IS));
        }
    }
    return true;
}

void take_skin_up(const Frame *frame, Tile *tile)
{
    const SkinTile *skin = frame->skin.tiles[tile->number];
    Points *points = &tile->points;
    points->end = skin->end;
    /* Backwards, since the extra points read what the first ones will overwrite. */
    for (int run = tile_run_count(tile); run-- > 0;) {
        PointRun r = tile_run(tile, run);
        for (int i = r.first; i < r.first + r.count; i += LANES) {
            vint flags = vi_load(skin->flags + i), pixel = flags & (TILE_PIXELS - 1);
            vint tint = vi_load(skin->tint + i);
            vfloat3 color = v3_load(skin->color, i), blurred = v3_load(points->color, i);
            if (i >= TILE_PIXELS)
                blurred = (vfloat3){(vfloat)vi_gather(points->color[0], pixel * 4),
                                    (vfloat)vi_gather(points->color[1], pixel * 4),
                                    (vfloat)vi_gather(points->color[2], pixel * 4)};
            v3_store(points->color, i,
                     v3_select(vi_greater(tint, 0), v3_fma(unpack_tint(tint), blurred, color), color));
            v_store(points->weight + i, v_load(skin->weight + i));
            vi_store(points->pixel + i, pixel);
            vi_store(points->samples + i, flags >> FLAG_SAMPLES & 15);
            vi_store(points->as_is + i, flags >> FLAG_AS_IS);
            TRACE_POINTS(points, i, vi_greater(tint, 0), TERM_SKIN_BLURRED, blurred);
        }
    }
}
