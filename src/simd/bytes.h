/* Primitives for byte streams: unaligned access and byte comparisons. Every target is little-endian. */
#pragma once

#include <stdint.h>
#include <string.h>

#if defined(__SSE2__)
#include <immintrin.h>
#endif

typedef uint8_t Bytes16 __attribute__((vector_size(16)));

static inline Bytes16 load_16_bytes(const void *from)
{
    Bytes16 bytes;
    memcpy(&bytes, from, sizeof bytes);
    return bytes;
}

static inline void store_16_bytes(void *to, Bytes16 bytes)
{
    memcpy(to, &bytes, sizeof bytes);
}

static inline uint64_t load_8_bytes(const void *from)
{
    uint64_t bytes;
    memcpy(&bytes, from, sizeof bytes);
    return bytes;
}

static inline void store_8_bytes(void *to, uint64_t bytes)
{
    memcpy(to, &bytes, sizeof bytes);
}

static inline uint32_t load_big_endian_16(const uint8_t *from)
{
    return (uint32_t)from[0] << 8 | from[1];
}

static inline uint32_t load_big_endian_32(const uint8_t *from)
{
    return load_big_endian_16(from) << 16 | load_big_endian_16(from + 2);
}

/* Bit i is set where a[i] == b[i], for 64 bytes. */
static inline uint64_t equal_bytes_mask(const uint8_t *a, const uint8_t *b)
{
    uint64_t mask = 0;
#if defined(__AVX512BW__)
    mask = _mm512_cmpeq_epi8_mask(_mm512_loadu_si512(a), _mm512_loadu_si512(b));
#elif defined(__SSE2__)
    for (int i = 0; i < 64; i += 16)
        mask |= (uint64_t)_mm_movemask_epi8((__m128i)(load_16_bytes(a + i) == load_16_bytes(b + i))) << i;
#else
    for (int i = 0; i < 64; i += 8) {
        const uint64_t low_bits = 0x7f7f7f7f7f7f7f7f;
        uint64_t change = load_8_bytes(a + i) ^ load_8_bytes(b + i);
        uint64_t top_bit_if_zero = ~(((change & low_bits) + low_bits) | change | low_bits);
        mask |= (top_bit_if_zero * 0x0002040810204081 >> 56) << i; /* gathers the eight top bits */
    }
#endif
    return mask;
}
