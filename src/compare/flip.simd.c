/* FLIP's error at each pixel of a tile. The paper filters in YCxCz, which is linear in XYZ; its scales and
 * offsets pass through the filters, so this works on y, x - y and y - z, with XYZ relative to white. */
#include "compare/flip.h"
#include "compare/pixels.h"
#include "simd/functions.h"

enum {
    NARROW_RADIUS = 5, /* past it, the achromatic and red-green weights are below 1e-6 */
    FEATURE_RADIUS = FLIP_RADIUS - 1,
    SOURCE_WIDTH = FLIP_TILE_WIDTH + 2 * MAX_LANES,
    ROW_FLOATS = sizeof(FlipRow) / sizeof(float)
};

typedef struct Triple {
    vfloat x, y, z;
} Triple;

/* What the eye gets from a pixel. */
typedef struct Percept {
    Triple lab;
    vfloat edge, point;
} Percept;

typedef struct Area {
    int x, y, width, height;
} Area;

LANE_FUNCTION vfloat decode_srgb(vfloat encoded)
{
    return v_select(v_greater(encoded, 0.04045f), v_pow(encoded * (1 / 1.055f) + 0.055f / 1.055f, 2.4f),
                    encoded * (1 / 12.92f));
}

LANE_FUNCTION Triple rgb_to_xyz(Triple c)
{
    return (Triple){c.x * 0.43389539f + c.y * 0.37624237f + c.z * 0.18986224f,
                    c.x * 0.21263682f + c.y * 0.71518298f + c.z * 0.07218020f,
                    c.x * 0.01775242f + c.y * 0.10946563f + c.z * 0.87278195f};
}

LANE_FUNCTION Triple xyz_to_displayable_rgb(Triple c)
{
    return (Triple){v_saturate(c.x * 3.08034199f - c.y * 1.53739897f - c.z * 0.54294302f),
                    v_saturate(c.y * 1.87592998f - c.x * 0.92117840f + c.z * 0.04524841f),
                    v_saturate(c.x * 0.05288130f - c.y * 0.20401120f + c.z * 1.15112990f)};
}

LANE_FUNCTION vfloat lab_curve(vfloat t)
{
    const float delta = 6.0f / 29;
    return v_select(v_greater(t, delta * delta * delta), v_pow(t, 1.0f / 3),
                    t * (1 / (3 * delta * delta)) + 4.0f / 29);
}

/* L*a*b*, with the Hunt effect: dark colours look less colourful. */
LANE_FUNCTION Triple rgb_to_hunt_lab(Triple rgb)
{
    Triple xyz = rgb_to_xyz(rgb);
    vfloat x = lab_curve(xyz.x), y = lab_curve(xyz.y), z = lab_curve(xyz.z), lightness = 116.0f * y - 16.0f;
    return (Triple){lightness, 5.0f * lightness * (x - y), 2.0f * lightness * (y - z)};
}

LANE_FUNCTION vfloat length_of(vfloat x, vfloat y)
{
    return v_sqrt(x * x + y * y);
}

/* The HyAB distance, compressed. */
LANE_FUNCTION vfloat color_distance(Triple a, Triple b)
{
    return v_pow(v_abs(a.x - b.x) + length_of(a.y - b.y, a.z - b.z), 0.7f);
}

/* Green against blue is the largest distance. The first 40% of it takes 95% of the error's range, and a
 * difference in edges or points then raises the error towards 1. */
LANE_FUNCTION vfloat flip_error(Percept a, Percept b, float largest_distance)
{
    vfloat share = color_distance(a.lab, b.lab) * (1 / largest_distance);
    vfloat color = v_min(share * (0.95f / 0.4f), 0.95f + (share - 0.4f) * (0.05f / 0.6f));
    vfloat feature = v_sqrt(v_max(v_abs(a.edge - b.edge), v_abs(a.point - b.point)) * 0.70710678f);
    return v_pow(color, 1.0f - feature);
}

LANE_FUNCTION vfloat blur(const float *at, ptrdiff_t step, const float *weights, int radius)
{
    vfloat sum = v_load(at) * weights[0];
    UNROLLED
    for (int i = 1; i <= radius; i++)
        sum += (v_load(at + i * step) + v_load(at - i * step)) * weights[i];
    return sum;
}

