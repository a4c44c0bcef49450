#include "formats/meshopt.h"

#include <string.h>

#include "math/scalar.h"
#include "simd/bytes.h"

enum { GROUP = 16, LARGEST_BLOCK = 256, LARGEST_STRIDE = 256, FIFO_SIZE = 16 };

/* Reading past the end gives zeros, and leaves `at` beyond `size`. */
typedef struct Input {
    const uint8_t *data;
    size_t at, size;
} Input;

static uint8_t next_byte(Input *input)
{
    return input->at++ < input->size ? input->data[input->at - 1] : 0;
}

static uint32_t next_varint(Input *input)
{
    uint32_t value = 0, byte = 0x80;
    for (int shift = 0; shift < 35 && byte & 0x80; shift += 7) {
        byte = next_byte(input);
        value |= (byte & 0x7f) << shift;
    }
    return value;
}

static uint32_t unzigzag(uint32_t value)
{
    return value >> 1 ^ -(value & 1);
}

/* The bytes at the end of a stream that are not read in order. */
static size_t tail_size(const MeshoptStream *stream)
{
    if (stream->mode == MESHOPT_ATTRIBUTES)
        return stream->stride < 32 ? 32 : stream->stride;
    return stream->mode == MESHOPT_TRIANGLES ? 16 : 4;
}

/* ---- Attributes: each byte of an element is coded as its change from the element before ---- */

