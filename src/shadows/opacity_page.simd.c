/* Sums the fragments of one page of an opacity map. */
#include "shading/alpha_mask.h"
#include "shading/translucency.h"
#include "shadows/opacity_map.h"

typedef struct OpacityPage {
    const ShadowMap *map;
    OpacityTexel *texels;
} OpacityPage;

enum { MOST_TOTAL = 1 << 30 };

LANE_FUNCTION void add_fragments(const OpacityPage *page, const Fragments *fragments, int first,
                                 vfloat stopped)
{
    vint index = vi_load(fragments->index + first);
    vint places = TILE_Y(index) * opacity_pitch(page->map) + TILE_X(index);
    vfloat distance = distance_at_depth(&page->map->bins.view, (vfloat)vi_load(fragments->depth + first));
    vfloat z = v_saturate(z_at_distance(page->map, distance)), waves[2 * HARMONICS];
    vfloat depth = optical_depth(stopped) * (float)OPTICAL_DEPTH_ONE;
    vint span = v_to_int(v_round(z * (float)SPAN_ONE)), total = v_to_int(v_round(depth)),
         terms[2 * HARMONICS];
    find_harmonics(z, waves);
    UNROLLED
    for (int n = 0; n < 2 * HARMONICS; n++)
        terms[n] = v_to_int(v_round(depth * waves[n]));
    FOR_EACH_BIT (lane, v_bits(vi_less(vi_lane_numbers(), fragments->count - first) & vi_greater(total, 0))) {
        OpacityTexel *texel = &page->texels[places[lane]];
        texel->first_from_end = (uint16_t)int_max(texel->first_from_end, SPAN_ONE - span[lane]);
        texel->last = (uint16_t)int_max(texel->last, span[lane]);
        texel->total = (uint32_t)int_min((int)texel->total + total[lane], MOST_TOTAL);
        UNROLLED
        for (int n = 0; n < 2 * HARMONICS; n++)
            texel->terms[n] += (uint32_t)terms[n][lane];
    }
}

static void sum_fragments(const RasterTarget *target, const Instance *instance, Fragments *fragments)
{
    Placement placement;
    Hits hits;
    vfloat stopped[BATCH_VECTORS];
    begin_hits(&hits, instance, &placement);
    if (stops_light_evenly(&hits)) {
        hits.count = 1;
        read_light_stopped(&hits, stopped);
        for (int i = 0; i < fragments->count; i += LANES)
            add_fragments(target->user, fragments, i, stopped[0]);
        return;
    }
    placement = placement_of(instance, &target->bins->view);
    for (int first = 0; first < fragments->count; first += BATCH_POINTS) {
        begin_hits(&hits, instance, &placement);
        meet_fragments(target, fragments, first, &hits);
        read_light_stopped(&hits, stopped);
        for (int i = 0; i < hits.count; i++)
            add_fragments(target->user, fragments, first + i * LANES, stopped[i]);
    }
}

OpacityTexel *rasterize_opacity_page(ShadowMap *map, int page, PageDrawer *drawer)
{
    if (bins_cluster_count(&map->bins, page) == 0)
        return NULL;
    Rect rect = bins_tile_rect(&map->bins, page);
    size_t count = (size_t)opacity_pitch(map) * (size_t)(rect.y1 - rect.y0);
    OpacityPage sums = {map, ARENA_NEW(map->arena, OpacityTexel, count)};
    RasterTarget target = {
        &map->bins, page, .sample_count = 1, .mask = alpha_mask, .collect = sum_fragments, .user = &sums};
    if (!sums.texels || !rasterize_tile(&target, &drawer->scratch))
        return NULL;
    map->pages_drawn++;
    return sums.texels;
}
