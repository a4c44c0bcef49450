#include "passes/composite.h"

#include "shading/hit.h"
#include "shading/trace.h"

/* Finite and not negative, so that a weight of 0 takes it out. */
LANE_FUNCTION vfloat3 tame(vfloat3 color)
{
    return v3_min(v3_max(color, (vfloat3){0}), v3_grey(v_splat(1e18f)));
}

LANE_FUNCTION void set_share(vfloat *share, vfloat3 premultiplied, vfloat weight)
{
    share[0] = premultiplied.x;
    share[1] = premultiplied.y;
    share[2] = premultiplied.z;
    share[3] = weight;
}

LANE_FUNCTION void plain_shares(vfloat3 color, vfloat weight, vmask lit, vfloat shares[SHARE_COUNT])
{
    vfloat lit_weight = v_select(lit, weight, 0.0f), as_is_weight = weight - lit_weight;
    set_share(shares + SHARE_LIT, v3_scale(color, lit_weight), lit_weight);
    set_share(shares + SHARE_AS_IS, v3_scale(color, as_is_weight), as_is_weight);
    shares[SHARE_OPACITY] = weight;
}

/* Glass lets a background colour through as it is. Its own light keeps weight enough for a highlight to
 * survive the tone curve. Over a transparent background it has the least alpha that is right over white. */
static void let_background_through(const Frame *frame, vfloat3 color, vfloat3 through,
                                   vfloat shares[SHARE_COUNT])
{
    const Output *output = &frame->pose->output;
    bool transparent = output->background == BACKGROUND_TRANSPARENT;
    vfloat most = v_min(v3_largest(through), 1.0f), opacity = shares[SHARE_OPACITY];
    vfloat peak = v_min(v3_largest(color) * (frame->exposure / frame->pre_exposure), 1.0f);
    vfloat room = v_min(most, 1.0f - peak) * opacity;
    through = v3_scale(through, room / v_max(v3_largest(through), 1e-20f));
    vfloat hole = transparent ? v3_smallest(through) : v_splat(0.0f);
    vfloat3 shown =
        transparent ? v3_sub(through, v3_grey(hole)) : v3_mul(through, v3_splat(output->background_color));
    shares[SHARE_LIT + 3] -= room;
    set_share(shares + SHARE_AS_IS, v3_add(as_float3(shares + SHARE_AS_IS), shown),
              shares[SHARE_AS_IS + 3] + (room - hole));
}

void shares_of_layer(const Frame *frame, const Batch *batch, int vector, vfloat shares[SHARE_COUNT])
{
    const Surface *s = &batch->surfaces[vector];
    vfloat3 color = tame(batch->scene[vector].color);
    plain_shares(color, v_saturate(s->material->opacity), has_trait(s, TRAIT_LIT), shares);
    vmask glass = has_trait(s, TRAIT_GLASS);
    if (frame->pose->output.background != BACKGROUND_SKY && v_any(glass))
        let_background_through(frame, color,
                               v3_select(glass, tame(batch->glass[vector].background), (vfloat3){0}), shares);
    TRACE(batch, vector, glass, TERM_BACKGROUND_THROUGH, as_float3(shares + SHARE_AS_IS));
}

void lay_patch_under(Composite *composite, const Frame *frame, const Batch *batch)
{
    bool only_lit = batch->all_lit && !batch->has_lobes;
    for (int v = 0; v < BATCH_VECTORS && only_lit; v++) {
        vfloat shares[SHARE_COUNT];
        plain_shares(tame(batch->scene[v].color), v_saturate(batch->surfaces[v].material->opacity),
                     EVERY_LANE, shares);
        lay_sums_under(composite, v, vi_splat(EVERY_SAMPLE), shares, SHARE_AS_IS);
    }
    for (int v = 0; v < BATCH_VECTORS && !only_lit; v++) {
        vfloat shares[SHARE_COUNT];
        shares_of_layer(frame, batch, v, shares);
        lay_under(composite, v, vi_splat(EVERY_SAMPLE), shares);
    }
}

void begin_composite(Composite *composite, int sample_count)
{
    composite->sample_count = sample_count;
    for (int v = 0; v < BATCH_VECTORS; v++) {
        composite->apart[v] = 1;
        composite->samples[v][0] = (SampleSums){.clear = v_splat(1.0f), .alike = vi_splat(EVERY_SAMPLE)};
    }
}

/* The shares of the tile's points from `i` on. Their weights are of a pixel, and these of a sample. */
LANE_FUNCTION void shares_of_points(const Points *points, int i, vfloat shares[SHARE_COUNT])
{
    vfloat weight = v_load(points->weight + i) / share_of_pixel(vi_load(points->samples + i) & EVERY_SAMPLE);
    plain_shares(tame(v3_load(points->color, i)), weight, vi_equal(vi_load(points->as_is + i), 0), shares);
}

