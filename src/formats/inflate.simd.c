/* Inflating: one table look-up yields a length or a distance with its extra bits, or up to two literals. */
#include "formats/adler.h"
#include "formats/deflate_codes.h"
#include "formats/zlib.h"
#include "simd/bytes.h"

enum { MAIN_TABLE_BITS = 11, SMALL_TABLE_BITS = 8, FIXED_SYMBOLS = 288 };

/* A table entry: bits 0-7 say how many bits it takes, extra ones included, and 8-11 how many of those are the
 * code; 12-15 are these flags; 16-31 hold the literals or the base. Zero sends the search past the table. */
enum { ONE_LITERAL = 1 << 12, LITERALS = 3 << 12, RANGE = 1 << 14, BLOCK_END = 1 << 15 };
typedef uint32_t Entry;

typedef struct Code {
    Entry table[1 << MAIN_TABLE_BITS];
    Entry sorted[FIXED_SYMBOLS];                               /* by code */
    uint32_t limit[MAX_CODE_BITS + 1], end[MAX_CODE_BITS + 1]; /* past each length's codes, and its entries */
} Code;

typedef struct BitReader {
    Bytes bytes;
    size_t next; /* may pass the end, where the stream reads as zeros */
    uint64_t bits;
    uint32_t count;
} BitReader;

typedef struct Inflater {
    BitReader reader;
    uint8_t *start, *out, *end;
    Code main, distance;
} Inflater;

static const char ENDS_EARLY[] = "the compressed data ends early";
static const char TOO_LONG[] = "the compressed data holds more than the image";
static const char BAD_CODE[] = "the compressed data has a bad Huffman code";

static uint64_t last_bytes(Bytes bytes, size_t from)
{
    uint64_t word = 0;
    if (from < bytes.size)
        memcpy(&word, bytes.data + from, bytes.size - from);
    return word;
}

/* Leaves 56 bits or more. */
static inline void refill(BitReader *reader)
{
    bool inside = __builtin_expect(reader->next + 8 <= reader->bytes.size, true);
    reader->bits |=
        (inside ? load_8_bytes(reader->bytes.data + reader->next) : last_bytes(reader->bytes, reader->next))
        << reader->count;
    reader->next += (63 - reader->count) / 8;
    reader->count |= 56;
}

static inline uint32_t take_bits(BitReader *reader, uint32_t count)
{
    uint64_t bits = reader->bits & (((uint64_t)1 << count) - 1);
    reader->bits >>= count;
    reader->count -= count;
    return (uint32_t)bits;
}

static uint32_t read_bits(BitReader *reader, uint32_t count)
{
    refill(reader);
    return take_bits(reader, count);
}

static size_t bytes_used(const BitReader *reader)
{
    return reader->next - reader->count / 8;
}

static inline uint32_t take_value(BitReader *reader, Entry entry)
{
    return (entry >> 16) + (take_bits(reader, entry & 63) >> (entry >> 8 & 15));
}

static Entry range_entry(SymbolRange range)
{
    return range.base << 16 | RANGE | range.extra_bits;
}

static Entry main_entry(uint32_t symbol)
{
    if (symbol <= END_OF_BLOCK)
        return symbol == END_OF_BLOCK ? BLOCK_END : symbol << 16 | ONE_LITERAL;
    return symbol < MAIN_SYMBOLS ? range_entry(length_range(symbol - FIRST_LENGTH_SYMBOL)) : 0;
}

static Entry distance_entry(uint32_t symbol)
{
    return range_entry(distance_range(symbol));
}

static Entry header_entry(uint32_t symbol)
{
    return range_entry((SymbolRange){symbol, 0});
}

