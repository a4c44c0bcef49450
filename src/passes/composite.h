/* Laying surfaces under one another, from the nearest to the farthest, at each sample of a patch.
 *
 * Lit surfaces mix before the tone curve, and unlit ones and a background colour bypass it. So a sample keeps
 * two sums, each of a colour and its weight, and shows weight x tone_curve(colour / weight) + the other
 * colour.
 */
#pragma once

#include "passes/frame_state.h"
#include "shading/surface.h"

typedef enum Share {
    SHARE_LIT = 0, /* red, green, blue and the weight; the colour is premultiplied */
    SHARE_AS_IS = 4,
    SHARE_SUMS = 8,
    SHARE_OPACITY = SHARE_SUMS, /* how much of what lies behind is hidden */
    SHARE_COUNT
} Share;

typedef struct SampleSums {
    vfloat sums[SHARE_SUMS];
    vfloat clear; /* the product of 1 - opacity so far */
    vint alike;   /* the samples that have met the same points as this one */
} SampleSums;

typedef struct Composite {
    int sample_count;
    int apart[BATCH_VECTORS]; /* 1 while the first sample stands for all, and then sample_count */
    SampleSums samples[BATCH_VECTORS][MAX_SAMPLES];
} Composite;

enum { EVERY_SAMPLE = (1 << MAX_SAMPLES) - 1 };

#define begin_composite VARIANT(begin_composite)
void begin_composite(Composite *composite, int sample_count);

/* What a vector of shaded points adds to the samples that they cover. */
#define shares_of_layer VARIANT(shares_of_layer)
void shares_of_layer(const Frame *frame, const Batch *batch, int vector, vfloat shares[SHARE_COUNT]);

LANE_FUNCTION void take_samples_apart(Composite *composite, int vector)
{
    for (int *apart = &composite->apart[vector]; *apart < composite->sample_count; ++*apart)
        composite->samples[vector][*apart] = composite->samples[vector][0];
}

/* For shares of which only the first `sum_count` sums are not 0. */
LANE_FUNCTION void lay_sums_under(Composite *composite, int vector, vint covered,
                                  const vfloat shares[SHARE_COUNT], int sum_count)
{
    if (v_any(vi_greater(covered, 0) & vi_less(covered, EVERY_SAMPLE)))
        take_samples_apart(composite, vector);
    for (int sample = 0; sample < composite->apart[vector]; sample++) {
        vmask here = vi_greater(covered & vi_splat(1 << sample), 0);
        SampleSums *s = &composite->samples[vector][sample];
        vfloat seen = v_select(here, s->clear, 0.0f);
        UNROLLED
        for (int n = 0; n < sum_count; n++)
            s->sums[n] = v_fma(seen, shares[n], s->sums[n]);
        s->alike &= vi_select(v_greater(s->clear, 0.0f), vi_select(here, covered, ~covered), EVERY_SAMPLE);
        vfloat clear = v_fma(seen, -shares[SHARE_OPACITY], s->clear);
        s->clear =
            v_select(v_greater(clear, 0x1p-22f), clear, 0.0f); /* less is the rounding of an opacity of 1 */
    }
}

/* Lays points, one for each pixel of a vector of the patch, under what is there. */
LANE_FUNCTION void lay_under(Composite *composite, int vector, vint covered, const vfloat shares[SHARE_COUNT])
{
    lay_sums_under(composite, vector, covered, shares, SHARE_SUMS);
}

/* The same for a shaded batch that has a point for every sample of the patch. */
#define lay_patch_under VARIANT(lay_patch_under)
void lay_patch_under(Composite *composite, const Frame *frame, const Batch *batch);

/* A bit for each sample at which anything more would show. Laying points under the others changes nothing. */
LANE_FUNCTION vint samples_left_clear(const Composite *composite, int vector)
{
    const SampleSums *sums = composite->samples[vector];
    if (composite->apart[vector] == 1)
        return vi_select(v_greater(sums->clear, 0.0f), EVERY_SAMPLE, 0);
    vint samples = {0};
    UNROLLED
    for (int sample = 0; sample < MAX_SAMPLES; sample++)
        samples |= vi_select(v_greater(sums[sample].clear, 0.0f), 1 << sample, 0);
    return samples;
}

/* Lays the points of the patch that starts at `first` under all the rest, and replaces them with the result.
 * Its extra points are among `extras`. */
#define finish_composite VARIANT(finish_composite)
void finish_composite(Composite *composite, Points *points, int first, PointRun extras);
