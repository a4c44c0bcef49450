/* JPEG's Huffman-coded scans: sequential (T.81, annex F) and progressive (annex G). The stretches between
 * restart markers are independent, and are decoded in parallel. */
#include "base/jobs.h"
#include "formats/jpeg.h"
#include "math/scalar.h"
#include "simd/bytes.h"

enum { BLOCK_OVERRUN = 320 }; /* the most bytes that one block can read past the data */

const uint8_t JPEG_ZIGZAG[64] = {0,  1,  8,  16, 9,  2,  3,  10, 17, 24, 32, 25, 18, 11, 4,  5,
                                 12, 19, 26, 33, 40, 48, 41, 34, 27, 20, 13, 6,  7,  14, 21, 28,
                                 35, 42, 49, 56, 57, 50, 43, 36, 29, 22, 15, 23, 30, 37, 44, 51,
                                 58, 59, 52, 45, 38, 31, 39, 46, 53, 60, 61, 54, 47, 55, 62, 63};

typedef struct Stream {
    const uint8_t *next;
    uint64_t bits; /* the next one is the top one */
    uint32_t count;
    bool damaged;
    uint32_t empty_blocks; /* how many more have nothing new in this band */
} Stream;

typedef struct Scanner {
    const Jpeg *jpeg;
    const JpegScan *scan;
    JpegTransform *transform;
    size_t units_across, units, interval;
} Scanner;

bool jpeg_build_code(JpegCode *code, const uint8_t counts[16], const uint8_t *symbols)
{
    *code = (JpegCode){.defined = true};
    for (uint32_t bits = 1, value = 0, i = 0; bits <= 16; bits++, value *= 2) {
        code->limit[bits] = value + counts[bits - 1];
        code->end[bits] = i + counts[bits - 1];
        if (code->limit[bits] > 1U << bits)
            return false;
        for (; value < code->limit[bits]; value++, i++) {
            uint8_t value_bits = symbols[i] & 15;
            code->sorted[i] =
                (JpegSymbol){(uint8_t)(bits + value_bits), (uint8_t)bits, value_bits, symbols[i] >> 4};
            for (uint32_t rest = 0; bits <= JPEG_TABLE_BITS && rest < 1U << (JPEG_TABLE_BITS - bits); rest++)
                code->table[value << (JPEG_TABLE_BITS - bits) | rest] = code->sorted[i];
        }
    }
    return true;
}

/* Leaves 56 bits or more. */
static inline void refill(Stream *stream)
{
    stream->bits |= __builtin_bswap64(load_8_bytes(stream->next)) >> stream->count;
    stream->next += (63 - stream->count) / 8;
    stream->count |= 56;
}

static inline uint32_t take_bits(Stream *stream, uint32_t count)
{
    uint32_t bits = (uint32_t)(stream->bits >> 32 >> (32 - count));
    stream->bits <<= count;
    stream->count -= count;
    return bits;
}

static JpegSymbol find_long_code(const JpegCode *code, uint64_t stream)
{
    for (uint32_t bits = JPEG_TABLE_BITS + 1; bits <= 16; bits++) {
        uint32_t value = (uint32_t)(stream >> (64 - bits));
        if (value < code->limit[bits])
            return code->sorted[code->end[bits] - (code->limit[bits] - value)];
    }
    return (JpegSymbol){0};
}

/* The look-up does not wait for the refill: enough bits are always left from the last one. */
static inline JpegSymbol next_symbol(Stream *stream, const JpegCode *code)
{
    JpegSymbol symbol = code->table[stream->bits >> (64 - JPEG_TABLE_BITS)];
    refill(stream);
    if (__builtin_expect(!symbol.total_bits, false)) {
        symbol = find_long_code(code, stream->bits);
        stream->damaged |= !symbol.total_bits;
    }
    return symbol;
}

/* A value whose first bit is 0 is negative, and counts up from 1 - 2^bits. */
static inline int take_value(Stream *stream, JpegSymbol symbol)
{
    int mask = (1 << symbol.value_bits) - 1, value = (int)take_bits(stream, symbol.total_bits) & mask;
    return value > mask >> 1 ? value : value - mask;
}

static inline void start_dc(Stream *stream, const JpegCode *code, int16_t *previous)
{
    JpegSymbol symbol = next_symbol(stream, code);
    stream->damaged |= symbol.zeros != 0;
    *previous = (int16_t)(*previous + take_value(stream, symbol));
}