/* Enters every pair of literals whose codes take `bits` together. */
static void add_literal_pairs(Code *code, uint32_t bits, const uint16_t *sorted_codes)
{
    for (uint32_t i = 0; i < code->end[bits - 1]; i++) {
        Entry first = code->sorted[i];
        if (!(first & LITERALS))
            continue;
        uint32_t first_bits = first & 63, rest = bits - first_bits;
        for (uint32_t k = code->end[rest - 1]; k < code->end[rest] && (code->sorted[k] & LITERALS); k++) {
            code->table[sorted_codes[i] | sorted_codes[k] << first_bits] =
                first + (code->sorted[k] >> 16 << 24) + ONE_LITERAL + rest;
        }
    }
}

/* The table starts one bit wide and doubles, so that each code is entered once. */
static bool build_code(Code *code, const uint8_t *lengths, uint32_t symbols, uint32_t table_bits,
                       Entry (*entry_of)(uint32_t))
{
    uint32_t count[MAX_CODE_BITS + 1] = {0}, next[MAX_CODE_BITS + 1] = {0};
    for (uint32_t i = 0; i < symbols; i++)
        count[lengths[i]]++;
    code->limit[0] = code->end[0] = 0;
    for (uint32_t bits = 1; bits <= MAX_CODE_BITS; bits++) {
        next[bits] = code->end[bits - 1];
        code->end[bits] = next[bits] + count[bits];
        code->limit[bits] = code->limit[bits - 1] * 2 + count[bits];
    }
    if (code->limit[MAX_CODE_BITS] > 1 << MAX_CODE_BITS)
        return false;
    uint16_t codes[FIXED_SYMBOLS], sorted_codes[FIXED_SYMBOLS] = {0};
    huffman_codes(lengths, symbols, codes);
    for (uint32_t i = 0; i < symbols; i++) {
        if (lengths[i]) {
            sorted_codes[next[lengths[i]]] = codes[i];
            code->sorted[next[lengths[i]]++] = entry_of(i) + lengths[i] * 0x101U;
        }
    }
    code->table[0] = 0;
    for (uint32_t bits = 1; bits <= table_bits; bits++) {
        memcpy(code->table + (1 << (bits - 1)), code->table, sizeof(Entry) << (bits - 1));
        for (uint32_t i = code->end[bits - 1]; i < code->end[bits]; i++)
            code->table[sorted_codes[i]] = code->sorted[i];
        add_literal_pairs(code, bits, sorted_codes);
    }
    return true;
}

static Entry find_long_code(const Code *code, uint64_t stream, uint32_t table_bits)
{
    uint32_t reversed = reverse_bits(stream & 0xffff, 16);
    for (uint32_t bits = table_bits + 1; bits <= MAX_CODE_BITS; bits++) {
        uint32_t value = reversed >> (16 - bits);
        if (value < code->limit[bits])
            return code->sorted[code->end[bits] - (code->limit[bits] - value)];
    }
    return 0;
}

static inline Entry look_up(const Code *code, const BitReader *reader, uint32_t table_bits)
{
    return code->table[reader->bits & ((1U << table_bits) - 1)];
}

static bool build_codes(Inflater *inflater, const uint8_t *lengths, uint32_t mains, uint32_t distances)
{
    return build_code(&inflater->main, lengths, mains, MAIN_TABLE_BITS, main_entry) &&
           build_code(&inflater->distance, lengths + mains, distances, SMALL_TABLE_BITS, distance_entry);
}

static bool use_fixed_codes(Inflater *inflater)
{
    uint8_t lengths[FIXED_SYMBOLS + DISTANCE_SYMBOLS];
    memset(lengths, 8, FIXED_SYMBOLS);
    memset(lengths + 144, 9, 256 - 144);
    memset(lengths + 256, 7, 280 - 256);
    memset(lengths + FIXED_SYMBOLS, 5, DISTANCE_SYMBOLS);
    return build_codes(inflater, lengths, FIXED_SYMBOLS, DISTANCE_SYMBOLS);
}

