/* Deflating for filtered image rows. Nearly all that they repeat is the pixel before, so that is the only
 * match sought, 64 bytes at a time; each strip then gets its own Huffman code, and its own thread. */
#include "base/jobs.h"
#include "formats/adler.h"
#include "formats/deflate_codes.h"
#include "formats/zlib.h"
#include "math/scalar.h"
#include "simd/bytes.h"

enum {
    STRIP_BYTES = 256 << 10, /* at most: a strip is whole rows, and several of the longest fit */
    MIN_RUN = 8,
    CODE_BITS = 12, /* so that three tokens, of 12 + 5 + 1 bits at most, fit between flushes */
    HEADER_BYTES = 640,
    TOKENS = 256 + MAX_MATCH + 1
};

/* A literal, or 256 + the length of a match. */
typedef uint16_t Token;

typedef struct Strip {
    Bytes packed;
    size_t plain_size;
    uint32_t adler;
} Strip;

typedef struct Workspace {
    uint8_t plain[STRIP_BYTES + DEFLATE_SLACK];
    Token tokens[STRIP_BYTES];
} Workspace;

typedef struct Deflater {
    Arena *arena;
    const RowSource *source;
    size_t strip_rows;
    Strip *strips;
    Workspace **workspaces; /* for each worker */
} Deflater;

typedef struct BitWriter {
    uint8_t *out;
    uint64_t bits;
    uint32_t count;
} BitWriter;

typedef struct TokenCodes {
    uint32_t bits[TOKENS];
    uint8_t count[TOKENS];
} TokenCodes;

/* Takes up to 56 bits, and writes 8 bytes. */
static inline void put_bits(BitWriter *writer, uint64_t bits, uint32_t count)
{
    writer->bits |= bits << writer->count;
    writer->count += count;
    store_8_bytes(writer->out, writer->bits);
    writer->out += writer->count / 8;
    writer->bits >>= writer->count & 56;
    writer->count %= 8;
}

/* Reads and writes up to 16 too many. */
static inline Token *add_literals(Token *tokens, const uint8_t *bytes, size_t count)
{
    typedef Token Tokens16 __attribute__((vector_size(32)));
    size_t i = 0;
    do {
        Tokens16 wide = __builtin_convertvector(load_16_bytes(bytes + i), Tokens16);
        memcpy(tokens + i, &wide, sizeof wide);
    } while ((i += 16) < count);
    return tokens + count;
}

static inline Token *add_run(Token *tokens, size_t length)
{
    while (length > MAX_MATCH) {
        size_t piece = size_min(MAX_MATCH, length - 3); /* no match is shorter than 3 */
        *tokens++ = (Token)(256 + piece);
        length -= piece;
    }
    *tokens++ = (Token)(256 + length);
    return tokens;
}

/* Keeps the runs of MIN_RUN set bits or more. */
static inline uint64_t long_runs(uint64_t mask)
{
    for (int step = 1; step < MIN_RUN; step *= 2)
        mask &= mask >> step;
    for (int step = 1; step < MIN_RUN; step *= 2)
        mask |= mask << step;
    return mask;
}

static size_t find_tokens(Bytes strip, size_t distance, Token *tokens)
{
    Token *next = tokens;
    size_t done = 0, block = distance;
    bool in_run = false;
    for (; block + 64 + 16 <= strip.size; block += 64) {
        uint64_t equal = equal_bytes_mask(strip.data + block, strip.data + block - distance);
        if (in_run && equal == UINT64_MAX)
            continue;
        uint64_t runs = long_runs(equal) | (in_run ? equal & ~(equal + 1) : 0);
        for (uint64_t edges = runs ^ (runs << 1 | in_run); edges; edges &= edges - 1) {
            size_t edge = block + (size_t)__builtin_ctzll(edges);
            next = in_run ? add_run(next, edge - done) : add_literals(next, strip.data + done, edge - done);
            done = edge;
            in_run = !in_run;
        }
    }
    if (in_run) {
        while (block < strip.size && strip.data[block] == strip.data[block - distance])
            block++;
        next = add_run(next, block - done);
        done = block;
    }
    while (done < strip.size)
        *next++ = strip.data[done++];
    return (size_t)(next - tokens);
}

