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

LANE_FUNCTION vfloat3 expose(Display display, vfloat3 color, vmask exposed)
{
    if (display.exposure != 1) /* as it is unless a pre-exposure is given */
        color = v3_scale(color, v_select(exposed, display.exposure, 1.0f));
    return v3_max(color, v3_grey(v_splat(display.least)));
}

/* A tone curve makes NaN of infinity, and that too becomes 1. */
LANE_FUNCTION vfloat3 map_tones(Display display, vfloat3 color, bool all_exposed, vmask exposed)
{
    vfloat3 mapped = tone_curve(display.tonemap, color);
    return v3_min(all_exposed ? mapped : v3_select(exposed, mapped, color), v3_grey(v_splat(1.0f)));
}

/* What the points from `i` on add to their pixels. */
LANE_FUNCTION vfloat3 contribution(Display display, const Points *points, int i)
{
    vmask exposed = vi_equal(vi_load(points->as_is + i), 0);
    vfloat3 color = expose(display, v3_load(points->color, i), exposed);
    TRACE_POINTS(points, i, EVERY_LANE, TERM_RESOLVED_COLOR, v3_load(points->color, i));
    TRACE_POINTS(points, i, EVERY_LANE, TERM_RESOLVED_WEIGHT, v_load(points->weight + i));
    TRACE_POINTS(points, i, EVERY_LANE, TERM_EXPOSURE, v_select(exposed, display.exposure, 0.0f));
    TRACE_POINTS(points, i, EVERY_LANE, TERM_EXPOSED, color);
    color =
        display.linear ? v3_min(color, v3_grey(v_splat(1e18f))) : map_tones(display, color, false, exposed);
    TRACE_POINTS(points, i, EVERY_LANE, TERM_TONE_MAPPED, color);
    return v3_scale(color, v_load(points->weight + i));
}

static void find_contributions(Display display, Points *points, PointRun run)
{
    for (int i = run.first; i < run.first + run.count; i += LANES)
        v3_store(points->color, i, contribution(display, points, i));
}