static bool read_dynamic_codes(Inflater *inflater)
{
    BitReader *reader = &inflater->reader;
    uint32_t mains = FIRST_LENGTH_SYMBOL + read_bits(reader, 5);
    uint32_t distances = 1 + read_bits(reader, 5);
    uint32_t headers = 4 + read_bits(reader, 4);
    uint8_t lengths[MAIN_SYMBOLS + DISTANCE_SYMBOLS] = {0};
    for (uint32_t i = 0; i < headers; i++)
        lengths[HEADER_SYMBOL_ORDER[i]] = (uint8_t)read_bits(reader, 3);
    Code *header = &inflater->distance;
    if (mains > MAIN_SYMBOLS || distances > DISTANCE_SYMBOLS ||
        !build_code(header, lengths, HEADER_SYMBOLS, SMALL_TABLE_BITS, header_entry))
        return false;
    for (uint32_t i = 0; i < mains + distances;) {
        refill(reader);
        Entry entry = look_up(header, reader, SMALL_TABLE_BITS);
        uint32_t symbol = take_value(reader, entry);
        if (!entry || (symbol == REPEAT_LAST && i == 0))
            return false;
        if (symbol < REPEAT_LAST) {
            lengths[i++] = (uint8_t)symbol;
            continue;
        }
        uint32_t repeats = repeat_range(symbol).base + take_bits(reader, repeat_range(symbol).extra_bits);
        if (i + repeats > mains + distances)
            return false;
        memset(lengths + i, symbol == REPEAT_LAST ? lengths[i - 1] : 0, repeats);
        i += repeats;
    }
    return build_codes(inflater, lengths, mains, distances);
}

/* May write up to 31 bytes too many. */
static inline void copy_match(uint8_t *out, size_t distance, size_t length)
{
    const uint8_t *from = out - distance;
    if (distance >= 16) {
        size_t i = 0;
        do {
            store_16_bytes(out + i, load_16_bytes(from + i));
            store_16_bytes(out + i + 16, load_16_bytes(from + i + 16));
        } while ((i += 32) < length);
    } else if (distance >= 8) {
        for (size_t i = 0; i < length; i += 8)
            store_8_bytes(out + i, load_8_bytes(from + i));
    } else { /* a multiplication repeats the pattern across a word */
        static const uint64_t REPEAT[8] = {
            0,           0x0101010101010101, 0x0001000100010001, 0x0001000001000001,
            0x100000001, 0x10000000001,      0x1000000000001,    0x100000000000001};
        static const uint8_t WHOLE_PATTERNS[8] = {0, 8, 8, 6, 8, 5, 6, 7};
        uint64_t word = (load_8_bytes(from) & (((uint64_t)1 << 8 * distance) - 1)) * REPEAT[distance];
        for (size_t i = 0, step = WHOLE_PATTERNS[distance]; i < length; i += 4 * step) {
            store_8_bytes(out + i, word);
            store_8_bytes(out + i + step, word);
            store_8_bytes(out + i + 2 * step, word);
            store_8_bytes(out + i + 3 * step, word);
        }
    }
}

static inline uint8_t *put_literals(BitReader *reader, Entry entry, uint8_t *out)
{
    uint16_t literals = (uint16_t)(entry >> 16);
    memcpy(out, &literals, 2);
    take_bits(reader, entry & 63);
    return out + (entry >> 12 & 3);
}

