#include "formats/meshopt.h"

#include <string.h>

#include "math/scalar.h"
#include "support/test.h"

/* From a copy of the exact size. NULL if the stream is refused. */
static void *decode(MeshoptStream stream)
{
    stream.bytes.data = arena_copy(test_arena(), stream.bytes.data, stream.bytes.size);
    if (meshopt_check(&stream))
        return NULL;
    uint8_t *result = ARENA_RAW(test_arena(), uint8_t, stream.count * stream.stride);
    return meshopt_decode(&stream, result) ? result : NULL;
}

static void check_every_cut_is_refused(MeshoptStream stream)
{
    while (stream.bytes.size--)
        CHECK(!decode(stream));
}

/* One group of 16 changes in `bits` bits each. Returns the end. */
static uint8_t *encode_group(uint8_t *to, const uint8_t changes[16], int bits)
{
    uint8_t *whole = to + (size_t)bits * 2;
    for (int i = 0, escape = (1 << bits) - 1; bits && i < 16; i++) {
        to[i * bits / 8] |= (uint8_t)(int_min(changes[i], escape) << (8 - bits - i * bits % 8));
        if (bits < 8 && changes[i] >= escape)
            *whole++ = changes[i];
    }
    return whole;
}

/* A plain encoder, written from the format's description. It picks each group's width at random. */
static MeshoptStream encode_attributes(const uint8_t *elements, size_t count, size_t stride)
{
    uint8_t *data = ARENA_NEW(test_arena(), uint8_t, (count + 16) * stride * 2 + 300), *to = data;
    *to++ = 0xa0;
    for (size_t first = 0, block = size_min(8192 / stride & ~(size_t)15, 256); first < count;
         first += block) {
        for (size_t byte = 0, groups = groups_of(16, size_min(block, count - first)); byte < stride; byte++) {
            uint8_t *codes = to;
            to += groups_of(4, groups);
            for (size_t group = 0; group < groups; group++) {
                uint8_t changes[16] = {0}, any = 0;
                for (size_t k = 0, i = first + group * 16; k < 16 && i < count; k++, i++) {
                    uint8_t change =
                        (uint8_t)(elements[i * stride + byte] - elements[(i - (i > 0)) * stride + byte]);
                    any |= changes[k] = (uint8_t)(change < 128 ? 2 * change : 511 - 2 * change);
                }
                int code = any ? 1 + (int)(test_random() * 3) : 0;
                codes[group / 4] |= (uint8_t)(code << group % 4 * 2);
                to = encode_group(to, changes, code ? 1 << code : 0);
            }
        }
    }
    to += stride < 32 ? 32 : stride;
    memcpy(to - stride, elements, stride);
    return (MeshoptStream){{data, (size_t)(to - data)}, count, stride, MESHOPT_ATTRIBUTES, MESHOPT_NO_FILTER};
}

TEST(meshopt_attributes_of_every_width_and_block_size)
{
    const size_t cases[][2] = {{1, 4}, {70, 4}, {600, 12}, {200, 64}, {33, 256}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        size_t stride = cases[i][1], size = cases[i][0] * stride;
        uint8_t *elements = ARENA_RAW(test_arena(), uint8_t, size);
        for (size_t k = 0; k < size; k++)
            elements[k] = (uint8_t)(200 + (int)(test_random() * (1 << k % 4 * 3)));
        MeshoptStream stream = encode_attributes(elements, cases[i][0], stride);
        const void *decoded = decode(stream);
        CHECK(decoded && memcmp(decoded, elements, size) == 0);
        if (stride == 4)
            check_every_cut_is_refused(stream);
    }
}

