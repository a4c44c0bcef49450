/* Where a glTF file's bytes come from: URIs, buffers and buffer views, compressed or not. */
#include <string.h>
#include <strings.h>

#include "base/jobs.h"
#include "formats/meshopt.h"
#include "formats/number.h"
#include "import/gltf.h"

static const size_t LONGEST_BUFFER = (size_t)1 << 48;

/* A percent sign without two hexadecimal digits stands for itself. A zero byte follows the result. */
static bool decode_percents(Arena *arena, const char *text, Bytes *bytes)
{
    uint8_t *data = ARENA_RAW(arena, uint8_t, strlen(text) + 1);
    if (!data)
        return false;
    size_t size = 0;
    while (*text) {
        bool escaped = text[0] == '%' && hex_digit(text[1]) >= 0 && hex_digit(text[2]) >= 0;
        data[size++] = (uint8_t)(escaped ? hex_digit(text[1]) * 16 + hex_digit(text[2]) : text[0]);
        text += escaped ? 3 : 1;
    }
    data[size] = 0;
    *bytes = (Bytes){data, size};
    return true;
}

/* RFC 4648, in either alphabet, with or without padding and line breaks. */
static bool decode_base64(Gltf *gltf, const Json *uri, const char *text, Arena *arena, Bytes *bytes)
{
    static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    enum { NOT_A_DIGIT = 64 };
    uint8_t values[256];
    memset(values, NOT_A_DIGIT, sizeof values);
    for (uint8_t i = 0; i < 64; i++)
        values[(uint8_t)DIGITS[i]] = i;
    values['-'] = 62;
    values['_'] = 63;
    const uint8_t *at = (const uint8_t *)text, *end = at + strlen(text);
    uint8_t *data = ARENA_RAW(arena, uint8_t, (size_t)(end - at) / 4 * 3 + 3), *to = data;
    if (!data)
        return false;
    for (; end - at >= 4; at += 4, to += 3) {
        uint32_t a = values[at[0]], b = values[at[1]], c = values[at[2]], d = values[at[3]];
        if ((a | b | c | d) & NOT_A_DIGIT)
            break;
        uint32_t word = __builtin_bswap32(a << 26 | b << 20 | c << 14 | d << 8);
        memcpy(to, &word, 4);
    }
    for (uint32_t bits = 0, count = 0; at < end; at++) {
        if (values[*at] == NOT_A_DIGIT) {
            if (!strchr("= \r\n", *at))
                return json_fail(gltf->context, uri, "the data URI is not valid base64");
            continue;
        }
        bits = bits << 6 | values[*at];
        count += 6;
        if (count >= 8)
            *to++ = (uint8_t)(bits >> (count -= 8));
    }
    *bytes = (Bytes){data, (size_t)(to - data)};
    return true;
}

bool gltf_read_uri(Gltf *gltf, const Json *uri, Need need, Arena *arena, Bytes *bytes)
{
    if (strncasecmp(uri->string, "data:", 5) == 0) {
        const char *comma = strchr(uri->string, ',');
        if (!comma)
            return json_fail(gltf->context, uri, "the data URI has no comma before its data");
        bool base64 = comma - uri->string >= 12 && strncasecmp(comma - 7, ";base64", 7) == 0;
        return base64 ? decode_base64(gltf, uri, comma + 1, arena, bytes)
                      : decode_percents(arena, comma + 1, bytes);
    }
    Bytes decoded;
    if (!decode_percents(gltf->scratch, uri->string, &decoded))
        return false;
    const char *name = (const char *)decoded.data;
    if (strcmp(name, uri->string) != 0 && !model_has_named(gltf->source, name) &&
        model_has_named(gltf->source, uri->string))
        name = uri->string; /* the exporter did not escape the file's name */
    return model_read_named(gltf->source, arena, name, need, bytes);
}

typedef struct Compressed {
    const Json *place;
    MeshoptStream stream;
    uint8_t *result;
} Compressed;

typedef struct ViewReader {
    Gltf *gltf;
    const Json *buffer_list;
    Bytes *buffers; /* each is read when a view first needs it, so a compressed file's fallback never is */
    Compressed *compressed;
} ViewReader;

