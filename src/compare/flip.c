/* FLIP's filters, and its errors pooled by block. */
#include "compare/flip.h"

#include "base/jobs.h"
#include "math/scalar.h"

/* The paper's viewer: 0.7 m from a display 0.7 m and 3840 pixels wide. */
static const double PIXELS_PER_DEGREE = 3840 * PI / 180;

typedef struct FlipJobs {
    FlipTask task;
    Arena *arena;
    FlipScratch **scratch; /* for each worker */
} FlipJobs;

static double gaussian(int x, double variance)
{
    return real_exp2(-x * x / (2 * variance) * 1.4426950408889634);
}

static double gaussian_sum(double variance, int radius)
{
    double sum = 1;
    for (int x = 1; x <= radius; x++)
        sum += 2 * gaussian(x, variance);
    return sum;
}

static void set_gaussian(float *weights, double variance, int radius, double total)
{
    for (int x = 0; x <= radius; x++)
        weights[x] = (float)(total * gaussian(x, variance) / gaussian_sum(variance, radius));
}

/* A contrast sensitivity function is a sum of terms a sqrt(pi / b) exp(-pi^2 d^2 / b), with d in degrees. */
static double sensitivity_variance(double b)
{
    return b / (2 * PI * PI) * PIXELS_PER_DEGREE * PIXELS_PER_DEGREE;
}

static void set_color_filters(FlipFilters *filters)
{
    set_gaussian(filters->achromatic, sensitivity_variance(0.0047), FLIP_RADIUS, 1);
    set_gaussian(filters->red_green, sensitivity_variance(0.0053), FLIP_RADIUS, 1);
    const double a[2] = {34.1, 13.5}, b[2] = {0.04, 0.025};
    double volume[2];
    for (int i = 0; i < 2; i++) {
        double sum = gaussian_sum(sensitivity_variance(b[i]), FLIP_RADIUS);
        volume[i] = a[i] * sqrt(PI / b[i]) * sum * sum;
    }
    for (int i = 0; i < 2; i++) /* each is applied twice */
        set_gaussian(filters->blue_yellow[i], sensitivity_variance(b[i]), FLIP_RADIUS,
                     sqrt(volume[i] / (volume[0] + volume[1])));
}

/* The first and second derivatives of a Gaussian 0.082 degrees wide, whose positive weights add up to 1 and
 * negative ones to -1. */
static void set_feature_filters(FlipFilters *filters)
{
    const int radius = FLIP_RADIUS - 1;
    double deviation = 0.5 * 0.082 * PIXELS_PER_DEGREE, variance = deviation * deviation;
    double edge[FLIP_RADIUS], point[FLIP_RADIUS], edge_sum = 0, point_sums[2] = {0};
    for (int x = 0; x <= radius; x++) {
        edge[x] = x * gaussian(x, variance);
        point[x] = (x * x / variance - 1) * gaussian(x, variance);
        edge_sum += edge[x];
        point_sums[point[x] > 0] += fabs(point[x]) * (x ? 2 : 1);
    }
    set_gaussian(filters->smooth, variance, radius, 1);
    for (int x = 0; x <= radius; x++) {
        filters->edge[x] = (float)(edge[x] / edge_sum);
        filters->point[x] = (float)(point[x] / point_sums[point[x] > 0]);
    }
}

static void flip_job(void *data, size_t index, int worker)
{
    FlipJobs *jobs = data;
    FlipScratch **scratch = &jobs->scratch[worker];
    if (!*scratch && !(*scratch = ARENA_RAW(jobs->arena, FlipScratch, 1)))
        return;
    size_t across = groups_of(FLIP_TILE_WIDTH, (size_t)jobs->task.images[0]->width);
    FlipTile *measure = PICK_VARIANT(jobs->arena->context->desc.isa, flip_tile);
    measure(&jobs->task, (int)(index % across) * FLIP_TILE_WIDTH, (int)(index / across) * FLIP_TILE_HEIGHT,
            *scratch);
}

static void pool_blocks(const double *sums, int width, int height, ombra_comparison *result)
{
    double total = 0;
    for (int y = 0; y < height; y += FLIP_BLOCK) {
        for (int x = 0; x < width; x += FLIP_BLOCK, sums++) {
            double mean = *sums / (int_min(FLIP_BLOCK, width - x) * int_min(FLIP_BLOCK, height - y));
            total += *sums;
            if (mean > result->flip_worst) {
                result->flip_worst = mean;
                result->flip_x = x;
                result->flip_y = y;
            }
        }
    }
    result->flip_mean = total / width / height;
}

bool flip_measure(Arena *arena, const Image *a, const Image *b, uint8_t *heat_map, ombra_comparison *result)
{
    size_t width = (size_t)a->width, height = (size_t)a->height;
    FlipJobs jobs = {.task.images = {a, b}, .arena = arena};
    jobs.task.heat_map = heat_map;
    jobs.task.block_sums =
        ARENA_NEW(arena, double, groups_of(FLIP_BLOCK, width) * groups_of(FLIP_BLOCK, height));
    jobs.scratch = ARENA_NEW(arena, FlipScratch *, (size_t)arena->context->desc.threads);
    set_color_filters(&jobs.task.filters);
    set_feature_filters(&jobs.task.filters);
    size_t tiles = groups_of(FLIP_TILE_WIDTH, width) * groups_of(FLIP_TILE_HEIGHT, height);
    if (!jobs.task.block_sums || !jobs.scratch || !parallel_for(arena->context, tiles, flip_job, &jobs))
        return false;
    pool_blocks(jobs.task.block_sums, a->width, a->height, result);
    return true;
}
