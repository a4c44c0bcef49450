#include "compare/pixels.h"

/* Equal infinities do not differ, nor do two NaNs; one NaN differs infinitely. */
LANE_FUNCTION vfloat float_difference(vfloat a, vfloat b)
{
    vmask both_nan = v_not(v_at_most(a, a) | v_at_most(b, b));
    return v_select(vi_equal((vint)a, (vint)b) | both_nan, 0.0f, v_min(v_abs(a - b), INFINITY));
}

LANE_FUNCTION vfloat pixel_difference(Rgba a, Rgba b, bool floats)
{
    vfloat largest = v_splat(0.0f);
    UNROLLED
    for (int c = 0; c < 3; c++)
        largest = v_max(largest,
                        floats ? float_difference(a.color[c], b.color[c]) : v_abs(a.color[c] - b.color[c]));
    vmask unseen = v_at_most(v_abs(a.alpha), 0.0f) | v_at_most(v_abs(b.alpha), 0.0f);
    return v_max(v_select(unseen, 0.0f, largest),
                 floats ? float_difference(a.alpha, b.alpha) : v_abs(a.alpha - b.alpha));
}

/* The image in sixteen dim greys, which say where a difference is and cost a PNG little. */
LANE_FUNCTION vint backdrop_color(Rgba pixel, float white)
{
    vfloat grey = (pixel.color[0] + 2.0f * pixel.color[1] + pixel.color[2]) * pixel.alpha;
    return v_to_int(v_saturate(grey * (0.25f / white / white)) * 15.99f) * 0x050505;
}

static void note_largest(vfloat differences, int x, int y, Difference *total)
{
    total->largest = v_highest(differences);
    total->x = x + v_first(v_at_least(differences, total->largest));
    total->y = y;
}

static void difference_span(const DifferenceTask *task, int x, int y, int count, Difference *total)
{
    const Image a = *task->a, b = *task->b;
    bool same = same_bytes(&a, &b, x, y, count), paint = task->heat_map;
    if (same && !paint)
        return;
    SpanCopy copies[2];
    int padded = (count + LANES - 1) / LANES * LANES;
    const uint8_t *span_a = span_at(&a, x, y, padded, &copies[0]),
                  *span_b = span_at(&b, x, y, padded, &copies[1]);
    uint8_t colors[3 * SPAN_PIXELS + 4];
    float white = full_scale(&a);
    for (int i = 0; i < count; i += LANES) {
        Rgba pixel = load_rgba(&a, span_a, i);
        vint color = paint ? backdrop_color(pixel, white) : vi_splat(0);
        if (!same) {
            vfloat differences = pixel_difference(pixel, load_rgba(&b, span_b, i), a.type == OMBRA_F32);
            vmask counted = v_greater(differences, task->tolerance) & vi_less(vi_lane_numbers(), count - i);
            total->count += (size_t)__builtin_popcount(v_bits(counted));
            if (v_any(v_greater(differences, total->largest)))
                note_largest(differences, x + i, y, total);
            if (paint && !task->backdrop_only) /* even one level must show */
                color =
                    vi_select(counted, heat_color(0.15f + 0.85f * v_sqrt(differences * (1 / white))), color);
        }
        if (paint)
            vi_store_triples(colors + 3 * (size_t)i, color);
    }
    if (paint)
        memcpy(task->heat_map + 3 * ((size_t)y * (size_t)a.width + (size_t)x), colors, 3 * (size_t)count);
}

void VARIANT(difference_row)(const DifferenceTask *task, int y, Difference *total)
{
    for (int x = 0; x < task->a->width; x += SPAN_PIXELS)
        difference_span(task, x, y, int_min(SPAN_PIXELS, task->a->width - x), total);
}
