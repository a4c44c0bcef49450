#include "shading/diffusion.h"

#include "simd/functions.h"

enum { PROFILE_SAMPLES = 128 };

/* The red channel of d'Eon and Luebke's skin (2007), less its narrowest Gaussian, which is light that did not
 * travel. A round Gaussian summed along one axis is a Gaussian along the other. The radius stands for 3 mm of
 * it, times each channel's `falloff`. */
static void sample_profile(float samples[PROFILE_SAMPLES])
{
    static const float weights[] = {0.100f, 0.118f, 0.113f, 0.358f, 0.078f};
    static const float variances_mm2[] = {0.0484f, 0.187f, 0.567f, 1.99f, 7.41f};
    const float log2_e = 1.44269504f, mm_per_sample = 3.0f / PROFILE_SAMPLES;
    for (int i = 0; i < PROFILE_SAMPLES; i += LANES) {
        vfloat mm = (v_to_float(vi_lane_numbers() + i) + 0.5f) * mm_per_sample, sum = {0};
        for (int n = 0; n < 5; n++)
            sum += v_exp2(v_max(mm * mm * (-log2_e / (2 * variances_mm2[n])), -40.0f)) *
                   (weights[n] / sqrtf(variances_mm2[n]));
        v_store(samples + i, sum);
    }
}

/* Shares each sample out between the two taps around it. offsets[0] is the centre. */
static void share_out(const float *samples, float radius_px, const int *offsets, float *weights, int count)
{
    float total = 0;
    for (int tap = 0, i = 0; tap < count && i < PROFILE_SAMPLES; tap++) {
        float near_px = (float)offsets[tap], far_px = (float)offsets[tap + 1], inner = 0, outer = 0;
        for (; i < PROFILE_SAMPLES; i++) {
            float px = ((float)i + 0.5f) * (radius_px / PROFILE_SAMPLES);
            if (px > far_px)
                break;
            inner += samples[i] * (far_px - px);
            outer += samples[i] * (px - near_px);
        }
        weights[tap] += inner / (far_px - near_px);
        weights[tap + 1] = outer / (far_px - near_px);
        total += 2 * (inner + outer) / (far_px - near_px);
    }
    for (int tap = 0; tap <= count; tap++)
        weights[tap] /= tap ? total : total / 2;
}

void make_scatter_kernel(Float3 falloff, int size, ScatterKernel *kernel)
{
    float radius_px = ((vfloat)vi_splat(size << SCATTER_SIZE_SHIFT))[0];
    *kernel = (ScatterKernel){.centre = {1, 1, 1}};
    if (radius_px <= SMALLEST_SCATTER_PX)
        return;
    int reach = (int)ceilf(radius_px), count = int_min(int_min(reach, 4 + reach / 4), MAX_SCATTER_TAPS);
    int offsets[MAX_SCATTER_TAPS + 1] = {0};
    for (int tap = 1; tap <= count; tap++) /* close together where the profile is steep */
        offsets[tap] = tap + (reach - count) * tap * tap / (count * count);
    float weights[3][MAX_SCATTER_TAPS + 1] = {0};
    float profile[PROFILE_SAMPLES], shares[3] = {falloff.x, falloff.y, falloff.z};
    sample_profile(profile);
    for (int channel = 0; channel < 3; channel++)
        share_out(profile, radius_px * (float)real_clamp(shares[channel], 0, 1), offsets, weights[channel],
                  count);
    kernel->centre = (Float3){weights[0][0], weights[1][0], weights[2][0]};
    kernel->tap_count = count;
    for (int tap = 1; tap <= count; tap++) {
        if (weights[1][tap] + weights[2][tap] > 0)
            kernel->colored_count = tap;
        kernel->offsets[tap - 1] = offsets[tap];
        kernel->weights[tap - 1] = (Float3){weights[0][tap], weights[1][tap], weights[2][tap]};
    }
}