/* Leaves each pixel's sum in its first point. */
static void add_extra_points(Points *points)
{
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

/* For a colour within [0, 1]. */
LANE_FUNCTION vint encode(bool srgb, vfloat3 c, vfloat alpha)
{
    vint rgb = srgb ? srgb_byte(c.x) | srgb_byte(c.y) << 8 | srgb_byte(c.z) << 16
                    : plain_byte(c.x) | plain_byte(c.y) << 8 | plain_byte(c.z) << 16;
    return rgb | (vint)((vuint)plain_byte(alpha) << 24);
}

/* Writes the encoded patch that is at (x, y) in the whole picture. */
static void write_blocks(const Frame *frame, const int32_t blocks[PATCH_PIXELS], int x, int y)
{
    _Alignas(CACHE_LINE) int32_t rows[PATCH_SIZE][PATCH_SIZE];
    UNROLLED
    for (int row = 0; row < PATCH_SIZE; row += BLOCK_SIZE)
        vi_transpose_blocks(&blocks[TILE_INDEX(0, row)], rows[row], sizeof rows[0]);

    Rect r = rect_intersection(frame->region, (Rect){x, y, x + PATCH_SIZE, y + PATCH_SIZE});
    size_t channels = (size_t)frame->image.channels, pitch = channels * (size_t)frame->image.width;
    uint8_t *out = image_pixel(frame, r.x0, r.y0);
    if (channels == 3 && r.x1 - r.x0 == PATCH_SIZE) {
        for (int row = r.y0 - y; row < r.y1 - y; row++, out += pitch)
            for (ptrdiff_t i = 0; i < PATCH_SIZE; i += LANES)
                vi_store_triples(out + 3 * i, vi_load(&rows[row][i]));
        return;
    }
    for (int row = r.y0 - y; row < r.y1 - y; row++, out += pitch) {
        uint8_t *bytes = (uint8_t *)rows[row];
        for (ptrdiff_t i = 0; i < PATCH_SIZE && channels == 3; i += LANES)
            vi_store_triples(bytes + 3 * i, vi_load(&rows[row][i]));
        memcpy(out, bytes + (size_t)(r.x0 - x) * channels, (size_t)(r.x1 - r.x0) * channels);
    }
}

/* The same for a patch whose sums are in the points from `first` on. */
static void write_bytes(const Frame *frame, Display display, const Points *points, int first, int x, int y)
{
    _Alignas(CACHE_LINE) int32_t blocks[PATCH_PIXELS];
    for (int i = 0; i < PATCH_PIXELS; i += LANES) {
        Pixels p = pixels_at(display, points, first + i);
        vi_store(blocks + i, encode(display.srgb, v3_min(p.color, v3_grey(v_splat(1.0f))), p.alpha));
    }
    write_blocks(frame, blocks, x, y);
}

static void write_floats(const Frame *frame, Display display, const Points *points, int first, int x, int y)
{
    int channels = frame->image.channels;
    int32_t rows[PATCH_SIZE][4 * PATCH_SIZE], planes[4][BLOCK_PIXELS], by_row[BLOCK_SIZE][BLOCK_PIXELS];
    for (int block = 0; block < PATCH_PIXELS; block += BLOCK_PIXELS) {
        for (int i = 0; i < BLOCK_PIXELS; i += LANES) {
            Pixels p = pixels_at(display, points, first + block + i);
            const vfloat rgba[4] = {p.color.x, p.color.y, p.color.z, p.alpha};
            UNROLLED
            for (int n = 0; n < 4; n++)
                vi_store(planes[n] + i, (vint)rgba[n]);
        }
        vi_transpose_blocks(planes[0], by_row, sizeof by_row[0]); /* rrrr gggg bbbb aaaa */
        for (int i = 0; i < BLOCK_PIXELS; i += LANES) {
            vint word = vi_lane_numbers() + i, pixel = channels == 4 ? word >> 2 : word * 11 >> 5;
            vint from = ((word - pixel * channels) * BLOCK_SIZE + pixel) & 15;
            for (int j = 0; j < BLOCK_SIZE; j++)
                vi_store(&rows[TILE_Y(block) + j][TILE_X(block) * channels + i],
                         vi_lookup16(by_row[j], from));
        }
    }
    Rect r = rect_intersection(frame->region, (Rect){x, y, x + PATCH_SIZE, y + PATCH_SIZE});
    for (int row = r.y0; row < r.y1; row++)
        memcpy(image_pixel(frame, r.x0, row), &rows[row - y][(r.x0 - x) * channels],
               (size_t)((r.x1 - r.x0) * channels) * sizeof(float));
}

static void write_patch(const Frame *frame, Display display, const Tile *tile, int patch, int first)
{
    int x = tile->rect.x0 + TILE_X(patch), y = tile->rect.y0 + TILE_Y(patch);
    if (rects_overlap(frame->region, (Rect){x, y, x + PATCH_SIZE, y + PATCH_SIZE}))
        (display.linear ? write_floats : write_bytes)(frame, display, &tile->points, first, x, y);
}

LANE_FUNCTION void develop_batch(const Frame *frame, Display display, bool all_exposed, Batch *batch)
{
    for (int v = 0; v < BATCH_VECTORS; v++) {
        vmask exposed = all_exposed ? EVERY_LANE : is_exposed(frame, &batch->surfaces[v]);
        vfloat3 color = expose(display, batch->scene[v].color, exposed);
        batch->scene[v].color = map_tones(display, color, all_exposed, exposed);
    }
}

bool resolve_batch(const Frame *frame, const Tile *tile, Batch *batch, int first)
{
    Display display = display_of(frame);
    int x = tile->rect.x0 + TILE_X(first), y = tile->rect.y0 + TILE_Y(first);
    if (display.linear || display.transparent || frame->view != OMBRA_VIEW_COLOR)
        return false;
    if (!rects_overlap(frame->region, (Rect){x, y, x + PATCH_SIZE, y + PATCH_SIZE}))
        return true;
    bool all_exposed =
        batch->all_lit || (!batch->has_unlit && frame->pose->output.background == BACKGROUND_SKY);
    if (all_exposed && display.exposure == 1 &&
        display.tonemap == TONEMAP_NEUTRAL) /* the defaults get their own code */
        develop_batch(frame, (Display){.exposure = 1, .tonemap = TONEMAP_NEUTRAL}, true, batch);
    else
        develop_batch(frame, display, all_exposed, batch);
    _Alignas(CACHE_LINE) int32_t blocks[PATCH_PIXELS];
    for (ptrdiff_t v = 0; v < BATCH_VECTORS; v++)
        vi_store(blocks + v * LANES, encode(true, batch->scene[v].color, v_splat(1.0f)));
    write_blocks(frame, blocks, x, y);
    return true;
}

void resolve_plain_patch(const Frame *frame, Tile *tile, int first)
{
    Display display = display_of(frame);
    find_contributions(display, &tile->points, (PointRun){SPARE_POINTS, PATCH_PIXELS});
    write_patch(frame, display, tile, first, SPARE_POINTS);
}

void resolve(const Frame *frame, Tile *tile)
{
    if (!rects_overlap(tile->rect, frame->region))
        return;
    Display display = display_of(frame);
    int run_count = tile_run_count(tile);
    for (int i = 0; i < run_count; i++)
        if (!is_plain_patch(tile, tile_run(tile, i)))
            find_contributions(display, &tile->points, tile_run(tile, i));
    add_extra_points(&tile->points);
    for (int i = 0; i < run_count; i++) {
        PointRun run = tile_run(tile, i);
        if (run.first < TILE_PIXELS && !is_plain_patch(tile, run))
            write_patch(frame, display, tile, run.first, run.first);
    }
}