/* Each entry is looked up as early as it can be, so that the load overlaps the refill or the copy. */
static const char *inflate_symbols(Inflater *inflater)
{
    BitReader reader = inflater->reader; /* a copy, which the output cannot alias */
    uint8_t *out = inflater->out, *start = inflater->start, *end = inflater->end;
    const char *fault = TOO_LONG;
    refill(&reader);
    Entry entry = look_up(&inflater->main, &reader, MAIN_TABLE_BITS);
    while (out <= end) {
        refill(&reader);
        if (entry & LITERALS) {
            out = put_literals(&reader, entry, out);
            entry = look_up(&inflater->main, &reader, MAIN_TABLE_BITS);
            if (entry & LITERALS) {
                out = put_literals(&reader, entry, out);
                entry = look_up(&inflater->main, &reader, MAIN_TABLE_BITS);
                if (entry & LITERALS) {
                    out = put_literals(&reader, entry, out);
                    entry = look_up(&inflater->main, &reader, MAIN_TABLE_BITS);
                    continue;
                }
            }
            refill(&reader);
        }
        if (__builtin_expect(!(entry & RANGE), false)) {
            if (!entry && (entry = find_long_code(&inflater->main, reader.bits, MAIN_TABLE_BITS)))
                continue;
            take_bits(&reader, entry & 63);
            fault = entry & BLOCK_END ? NULL : BAD_CODE;
            break;
        }
        size_t length = take_value(&reader, entry);
        entry = look_up(&inflater->distance, &reader, SMALL_TABLE_BITS);
        if (__builtin_expect(!entry, false))
            entry = find_long_code(&inflater->distance, reader.bits, SMALL_TABLE_BITS);
        size_t distance = take_value(&reader, entry);
        if (distance - 1 >= (size_t)(out - start)) {
            fault = entry ? "the compressed data refers to bytes before its start" : BAD_CODE;
            break;
        }
        /* A refill leaves all 64 bits valid, though it counts fewer, and a match takes 48 at most. */
        entry = look_up(&inflater->main, &reader, MAIN_TABLE_BITS);
        copy_match(out, distance, length);
        out += length;
    }
    inflater->reader = reader;
    inflater->out = out;
    return out > end ? TOO_LONG : fault;
}

static const char *copy_stored(Inflater *inflater)
{
    BitReader *reader = &inflater->reader;
    take_bits(reader, reader->count % 8);
    size_t size = read_bits(reader, 16);
    if ((size ^ read_bits(reader, 16)) != 0xffff)
        return "the compressed data has a bad stored block";
    size_t from = bytes_used(reader);
    *reader = (BitReader){.bytes = reader->bytes, .next = from + size};
    if (from + size > reader->bytes.size)
        return ENDS_EARLY;
    if (size > (size_t)(inflater->end - inflater->out))
        return TOO_LONG;
    memcpy(inflater->out, reader->bytes.data + from, size);
    inflater->out += size;
    return NULL;
}

static const char *inflate_blocks(Inflater *inflater)
{
    enum { STORED, FIXED, DYNAMIC };
    BitReader *reader = &inflater->reader;
    for (uint32_t last = 0, codes = STORED; !last;) {
        last = read_bits(reader, 1);
        uint32_t type = read_bits(reader, 2);
        const char *fault = "the compressed data has a bad block type";
        if (type == STORED) {
            fault = copy_stored(inflater);
        } else if (type <= DYNAMIC) {
            bool ready =
                type == DYNAMIC ? read_dynamic_codes(inflater) : codes == FIXED || use_fixed_codes(inflater);
            codes = type;
            fault = ready ? inflate_symbols(inflater) : BAD_CODE;
        }
        if (bytes_used(reader) > reader->bytes.size)
            return ENDS_EARLY;
        if (fault)
            return fault;
    }
    return NULL;
}

const char *VARIANT(zlib_inflate)(Bytes stream, uint8_t *out, size_t size)
{
    if (stream.size < 2)
        return ENDS_EARLY;
    uint32_t header = load_big_endian_16(stream.data);
    if ((header & 0x8f20) != 0x0800 || header % 31 != 0) /* deflate, a legal window, no dictionary */
        return "the compressed data has a bad zlib header";
    Inflater inflater = {.reader = {.bytes = stream, .next = 2}, .end = out + size};
    inflater.start = inflater.out = out;
    const char *fault = inflate_blocks(&inflater);
    if (fault)
        return fault;
    size_t used = bytes_used(&inflater.reader);
    if (inflater.out != inflater.end || stream.size - used < 4)
        return ENDS_EARLY;
    if (load_big_endian_32(stream.data + used) != adler32_of((Bytes){out, size}))
        return "the compressed data fails its Adler-32 checksum";
    return NULL;
}
