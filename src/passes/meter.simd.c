#include "passes/meter.h"

#include "simd/functions.h"

void meter_tile(const Frame *frame, Tile *tile)
{
    const Points *points = &tile->points;
    const float darkest = 0x1p-60f, brightest = 0x1p60f;
    long long weights[METER_BINS] = {0}, sums[METER_BINS] = {0};
    for (int run = 0, run_count = tile_run_count(tile); run < run_count; run++) {
        PointRun r = tile_run(tile, run);
        for (int i = r.first; i < r.first + r.count; i += LANES) {
            vint pixel = vi_load(points->pixel + i);
            vfloat light = luminance(v3_load(points->color, i));
            vmask counted = vi_less(vi_lane_numbers(), r.first + r.count - i) & v_greater(light, darkest) &
                            vi_equal(vi_load(points->as_is + i), 0) &
                            vi_less(TILE_X(pixel), tile->rect.x1 - tile->rect.x0) &
                            vi_less(TILE_Y(pixel), tile->rect.y1 - tile->rect.y0);
            vfloat stops = v_log2(v_clamp(light, darkest, brightest));
            vint bin = v_to_int(v_fma(stops, (float)METER_BINS_PER_STOP, METER_BINS / 2.0f));
            vint fixed = v_to_int(v_round(stops * (float)METER_ONE));
            vint weight = v_to_int(v_saturate(v_load(points->weight + i)) * (float)METER_ONE);
            FOR_EACH_BIT (lane, v_bits(counted)) {
                weights[bin[lane]] += weight[lane];
                sums[bin[lane]] += (long long)weight[lane] * fixed[lane];
            }
        }
    }
    for (int bin = 0; bin < METER_BINS; bin++) {
        frame->meter->weights[bin] += weights[bin];
        frame->meter->stops[bin] += sums[bin];
    }
}