static bool read_buffer(ViewReader *reader, uint32_t index)
{
    Gltf *gltf = reader->gltf;
    const Json *json = &reader->buffer_list->items[index], *uri = gltf_member(gltf, json, "uri", JSON_STRING);
    Bytes *bytes = &reader->buffers[index];
    if (!uri && (index != 0 || !gltf->binary_chunk.data))
        return json_fail(gltf->context, json, "buffer %u has no uri, and is not a GLB file's binary chunk",
                         index);
    *bytes = gltf->binary_chunk;
    if (uri && !gltf_read_uri(gltf, uri, FILE_REQUIRED, gltf->scratch, bytes))
        return false;
    size_t length = gltf_whole(gltf, json, "byteLength", 0, LONGEST_BUFFER);
    gltf->stored_bytes += bytes->size;
    return length <= bytes->size ||
           json_fail(gltf->context, json, "buffer %u is truncated: it has %zu of its %zu bytes", index,
                     bytes->size, length);
}

/* The bytes that an object's buffer, byteOffset and byteLength pick out. */
static bool read_range(ViewReader *reader, const Json *json, Bytes *range)
{
    Gltf *gltf = reader->gltf;
    uint32_t index = gltf_index(gltf, json, "buffer", reader->buffer_list->count);
    size_t offset = gltf_whole(gltf, json, "byteOffset", 0, LONGEST_BUFFER);
    size_t length = gltf_whole(gltf, json, "byteLength", 0, LONGEST_BUFFER);
    if (!gltf_require(gltf, json, "buffer") || !gltf_require(gltf, json, "byteLength") || !gltf_ok(gltf) ||
        (!reader->buffers[index].data && !read_buffer(reader, index)))
        return false;
    if (offset + length > reader->buffers[index].size)
        return json_fail(gltf->context, json, "the buffer view ends at byte %zu, but buffer %u has only %zu",
                         offset + length, index, reader->buffers[index].size);
    *range = (Bytes){reader->buffers[index].data + offset, length};
    return true;
}

static bool plan_decompression(ViewReader *reader, Compressed *compressed, GltfView *view)
{
    static const char *const MODES[] = {"ATTRIBUTES", "TRIANGLES", "INDICES", NULL};
    static const char *const FILTERS[] = {"NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", NULL};
    Gltf *gltf = reader->gltf;
    const Json *json = compressed->place;
    MeshoptStream *stream = &compressed->stream;
    *stream = (MeshoptStream){.count = gltf_whole(gltf, json, "count", 0, UINT32_MAX),
                              .stride = gltf_whole(gltf, json, "byteStride", 0, 256),
                              .mode = (MeshoptMode)gltf_choice(gltf, json, "mode", MODES),
                              .filter = (MeshoptFilter)gltf_choice(gltf, json, "filter", FILTERS)};
    if (!read_range(reader, json, &stream->bytes))
        return false;
    const char *fault = meshopt_check(stream);
    if (fault)
        return json_fail(gltf->context, json, "the compressed buffer view %s", fault);
    compressed->result = ARENA_RAW(gltf->scratch, uint8_t, stream->count * stream->stride);
    view->bytes = (Bytes){compressed->result, stream->count * stream->stride};
    gltf->stored_bytes += view->bytes.size;
    return compressed->result != NULL;
}

static void decompress_job(void *data, size_t index, int worker)
{
    (void)worker;
    const ViewReader *reader = data;
    const Compressed *compressed = &reader->compressed[index];
    if (!meshopt_decode(&compressed->stream, compressed->result))
        json_record_failure(reader->gltf->context, compressed->place,
                            "the compressed buffer view is damaged");
}

bool gltf_read_views(Gltf *gltf)
{
    const Json *list = gltf_list(gltf, gltf->root, "bufferViews", JSON_OBJECT);
    ViewReader reader = {.gltf = gltf, .buffer_list = gltf_list(gltf, gltf->root, "buffers", JSON_OBJECT)};
    reader.buffers = ARENA_NEW(gltf->scratch, Bytes, reader.buffer_list->count);
    reader.compressed = ARENA_RAW(gltf->scratch, Compressed, list->count);
    gltf->views = ARENA_NEW(gltf->scratch, GltfView, list->count);
    gltf->view_count = list->count;
    size_t compressed_count = 0;
    bool ok = gltf_ok(gltf);
    for (uint32_t i = 0; ok && i < list->count; i++) {
        GltfView *view = &gltf->views[i];
        view->stride = gltf_whole(gltf, &list->items[i], "byteStride", 0, 1024);
        const Json *meshopt = gltf_extension(gltf, &list->items[i], "EXT_meshopt_compression");
        if (meshopt) {
            reader.compressed[compressed_count].place = meshopt;
            ok = plan_decompression(&reader, &reader.compressed[compressed_count++], view);
        } else {
            ok = read_range(&reader, &list->items[i], &view->bytes);
        }
    }
    return ok && parallel_for(gltf->context, compressed_count, decompress_job, &reader);
}
