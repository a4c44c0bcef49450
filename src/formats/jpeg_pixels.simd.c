/* From JPEG's coefficients to pixels, in integers. T.81 leaves the rounding and the upsampling open; these
 * follow what libjpeg does by default, since that is what people have seen of their files. */
#include "base/jobs.h"
#include "formats/jpeg.h"
#include "math/scalar.h"
#include "simd/block8.h"
#include "simd/pixel_words.h"

enum { FRACTION_BITS = 13, GUARD_BITS = 2, BAND_ROWS = 32, ROW_PADDING = 4 * MAX_LANES };

#define FIXED(x) ((uint32_t)((x) * (1 << FRACTION_BITS) + 0.5))

typedef uint8_t LaneBytes __attribute__((vector_size(LANES)));
typedef uint16_t LaneBytePairs __attribute__((vector_size(2 * LANES)));

typedef struct Finisher {
    const Jpeg *jpeg;
    uint8_t *scratch; /* for each worker: a row of sums, and one for each component */
    size_t row_room, worker_room;
} Finisher;

/* Eight inverse DCTs side by side, with 12 multiplications (Loeffler, Ligtenberg and Moschytz 1989). */
LANE_FUNCTION void inverse_dct(Row8 v[8], int shift, uint32_t offset)
{
    uint32_t bias = (offset << shift) + (1U << (shift - 1));
    Row8 sum = ((v[0] + v[4]) << FRACTION_BITS) + bias, difference = ((v[0] - v[4]) << FRACTION_BITS) + bias;
    Row8 shared = (v[2] + v[6]) * FIXED(0.541196100);
    Row8 outer = shared + v[2] * FIXED(0.765366865), inner = shared - v[6] * FIXED(1.847759065);
    Row8 even[4] = {sum + outer, difference + inner, difference - inner, sum - outer};

    Row8 all = (v[1] + v[3] + v[5] + v[7]) * FIXED(1.175875602);
    Row8 from_15 = all - (v[1] + v[5]) * FIXED(0.390180644),
         from_37 = all - (v[3] + v[7]) * FIXED(1.961570560);
    Row8 from_17 = (v[1] + v[7]) * FIXED(0.899976223), from_35 = (v[3] + v[5]) * FIXED(2.562915447);
    Row8 odd[4] = {
        v[1] * FIXED(1.501321110) - from_17 + from_15, v[3] * FIXED(3.072711026) - from_35 + from_37,
        v[5] * FIXED(2.053119869) - from_35 + from_15, v[7] * FIXED(0.298631336) - from_17 + from_37};
    UNROLLED
    for (int i = 0; i < 4; i++) {
        v[i] = (Row8)((SignedRow8)(even[i] + odd[i]) >> shift);
        v[7 - i] = (Row8)((SignedRow8)(even[i] - odd[i]) >> shift);
    }
}

void VARIANT(jpeg_transform)(const JpegComponent *component, const int16_t *block, size_t x, size_t y)
{
    Row8 rows[8];
    UNROLLED
    for (size_t i = 0; i < 8; i++)
        rows[i] = row8_load_shorts(block + 8 * i) * row8_load_shorts(component->quantizer + 8 * i);
    inverse_dct(rows, FRACTION_BITS - GUARD_BITS, 0);
    block8_transpose(rows);
    inverse_dct(rows, FRACTION_BITS + GUARD_BITS + 3, 128); /* each pass scales by sqrt(8) */
    block8_transpose(rows);
    size_t stride = 8 * component->stride;
    uint8_t *out = component->samples + 8 * (y * stride + x);
    UNROLLED
    for (size_t i = 0; i < 8; i++)
        row8_store_clamped_bytes(out + i * stride, rows[i]);
}

static void transform_units(void *data, size_t unit_row, int worker)
{
    (void)worker;
    const Jpeg *jpeg = ((const Finisher *)data)->jpeg;
    for (const JpegComponent *c = jpeg->components; c < jpeg->components + jpeg->component_count; c++) {
        for (size_t y = unit_row * c->down; y < (unit_row + 1) * c->down; y++) {
            for (size_t x = 0; x < c->stride; x++)
                VARIANT(jpeg_transform)(c, c->coefficients + 64 * (y * c->stride + x), x, y);
        }
    }
}

static void double_across(int32_t *sums, size_t width, int left_bias, int right_bias, uint8_t *out)
{
    sums[-1] = sums[0];
    sums[width] = sums[width - 1];
    for (size_t x = 0; x < width; x += LANES) {
        vint near = 3 * vi_load(sums + x);
        vint left = (near + vi_load(sums + x - 1) + left_bias) >> 4,
             right = (near + vi_load(sums + x + 1) + right_bias) >> 4;
        LaneBytePairs pairs = __builtin_convertvector(left | right << 8, LaneBytePairs);
        memcpy(out + 2 * x, &pairs, sizeof pairs);
    }
}

/* Row `y` of a component at the image's size. Doubling mixes the two nearest samples 3 to 1, and rounds ties
 * up and down in turn; other ratios repeat samples. */
