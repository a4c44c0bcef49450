#include "compare/compare.h"

#include "base/jobs.h"
#include "compare/difference.h"
#include "compare/flip.h"
#include "math/scalar.h"

enum { BAND_ROWS = 16 };

typedef struct Bands {
    DifferenceTask task;
    DifferenceRow *add_row;
    Difference *totals;
} Bands;

static void difference_band(void *data, size_t index, int worker)
{
    (void)worker;
    Bands *bands = data;
    Difference total = {0};
    for (int top = (int)index * BAND_ROWS, y = top; y < int_min(top + BAND_ROWS, bands->task.a->height); y++)
        bands->add_row(&bands->task, y, &total);
    bands->totals[index] = total;
}

static bool count_differences(Arena *arena, DifferenceTask task, ombra_comparison *result)
{
    size_t count = groups_of(BAND_ROWS, (size_t)task.a->height);
    Bands bands = {task, PICK_VARIANT(arena->context->desc.isa, difference_row),
                   ARENA_NEW(arena, Difference, count)};
    if (!bands.totals || !parallel_for(arena->context, count, difference_band, &bands))
        return false;
    for (const Difference *band = bands.totals; band < bands.totals + count; band++) {
        double levels = (double)band->largest * 255 / full_scale(task.a);
        result->different_pixels += band->count;
        if (levels > result->max_difference) {
            result->max_difference = levels;
            result->max_x = band->x;
            result->max_y = band->y;
        }
    }
    return true;
}

static bool check_inputs(Context *context, const Image *a, const Image *b, const ombra_compare_desc *desc)
{
    if (!image_check(context, a) || !image_check(context, b))
        return false;
    if ((a->type == OMBRA_F32) != (b->type == OMBRA_F32))
        return fail(context, "cannot compare linear floats (PFM, HDR) with encoded integers (PNG, JPEG)");
    if (!(desc->tolerance >= 0))
        return fail(context, "the tolerance must be 0 or more");
    return !desc->flip || desc->flip_limit >= 0 || fail(context, "the FLIP limit must be 0 or more");
}

bool compare_images(Context *context, const Image *a, const Image *b, const ombra_compare_desc *desc,
                    ombra_comparison *result, Image *heat_map)
{
    *result = (ombra_comparison){0};
    if (heat_map)
        *heat_map = (Image){0};
    if (!check_inputs(context, a, b, desc))
        return false;
    *result = (ombra_comparison){.same_size = a->width == b->width && a->height == b->height,
                                 .width = {a->width, b->width},
                                 .height = {a->height, b->height}};
    if (!result->same_size)
        return true;
    Image map = {a->width, a->height, 3, OMBRA_U8, NULL};
    if (heat_map && !(map.pixels = memory_allocate(context, image_size(&map))))
        return false;

    Arena arena = {.context = context};
    float tolerance = (float)real_min(desc->tolerance * full_scale(a) / 255, 0x1p127);
    bool ok = count_differences(&arena, (DifferenceTask){a, b, tolerance, map.pixels, desc->flip}, result) &&
              (!desc->flip || result->max_difference == 0 || flip_measure(&arena, a, b, map.pixels, result));
    arena_free(&arena);
    result->passed = ok && (desc->flip ? result->flip_worst <= desc->flip_limit
                                       : result->different_pixels <= desc->max_pixels);
    if (ok && heat_map)
        *heat_map = map;
    else
        memory_free(context, map.pixels);
    return ok;
}