/* Each byte becomes two, holding its high and its low `bits` bits. */
static inline Bytes16 split_fields(Bytes16 packed, int bits)
{
    Bytes16 high = packed >> bits, low = packed & (uint8_t)((1 << bits) - 1);
    return __builtin_shufflevector(high, low, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
}

/* Sixteen changes of 0, 2, 4 or 8 bits. A short one that is all ones stands for a whole byte that follows.
 * It reads at most 24 bytes from `from`, and returns how many it used. */
static inline size_t unpack_group(const uint8_t *from, int code, uint8_t *changes)
{
    Bytes16 group = {0};
    size_t used = code ? (size_t)2 << code : 0;
    if (code)
        group = load_16_bytes(from);
    if (code == 1 || code == 2)
        group = split_fields(group, 4);
    if (code == 1)
        group = split_fields(group, 2);
    store_16_bytes(changes, group);
    if (code == 0 || code == 3)
        return used;
    Bytes16 escaped = (Bytes16)(group == (uint8_t)(code == 1 ? 3 : 15)) & 1;
    uint64_t halves[2];
    memcpy(halves, &escaped, GROUP);
    for (int half = 0; half < 2; half++)
        for (uint64_t left = halves[half]; left; left &= left - 1)
            changes[half * 8 + __builtin_ctzll(left) / 8] = from[used++];
    return used;
}

/* Undoes the zigzag, and sums the changes in four doubling steps (Hillis and Steele 1986). */
static inline Bytes16 accumulate(Bytes16 changes, uint8_t before)
{
    const Bytes16 zero = {0};
    Bytes16 sum = changes >> 1 ^ -(changes & 1);
    sum += __builtin_shufflevector(zero, sum, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30);
    sum += __builtin_shufflevector(zero, sum, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29);
    sum += __builtin_shufflevector(zero, sum, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27);
    sum += __builtin_shufflevector(zero, sum, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23);
    return sum + before;
}

/* One byte of each of a block's `count` elements. `last` is that byte of the element before. */
static bool decode_plane(Input *input, size_t count, uint8_t *last, uint8_t plane[LARGEST_BLOCK])
{
    size_t groups = groups_of(GROUP, count);
    const uint8_t *codes = input->data + input->at;
    size_t at = input->at + groups_of(4, groups);
    uint8_t before = *last;
    for (size_t i = 0; i < groups; i++) {
        if (at > input->size) /* the tail is longer than any group, so one that starts here may be read */
            return false;
        at += unpack_group(input->data + at, codes[i / 4] >> i % 4 * 2 & 3, plane + i * GROUP);
        store_16_bytes(plane + i * GROUP, accumulate(load_16_bytes(plane + i * GROUP), before));
        before = plane[i * GROUP + GROUP - 1];
    }
    *last = plane[count - 1];
    input->at = at;
    return at <= input->size;
}

static bool decode_attributes(const MeshoptStream *stream, Input *input, uint8_t *result)
{
    size_t stride = stream->stride, block = size_min(8192 / stride / GROUP * GROUP, LARGEST_BLOCK);
    uint8_t last[LARGEST_STRIDE], planes[4][LARGEST_BLOCK] = {{0}};
    memcpy(last, stream->bytes.data + stream->bytes.size - stride, stride);
    for (size_t first = 0; first < stream->count; first += block) {
        size_t count = size_min(block, stream->count - first);
        for (size_t byte = 0; byte < stride; byte += 4) {
            for (size_t k = 0; k < 4; k++)
                if (!decode_plane(input, count, &last[byte + k], planes[k]))
                    return false;
            for (size_t i = 0; i < count; i++) {
                uint32_t word = (uint32_t)(planes[0][i] | planes[1][i] << 8 | planes[2][i] << 16) |
                                (uint32_t)planes[3][i] << 24;
                memcpy(result + (first + i) * stride + byte, &word, 4);
            }
        }
    }
    return true;
}

/* ---- Indices ---- */

static void store_index(uint8_t *result, size_t stride, size_t position, uint32_t index)
{
    if (stride == 2)
        memcpy(result + 2 * position, &(uint16_t){(uint16_t)index}, 2);
    else
        memcpy(result + 4 * position, &index, 4);
}

/* Each is a step from one of two earlier indices. */
static void decode_indices(const MeshoptStream *stream, Input *input, uint8_t *result)
{
    uint32_t last[2] = {0, 0};
    for (size_t i = 0; i < stream->count; i++) {
        uint32_t code = next_varint(input);
        last[code & 1] += unzigzag(code >> 1);
        store_index(result, stream->stride, i, last[code & 1]);
    }
}

/* Most triangles share an edge or a vertex with one of the last few. */
typedef struct TriangleState {
    uint32_t edges[FIFO_SIZE][2], vertices[FIFO_SIZE];
    uint32_t edge_count, vertex_count; /* ever pushed */
    uint32_t next, last;               /* the first vertex not yet seen, and the last one spelled out */
} TriangleState;

static inline void push_edge(TriangleState *state, uint32_t from, uint32_t to)
{
    uint32_t *edge = state->edges[state->edge_count++ % FIFO_SIZE];
    edge[0] = from;
    edge[1] = to;
}

static inline void push_vertex(TriangleState *state, uint32_t vertex)
{
    state->vertices[state->vertex_count++ % FIFO_SIZE] = vertex;
}

/* Code 0 is a new vertex, 15 one spelled out, and any other that many back among the recent ones. */
static inline uint32_t decode_vertex(TriangleState *state, Input *input, uint32_t code)
{
    if (code == 15)
        return state->last += unzigzag(next_varint(input));
    return code == 0 ? state->next++ : state->vertices[(state->vertex_count - code) % FIFO_SIZE];
}

static inline void decode_on_edge(TriangleState *state, Input *input, uint32_t code, uint32_t corners[3])
{
    uint32_t third = code & 15;
    memcpy(corners, state->edges[(state->edge_count - 1 - (code >> 4)) % FIFO_SIZE], 2 * sizeof *corners);
    if (third > 0 && third < 13) {
        corners[2] = decode_vertex(state, input, third + 1);
        return;
    }
    if (third == 13 || third == 14)
        corners[2] = state->last += third == 13 ? UINT32_MAX : 1;
    else
        corners[2] = decode_vertex(state, input, third);
    push_vertex(state, corners[2]);
}

static void decode_apart(TriangleState *state, Input *input, uint32_t code, uint32_t corners[3])
{
    const uint8_t *table = input->data + input->size;
    uint32_t pair = code < 0xfe ? table[code & 15] : next_byte(input);
    if (code >= 0xfe && pair == 0)
        state->next = 0;
    const uint32_t codes[3] = {code == 0xff ? 15 : 0, pair >> 4, pair & 15};
    for (int k = 0; k < 3; k++)
        corners[k] = decode_vertex(state, input, codes[k]);
    for (int k = 0; k < 3; k++)
        if (codes[k] == 0 || codes[k] == 15)
            push_vertex(state, corners[k]);
    push_edge(state, corners[1], corners[0]);
}

static void decode_triangles(const MeshoptStream *stream, Input *input, uint8_t *result)
{
    TriangleState state = {0};
    const uint8_t *codes = input->data + input->at;
    input->at += stream->count / 3;
    for (size_t i = 0; i < stream->count / 3; i++) {
        uint32_t corners[3];
        if (codes[i] < 0xf0)
            decode_on_edge(&state, input, codes[i], corners);
        else
            decode_apart(&state, input, codes[i], corners);
        push_edge(&state, corners[2], corners[1]);
        push_edge(&state, corners[0], corners[2]);
        for (size_t k = 0; k < 3; k++)
            store_index(result, stream->stride, 3 * i + k, corners[k]);
    }
}

/* ---- Filters ---- */

/* The nearest signed integer of `size` bytes to a share of the largest. */
static void store_share(uint8_t *element, size_t size, size_t position, float share)
{
    float scaled = (float)real_clamp(share, -1, 1) * (size == 1 ? 127.0f : 32767.0f);
    int16_t value = (int16_t)(scaled + copysignf(0.5f, scaled));
    if (size == 1)
        element[position] = (uint8_t)value;
    else
        memcpy(element + 2 * position, &value, 2);
}

static float load_signed(const uint8_t *element, size_t size, size_t position)
{
    return size == 1 ? (float)(int8_t)element[position]
                     : (float)(int16_t)(element[2 * position] | element[2 * position + 1] << 8);
}

/* A point of an unfolded octahedron, and then the number that stands for 1. */
static inline void unfold_octahedral(uint8_t *element, size_t size)
{
    float x = load_signed(element, size, 0), y = load_signed(element, size, 1);
    float z = load_signed(element, size, 2) - fabsf(x) - fabsf(y), fold = z < 0 ? z : 0;
    x -= copysignf(fold, x);
    y -= copysignf(fold, y);
    float scale = 1 / sqrtf(x * x + y * y + z * z);
    store_share(element, size, 0, x * scale);
    store_share(element, size, 1, y * scale);
    store_share(element, size, 2, z * scale);
}

/* The three smallest components, and then their scale with the place of the largest in its low bits. */
static void complete_quaternion(uint8_t *element)
{
    int last = (int)load_signed(element, 2, 3);
    float scale = 0.70710678f / (float)(last | 3), rest = 1, small[3];
    for (size_t k = 0; k < 3; k++) {
        small[k] = load_signed(element, 2, k) * scale;
        rest -= small[k] * small[k];
    }
    size_t largest = (size_t)(last & 3);
    for (size_t k = 0; k < 3; k++)
        store_share(element, 2, (largest + 1 + k) % 4, small[k]);
    store_share(element, 2, largest, sqrtf(rest > 0 ? rest : 0));
}

/* A signed 24-bit mantissa, and then a signed exponent. */
static void expand_exponential(uint8_t *element)
{
    uint32_t bits, power_bits = (uint32_t)int_clamp((int8_t)element[3] + 127, 1, 254) << 23;
    float power;
    memcpy(&bits, element, 4);
    memcpy(&power, &power_bits, 4);
    float value = (float)((int32_t)(bits << 8) >> 8) * power;
    memcpy(element, &value, 4);
}

static void apply_filter(const MeshoptStream *stream, uint8_t *result)
{
    size_t size = stream->count * stream->stride;
    for (size_t i = 0; stream->filter == MESHOPT_OCTAHEDRAL && i < size; i += stream->stride)
        unfold_octahedral(result + i, stream->stride / 4);
    for (size_t i = 0; stream->filter == MESHOPT_QUATERNION && i < size; i += 8)
        complete_quaternion(result + i);
    for (size_t i = 0; stream->filter == MESHOPT_EXPONENTIAL && i < size; i += 4)
        expand_exponential(result + i);
}

static bool stride_fits(const MeshoptStream *stream)
{
    size_t stride = stream->stride;
    if (stream->mode != MESHOPT_ATTRIBUTES)
        return (stride == 2 || stride == 4) && stream->filter == MESHOPT_NO_FILTER;
    if (stream->filter == MESHOPT_OCTAHEDRAL || stream->filter == MESHOPT_QUATERNION)
        return stride == 8 || (stride == 4 && stream->filter == MESHOPT_OCTAHEDRAL);
    return stride > 0 && stride % 4 == 0 && stride <= LARGEST_STRIDE;
}

const char *meshopt_check(const MeshoptStream *stream)
{
    static const uint8_t HEADERS[] = {0xa0, 0xe1, 0xd1};
    if (!stride_fits(stream))
        return "has a byteStride that its mode and filter do not allow";
    if (stream->mode == MESHOPT_TRIANGLES && stream->count % 3 != 0)
        return "has a count that is not a multiple of 3";
    /* At best: two bits for a group, a byte for a triangle, a byte for an index. */
    const size_t fewest[] = {groups_of((size_t)4 * GROUP, stream->count) * stream->stride, stream->count / 3,
                             stream->count};
    if (stream->bytes.size < 1 + fewest[stream->mode] + tail_size(stream))
        return "is too short for its count";
    return stream->bytes.data[0] == HEADERS[stream->mode] ? NULL : "has an unknown header or version";
}

bool meshopt_decode(const MeshoptStream *stream, uint8_t *result)
{
    Input input = {stream->bytes.data, 1, stream->bytes.size - tail_size(stream)};
    if (stream->mode == MESHOPT_TRIANGLES)
        decode_triangles(stream, &input, result);
    else if (stream->mode == MESHOPT_INDICES)
        decode_indices(stream, &input, result);
    else if (decode_attributes(stream, &input, result))
        apply_filter(stream, result);
    else
        return false;
    return input.at == input.size;
}
