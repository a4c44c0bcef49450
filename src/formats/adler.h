/* Adler-32 (RFC 1950), with the lanes of whichever file includes it. */
#pragma once

#include "base/file.h"
#include "math/scalar.h"
#include "simd/byte_lanes.h"

enum {
    ADLER_MODULUS = 65521,
    ADLER_ROWS = 22,  /* the most vectors whose sums of sums fit 16 bits */
    ADLER_BLOCKS = 64 /* and this many times that fit 32 */
};

/* a is one more than the sum of the bytes, and b is the sum of each value that a takes. */
typedef struct Adler {
    uint64_t a, b;
} Adler;

/* Sums each column of a stack of vectors; a byte then counts in b once for each byte from it to the end. */
static inline Adler adler_add_blocks(Adler sums, const uint8_t *data, size_t blocks)
{
    typedef uint16_t BytePairs __attribute__((vector_size(sizeof(vbyte))));
    vuint columns[4] = {0}, by_row = {0};
    for (size_t block = 0; block < blocks; block++) {
        BytePairs even = {0}, odd = {0}, even_by_row = {0}, odd_by_row = {0};
        for (int row = 0; row < ADLER_ROWS; row++, data += sizeof(vbyte)) {
            even_by_row += even += (BytePairs)vb_load(data) & 0xff;
            odd_by_row += odd += (BytePairs)vb_load(data) >> 8;
        }
        by_row += ADLER_ROWS * (columns[0] + columns[1] + columns[2] + columns[3]) +
                  ((vuint)even_by_row & 0xffff) + ((vuint)even_by_row >> 16) + ((vuint)odd_by_row & 0xffff) +
                  ((vuint)odd_by_row >> 16);
        columns[0] += (vuint)even & 0xffff;
        columns[1] += (vuint)odd & 0xffff;
        columns[2] += (vuint)even >> 16;
        columns[3] += (vuint)odd >> 16;
    }
    sums.b += sums.a * blocks * ADLER_ROWS * sizeof(vbyte);
    for (size_t lane = 0; lane < LANES; lane++) {
        sums.b += sizeof(vbyte) * (uint64_t)by_row[lane];
        for (size_t i = 0; i < 4; i++) {
            sums.a += columns[i][lane];
            sums.b -= (4 * lane + i) * columns[i][lane];
        }
    }
    return (Adler){sums.a % ADLER_MODULUS, sums.b % ADLER_MODULUS};
}

static inline uint32_t adler_pack(Adler sums)
{
    return (uint32_t)(sums.b % ADLER_MODULUS << 16 | sums.a % ADLER_MODULUS);
}

static inline uint32_t adler32_of(Bytes bytes)
{
    const size_t block_size = ADLER_ROWS * sizeof(vbyte);
    Adler sums = {1, 0};
    size_t done = 0;
    while (bytes.size - done >= block_size) {
        size_t blocks = size_min((bytes.size - done) / block_size, ADLER_BLOCKS);
        sums = adler_add_blocks(sums, bytes.data + done, blocks);
        done += blocks * block_size;
    }
    for (; done < bytes.size; done++)
        sums.b += sums.a += bytes.data[done];
    return adler_pack(sums);
}

/* The checksum of two pieces joined, from each one's. */
static inline uint32_t adler32_join(uint32_t first, uint32_t second, size_t second_size)
{
    uint64_t first_sum = (first & 0xffff) + ADLER_MODULUS - 1;
    return adler_pack((Adler){first_sum + (second & 0xffff),
                              (first >> 16) + (second >> 16) + second_size % ADLER_MODULUS * first_sum});
}
