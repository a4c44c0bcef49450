#include "shadows/filters.h"

#include "shadows/receiver.h"
#include "shadows/texels.h"

/* A vector of points in a map. */
typedef struct Probe {
    ShadowMap *map;
    PageDrawer *drawer;
    Receiver receiver;
} Probe;

/* A square of texels, and how far each rises above the receiver's plane towards the light: in units of depth,
 * and 0 where it blocks nothing. */
typedef struct Heights {
    vfloat at[4][4];
    vfloat fx, fy; /* how far the point lies from one of the middle texels to the other */
} Heights;

/* The `side` x `side` texels around a point that is (dx, dy) texels from the receiver. */
LANE_FUNCTION Heights heights_around(const Probe *probe, vfloat dx, vfloat dy, int side, vmask wanted)
{
    const Receiver *r = &probe->receiver;
    vfloat x = r->x + dx - 0.5f * (float)(side - 1), y = r->y + dy - 0.5f * (float)(side - 1);
    vfloat left = v_floor(x), top = v_floor(y);
    Heights heights = {.fx = x - left, .fy = y - top};
    TexelQuad quad = locate_texels(probe->map, left, top);
    vfloat top_left = v_fma(r->slope_x, left + 0.5f - r->x, v_fma(r->slope_y, top + 0.5f - r->y, r->depth));
    for (vmask lanes, todo = wanted & r->in_front & quad.inside; v_any(todo);) {
        const float *depths = next_page(probe->map, probe->drawer, &quad, &todo, &lanes);
        if (!depths)
            continue;
        UNROLLED
        for (int j = 0; j < side; j++) {
            vfloat texels[4];
            fetch_texel_row(depths, &quad, lanes, j, texels);
            UNROLLED
            for (int i = 0; i < side; i++) {
                vfloat plane = v_fma(r->slope_x, (float)i, v_fma(r->slope_y, (float)j, top_left));
                heights.at[j][i] = v_select(lanes, v_max(texels[i] - plane, 0.0f), heights.at[j][i]);
            }
        }
    }
    return heights;
}

LANE_FUNCTION vfloat blocks(vfloat height)
{
    return v_select(v_greater(height, 0.0f), 1.0f, 0.0f);
}

/* ---- Hard: one texel, one comparison (Williams 1978) ---- */

static vfloat hard_shadow(const Probe *probe, vmask wanted)
{
    return blocks(heights_around(probe, v_splat(0.0f), v_splat(0.0f), 1, wanted).at[0][0]);
}

/* ---- Variance shadow maps (Donnelly and Lauritzen 2006) ----
 *
 * Filter the heights and their squares, and let Chebyshev's inequality bound the lit fraction:
 * s = variance / (variance + mean^2). The least variance that keeps this stable also lets light past any
 * blocker that is close, which opens a gap at the rim of a caster's own back. */

/* In texels. A per-object map's depths span its group, and so does the precision of their moments. */
static float least_deviation_of(const Shadow *shadow)
{
    return (float)real_max(3, shadow->group ? shadow->group->resolution / 24.0 : 0);
}

static vfloat vsm_shadow(const Probe *probe, float least_deviation, vmask wanted)
{
    Heights heights = heights_around(probe, v_splat(0.0f), v_splat(0.0f), 4, wanted);
    vfloat per_texel = 1.0f / probe->receiver.texel_depth, mean = {0}, mean_square = {0};
    UNROLLED
    for (int n = 0; n < 16; n++) {
        vfloat height = heights.at[n / 4][n % 4] * per_texel;
        vfloat weighted =
            height * tent_weight(n % 4, heights.fx) * tent_weight(n / 4, heights.fy) * (1.0f / 16);
        mean += weighted;
        mean_square = v_fma(weighted, height, mean_square);
    }
    return v_saturate(mean * mean / (mean_square + least_deviation * least_deviation));
}

/* ---- Percentage-closer soft shadows (Fernando 2005) ----
 *
 * By similar triangles, a blocker's penumbra has a radius in texels of `spread` times its height. That holds
 * for both kinds of depth: a distance under a directional light, and its reciprocal under a local one. */

enum { RING_TAPS = 8, DISC_TAPS = 48 };

typedef struct Penumbra {
    float spread;
    float widest, highest_depth; /* of any blocker in the map */
} Penumbra;