TEST(meshopt_triangles_with_every_kind_of_code)
{
    static const uint16_t WANTED[][3] = {{0, 1, 2},       {2, 1, 3},   {2, 3, 4},       {4, 3, 1},
                                         {5, 6, 7},       {0, 8, 4},   {300, 301, 302}, {302, 301, 303},
                                         {303, 301, 302}, {9, 2, 900}, {900, 2, 899},   {899, 2, 40},
                                         {0, 1, 2},       {2, 1, 3}};
    /* Those triangles from the encoder of meshoptimizer 0.20, which may start each at any corner. */
    static const uint8_t ENCODED[] = {0xe1, 0xf0, 0x10, 0x00, 0x13, 0xf0, 0xfe, 0xff, 0x1e, 0x02, 0xfe,
                                      0x1d, 0x1f, 0xfe, 0x10, 0x48, 0xff, 0xd8, 0x04, 0x02, 0x02, 0xbf,
                                      0xaa, 0x09, 0xb5, 0x0d, 0x00, 0x00, 0x76, 0x87, 0x56, 0x67, 0x78,
                                      0xa9, 0x86, 0x65, 0x89, 0x68, 0x98, 0x01, 0x69, 0x00, 0x00};
    MeshoptStream stream = {
        {ENCODED, sizeof ENCODED}, 3 * COUNT_OF(WANTED), 2, MESHOPT_TRIANGLES, MESHOPT_NO_FILTER};
    const uint16_t *indices = decode(stream);
    CHECK(indices);
    for (size_t i = 0; i < COUNT_OF(WANTED); i++) {
        size_t turn = indices[3 * i] == WANTED[i][1] ? 1 : indices[3 * i] == WANTED[i][2] ? 2 : 0;
        for (size_t k = 0; k < 3; k++)
            CHECK_EQUAL(indices[3 * i + k], WANTED[i][(k + turn) % 3]);
    }
    check_every_cut_is_refused(stream);
}

TEST(meshopt_indices_step_from_two_baselines)
{
    static const uint8_t ENCODED[] = {0xd1, 5 << 2, 0x81, 0x80, 0x10, 0x02, 0x05, 0, 0, 0, 0};
    MeshoptStream stream = {{ENCODED, sizeof ENCODED}, 4, 4, MESHOPT_INDICES, MESHOPT_NO_FILTER};
    const uint32_t *indices = decode(stream);
    CHECK(indices && indices[0] == 5 && indices[1] == 65536 && indices[2] == 4 && indices[3] == 65537);
    check_every_cut_is_refused(stream);
}

static void check_filter(MeshoptFilter filter, const void *element, const void *wanted, size_t size)
{
    MeshoptStream stream = encode_attributes(element, 1, size);
    stream.filter = filter;
    const void *decoded = decode(stream);
    CHECK(decoded && memcmp(decoded, wanted, size) == 0);
}

TEST(meshopt_filters)
{
    /* (3, 0, 4) / 5; (3, 0, -4) / 5, folded; a quaternion whose largest component is its second. */
    check_filter(MESHOPT_OCTAHEDRAL, (int8_t[]){3, 0, 7, -9}, (int8_t[]){76, 0, 102, -9}, 4);
    check_filter(MESHOPT_OCTAHEDRAL, (int16_t[]){-7, 4, 7, 1}, (int16_t[]){-19660, 0, -26214, 1}, 8);
    check_filter(MESHOPT_QUATERNION, (int16_t[]){2047, 0, 0, 2045}, (int16_t[]){0, 23170, 23170, 0}, 8);
    check_filter(MESHOPT_EXPONENTIAL, (uint32_t[]){0xfefffffd, 0x03000005}, (float[]){-0.75f, 40}, 8);
}

TEST(meshopt_refuses_what_the_format_forbids)
{
    static const uint8_t ZEROS[64];
    CHECK_CONTAINS(meshopt_check(&(MeshoptStream){{ZEROS, 64}, 1, 6, MESHOPT_ATTRIBUTES, MESHOPT_NO_FILTER}),
                   "byteStride");
    CHECK_CONTAINS(meshopt_check(&(MeshoptStream){{ZEROS, 64}, 1, 4, MESHOPT_ATTRIBUTES, MESHOPT_QUATERNION}),
                   "byteStride");
    CHECK_CONTAINS(meshopt_check(&(MeshoptStream){{ZEROS, 64}, 4, 2, MESHOPT_TRIANGLES, MESHOPT_NO_FILTER}),
                   "multiple of 3");
    CHECK_CONTAINS(meshopt_check(&(MeshoptStream){{ZEROS, 64}, 3, 2, MESHOPT_TRIANGLES, MESHOPT_NO_FILTER}),
                   "unknown header");
}