/* Both are sums of differences, so that a flat image gives exactly zero. */
LANE_FUNCTION void derivatives(const float *at, ptrdiff_t step, const FlipFilters *filters, vfloat *first,
                               vfloat *second)
{
    vfloat twice = 2.0f * v_load(at);
    *first = *second = v_splat(0.0f);
    UNROLLED
    for (int i = 1; i <= FEATURE_RADIUS; i++) {
        vfloat after = v_load(at + i * step), before = v_load(at - i * step);
        *first += (after - before) * filters->edge[i];
        *second += (after + before - twice) * filters->point[i];
    }
}

/* A row over a grey `backdrop`, in the three opponent channels. True if the backdrop shows anywhere. */
static bool load_opponents(const Image *image, int x, int y, float backdrop, float out[3][SOURCE_WIDTH])
{
    SpanCopy copy;
    const uint8_t *span = span_at(image, x, y, SOURCE_WIDTH, &copy);
    bool see_through = false;
    for (int i = 0; i < FLIP_TILE_WIDTH + 2 * FLIP_RADIUS; i += LANES) {
        Rgba pixel = load_rgba(image, span, i);
        vfloat alpha = v_saturate(pixel.alpha / full_scale(image)), linear[3];
        see_through |= v_any(v_less(alpha, 1.0f));
        UNROLLED
        for (int c = 0; c < 3; c++) {
            linear[c] = image->type == OMBRA_F32 ? v_saturate(pixel.color[c])
                                                 : decode_srgb(pixel.color[c] * (1 / 65535.0f));
            linear[c] = linear[c] * alpha + backdrop * (1.0f - alpha);
        }
        Triple xyz = rgb_to_xyz((Triple){linear[0], linear[1], linear[2]});
        v_store(out[0] + i, xyz.y);
        v_store(out[1] + i, xyz.x - xyz.y);
        v_store(out[2] + i, xyz.y - xyz.z);
    }
    return see_through;
}

static void filter_across(const FlipFilters *restrict filters, const float *restrict opponents,
                          FlipRow *restrict row)
{
    for (int x = 0; x < FLIP_TILE_WIDTH; x += LANES) {
        const float *luminance = opponents + FLIP_RADIUS + x, *red_green = luminance + SOURCE_WIDTH;
        v_store(row->achromatic + x, blur(luminance, 1, filters->achromatic, NARROW_RADIUS));
        v_store(row->red_green + x, blur(red_green, 1, filters->red_green, NARROW_RADIUS));
        UNROLLED
        for (int i = 0; i < 2; i++)
            v_store(row->blue_yellow[i] + x,
                    blur(red_green + SOURCE_WIDTH, 1, filters->blue_yellow[i], FLIP_RADIUS));
        vfloat edge, point;
        derivatives(luminance, 1, filters, &edge, &point);
        v_store(row->smooth + x, blur(luminance, 1, filters->smooth, FEATURE_RADIUS));
        v_store(row->edge + x, edge);
        v_store(row->point + x, point);
    }
}

LANE_FUNCTION Percept filter_down(const FlipFilters *filters, const FlipRow *row, int x)
{
    vfloat y = blur(row->achromatic + x, ROW_FLOATS, filters->achromatic, NARROW_RADIUS);
    vfloat red_green = blur(row->red_green + x, ROW_FLOATS, filters->red_green, NARROW_RADIUS);
    vfloat blue_yellow = blur(row->blue_yellow[0] + x, ROW_FLOATS, filters->blue_yellow[0], FLIP_RADIUS) +
                         blur(row->blue_yellow[1] + x, ROW_FLOATS, filters->blue_yellow[1], FLIP_RADIUS);
    vfloat edge_y, point_y;
    derivatives(row->smooth + x, ROW_FLOATS, filters, &edge_y, &point_y);
    return (Percept){rgb_to_hunt_lab(xyz_to_displayable_rgb((Triple){y + red_green, y, y - blue_yellow})),
                     length_of(blur(row->edge + x, ROW_FLOATS, filters->smooth, FEATURE_RADIUS), edge_y),
                     length_of(blur(row->point + x, ROW_FLOATS, filters->smooth, FEATURE_RADIUS), point_y)};
}