static Penumbra penumbra_of(const Shadow *shadow, const PlacedMap *placed)
{
    const View *view = &placed->map->bins.view;
    double half_size = shadow->light->source->source_size / 2;
    int resolution = shadow->group ? shadow->group->resolution : shadow->light->source->shadow_resolution;
    return (Penumbra){
        (float)(view->scale * (view->orthographic ? tan_degrees(real_min(half_size, 89)) : half_size)),
        (float)widest_penumbra(resolution),
        (float)(view->orthographic ? view->far - placed->start : 1 / placed->start)};
}

/* The mean radius of the penumbras that reach the point, or 0. The search goes out in rings that double, so
 * it is as fine as the penumbra that it may find there. */
static vfloat find_blockers(const Probe *probe, Penumbra penumbra, vmask wanted)
{
    static const float ring[RING_TAPS][2] = {{1, 0},  {0.7071f, 0.7071f},   {0, 1},  {-0.7071f, 0.7071f},
                                             {-1, 0}, {-0.7071f, -0.7071f}, {0, -1}, {0.7071f, -0.7071f}};
    vfloat reach =
        v_clamp((penumbra.highest_depth - probe->receiver.depth) * penumbra.spread, 3.0f, penumbra.widest);
    vfloat sum = heights_around(probe, v_splat(0.0f), v_splat(0.0f), 1, wanted).at[0][0], count = blocks(sum);
    for (int texels = 2; v_any(wanted); texels *= 2) {
        vfloat radius = v_min((float)texels, reach), least = v_max(radius * 0.5f - 2.0f, 0.0f);
        for (int tap = 0; tap < RING_TAPS; tap++) {
            vfloat height =
                heights_around(probe, radius * ring[tap][0], radius * ring[tap][1], 1, wanted).at[0][0];
            height = v_select(v_at_least(height * penumbra.spread, least), height, 0.0f);
            sum += height;
            count += blocks(height);
        }
        wanted &= v_less(radius, reach);
    }
    /* At least as soft as a texel, or the map's steps would show. */
    return v_select(v_greater(count, 0.0f), v_clamp(sum / count * penumbra.spread, 1.25f, penumbra.widest),
                    0.0f);
}

/* Bilinear comparisons on Vogel's spiral, which covers a disc evenly. */
static vfloat pcss_shadow(const Probe *probe, Penumbra penumbra, vmask wanted)
{
    const float golden_cosine = -0.73736888f, golden_sine = 0.67549029f;
    vfloat radius = find_blockers(probe, penumbra, wanted), sum = {0};
    wanted &= v_greater(radius, 0.0f);
    float x = 1, y = 0;
    for (int tap = 0; tap < DISC_TAPS && v_any(wanted); tap++) {
        vfloat distance = radius * sqrtf(((float)tap + 0.5f) / DISC_TAPS);
        Heights h = heights_around(probe, distance * x, distance * y, 2, wanted);
        sum += v_mix(v_mix(blocks(h.at[0][0]), blocks(h.at[0][1]), h.fx),
                     v_mix(blocks(h.at[1][0]), blocks(h.at[1][1]), h.fx), h.fy);
        float turned_x = x * golden_cosine - y * golden_sine;
        y = x * golden_sine + y * golden_cosine;
        x = turned_x;
    }
    return sum / (float)DISC_TAPS;
}

void add_filtered_shadow(const Shadow *shadow, const PlacedMap *placed, PageDrawer *drawer,
                         const Batch *batch, const vfloat *weights, vfloat *shadowed)
{
    Penumbra penumbra = shadow->filter == FILTER_PCSS ? penumbra_of(shadow, placed) : (Penumbra){0};
    for (int v = 0; v < batch->vector_count; v++) {
        vmask wanted = v_greater(weights[v], 0.0f);
        if (!v_any(wanted))
            continue;
        const Surface *s = &batch->surfaces[v];
        Probe probe = {placed->map, drawer, receiver_in(placed, s->position, s->face_normal)};
        vfloat found = shadow->filter == FILTER_PCSS  ? pcss_shadow(&probe, penumbra, wanted)
                       : shadow->filter == FILTER_VSM ? vsm_shadow(&probe, least_deviation_of(shadow), wanted)
                                                      : hard_shadow(&probe, wanted);
        shadowed[v] = v_select(wanted, v_fma(found, weights[v], shadowed[v]), shadowed[v]);
    }
}
