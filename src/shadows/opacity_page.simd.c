/* Sums the fragments of one page of an opacity map. */
#include "shading/alpha_mask.h"
#include "shading/translucency.h"
#include "shadows/opacity_map.h"

/* The sums are in fixed point, so that they are exact whatever the order of the fragments. */
enum { DEPTH_ONE = 1 << 14, MOST_TOTAL = 1 << 30 };

/* All zeros is empty. The first two are not sums but maxima: of 1 - z and of z. */
enum { SUM_NEAREST, SUM_FARTHEST, SUM_TOTAL, SUM_TERMS, SUM_COUNT = SUM_TERMS + 2 * HARMONICS };

typedef struct SumBlock {
    int32_t sums[SUM_COUNT][BLOCK_PIXELS];
} SumBlock;

typedef struct OpacityPage {
    const ShadowMap *map;
    SumBlock *blocks; /* in the order of TILE_INDEX */
} OpacityPage;

LANE_FUNCTION void add_to_vector(SumBlock *block, int at, const vint parts[SUM_COUNT], vmask live)
{
    UNROLLED
    for (int n = 0; n < SUM_COUNT; n++) {
        vint old = vi_load(block->sums[n] + at), part = vi_select(live, parts[n], 0);
        vint sum = (vint)((vuint)old + (vuint)part);
        vi_store(block->sums[n] + at, n < SUM_TOTAL    ? vi_max(old, part)
                                      : n == SUM_TOTAL ? vi_min(sum, MOST_TOTAL)
                                                       : sum);
    }
}

LANE_FUNCTION void add_to_texel(SumBlock *block, int at, const vint parts[SUM_COUNT], unsigned lane)
{
    UNROLLED
    for (int n = 0; n < SUM_COUNT; n++) {
        int32_t old = block->sums[n][at], sum = (int32_t)((uint32_t)old + (uint32_t)parts[n][lane]);
        block->sums[n][at] = n < SUM_TOTAL    ? int_max(old, parts[n][lane])
                             : n == SUM_TOTAL ? int_min(sum, MOST_TOTAL)
                                              : sum;
    }
}

static void add_fragments(const OpacityPage *page, const Fragments *fragments, int first, vfloat face_depth)
{
    vint bits = vi_load(fragments->depth + first);
    vmask absent = vi_equal(bits, NO_DEPTH); /* whose reciprocal would be a denormal */
    vfloat distance = distance_at_depth(&page->map->bins.view, v_select(absent, 1.0f, (vfloat)bits));
    vfloat z = v_saturate(z_at_distance(page->map, distance)), depth = face_depth * (float)DEPTH_ONE,
           waves[2 * HARMONICS];
    vint span = v_to_int(v_round(z * (float)ONE_IN_16_BITS)), index = vi_load(fragments->index + first);
    vint parts[SUM_COUNT] = {ONE_IN_16_BITS - span, span, v_to_int(v_round(depth))};
    find_harmonics(z, waves);
    UNROLLED
    for (int n = 0; n < 2 * HARMONICS; n++)
        parts[SUM_TERMS + n] = v_to_int(v_round(depth * waves[n]));
    vmask live = vi_less(vi_lane_numbers(), fragments->count - first) & vi_greater(parts[SUM_TOTAL], 0) &
                 v_not(absent);
    if (fragments->in_runs) {
        add_to_vector(&page->blocks[index[0] / BLOCK_PIXELS], index[0] % BLOCK_PIXELS, parts, live);
        return;
    }
    FOR_EACH_BIT (lane, v_bits(live))
        add_to_texel(&page->blocks[index[lane] / BLOCK_PIXELS], index[lane] % BLOCK_PIXELS, parts, lane);
}