/* Raises the tile's errors to those seen over this backdrop. True if it showed anywhere. */
static bool measure_over(const FlipTask *task, Area tile, float backdrop, FlipScratch *scratch)
{
    bool see_through = false;
    for (int i = 0; i < 2; i++) {
        for (int y = 0; y < tile.height + 2 * FLIP_RADIUS; y++) {
            float opponents[3][SOURCE_WIDTH];
            see_through |= load_opponents(task->images[i], tile.x - FLIP_RADIUS, tile.y + y - FLIP_RADIUS,
                                          backdrop, opponents);
            filter_across(&task->filters, (const float *)opponents, &scratch->rows[i][y]);
        }
    }
    vfloat off = v_splat(0.0f), on = v_splat(1.0f);
    float largest_distance =
        color_distance(rgb_to_hunt_lab((Triple){off, on, off}), rgb_to_hunt_lab((Triple){off, off, on}))[0];
    for (int x = 0; x < FLIP_TILE_WIDTH;
         x += LANES) { /* a column at a time, which stays in the nearest cache */
        for (int y = 0; y < tile.height; y++) {
            Percept a = filter_down(&task->filters, &scratch->rows[0][y + FLIP_RADIUS], x);
            Percept b = filter_down(&task->filters, &scratch->rows[1][y + FLIP_RADIUS], x);
            float *errors = scratch->errors[y] + x;
            v_store(errors, v_max(v_load(errors), flip_error(a, b, largest_distance)));
        }
    }
    return see_through;
}

static bool reads_same_bytes(const FlipTask *task, Area tile)
{
    const Image *a = task->images[0];
    int left = int_max(tile.x - FLIP_RADIUS, 0), right = int_min(tile.x + tile.width + FLIP_RADIUS, a->width);
    int bottom = int_min(tile.y + tile.height + FLIP_RADIUS, a->height);
    for (int y = int_max(tile.y - FLIP_RADIUS, 0); y < bottom; y++) {
        if (!same_bytes(a, task->images[1], left, y, right - left))
            return false;
    }
    return true;
}

/* Down each column and then across, so that the lane count does not change the order. */
static void sum_blocks(const FlipTask *task, Area tile, const FlipScratch *scratch)
{
    size_t blocks_across = groups_of(FLIP_BLOCK, (size_t)task->images[0]->width);
    for (int top = 0; top < tile.height; top += FLIP_BLOCK) {
        float columns[FLIP_TILE_WIDTH] = {0};
        for (int y = top; y < int_min(top + FLIP_BLOCK, tile.height); y++) {
            for (int x = 0; x < FLIP_TILE_WIDTH; x += LANES)
                v_store(columns + x, v_load(columns + x) + v_load(scratch->errors[y] + x));
        }
        double *sums = task->block_sums + (size_t)(tile.y + top) / FLIP_BLOCK * blocks_across;
        for (int x = 0; x < tile.width; x++)
            sums[(tile.x + x) / FLIP_BLOCK] += columns[x];
    }
}

static void paint_errors(const FlipTask *task, Area tile, const FlipScratch *scratch)
{
    for (int y = 0; y < tile.height; y++) {
        uint8_t *row =
            task->heat_map + 3 * ((size_t)(tile.y + y) * (size_t)task->images[0]->width + (size_t)tile.x);
        uint8_t backdrop[3 * FLIP_TILE_WIDTH + 4] = {0}, painted[3 * FLIP_TILE_WIDTH + 4];
        memcpy(backdrop, row, 3 * (size_t)tile.width);
        for (size_t x = 0; x < FLIP_TILE_WIDTH; x += LANES) {
            vfloat error = v_load(scratch->errors[y] + x);
            vint color = vi_select(v_greater(error, 1.0f / 512), heat_color(error),
                                   load_pixel_words(backdrop + 3 * x, 3));
            vi_store_triples(painted + 3 * x, color);
        }
        memcpy(row, painted, 3 * (size_t)tile.width);
    }
}

/* FLIP knows nothing of alpha, so a pixel's error is the worse of those over black and over white. */
void VARIANT(flip_tile)(const FlipTask *task, int x, int y, FlipScratch *scratch)
{
    const Image *a = task->images[0];
    Area tile = {x, y, int_min(FLIP_TILE_WIDTH, a->width - x), int_min(FLIP_TILE_HEIGHT, a->height - y)};
    if (reads_same_bytes(task, tile))
        return;
    memset(scratch->errors, 0, sizeof scratch->errors);
    if (measure_over(task, tile, 0, scratch))
        measure_over(task, tile, 1, scratch);
    sum_blocks(task, tile, scratch);
    if (task->heat_map)
        paint_errors(task, tile, scratch);
}
