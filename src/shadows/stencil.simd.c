/* Depth-fail counting (Bilodeau and Songy 1999, Carmack 2000). A ray from a sample on to infinity leaves the
 * volumes more often than it enters them just if it starts inside one. It never passes the camera, which may
 * therefore be anywhere.
 *
 * A stencil is a byte for each pixel, with a bit for each sample. The tile has room for one for each shadow
 * in its list, and then for the counts. */
#include "shadows/stencil.h"

#include "raster/rasterize.h"
#include "shadows/volume.h"
#include "shadows/volume_reach.h"

enum { ALL_SAMPLES = (1 << MAX_SAMPLES) - 1 };

/* Depths this many pixels apart are level. It covers the rounding where the light grazes a surface. */
static const double LEVEL_PX = 0.1;

typedef struct Counter {
    const int32_t *depth;
    int32_t *counts;
    float factor, offset; /* bring a depth a little nearer */
    uint64_t reached;     /* the patches that the volume being drawn counts in */
} Counter;

typedef struct Counting {
    Counter counter;
    PatchBoxes patches;
    const Shadow *shadow;
    uint32_t last_tested; /* the volume that `reached` is of */
    bool counted;         /* any face: until then the counts are not cleared */
} Counting;

/* What faces add to the counts where the surface is at `surface`. One that is level with it is its own cap,
 * and counts as behind it. Depths are compared as floats: beyond the scene, an orthographic one is negative.
 */
LANE_FUNCTION vint count_of_faces(const Counter *counter, vint depth, vint id, vint surface)
{
    vmask hidden = v_less((vfloat)depth, (vfloat)surface * counter->factor + counter->offset);
    vint weight = WEIGHT_OF_ID(id), front = ID_IS_BACK(id) - 1;
    return vi_select(hidden & v_not(vi_equal(depth, NO_DEPTH)), (weight ^ front) - front, 0);
}

/* All ones where the volume counts. Elsewhere only some of its faces are drawn. */
static inline int32_t is_reached(uint64_t reached, int index)
{
    return -(int32_t)(reached >> (index & (TILE_PIXELS - 1)) / PATCH_PIXELS & 1);
}

static void count_runs(Counter counter, const Fragments *runs)
{
    for (int i = 0, end = runs->count; i < end; i += LANES) {
        int at = runs->index[i];
        vint change = count_of_faces(&counter, vi_load(runs->depth + i), vi_load(runs->id + i),
                                     vi_load(counter.depth + at));
        vi_store(counter.counts + at,
                 vi_load(counter.counts + at) + (change & is_reached(counter.reached, at)));
    }
}

static void count_samples(Counter counter, const Fragments *samples)
{
    for (int i = 0, end = samples->count; i < end; i += LANES) {
        vint at =
            vi_select(vi_less(vi_lane_numbers(), end - i), vi_load(samples->index + i), samples->index[i]);
        vint change = count_of_faces(&counter, vi_load(samples->depth + i), vi_load(samples->id + i),
                                     vi_gather(counter.depth, at * (int)sizeof(int32_t)));
        for (int lane = 0; lane < int_min(end - i, LANES); lane++)
            counter.counts[at[lane]] += change[lane] & is_reached(counter.reached, at[lane]);
    }
}

static void count_hidden_faces(const RasterTarget *target, const Instance *volume, Fragments *fragments)
{
    (void)volume;
    Counting *counting = target->user;
    if (!counting->counted)
        memset(counting->counter.counts, 0, (size_t)target->sample_count * TILE_PIXELS * sizeof(int32_t));
    counting->counted = true;
    (fragments->in_runs ? count_runs : count_samples)(counting->counter, fragments);
}

static uint64_t patches_reached(const RasterTarget *target, const BinnedCluster *cluster)
{
    Counting *c = target->user;
    if (cluster->instance != c->last_tested)
        c->counter.reached = patches_in_shadow(&c->patches, c->shadow->light->source,
                                               c->shadow->volumes->casters[cluster->instance]);
    c->last_tested = cluster->instance;
    return c->counter.reached;
}

static void add_sample(uint8_t *restrict stencil, const int32_t *restrict counts, uint8_t bits)
{
    for (int i = 0; i < TILE_PIXELS; i++)
        stencil[i] |= counts[i] ? bits : 0;
}

static bool fill_stencil(const Shadow *shadow, int tile, int sample_count, Counting *counting,
                         uint8_t *stencil, Buffer *scratch)
{
    const Bins *bins = &shadow->volumes->bins;
    float slack = (float)(LEVEL_PX / bins->view.scale);
    counting->counter.factor = bins->view.orthographic ? 1 : 1 + slack;
    counting->counter.offset = bins->view.orthographic ? slack : 0;
    counting->shadow = shadow;
    counting->last_tested = UINT32_MAX;
    counting->counted = false;
    RasterTarget target = {bins,
                           tile,
                           sample_count,
                           .collect = count_hidden_faces,
                           .takes_runs = true,
                           .patches_for = patches_reached,
                           .user = counting};
    if (!rasterize_tile(&target, scratch))
        return false;
    memset(stencil, 0, TILE_PIXELS);
    for (ptrdiff_t sample = 0; sample < sample_count && counting->counted; sample++)
        add_sample(stencil, counting->counter.counts + sample * TILE_PIXELS,
                   (uint8_t)(sample_count == 1 ? ALL_SAMPLES : 1 << sample));
    return true;
}

bool fill_stencils(const ShadowSite *site, const Bins *camera, const int32_t *depth, int sample_count,
                   Buffer *scratch)
{
    const ShadowPlan *plan = site->plan;
    size_t first = plan->tile_starts[site->tile], count = plan->tile_starts[site->tile + 1] - first;
    size_t counts_size = (size_t)sample_count * TILE_PIXELS * sizeof(int32_t);
    uint8_t *stencils = buffer_reserve(site->stencils, count * TILE_PIXELS + counts_size);
    if (!stencils)
        return false;
    Counting counting = {.counter = {.depth = depth, .counts = (void *)(stencils + count * TILE_PIXELS)}};
    bound_patches(camera, site->tile, depth, sample_count, &counting.patches);
    for (size_t i = 0; i < count; i++) {
        const Shadow *shadow = &plan->shadows[plan->tile_entries[first + i]];
        if (shadow->volumes &&
            !fill_stencil(shadow, site->tile, sample_count, &counting, stencils + i * TILE_PIXELS, scratch))
            return false;
    }
    return true;
}

void read_stencil(const Shadow *shadow, const ShadowSite *site, const Batch *batch, const vmask *wanted,
                  vfloat *shadowed)
{
    static const float bits_set[16] = {0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4};
    const uint8_t *stencil =
        (const uint8_t *)site->stencils->data + place_in_tile(site, shadow) * TILE_PIXELS;
    for (int v = 0; v < batch->vector_count; v++) {
        if (!v_any(wanted[v]))
            continue;
        vint x = v_to_int(batch->x[v]), y = v_to_int(batch->y[v]), samples = batch->samples[v];
        vint inside = vi_gather(stencil, TILE_INDEX(x, y)) & samples;
        vfloat share = (vfloat)vi_lookup16(bits_set, inside) / (vfloat)vi_lookup16(bits_set, samples);
        shadowed[v] = v_select(wanted[v], share, 0.0f);
    }
}