/* Four tallies, so that a repeated token does not wait for its own last increment. */
static void count_tokens(const Token *tokens, size_t count, uint32_t counts[TOKENS])
{
    uint32_t tallies[4][TOKENS] = {{0}};
    size_t i = 0;
    for (; i + 4 <= count; i += 4) {
        tallies[0][tokens[i]]++;
        tallies[1][tokens[i + 1]]++;
        tallies[2][tokens[i + 2]]++;
        tallies[3][tokens[i + 3]]++;
    }
    for (; i < count; i++)
        tallies[0][tokens[i]]++;
    for (size_t token = 0; token < TOKENS; token++)
        counts[token] = tallies[0][token] + tallies[1][token] + tallies[2][token] + tallies[3][token];
}

static uint32_t length_symbol_end(uint32_t index)
{
    return index + 1 < LENGTH_SYMBOLS ? length_range(index + 1).base : MAX_MATCH + 1;
}

/* A match's code is followed by its extra bits, and by a zero bit for the only distance. */
static void make_codes(const uint32_t counts[TOKENS], uint8_t lengths[MAIN_SYMBOLS], TokenCodes *codes)
{
    uint32_t symbol_counts[MAIN_SYMBOLS] = {[END_OF_BLOCK] = 1};
    memcpy(symbol_counts, counts, 256 * sizeof *counts);
    for (uint32_t index = 0; index < LENGTH_SYMBOLS; index++) {
        for (uint32_t length = length_range(index).base; length < length_symbol_end(index); length++)
            symbol_counts[FIRST_LENGTH_SYMBOL + index] += counts[256 + length];
    }
    uint16_t symbol_codes[MAIN_SYMBOLS];
    huffman_lengths(symbol_counts, MAIN_SYMBOLS, CODE_BITS, lengths);
    huffman_codes(lengths, MAIN_SYMBOLS, symbol_codes);
    for (uint32_t symbol = 0; symbol <= END_OF_BLOCK; symbol++) {
        codes->bits[symbol] = symbol_codes[symbol];
        codes->count[symbol] = lengths[symbol];
    }
    for (uint32_t index = 0; index < LENGTH_SYMBOLS; index++) {
        SymbolRange range = length_range(index);
        uint32_t symbol = FIRST_LENGTH_SYMBOL + index;
        for (uint32_t length = range.base; length < length_symbol_end(index); length++) {
            codes->bits[256 + length] = symbol_codes[symbol] | (length - range.base) << lengths[symbol];
            codes->count[256 + length] = (uint8_t)(lengths[symbol] + range.extra_bits + 1);
        }
    }
}

/* The header symbol for the code lengths that start at `at`, and how many of them it covers. */
static uint32_t header_symbol(const uint8_t *lengths, size_t at, size_t count, uint32_t *covered)
{
    uint32_t same = 1, most = lengths[at] ? 6 : 138;
    while (same < most && at + same < count && lengths[at + same] == lengths[at])
        same++;
    bool repeats = same >= 3 && (!lengths[at] || (at > 0 && lengths[at - 1] == lengths[at]));
    *covered = repeats ? same : 1;
    if (!repeats)
        return lengths[at];
    if (lengths[at])
        return REPEAT_LAST;
    return same < repeat_range(REPEAT_ZERO_LONG).base ? REPEAT_ZERO : REPEAT_ZERO_LONG;
}

static void put_header(BitWriter *writer, const uint8_t *lengths, size_t distances, bool last)
{
    size_t count = MAIN_SYMBOLS + distances;
    uint32_t counts[HEADER_SYMBOLS] = {0}, covered = 0;
    for (size_t i = 0; i < count; i += covered)
        counts[header_symbol(lengths, i, count, &covered)]++;
    uint8_t header_lengths[HEADER_SYMBOLS];
    uint16_t header_codes[HEADER_SYMBOLS];
    huffman_lengths(counts, HEADER_SYMBOLS, 7, header_lengths);
    huffman_codes(header_lengths, HEADER_SYMBOLS, header_codes);

    put_bits(writer, last | 2U << 1, 3); /* a dynamic block */
    put_bits(writer, MAIN_SYMBOLS - FIRST_LENGTH_SYMBOL, 5);
    put_bits(writer, distances - 1, 5);
    put_bits(writer, HEADER_SYMBOLS - 4, 4);
    for (size_t i = 0; i < HEADER_SYMBOLS; i++)
        put_bits(writer, header_lengths[HEADER_SYMBOL_ORDER[i]], 3);
    for (size_t i = 0; i < count; i += covered) {
        uint32_t symbol = header_symbol(lengths, i, count, &covered);
        put_bits(writer, header_codes[symbol], header_lengths[symbol]);
        if (symbol >= REPEAT_LAST)
            put_bits(writer, covered - repeat_range(symbol).base, repeat_range(symbol).extra_bits);
    }
}

