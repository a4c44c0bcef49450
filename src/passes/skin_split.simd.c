/* Splits the light on skin into diffuse and specular, and sets the diffuse part out in rows for scattering.
 */
#include "passes/skin.h"
#include "passes/trace_points.h"

/* A batch's points, as they go into a SkinPatch. */
typedef struct Scattering {
    _Alignas(CACHE_LINE) int32_t surface[BATCH_POINTS], light[2][BATCH_POINTS], instances[BATCH_POINTS];
    int32_t instance; /* of all its skin, or SEVERAL_INSTANCES */
} Scattering;

/* f. A is not pre-exposed and C is, so A gets its one factor of P here. */
LANE_FUNCTION vfloat diffuse_fraction(SceneColor scene, float pre_exposure)
{
    vfloat all = luminance(scene.color);
    return v_select(v_greater(all, 0.0f), v_saturate(scene.diffuse_luminance * pre_exposure / all), 0.0f);
}

/* The instance of the batch's first point of skin, or SEVERAL_INSTANCES if any other differs. */
static int32_t instance_of_skin(const Batch *batch)
{
    const Surface *s = batch->surfaces, *end = s + batch->vector_count;
    while (!v_any(has_trait(s, TRAIT_SKIN)))
        s++;
    int32_t first = s->material->instance[v_first(has_trait(s, TRAIT_SKIN))];
    vint unlike = {0};
    for (; s < end; s++)
        unlike |= vi_select(has_trait(s, TRAIT_SKIN), s->material->instance ^ first, 0);
    return v_all(vi_equal(unlike, 0)) ? first : SEVERAL_INSTANCES;
}

typedef struct SkinTerms {
    vfloat3 strength;
    vint object;
} SkinTerms;

LANE_FUNCTION SkinTerms terms_of_instance(const Frame *frame, int32_t index)
{
    const Instance *instance = &frame->pose->instances[index];
    return (SkinTerms){v3_splat(instance->material->subsurface.color),
                       vi_splat((int32_t)(instance->object << DISTANCE_BITS))};
}

LANE_FUNCTION SkinTerms terms_of_points(const Frame *frame, const Surface *s)
{
    SkinTerms all = {0};
    for (vmask left = has_trait(s, TRAIT_SKIN); v_any(left);) {
        int32_t index = s->material->instance[v_first(left)];
        vmask lanes = vi_equal(s->material->instance, index);
        SkinTerms one = terms_of_instance(frame, index);
        all = (SkinTerms){v3_select(lanes, one.strength, all.strength),
                          vi_select(lanes, one.object, all.object)};
        left &= v_not(lanes);
    }
    return all;
}

/* Takes out just the light that it packs, so even light comes back as it was. Returns the tint. */
LANE_FUNCTION vint split_vector(const Frame *frame, Batch *batch, int v, SkinTerms terms, Scattering *out)
{
    const Surface *s = &batch->surfaces[v];
    vmask skin = has_trait(s, TRAIT_SKIN);
    vfloat3 color = v3_min(batch->scene[v].color, v3_grey(v_splat(1e30f)));
    vfloat fraction = diffuse_fraction(batch->scene[v], frame->pre_exposure);
    vfloat3 diffuse = v3_select(skin, v3_scale(color, fraction), (vfloat3){0}),
            specular = v3_sub(color, diffuse);
    TRACE(batch, v, skin, TERM_DIFFUSE_SHARE, fraction);
    TRACE(batch, v, skin, TERM_SKIN_DIFFUSE, diffuse);
    TRACE(batch, v, skin, TERM_SKIN_SPECULAR, specular);

    vint tint = vi_select(skin, pack_tint(v3_mul(s->base_color, terms.strength)), 0), light[2];
    pack_color(diffuse, light);
    color = v3_sub(v3_fma(s->base_color, diffuse, specular), v3_mul(unpack_tint(tint), unpack_color(light)));
    batch->scene[v].color = v3_select(skin, color, batch->scene[v].color);

    int i = v * LANES;
    vi_store(out->surface + i, vi_select(skin, leading_bits(-s->position.z) | terms.object, NOT_SKIN));
    vi_store(out->light[0] + i, light[0]);
    vi_store(out->light[1] + i, light[1]);
    vi_store(out->instances + i, s->material->instance);
    return tint;
}