/* As lay_under(), for points that lie anywhere in the patch. They are left without weight. */
static void lay_extra_points_under(Composite *composite, Points *points, int first, PointRun extras)
{
    for (int i = extras.first; i < extras.first + extras.count; i += LANES) {
        vfloat shares[SHARE_COUNT];
        shares_of_points(points, i, shares);
        vmask in_patch = vi_equal(vi_load(points->pixel + i) & -PATCH_PIXELS, first) &
                         vi_less(vi_lane_numbers(), extras.first + extras.count - i);
        FOR_EACH_BIT (lane, v_bits(in_patch)) {
            int point = i + (int)lane, pixel = points->pixel[point] - first, covered = points->samples[point];
            int share = points->as_is[point] ? SHARE_AS_IS : SHARE_LIT, at = pixel % LANES;
            take_samples_apart(composite, pixel / LANES);
            FOR_EACH_BIT (sample, (unsigned)covered) {
                SampleSums *s = &composite->samples[pixel / LANES][sample];
                for (int n = share; n < share + 4; n++)
                    s->sums[n][at] += s->clear[at] * shares[n][lane];
                s->alike[at] &= s->clear[at] > 0 ? covered : EVERY_SAMPLE;
            }
            points->weight[point] = 0;
        }
    }
}

/* A vector of points on their way back to the tile. */
typedef struct Mixed {
    vfloat3 color;
    vfloat weight;
    vint samples;
} Mixed;

LANE_FUNCTION Mixed mixed_of(const vfloat *share, vint samples, vfloat of_pixel)
{
    return (Mixed){v3_scale(as_float3(share), 1.0f / v_max(share[3], 1e-20f)), share[3] * of_pixel, samples};
}

LANE_FUNCTION void append_points(Points *points, int index, vmask chosen, Mixed mixed, int as_is)
{
    int end = points->end;
    vi_store_chosen((int32_t *)points->color[0] + end, chosen, (vint)mixed.color.x);
    vi_store_chosen((int32_t *)points->color[1] + end, chosen, (vint)mixed.color.y);
    vi_store_chosen((int32_t *)points->color[2] + end, chosen, (vint)mixed.color.z);
    vi_store_chosen((int32_t *)points->weight + end, chosen, (vint)mixed.weight);
    vi_store_chosen(points->samples + end, chosen, mixed.samples);
    vi_store(points->as_is + end, vi_splat(as_is));
    vi_store(points->id + end, vi_splat(NO_SURFACE));
    points->end += vi_store_chosen(points->pixel + end, chosen, vi_lane_numbers() + index);
}

/* A lit point for each set of samples that are alike, and one point for all of a pixel that is shown as it
 * is.
 */
static void make_points(const SampleSums *samples, int sample_count, Points *points, int index)
{
    Mixed first = mixed_of(samples->sums + SHARE_LIT, samples->alike, share_of_pixel(samples->alike));
    vfloat as_is[4] = {0};
    for (int sample = 0; sample < sample_count; sample++) {
        const SampleSums *s = &samples[sample];
        UNROLLED
        for (int n = 0; n < 4; n++)
            as_is[n] += s->sums[SHARE_AS_IS + n];
        vmask leads = vi_equal(s->alike & -s->alike, 1 << sample) & v_greater(s->sums[SHARE_LIT + 3], 0.0f);
        if (sample > 0 && v_any(leads))
            append_points(points, index, leads,
                          mixed_of(s->sums + SHARE_LIT, s->alike, share_of_pixel(s->alike)), 0);
    }
    UNROLLED
    for (int n = 0; n < 4; n++) /* the mean of four equal floats is exact */
        as_is[n] *= 1.0f / (float)sample_count;
    Mixed unlit = mixed_of(as_is, vi_splat(EVERY_SAMPLE), v_splat(1.0f));
    vmask lit = v_greater(first.weight, 0.0f), both = lit & v_greater(unlit.weight, 0.0f);
    if (v_any(both))
        append_points(points, index, both, unlit, 1);
    v3_store(points->color, index, v3_select(lit, first.color, unlit.color));
    v_store(points->weight + index, v_select(lit, first.weight, unlit.weight));
    vi_store(points->samples + index, vi_select(lit, first.samples, unlit.samples));
    vi_store(points->as_is + index, vi_select(lit, 0, 1));
}

void finish_composite(Composite *composite, Points *points, int first, PointRun extras)
{
    lay_extra_points_under(composite, points, first, extras);
    for (int v = 0, i = first; v < BATCH_VECTORS; v++, i += LANES) {
        vfloat shares[SHARE_COUNT];
        shares_of_points(points, i, shares);
        lay_under(composite, v, vi_load(points->samples + i), shares);
        make_points(composite->samples[v], composite->apart[v], points, i);
    }
}
