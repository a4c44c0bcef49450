/* From a tile's points to its pixels in the image. A pixel's samples are averaged after the tone curve, or
 * one bright sample would swamp the rest and the edge would stay jagged. */
#include "passes/passes.h"
#include "shading/tone_curve.h"

typedef struct Display {
    float exposure; /* over the pre-exposure */
    float least;    /* what NaN and anything lower become */
    Tonemap tonemap;
    bool linear, srgb, transparent;
} Display;

static Display display_of(const Frame *frame)
{
    bool linear = frame->image.type == OMBRA_F32;
    return (Display){.exposure = frame->exposure / frame->pre_exposure,
                     .least = frame->view == OMBRA_VIEW_NORMAL ? -1.0f : 0.0f,
                     .tonemap = frame->pose->output.tonemap,
                     .linear = linear,
                     .srgb = frame->view == OMBRA_VIEW_COLOR || frame->view == OMBRA_VIEW_ALBEDO,
                     .transparent = frame->pose->output.background == BACKGROUND_TRANSPARENT};
}

/* What the points from `i` on add to their pixels. */
LANE_FUNCTION vfloat3 contribution(Display display, const Points *points, int i)
{
    vmask exposed = vi_equal(vi_load(points->as_is + i), 0);
    vfloat3 color = v3_scale(v3_load(points->color, i), v_select(exposed, display.exposure, 1.0f));
    color = v3_min(v3_max(color, v3_grey(v_splat(display.least))), v3_grey(v_splat(1e18f)));
    TRACE_POINTS(points, i, EVERY_LANE, TERM_RESOLVED_COLOR, v3_load(points->color, i));
    TRACE_POINTS(points, i, EVERY_LANE, TERM_RESOLVED_WEIGHT, v_load(points->weight + i));
    TRACE_POINTS(points, i, EVERY_LANE, TERM_EXPOSURE, v_select(exposed, display.exposure, 0.0f));
    TRACE_POINTS(points, i, EVERY_LANE, TERM_EXPOSED, color);
    if (!display.linear)
        color = v3_min(v3_select(exposed, tone_curve(display.tonemap, color), color), v3_grey(v_splat(1.0f)));
    TRACE_POINTS(points, i, EVERY_LANE, TERM_TONE_MAPPED, color);
    return v3_scale(color, v_load(points->weight + i));
}

/* Leaves each pixel's sum in its first point. */
static void add_up_points(Display display, Tile *tile)
{
    Points *points = &tile->points;
    for (int run = 0, run_count = tile_run_count(tile); run < run_count; run++) {
        PointRun r = tile_run(tile, run);
        for (int i = r.first; i < r.first + r.count; i += LANES)
            v3_store(points->color, i, contribution(display, points, i));
    }
    for (int i = TILE_PIXELS; i < points->end; i++) {
        int pixel = points->pixel[i];
        for (int channel = 0; channel < 3; channel++)
            points->color[channel][pixel] += points->color[channel][i];
        points->weight[pixel] += points->weight[i];
    }
}

typedef struct Pixels {
    vfloat3 color;
    vfloat alpha;
} Pixels;

LANE_FUNCTION Pixels pixels_at(Display display, const Points *points, int i)
{
    Pixels p = {v3_load(points->color, i), v_splat(1.0f)};
    if (display.transparent) { /* straight alpha: the colour is that of what covers the pixel */
        p.alpha = v_saturate(v_load(points->weight + i));
        p.color = v3_select(v_greater(p.alpha, 1e-6f), v3_scale(p.color, 1.0f / p.alpha), (vfloat3){0});
    }
    return p;
}

LANE_FUNCTION vint plain_byte(vfloat x)
{
    return v_to_int(v_fma(x, 255.0f, 0.5f));
}

LANE_FUNCTION vint encode(Display display, Pixels p)
{
    vfloat3 c = v3_min(p.color, v3_grey(v_splat(1.0f)));
    vint rgb = display.srgb ? srgb_byte(c.x) | srgb_byte(c.y) << 8 | srgb_byte(c.z) << 16
                            : plain_byte(c.x) | plain_byte(c.y) << 8 | plain_byte(c.z) << 16;
    return rgb | (vint)((vuint)plain_byte(p.alpha) << 24);
}

static uint8_t *image_pixel(const Frame *frame, int x, int y, size_t pixel_size)
{
    size_t index =
        (size_t)(y - frame->region.y0) * (size_t)frame->image.width + (size_t)(x - frame->region.x0);
    return (uint8_t *)frame->image.pixels + index * pixel_size;
}

/* Writes the tile's four rows from `y` on. */
static void write_bytes(const Frame *frame, const Tile *tile, Display display, Rect wanted, int y)
{
    int32_t rows[BLOCK_SIZE][TILE_SIZE];
    for (int x = tile->patches.x0; x < tile->patches.x1; x += PATCH_SIZE) {
        int32_t blocks[4 * BLOCK_PIXELS];
        for (int i = 0; i < 4 * BLOCK_PIXELS; i += LANES)
            vi_store(blocks + i, encode(display, pixels_at(display, &tile->points, TILE_INDEX(x, y) + i)));
        vi_transpose_blocks(blocks, &rows[0][x], sizeof rows[0]);
    }
    size_t channels = (size_t)frame->image.channels;
    for (int row = 0; row < BLOCK_SIZE; row++) {
        int image_y = tile->rect.y0 + y + row;
        if (image_y < wanted.y0 || image_y >= wanted.y1)
            continue;
        uint8_t *bytes = (uint8_t *)rows[row];
        for (ptrdiff_t x = tile->patches.x0; x < tile->patches.x1 && channels == 3; x += LANES)
            vi_store_triples(bytes + 3 * x, vi_load(&rows[row][x]));
        memcpy(image_pixel(frame, wanted.x0, image_y, channels),
               bytes + (size_t)(wanted.x0 - tile->rect.x0) * channels,
               (size_t)(wanted.x1 - wanted.x0) * channels);
    }
}

static void write_floats(const Frame *frame, const Tile *tile, Display display, Rect wanted, int y)
{
    size_t pixel_size = (size_t)frame->image.channels * sizeof(float);
    for (int x = tile->patches.x0; x < tile->patches.x1; x += BLOCK_SIZE) {
        for (int first = 0; first < BLOCK_PIXELS; first += LANES) {
            Pixels p = pixels_at(display, &tile->points, TILE_INDEX(x, y) + first);
            for (int lane = 0; lane < LANES; lane++) {
                int image_x = tile->rect.x0 + x + lane % BLOCK_SIZE,
                    image_y = tile->rect.y0 + y + (first + lane) / BLOCK_SIZE;
                float rgba[4] = {p.color.x[lane], p.color.y[lane], p.color.z[lane], p.alpha[lane]};
                if (rects_overlap(wanted, (Rect){image_x, image_y, image_x + 1, image_y + 1}))
                    memcpy(image_pixel(frame, image_x, image_y, pixel_size), rgba, pixel_size);
            }
        }
    }
}

void resolve(const Frame *frame, Tile *tile)
{
    Display display = display_of(frame);
    Rect wanted = rect_intersection(tile->rect, frame->region);
    if (rect_is_empty(wanted))
        return;
    add_up_points(display, tile);
    for (int y = (wanted.y0 - tile->rect.y0) & -BLOCK_SIZE; y < wanted.y1 - tile->rect.y0; y += BLOCK_SIZE)
        (display.linear ? write_floats : write_bytes)(frame, tile, display, wanted, y);
}