static inline bool ends_band(JpegSymbol symbol)
{
    return symbol.value_bits == 0 && symbol.zeros != 15;
}

static inline void sequential_ac(Stream *stream, const JpegCode *code, int16_t *block)
{
    for (uint32_t k = 1; k < 64; k++) {
        JpegSymbol symbol = next_symbol(stream, code);
        int value = take_value(stream, symbol);
        if (ends_band(symbol))
            return;
        k += symbol.zeros;
        if (k > 63) {
            stream->damaged |= value != 0;
            return;
        }
        block[JPEG_ZIGZAG[k]] = (int16_t)value;
    }
}

static inline uint32_t take_empty_blocks(Stream *stream, JpegSymbol symbol)
{
    return (1U << symbol.zeros) + take_bits(stream, symbol.zeros);
}

static inline void start_ac(Stream *stream, const JpegScan *scan, int16_t *block, uint64_t *nonzero)
{
    for (uint32_t k = scan->first; k <= scan->last && !stream->empty_blocks; k++) {
        JpegSymbol symbol = next_symbol(stream, scan->ac[0]);
        int value = take_value(stream, symbol);
        k += symbol.zeros;
        if (ends_band(symbol)) {
            stream->empty_blocks = take_empty_blocks(stream, symbol);
        } else if (value && k <= scan->last) {
            block[JPEG_ZIGZAG[k]] = (int16_t)(value * (1 << scan->low_bit));
            *nonzero |= (uint64_t)1 << k;
        } else {
            stream->damaged |= value != 0;
        }
    }
    stream->empty_blocks -= stream->empty_blocks > 0;
}

/* Each coefficient that is already nonzero gets one more bit of magnitude. */
static inline void correct(Stream *stream, int16_t *block, uint64_t which, int step)
{
    for (; which; which &= which - 1) {
        if (stream->count < 16)
            refill(stream);
        int16_t *coefficient = &block[JPEG_ZIGZAG[__builtin_ctzll(which)]];
        *coefficient =
            (int16_t)(*coefficient + (int)take_bits(stream, 1) * (*coefficient < 0 ? -step : step));
    }
}

/* A run counts only the coefficients that are still zero; the others are corrected as it passes them. */
static inline void refine_ac(Stream *stream, const JpegScan *scan, int16_t *block, uint64_t *nonzero)
{
    uint64_t ahead = (UINT64_MAX << scan->first) & (UINT64_MAX >> (63 - scan->last)), known = *nonzero;
    int step = 1 << scan->low_bit;
    while (ahead && !stream->empty_blocks) {
        JpegSymbol symbol = next_symbol(stream, scan->ac[0]);
        int value = take_value(stream, symbol);
        if (ends_band(symbol)) {
            stream->empty_blocks = take_empty_blocks(stream, symbol);
            break;
        }
        uint64_t zeros = ahead & ~known;
        for (uint32_t i = 0; i < symbol.zeros; i++)
            zeros &= zeros - 1;
        uint64_t passed = zeros ^ (zeros - 1);
        correct(stream, block, ahead & known & passed, step);
        ahead &= ~passed;
        stream->damaged |= symbol.value_bits > 1 || (value && !zeros);
        if (value && zeros) {
            block[JPEG_ZIGZAG[__builtin_ctzll(zeros)]] = (int16_t)(value * step);
            *nonzero |= zeros & passed;
        }
    }
    correct(stream, block, ahead & known, step);
    stream->empty_blocks -= stream->empty_blocks > 0;
}

/* The block at (x, y) of the scan's nth component. */
static inline void decode_block(const Scanner *scanner, Stream *stream, size_t n, size_t x, size_t y,
                                int16_t *dc)
{
    const JpegScan *scan = scanner->scan;
    const JpegComponent *component = scan->components[n];
    if (!scanner->jpeg->progressive) {
        int16_t block[64];
#pragma GCC unroll 8 /* a memset may become a string instruction, which is slow to start */
        for (size_t row = 0; row < 8; row++)
            store_16_bytes(block + 8 * row, (Bytes16){0});
        start_dc(stream, scan->dc[n], dc);
        block[0] = *dc;
        sequential_ac(stream, scan->ac[n], block);
        scanner->transform(component, block, x, y);
        return;
    }
    size_t index = y * component->stride + x;
    int16_t *block = component->coefficients + 64 * index;
    if (scan->first > 0 && scan->refining) {
        refine_ac(stream, scan, block, &component->nonzero[index]);
    } else if (scan->first > 0) {
        start_ac(stream, scan, block, &component->nonzero[index]);
    } else if (scan->refining) {
        refill(stream);
        block[0] = (int16_t)(block[0] | (int)take_bits(stream, 1) << scan->low_bit);
    } else {
        start_dc(stream, scan->dc[n], dc);
        block[0] = (int16_t)(*dc * (1 << scan->low_bit));
    }
}