static BitWriter put_tokens(BitWriter writer, const TokenCodes *codes, const Token *tokens, size_t count)
{
    size_t i = 0;
    for (; i + 3 <= count; i += 3) {
        size_t a = tokens[i], b = tokens[i + 1], c = tokens[i + 2];
        uint64_t bits = ((uint64_t)codes->bits[c] << codes->count[b] | codes->bits[b]) << codes->count[a];
        put_bits(&writer, bits | codes->bits[a],
                 (uint32_t)codes->count[a] + codes->count[b] + codes->count[c]);
    }
    for (; i < count; i++)
        put_bits(&writer, codes->bits[tokens[i]], codes->count[tokens[i]]);
    put_bits(&writer, codes->bits[END_OF_BLOCK], codes->count[END_OF_BLOCK]);
    return writer;
}

static Bytes pack_block(Arena *arena, const Token *tokens, size_t count, size_t distance, bool last)
{
    uint32_t counts[TOKENS];
    uint8_t lengths[MAIN_SYMBOLS + 4] = {0};
    TokenCodes codes = {{0}, {0}};
    count_tokens(tokens, count, counts);
    make_codes(counts, lengths, &codes);
    lengths[MAIN_SYMBOLS + distance - 1] = 1;
    size_t bits = 0;
    for (size_t token = 0; token < TOKENS; token++)
        bits += (size_t)counts[token] * codes.count[token];

    uint8_t *packed = ARENA_RAW(arena, uint8_t, HEADER_BYTES + bits / 8);
    if (!packed)
        return (Bytes){0};
    BitWriter writer = {.out = packed};
    put_header(&writer, lengths, distance, last);
    writer = put_tokens(writer, &codes, tokens, count);
    if (!last) /* an empty stored block ends on a byte, so that strips can be joined */
        put_bits(&writer, 0, 3);
    put_bits(&writer, 0, (8 - writer.count) % 8);
    if (!last)
        put_bits(&writer, 0xffff0000, 32);
    return (Bytes){packed, (size_t)(writer.out - packed)};
}

static void deflate_strip(void *data, size_t index, int worker)
{
    Deflater *deflater = data;
    const RowSource *source = deflater->source;
    if (!deflater->workspaces[worker])
        deflater->workspaces[worker] = ARENA_RAW(deflater->arena, Workspace, 1);
    Workspace *workspace = deflater->workspaces[worker];
    if (!workspace)
        return;
    size_t first = index * deflater->strip_rows, end = size_min(first + deflater->strip_rows, source->rows);
    Bytes plain = {workspace->plain, 0};
    for (size_t y = first; y < end; y++, plain.size += source->row_size)
        source->make_row(source, y, workspace->plain + plain.size);
    size_t count = find_tokens(plain, source->pixel_size, workspace->tokens);
    Bytes packed =
        pack_block(deflater->arena, workspace->tokens, count, source->pixel_size, end == source->rows);
    deflater->strips[index] = (Strip){packed, plain.size, adler32_of(plain)};
}

bool VARIANT(zlib_deflate)(Arena *arena, const RowSource *source, Bytes *stream)
{
    size_t strip_rows = STRIP_BYTES / source->row_size, count = groups_of(strip_rows, source->rows),
           size = 2 + 4;
    Deflater deflater = {arena, source, strip_rows, ARENA_NEW(arena, Strip, count),
                         ARENA_NEW(arena, Workspace *, (size_t)arena->context->desc.threads)};
    if (!deflater.strips || !deflater.workspaces ||
        !parallel_for(arena->context, count, deflate_strip, &deflater))
        return false;
    for (size_t i = 0; i < count; i++)
        size += deflater.strips[i].packed.size;
    uint8_t *out = ARENA_RAW(arena, uint8_t, size);
    if (!out)
        return false;
    *stream = (Bytes){out, size};
    *out++ = 0x78;
    *out++ = 0x01;
    uint32_t adler = 1;
    for (size_t i = 0; i < count; i++) {
        Strip strip = deflater.strips[i];
        memcpy(out, strip.packed.data, strip.packed.size);
        out += strip.packed.size;
        adler = adler32_join(adler, strip.adler, strip.plain_size);
    }
    adler = __builtin_bswap32(adler);
    memcpy(out, &adler, 4);
    return true;
}
