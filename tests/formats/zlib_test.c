#include "formats/zlib.h"

#include <string.h>

#include "formats/adler.h"
#include "formats/deflate_codes.h"
#include "support/images.h"
#include "support/test.h"

typedef struct Stream {
    uint8_t bytes[64];
    size_t bits;
} Stream;

static void put(Stream *stream, uint32_t value, uint32_t bits)
{
    for (uint32_t i = 0; i < bits; i++, stream->bits++)
        stream->bytes[stream->bits / 8] |= (uint8_t)((value >> i & 1) << stream->bits % 8);
}

static void put_code(Stream *stream, uint32_t code, uint32_t bits)
{
    while (bits-- > 0)
        put(stream, code >> bits, 1);
}

/* A zlib header, and the start of a last block. */
static Stream begin_block(uint32_t type)
{
    Stream stream = {{0x78, 0x01}, 16};
    put(&stream, 1 | type << 1, 3);
    return stream;
}

static const char *inflate_to(Stream stream, const uint8_t *wanted, size_t size)
{
    put(&stream, 0, (uint32_t)-stream.bits % 8);
    put(&stream, __builtin_bswap32(adler32_of((Bytes){wanted, size})), 32);
    uint8_t *out = ARENA_NEW(test_arena(), uint8_t, size + INFLATE_SLACK);
    ZlibInflate *inflate = PICK_VARIANT(test_context()->desc.isa, zlib_inflate);
    const char *fault = inflate((Bytes){stream.bytes, stream.bits / 8}, out, size);
    CHECK(fault || memcmp(out, wanted, size) == 0);
    return fault ? fault : "inflated";
}

/* `literals` letters, and the longest match, in the fixed code of RFC 1951, 3.2.6. */
static Stream letters_then_match(uint32_t literals, uint32_t distance)
{
    static const uint32_t BASES[] = {1, 2, 3, 4, 5, 7, 9, 13, 17, 25, 33};
    Stream stream = begin_block(1);
    for (uint32_t i = 0; i < literals; i++)
        put_code(&stream, 0x30 + 'A' + i, 8);
    put_code(&stream, 0xc5, 8);
    uint32_t symbol = 0;
    while (BASES[symbol + 1] <= distance)
        symbol++;
    put_code(&stream, symbol, 5);
    put(&stream, distance - BASES[symbol], (uint32_t)__builtin_ctz(BASES[symbol + 1] - BASES[symbol]));
    put_code(&stream, 0, 7);
    return stream;
}

TEST(inflate_copies_overlapping_matches_at_every_short_distance)
{
    for (uint32_t distance = 1; distance <= 32; distance++) {
        uint8_t wanted[320];
        for (uint32_t i = 0; i < sizeof wanted; i++)
            wanted[i] = (uint8_t)('A' + i % distance);
        Stream stream = letters_then_match(distance, distance);
        CHECK_CONTAINS(inflate_to(stream, wanted, distance + 258), "inflated");
        CHECK_CONTAINS(inflate_to(stream, wanted, distance + 257), "holds more");
        CHECK_CONTAINS(inflate_to(stream, wanted, distance + 259), "ends early");
        CHECK_CONTAINS(inflate_to(letters_then_match(distance - 1, distance), wanted, 300),
                       "before its start");
        wanted[0]++;
        CHECK_CONTAINS(inflate_to(stream, wanted, distance + 258), "Adler-32");
    }
}

TEST(inflate_names_what_is_wrong_with_a_block)
{
    const uint8_t wanted[8] = {0};
    CHECK_CONTAINS(inflate_to((Stream){{0x78, 0x02}, 16}, wanted, 8), "zlib header");
    CHECK_CONTAINS(inflate_to(begin_block(3), wanted, 8), "block type");

    Stream stored = begin_block(0);
    put(&stored, 0, 5);
    Stream mismatched = stored, too_long = stored;
    put(&mismatched, 0x12340008, 32);
    CHECK_CONTAINS(inflate_to(mismatched, wanted, 8), "stored block");
    put(&too_long, 0xfffd0002, 32);
    CHECK_CONTAINS(inflate_to(too_long, wanted, 1), "holds more");

    Stream unused_symbol = begin_block(1), oversubscribed = begin_block(2);
    put_code(&unused_symbol, 0xc6, 8);
    CHECK_CONTAINS(inflate_to(unused_symbol, wanted, 8), "Huffman code");
    put(&oversubscribed, 0, 14);
    put(&oversubscribed, 01111, 12); /* four codes of one bit */
    CHECK_CONTAINS(inflate_to(oversubscribed, wanted, 8), "Huffman code");
}

TEST(huffman_lengths_are_optimal_or_fit_their_limit)
{
    uint8_t lengths[30];
    huffman_lengths((const uint32_t[]){45, 13, 0, 12, 16, 9, 5}, 7, 15, lengths);
    CHECK(memcmp(lengths, (uint8_t[]){1, 3, 0, 3, 3, 4, 4}, 7) == 0);

    uint32_t fibonacci[30] = {1, 1}, space = 0; /* the deepest tree there is */
    for (int i = 2; i < 30; i++)
        fibonacci[i] = fibonacci[i - 1] + fibonacci[i - 2];
    huffman_lengths(fibonacci, 30, 7, lengths);
    for (int i = 0; i < 30; i++) {
        CHECK(lengths[i] >= 1 && lengths[i] <= (i ? lengths[i - 1] : 7));
        space += 128U >> lengths[i];
    }
    CHECK_EQUAL(space, 128);
}