static void sum_fragments(const RasterTarget *target, const Instance *instance, Fragments *fragments)
{
    Placement placement = {0};
    Hits hits;
    vfloat stopped[BATCH_VECTORS];
    begin_hits(&hits, instance, &placement);
    if (stops_light_evenly(&hits)) {
        hits.count = 1;
        read_light_stopped(&hits, stopped);
        vfloat depth = optical_depth(stopped[0]);
        for (int i = 0; i < fragments->count; i += LANES)
            add_fragments(target->user, fragments, i, depth);
        return;
    }
    placement = placement_of(instance, &target->bins->view);
    for (int first = 0; first < fragments->count; first += BATCH_POINTS) {
        begin_hits(&hits, instance, &placement);
        meet_fragments(target, fragments, first, &hits);
        read_light_stopped(&hits, stopped);
        for (int i = 0; i < hits.count; i++)
            add_fragments(target->user, fragments, first + i * LANES, optical_depth(stopped[i]));
    }
}

LANE_FUNCTION void pack_texels(const SumBlock *block, int at, vint words[OPACITY_PLANES])
{
    vfloat total = v_to_float(vi_load(block->sums[SUM_TOTAL] + at)), depth = total * (1.0f / DEPTH_ONE);
    vint shadow = v_to_int(v_round(shadow_of_depth(depth) * (float)ONE_IN_16_BITS));
    words[PLANE_SPAN] = (vint)((vuint)vi_load(block->sums[SUM_FARTHEST] + at) << 16) |
                        (ONE_IN_16_BITS - vi_load(block->sums[SUM_NEAREST] + at));
    words[PLANE_TOTAL] = (((vint)depth + 0x8000) & ~0xffff) | shadow;
    words[PLANE_COSINES] = words[PLANE_SINES] = vi_splat(0);
    vfloat scale = (float)ONE_IN_10_BITS / v_max(total, 1.0f);
    UNROLLED
    for (int n = 0; n < 2 * HARMONICS; n++) {
        vfloat term = v_to_float(vi_load(block->sums[SUM_TERMS + n] + at)) * scale;
        vint bits = v_to_int(v_round(v_clamp(term, (float)-ONE_IN_10_BITS, (float)ONE_IN_10_BITS)));
        words[PLANE_COSINES + n % 2] |= (vint)((vuint)bits << 22 >> (n / 2 * 10));
    }
}

/* Four blocks side by side become four rows of each plane. */
static void pack_blocks(const SumBlock blocks[4], float *rows, ptrdiff_t plane_size)
{
    int32_t packed[OPACITY_PLANES][4 * BLOCK_PIXELS];
    for (int i = 0; i < 4 * BLOCK_PIXELS; i += LANES) {
        vint words[OPACITY_PLANES];
        pack_texels(&blocks[i / BLOCK_PIXELS], i % BLOCK_PIXELS, words);
        UNROLLED
        for (int plane = 0; plane < OPACITY_PLANES; plane++)
            vi_store(packed[plane] + i, words[plane]);
    }
    for (int plane = 0; plane < OPACITY_PLANES; plane++)
        vi_transpose_blocks(packed[plane], rows + plane * plane_size, PAGE_SIZE * sizeof *rows);
}

bool rasterize_opacity_page(const ShadowMap *map, int page, PageDrawer *drawer, float *planes)
{
    ptrdiff_t plane_size = page_plane_size(map);
    OpacityPage sums = {map,
                        buffer_reserve(&drawer->opacity_sums, TILE_PIXELS / BLOCK_PIXELS * sizeof(SumBlock))};
    if (!sums.blocks)
        return false;
    Rect rect = bins_tile_rect(&map->bins, page);
    int width = rect.x1 - rect.x0, height = (rect.y1 - rect.y0 + BLOCK_SIZE - 1) & -BLOCK_SIZE;
    for (int x = 0; x < width; x += PATCH_SIZE)
        memset(&sums.blocks[TILE_INDEX(x, 0) / BLOCK_PIXELS], 0, (size_t)height * sizeof(SumBlock));
    RasterTarget target = {
        &map->bins,         page,         .sample_count = 1, .mask = alpha_mask, .collect = sum_fragments,
        .takes_runs = true, .user = &sums};
    if (!rasterize_tile(&target, &drawer->scratch))
        return false;
    for (int y = 0; y < height; y += BLOCK_SIZE)
        for (int x = 0; x < width; x += PATCH_SIZE)
            pack_blocks(&sums.blocks[TILE_INDEX(x, y) / BLOCK_PIXELS], &planes[y * PAGE_SIZE + x],
                        plane_size);
    return true;
}