/* ---- The pixels' first points ---- */

static void blocks_to_rows(const int32_t *blocks, int32_t *rows)
{
    UNROLLED
    for (int i = 0; i < PATCH_PIXELS; i += BLOCK_SIZE * PATCH_SIZE)
        vi_transpose_blocks(blocks + i, rows + i, PATCH_SIZE * sizeof *rows);
}

static void add_patch(SkinTile *skin, int number, const Scattering *from)
{
    SkinPatch *patch = &skin->patches[number];
    blocks_to_rows(from->surface, patch->surface);
    blocks_to_rows(from->light[0], patch->light[0]);
    blocks_to_rows(from->light[1], patch->light[1]);
    if (from->instance == SEVERAL_INSTANCES)
        blocks_to_rows(from->instances, patch->instances);
    skin->instances[number] = from->instance;
    skin->skin_patches |= (uint64_t)1 << number;
}

/* ---- Their extra points ---- */

static void fill_plane(int32_t plane[PATCH_PIXELS], int32_t value)
{
    for (int i = 0; i < PATCH_PIXELS; i += LANES)
        vi_store(plane + i, vi_splat(value));
}

static void add_empty_patch(SkinTile *skin, int number, int32_t instance)
{
    fill_plane(skin->patches[number].surface, NOT_SKIN);
    memset(skin->patches[number].light, 0, sizeof skin->patches[number].light);
    skin->instances[number] = instance;
    skin->skin_patches |= (uint64_t)1 << number;
}

