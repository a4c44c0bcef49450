#include "formats/deflate_codes.h"

#include <stdlib.h>
#include <string.h>

const uint8_t HEADER_SYMBOL_ORDER[HEADER_SYMBOLS] = {16, 17, 18, 0, 8,  7, 9,  6, 10, 5,
                                                     11, 4,  12, 3, 13, 2, 14, 1, 15};

static int compare_keys(const void *a, const void *b)
{
    uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

/* Huffman's algorithm on sorted leaves: joined nodes come out sorted too, so two queues do for a heap.
 * Counts the leaves at each depth, with those too deep at `max_bits`. */
static void count_depths(const uint64_t *keys, size_t leaves, uint32_t max_bits, uint32_t *at_depth)
{
    uint32_t weight[2 * MAIN_SYMBOLS] = {0}, depth[2 * MAIN_SYMBOLS] = {0};
    size_t parent[2 * MAIN_SYMBOLS] = {0}, next_leaf = 0, next_node = leaves, root = 2 * leaves - 2;
    for (size_t i = 0; i < leaves; i++)
        weight[i] = (uint32_t)(keys[i] >> 16);
    for (size_t node = leaves; node <= root; node++) {
        for (int side = 0; side < 2; side++) {
            int take_leaf =
                next_leaf < leaves && (next_node == node || weight[next_leaf] <= weight[next_node]);
            size_t child = take_leaf ? next_leaf++ : next_node++;
            weight[node] += weight[child];
            parent[child] = node;
        }
    }
    for (size_t i = root; i-- > 0;) {
        depth[i] = depth[parent[i]] + 1;
        if (i < leaves)
            at_depth[depth[i] < max_bits ? depth[i] : max_bits]++;
    }
}

/* Restores Kraft's equality: each step hangs one of the deepest leaves beside a shallower one. */
static void fit_depths(uint32_t *at_depth, uint32_t max_bits)
{
    uint32_t space = 0;
    for (uint32_t bits = 1; bits <= max_bits; bits++)
        space += at_depth[bits] << (max_bits - bits);
    for (; space > 1U << max_bits; space--) {
        uint32_t bits = max_bits - 1;
        while (bits > 1 && !at_depth[bits])
            bits--;
        at_depth[bits]--;
        at_depth[bits + 1] += 2;
        at_depth[max_bits]--;
    }
}

void huffman_lengths(const uint32_t *counts, size_t symbols, uint32_t max_bits, uint8_t *lengths)
{
    uint64_t keys[MAIN_SYMBOLS]; /* count, then symbol, so that no two are equal */
    size_t leaves = 0;
    for (size_t i = 0; i < symbols; i++) {
        if (counts[i])
            keys[leaves++] = (uint64_t)counts[i] << 16 | i;
    }
    for (size_t i = 0; leaves < 2; i++) { /* a complete code has two leaves at least */
        if (!counts[i])
            keys[leaves++] = i;
    }
    qsort(keys, leaves, sizeof *keys, compare_keys);
    uint32_t at_depth[MAX_CODE_BITS + 1] = {0};
    count_depths(keys, leaves, max_bits, at_depth);
    fit_depths(at_depth, max_bits);
    memset(lengths, 0, symbols);
    for (uint32_t i = 0, bits = max_bits; i < leaves; i++) {
        while (!at_depth[bits])
            bits--;
        at_depth[bits]--;
        lengths[keys[i] & 0xffff] = (uint8_t)bits;
    }
}

void huffman_codes(const uint8_t *lengths, size_t symbols, uint16_t *codes)
{
    uint32_t count[MAX_CODE_BITS + 1] = {0}, next[MAX_CODE_BITS + 1] = {0};
    for (size_t i = 0; i < symbols; i++)
        count[lengths[i]]++;
    for (size_t bits = 2; bits <= MAX_CODE_BITS; bits++)
        next[bits] = (next[bits - 1] + count[bits - 1]) * 2;
    for (size_t i = 0; i < symbols; i++)
        codes[i] = (uint16_t)reverse_bits(next[lengths[i]]++, lengths[i]);
}