static const uint8_t *upsample(const Jpeg *jpeg, const JpegComponent *c, size_t y, int32_t *sums,
                               uint8_t *out)
{
    size_t across = jpeg->most_across / c->across, down = jpeg->most_down / c->down;
    const uint8_t *near = c->samples + y / down * 8 * c->stride, *far = near;
    if (across == 1 && down != 2)
        return near;
    if (across > 2 || down > 2 || (across == 2 && c->width <= 2)) {
        for (size_t x = 0; x < c->width; x++)
            memset(out + x * across, near[x], 4);
        return out;
    }
    if (down == 2 && y > 0 && y + 1 < 2 * c->height)
        far = y % 2 ? near + 8 * c->stride : near - 8 * c->stride;
    for (size_t x = 0; x < c->width; x += LANES) {
        vint sum = 3 * vi_load_bytes(near + x) + vi_load_bytes(far + x);
        if (across == 2) {
            vi_store(sums + x, sum);
        } else {
            LaneBytes bytes = __builtin_convertvector((sum + 1 + (int)(y % 2)) >> 2, LaneBytes);
            memcpy(out + x, &bytes, sizeof bytes);
        }
    }
    if (across == 2)
        double_across(sums, c->width, down == 2 ? 8 : 4, down == 2 ? 7 : 8, out);
    return out;
}

/* JFIF's YCbCr, in 65536ths. Adobe stores inks inverted, so that with black they multiply. */
LANE_FUNCTION vint convert_colors(JpegColors colors, const uint8_t *const rows[], size_t x)
{
    vint rgb[3] = {vi_load_bytes(rows[0] + x), vi_load_bytes(rows[1] + x), vi_load_bytes(rows[2] + x)};
    if (colors == JPEG_YCC || colors == JPEG_YCCK) {
        vint luma = (rgb[0] << 16) + 32768, blue = rgb[1] - 128, red = rgb[2] - 128;
        rgb[0] = vi_clamp((luma + 91881 * red) >> 16, 0, 255);
        rgb[1] = vi_clamp((luma - 22554 * blue - 46802 * red) >> 16, 0, 255);
        rgb[2] = vi_clamp((luma + 116130 * blue) >> 16, 0, 255);
    }
    if (colors == JPEG_CMYK || colors == JPEG_YCCK) {
        UNROLLED
        for (int c = 0; c < 3; c++) {
            vint product = (colors == JPEG_YCCK ? 255 - rgb[c] : rgb[c]) * vi_load_bytes(rows[3] + x) + 128;
            rgb[c] = (product + (product >> 8)) >> 8; /* over 255, rounded */
        }
    }
    return rgb[0] | rgb[1] << 8 | rgb[2] << 16;
}

static void convert_row(JpegColors colors, const uint8_t *const rows[], size_t width, uint8_t *out)
{
    for (size_t x = 0; x < width; x += LANES) {
        uint8_t last[4 * LANES];
        bool inside = x + LANES + 2 <= width;
        vi_store_triples(inside ? out + 3 * x : last, convert_colors(colors, rows, x));
        if (!inside)
            memcpy(out + 3 * x, last, 3 * size_min(LANES, width - x));
    }
}

static void finish_band(void *data, size_t band, int worker)
{
    const Finisher *finisher = data;
    const Jpeg *jpeg = finisher->jpeg;
    const Image *image = jpeg->image;
    uint8_t *scratch = finisher->scratch + (size_t)worker * finisher->worker_room;
    int32_t *sums = (void *)(scratch + JPEG_MAX_COMPONENTS * finisher->row_room + CACHE_LINE);
    for (size_t y = band * BAND_ROWS; y < size_min((band + 1) * BAND_ROWS, (size_t)image->height); y++) {
        const uint8_t *rows[JPEG_MAX_COMPONENTS] = {scratch, scratch, scratch, scratch};
        for (size_t i = 0; i < jpeg->component_count; i++)
            rows[i] = upsample(jpeg, &jpeg->components[i], y, sums, scratch + i * finisher->row_room);
        uint8_t *out = (uint8_t *)image->pixels + y * image_row_size(image);
        if (jpeg->colors == JPEG_GREY)
            memcpy(out, rows[0], (size_t)image->width);
        else
            convert_row(jpeg->colors, rows, (size_t)image->width, out);
    }
}

bool VARIANT(jpeg_finish)(const Jpeg *jpeg)
{
    Context *context = jpeg->file->context;
    size_t row_room = (groups_of(ROW_PADDING, (size_t)jpeg->image->width) + 2) * ROW_PADDING;
    Finisher finisher = {jpeg, NULL, row_room, (JPEG_MAX_COMPONENTS + 2) * row_room};
    finisher.scratch =
        arena_allocate_zeroed(jpeg->file->scratch, (size_t)context->desc.threads, finisher.worker_room);
    return finisher.scratch &&
           (!jpeg->progressive || parallel_for(context, jpeg->units_down, transform_units, &finisher)) &&
           parallel_for(context, groups_of(BAND_ROWS, (size_t)jpeg->image->height), finish_band, &finisher);
}