static void set_instance(SkinTile *skin, int number, int at, int32_t instance)
{
    if (skin->instances[number] == instance)
        return;
    if (skin->instances[number] != SEVERAL_INSTANCES)
        fill_plane(skin->patches[number].instances, skin->instances[number]);
    skin->instances[number] = SEVERAL_INSTANCES;
    skin->patches[number].instances[at] = instance;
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

LANE_FUNCTION vfloat3 light_of_one(const int32_t *first_word, const int32_t *second_word)
{
    return unpack_color((vint[2]){vi_splat(*first_word), vi_splat(*second_word)});
}

/* Returns false if the pixel already holds other skin. */
static bool join_pixel(const Frame *frame, const Tile *tile, int point, const Scattering *from, int i)
{
    SkinTile *skin = frame->skin.tiles[tile->number];
    const Points *points = &tile->points;
    int pixel = points->pixel[point], number = pixel / PATCH_PIXELS, before = 0;
    int at = TILE_Y(pixel) % PATCH_SIZE * PATCH_SIZE + TILE_X(pixel) % PATCH_SIZE;
    SkinPatch *patch = &skin->patches[number];
    if (!patch_has_skin(skin, number))
        add_empty_patch(skin, number, from->instances[i]);
    if (patch->surface[at] == NOT_SKIN) {
        patch->surface[at] = from->surface[i];
        set_instance(skin, number, at, from->instances[i]);
    } else if (same_surface(patch->surface[at], from->surface[i],
                            frame->pose->instances[from->instances[i]].material->subsurface.radius)) {
        before =
            skin->sample_counts[pixel] ? skin->sample_counts[pixel] : count_samples(points->samples[pixel]);
    } else {
        return false;
    }
    int count = count_samples(points->samples[point]);
    skin->sample_counts[pixel] = (uint8_t)(before + count);
    vfloat3 mean = light_of_one(&patch->light[0][at], &patch->light[1][at]);
    vfloat3 step = v3_sub(light_of_one(&from->light[0][i], &from->light[1][i]), mean);
    vint words[2];
    pack_color(v3_add(mean, v3_scale(step, (float)count / (float)(before + count))), words);
    patch->light[0][at] = words[0][0];
    patch->light[1][at] = words[1][0];
    return true;
}

/* A point that cannot join its pixel keeps its light unscattered, and loses its tint. */
static void add_extra_points(const Frame *frame, const Tile *tile, int first, const Scattering *from,
                             Batch *batch, int32_t *tints)
{
    for (int v = 0, i = 0; v < batch->vector_count; v++, i += LANES) {
        int alone = 0;
        FOR_EACH_BIT (lane, v_bits(has_trait(&batch->surfaces[v], TRAIT_SKIN)))
            alone |= !join_pixel(frame, tile, first + i + (int)lane, from, i + (int)lane) << lane;
        vmask lanes = vi_greater(vi_splat(alone) >> vi_lane_numbers() & 1, 0);
        vfloat3 light = unpack_color((vint[2]){vi_load(from->light[0] + i), vi_load(from->light[1] + i)});
        vfloat3 *color = &batch->scene[v].color;
        *color = v3_select(lanes, v3_fma(unpack_tint(vi_load(tints + i)), light, *color), *color);
        vi_store(tints + i, vi_select(lanes, 0, vi_load(tints + i)));
    }
}

/* ---- A batch ---- */

static SkinTile *new_skin_tile(Arena *arena, const Tile *tile)
{
    SkinTile *skin = ARENA_NEW(arena, SkinTile, 1);
    if (!skin)
        return NULL;
    skin->plain_patches = tile->plain_patches;
    skin->end = tile->points.end;
    skin->patches = ARENA_RAW(arena, SkinPatch, PATCHES_A_TILE);
    skin->runs = ARENA_RAW(arena, KeptRun, groups_of(PATCH_PIXELS, (size_t)skin->end));
    if (skin->end > TILE_PIXELS && !(skin->sample_counts = ARENA_NEW(arena, uint8_t, TILE_PIXELS)))
        return NULL;
    return skin->patches && skin->runs ? skin : NULL;
}

static uint8_t skin_in_batch(const Batch *batch)
{
    vint any = {0}, all = vi_splat(TRAIT_SKIN);
    for (int v = 0; v < batch->vector_count; v++) {
        any |= batch->surfaces[v].traits;
        all &= batch->surfaces[v].traits;
    }
    return v_all(vi_greater(all, 0))                ? ALL_SKIN
           : v_any(vi_greater(any & TRAIT_SKIN, 0)) ? SOME_SKIN
                                                    : NO_SKIN;
}

bool split_skin(const Frame *frame, const Tile *tile, Batch *batch, int first)
{
    uint8_t amount = skin_in_batch(batch);
    if (amount == NO_SKIN)
        return false;
    SkinTile *skin = frame->skin.tiles[tile->number];
    if (!skin && !(skin = frame->skin.tiles[tile->number] = new_skin_tile(frame->arena, tile)))
        return false; /* the frame has failed */
    int number = first / PATCH_PIXELS, next = (number + 1) % PATCHES_A_TILE;
    skin->skin_in[number] = amount;

    Scattering scattering; /* not cleared: it is large */
    scattering.instance = instance_of_skin(batch);
    bool several = scattering.instance == SEVERAL_INSTANCES;
    SkinTerms shared = terms_of_instance(frame, several ? 0 : scattering.instance);
    int32_t *tints = skin->runs[number].tint;
    for (int v = 0, i = 0; v < batch->vector_count; v++, i += LANES) {
        SkinTerms terms = several ? terms_of_points(frame, &batch->surfaces[v]) : shared;
        vi_store(tints + i, split_vector(frame, batch, v, terms, &scattering));
        prefetch_skin(&skin->patches[next], i);
        prefetch_run(&skin->runs[next], i);
    }
    if (first < TILE_PIXELS)
        add_patch(skin, number, &scattering);
    else
        add_extra_points(frame, tile, first, &scattering, batch, tints);
    return true;
}