/* A scan of one component takes its blocks in plain order; one of several takes a unit of each in turn. */
static void decode_interval(void *data, size_t index, int worker)
{
    (void)worker;
    const Scanner *scanner = data;
    const JpegScan *scan = scanner->scan;
    const uint8_t *bytes = scanner->jpeg->scan_bytes.data;
    const size_t *starts = scanner->jpeg->scan_starts.data;
    const uint8_t *end = bytes + starts[index + 1];
    Stream stream = {.next = bytes + starts[index]};
    refill(&stream);
    int16_t dc[JPEG_MAX_COMPONENTS] = {0};
    size_t first = index * scanner->interval, x = first % scanner->units_across,
           y = first / scanner->units_across;
    for (size_t left = size_min(scanner->interval, scanner->units - first); left > 0; left--) {
        for (size_t n = 0; n < scan->component_count; n++) {
            size_t across = scan->component_count > 1 ? scan->components[n]->across : 1;
            size_t down = scan->component_count > 1 ? scan->components[n]->down : 1;
            for (size_t column = 0, row = 0; row < down;
                 column = column + 1 < across ? column + 1 : 0, row += !column) {
                decode_block(scanner, &stream, n, x * across + column, y * down + row, &dc[n]);
                if (stream.damaged || stream.next - stream.count / 8 > end) {
                    image_refuse(scanner->jpeg->file, "the compressed data is damaged");
                    return;
                }
            }
        }
        x = x + 1 < scanner->units_across ? x + 1 : 0;
        y += !x;
    }
}

/* Copies the scan without the zero that follows each 0xff, and notes where each interval starts and ends. */
static bool unstuff(Jpeg *jpeg, size_t *at)
{
    Bytes file = jpeg->file->bytes;
    size_t size = 0;
    jpeg->scan_starts.size = 0;
    uint8_t *out = buffer_reserve(&jpeg->scan_bytes, file.size - *at + BLOCK_OVERRUN);
    if (!out || !buffer_append(&jpeg->scan_starts, &size, sizeof size))
        return false;
    for (bool more = true; more;) {
        const uint8_t *from = file.data + *at, *mark = memchr(from, 0xff, file.size - *at);
        if (!mark || mark + 1 == file.data + file.size)
            return image_refuse(jpeg->file, "the file ends early");
        size_t plain = (size_t)(mark - from);
        memcpy(out + size, from, plain + 1);
        size += plain + (mark[1] == 0);
        *at += plain;
        if (mark[1] == 0 || mark[1] == 0xff) {
            *at += mark[1] ? 1 : 2;
            continue;
        }
        more = (mark[1] & 0xf8) == 0xd0;
        if (more && (mark[1] & 7) != (jpeg->scan_starts.size / sizeof size - 1) % 8)
            return image_refuse(jpeg->file, "a restart marker is missing");
        if (!buffer_append(&jpeg->scan_starts, &size, sizeof size))
            return false;
        *at += more ? 2 : 0;
    }
    memset(out + size, 0, BLOCK_OVERRUN);
    return true;
}

bool jpeg_decode_scan(Jpeg *jpeg, const JpegScan *scan, size_t *at)
{
    if (!unstuff(jpeg, at))
        return false;
    Context *context = jpeg->file->context;
    bool alone = scan->component_count == 1;
    size_t across = alone ? groups_of(8, scan->components[0]->width) : jpeg->units_across;
    size_t units = across * (alone ? groups_of(8, scan->components[0]->height) : jpeg->units_down);
    Scanner scanner = {jpeg,   scan,  PICK_VARIANT(context->desc.isa, jpeg_transform),
                       across, units, jpeg->restart_interval ? jpeg->restart_interval : units};
    size_t intervals = groups_of(scanner.interval, units);
    if (jpeg->scan_starts.size / sizeof(size_t) <= intervals)
        return image_refuse(jpeg->file, "a restart marker is missing");
    return parallel_for(context, intervals, decode_interval, &scanner);
}
