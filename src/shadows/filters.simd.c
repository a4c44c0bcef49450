#include "shadows/filters.h"

#include "shadows/heights.h"

/* ---- Hard: one texel, one comparison (Williams 1978) ---- */

static vfloat hard_shadow(const Probe *probe, vmask wanted)
{
    Tap tap = place_tap(page_grid_of(probe->map), &probe->receiver, v_splat(0.0f), v_splat(0.0f), 1);
    vfloat height;
    read_heights(probe, &tap, 1, wanted, &height);
    return blocks(height);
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
    Tap tap = place_tap(page_grid_of(probe->map), &probe->receiver, v_splat(0.0f), v_splat(0.0f), 4);
    vfloat heights[16];
    read_heights(probe, &tap, 4, wanted, heights);
    vfloat per_texel = 1.0f / probe->receiver.texel_depth, mean = {0}, mean_square = {0};
    UNROLLED
    for (int n = 0; n < 16; n++) {
        vfloat height = heights[n] * per_texel;
        vfloat weighted = height * tent_weight(n % 4, tap.fx) * tent_weight(n / 4, tap.fy) * (1.0f / 16);
        mean += weighted;
        mean_square = v_fma(weighted, height, mean_square);
    }
    return v_saturate(mean * mean / (mean_square + least_deviation * least_deviation));
}

void add_filtered_shadow(const Shadow *shadow, const PlacedMap *placed, PageDrawer *drawer,
                         const Batch *batch, const vfloat *weights, vfloat *shadowed)
{
    if (shadow->filter == FILTER_PCSS) {
        add_soft_shadow(shadow, placed, drawer, batch, weights, shadowed);
        return;
    }
    for (int v = 0; v < batch->vector_count; v++) {
        vmask wanted = v_greater(weights[v], 0.0f);
        if (!v_any(wanted))
            continue;
        const Surface *s = &batch->surfaces[v];
        Probe probe = {placed->map, drawer, receiver_in(placed, s->position, s->face_normal)};
        vmask lanes = wanted & probe.receiver.in_front;
        vfloat found = shadow->filter == FILTER_VSM ? vsm_shadow(&probe, least_deviation_of(shadow), lanes)
                                                    : hard_shadow(&probe, lanes);
        shadowed[v] = v_select(wanted, v_fma(found, weights[v], shadowed[v]), shadowed[v]);
    }
}
