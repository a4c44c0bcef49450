/* Depth-fail counting (Bilodeau and Songy 1999, Carmack 2000). A ray from a sample on to infinity leaves the
 * volumes more often than it enters them just if it starts inside one. It never passes the camera, which may
 * therefore be anywhere.
 *
 * A stencil is a byte for each pixel, with a bit for each sample. The tile has room for one for each shadow
 * in its list, and then for the counts. */
#include "shadows/stencil.h"

#include "raster/rasterize.h"

enum { ALL_SAMPLES = (1 << MAX_SAMPLES) - 1 };

/* Depths this many pixels apart are level. It covers the rounding where the light grazes a surface. */
static const double LEVEL_PX = 0.1;

typedef struct Counting {
    const int32_t *depth;
    uint16_t *counts;     /* they wrap around */
    float factor, offset; /* bring a depth a little nearer */
} Counting;

static float as_float(int32_t bits)
{
    float x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

/* A face that is level with the surface is its own cap, and counts as behind it. Depths are compared as
 * floats: beyond the scene, an orthographic one is negative. */
static void count_hidden_faces(const RasterTarget *target, const Instance *volume, Fragments *fragments)
{
    (void)volume;
    const Counting *counting = target->user;
    for (int i = 0; i < fragments->count; i++) {
        int32_t at = fragments->index[i];
        int hidden = as_float(fragments->depth[i]) <
                     as_float(counting->depth[at]) * counting->factor + counting->offset;
        counting->counts[at] =
            (uint16_t)(counting->counts[at] + hidden * (2 * ID_IS_BACK(fragments->id[i]) - 1));
    }
}

static void add_sample(uint8_t *restrict stencil, const uint16_t *restrict counts, uint8_t bits)
{
    for (int i = 0; i < TILE_PIXELS; i++)
        stencil[i] |= counts[i] ? bits : 0;
}

static bool count_faces(const Bins *volumes, int tile, int sample_count, const int32_t *depth,
                        uint16_t *counts, Buffer *scratch)
{
    float slack = (float)(LEVEL_PX / volumes->view.scale);
    bool orthographic = volumes->view.orthographic;
    Counting counting = {depth, memset(counts, 0, (size_t)sample_count * TILE_PIXELS * sizeof *counts),
                         orthographic ? 1 : 1 + slack, orthographic ? slack : 0};
    return rasterize_tile(
        &(RasterTarget){volumes, tile, sample_count, .collect = count_hidden_faces, .user = &counting},
        scratch);
}

bool fill_stencils(const ShadowSite *site, const int32_t *depth, int sample_count, Buffer *scratch)
{
    const ShadowPlan *plan = site->plan;
    size_t first = plan->tile_starts[site->tile], count = plan->tile_starts[site->tile + 1] - first;
    size_t counts_size = (size_t)sample_count * TILE_PIXELS * sizeof(uint16_t);
    uint8_t *stencils = buffer_reserve(site->stencils, count * TILE_PIXELS + counts_size);
    if (!stencils)
        return false;
    uint16_t *counts = (void *)(stencils + count * TILE_PIXELS);
    for (size_t i = 0; i < count; i++) {
        const Bins *volumes = plan->shadows[plan->tile_entries[first + i]].volumes;
        if (!volumes)
            continue;
        uint8_t *stencil = memset(stencils + i * TILE_PIXELS, 0, TILE_PIXELS);
        if (bins_cluster_count(volumes, site->tile) == 0)
            continue;
        if (!count_faces(volumes, site->tile, sample_count, depth, counts, scratch))
            return false;
        for (ptrdiff_t sample = 0; sample < sample_count; sample++)
            add_sample(stencil, counts + sample * TILE_PIXELS,
                       (uint8_t)(sample_count == 1 ? ALL_SAMPLES : 1 << sample));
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
