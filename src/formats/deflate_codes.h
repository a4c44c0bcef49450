/* The alphabets and Huffman codes of deflate (RFC 1951, 3.2), for both directions. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum {
    END_OF_BLOCK = 256,
    FIRST_LENGTH_SYMBOL = 257,
    LENGTH_SYMBOLS = 29,
    MAIN_SYMBOLS = FIRST_LENGTH_SYMBOL + LENGTH_SYMBOLS, /* literals, the end and lengths */
    DISTANCE_SYMBOLS = 30,
    HEADER_SYMBOLS = 19, /* in which a block's header gives the lengths of the other two codes */
    REPEAT_LAST = 16,
    REPEAT_ZERO = 17,
    REPEAT_ZERO_LONG = 18,
    MAX_CODE_BITS = 15,
    MAX_MATCH = 258
};

extern const uint8_t HEADER_SYMBOL_ORDER[HEADER_SYMBOLS];

/* A symbol stands for `base` plus the `extra_bits` that follow it. */
typedef struct SymbolRange {
    uint32_t base, extra_bits;
} SymbolRange;

static inline SymbolRange length_range(uint32_t index)
{
    if (index < 4 || index == LENGTH_SYMBOLS - 1)
        return (SymbolRange){index < 4 ? 3 + index : MAX_MATCH, 0};
    return (SymbolRange){3 + ((4 + index % 4) << (index / 4 - 1)), index / 4 - 1};
}

static inline SymbolRange distance_range(uint32_t index)
{
    if (index < 2)
        return (SymbolRange){1 + index, 0};
    return (SymbolRange){1 + ((2 + index % 2) << (index / 2 - 1)), index / 2 - 1};
}

static inline SymbolRange repeat_range(uint32_t symbol)
{
    return symbol == REPEAT_ZERO_LONG ? (SymbolRange){11, 7} : (SymbolRange){3, symbol - REPEAT_LAST + 2};
}

/* Codes enter the stream top bit first, and everything else bottom bit first. */
static inline uint32_t reverse_bits(uint32_t code, uint32_t count)
{
    code = (code & 0x5555) << 1 | (code >> 1 & 0x5555);
    code = (code & 0x3333) << 2 | (code >> 2 & 0x3333);
    code = (code & 0x0f0f) << 4 | (code >> 4 & 0x0f0f);
    return ((code & 0xff) << 8 | code >> 8) >> (16 - count);
}

/* The lengths, of at most `max_bits`, of a short prefix code for symbols with these counts. */
void huffman_lengths(const uint32_t *counts, size_t symbols, uint32_t max_bits, uint8_t *lengths);

/* The canonical code with these lengths, reversed for the stream. */
void huffman_codes(const uint8_t *lengths, size_t symbols, uint16_t *codes);
