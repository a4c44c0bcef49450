/* STL, binary and text. Its normals are often zero or wrong, so the faces' own are used. */
#include "base/jobs.h"
#include "import/lines.h"
#include "import/soup.h"

enum { HEADER_BYTES = 84, FACET_BYTES = 50, NORMAL_BYTES = 12, BATCH = 64, RECENT_BITS = 14 };

/* The file repeats each vertex for every facet around it; a hash table finds the first. */
typedef struct Welder {
    Soup soup;
    uint64_t *table; /* the hash's high half over the position's index plus 1; 0 is free */
    int table_bits;
    uint64_t *recent; /* the entries last found, by hash: few enough to stay in the cache */
} Welder;

static uint64_t hash_point(const double point[3])
{
    Float3 rounded = to_float3((Vec3){point[0], point[1], point[2]});
    Float3 rest = to_float3((Vec3){point[0] - rounded.x, point[1] - rounded.y, point[2] - rounded.z});
    return (position_hash(&rounded) + 3 * position_hash(&rest)) >> 32 << 32;
}

static uint64_t *first_slot(const Welder *welder, uint64_t hash)
{
    return &welder->table[hash >> (64 - welder->table_bits)];
}

static uint64_t *next_slot(const Welder *welder, const uint64_t *slot)
{
    return &welder->table[(size_t)(slot + 1 - welder->table) & (((size_t)1 << welder->table_bits) - 1)];
}

/* Makes room for this many more positions, with the table at most three quarters full. */
static bool reserve_positions(Welder *welder, size_t extra)
{
    size_t needed = (soup_position_count(&welder->soup) + extra) * 4 / 3 + 1;
    size_t old_size = welder->table ? (size_t)1 << welder->table_bits : 0;
    if (needed <= old_size)
        return true;
    uint64_t *old = welder->table;
    welder->table_bits = 64 - __builtin_clzll(needed);
    welder->table = memory_allocate(welder->soup.context, sizeof *old << welder->table_bits);
    if (prefault(welder->soup.context, welder->table, sizeof *old << welder->table_bits))
        memset(welder->table, 0, sizeof *old << welder->table_bits);
    for (size_t i = 0; welder->table && i < old_size; i++) {
        uint64_t *slot = first_slot(welder, old[i]);
        while (old[i] && *slot)
            slot = next_slot(welder, slot);
        *slot |= old[i];
    }
    memory_free(welder->soup.context, old);
    return welder->table != NULL;
}

static inline bool is_entry_of(const Welder *welder, uint64_t entry, const double point[3], uint64_t hash)
{
    const Vec3 *known = (const Vec3 *)welder->soup.positions.data + ((uint32_t)entry - 1);
    return (entry ^ hash) >> 32 == 0 && known->x == point[0] && known->y == point[1] && known->z == point[2];
}

static bool weld(Welder *welder, const double point[3], uint64_t hash, Corner *corner)
{
    uint64_t *slot = first_slot(welder, hash);
    while (*slot && !is_entry_of(welder, *slot, point, hash))
        slot = next_slot(welder, slot);
    if (!*slot) {
        if (!soup_add_position(&welder->soup, point))
            return false;
        *slot = hash | soup_position_count(&welder->soup);
    }
    *corner = (Corner){(uint32_t)*slot - 1, {NO_INDEX, NO_INDEX, NO_INDEX}};
    return true;
}

/* Neighbouring facets share most corners, which then skip the table. Returns the index plus 1, or 0. */
static uint32_t find_recent(const Welder *welder, const double point[3], uint64_t hash)
{
    uint64_t entry = welder->recent[hash >> (64 - RECENT_BITS)];
    return entry && is_entry_of(welder, entry, point, hash) ? (uint32_t)entry : 0;
}

/* A batch's slots are fetched together, since nearly every new vertex misses the cache. */
static bool read_batch(Welder *welder, Stream *stream, size_t count)
{
    const char *facets = stream_take(stream, count * FACET_BYTES);
    if (!facets || !reserve_positions(welder, 3 * count))
        return false;
    double points[3 * BATCH][3];
    uint64_t hashes[3 * BATCH];
    uint32_t found[3 * BATCH];
    for (size_t i = 0; i < 3 * count; i++) {
        Float3 point;
        memcpy(&point, facets + i / 3 * FACET_BYTES + NORMAL_BYTES + i % 3 * sizeof point, sizeof point);
        points[i][0] = point.x;
        points[i][1] = point.y;
        points[i][2] = point.z;
        if (!is_position(points[i]))
            return fail(stream->context, "%s: triangle %zu has a coordinate that is not finite", stream->path,
                        welder->soup.triangle_count + i / 3 + 1);
        hashes[i] = position_hash(&point) >> 32 << 32;
        found[i] = find_recent(welder, points[i], hashes[i]);
    }
    for (size_t i = 0; i < 3 * count; i++)
        __builtin_prefetch(first_slot(welder, found[i] ? 0 : hashes[i]));
    Corner corners[3];
    for (size_t i = 0; i < 3 * count; i++) {
        corners[i % 3] = (Corner){found[i] - 1, {NO_INDEX, NO_INDEX, NO_INDEX}};
        if ((!found[i] && !weld(welder, points[i], hashes[i], &corners[i % 3])) ||
            (i % 3 == 2 && !soup_add_face(&welder->soup, corners, 3)))
            return false;
        welder->recent[hashes[i] >> (64 - RECENT_BITS)] = hashes[i] | (corners[i % 3].position + 1);
    }
    return true;
}

static size_t declared_triangles(const char *header)
{
    uint32_t count;
    memcpy(&count, header + HEADER_BYTES - sizeof count, sizeof count);
    return count;
}

static bool read_binary(Welder *welder, Stream *stream)
{
    const char *header = stream_take(stream, HEADER_BYTES);
    if (!header)
        return false;
    size_t count = declared_triangles(header), present = stream_left(stream) / FACET_BYTES;
    if (count == 0 &&
        stream_left(stream) % FACET_BYTES == 0) /* a writer that could not go back to fill it in */
        count = present;
    if (!soup_check_size(&welder->soup, count))
        return false;
    if (count > present)
        return fail(stream->context, "%s: the file is cut short: it declares %zu triangles and holds %zu",
                    stream->path, count, present);
    if (count < present)
        warn(stream->context, "%s: the %zu bytes after its %zu triangles are ignored", stream->path,
             stream_left(stream) - count * FACET_BYTES, count);
    Arena scratch = {.context = stream->context};
    welder->recent = ARENA_NEW(&scratch, uint64_t, (size_t)1 << RECENT_BITS);
    /* A closed surface has half as many vertices as triangles. */
    bool ok = welder->recent && reserve_positions(welder, count / 2 + 3 * (size_t)BATCH) &&
              soup_reserve(&welder->soup.positions, count / 2 * sizeof(Vec3)) &&
              soup_reserve(&welder->soup.corners, 3 * count * sizeof(uint32_t));
    for (size_t done = 0; ok && done < count; done += BATCH)
        ok = read_batch(welder, stream, size_min(BATCH, count - done));
    arena_free(&scratch);
    return ok;
}

typedef struct TextReader {
    Lines lines;
    Buffer corners; /* of the facet being read */
    bool in_facet, in_solid;
} TextReader;

static bool read_line(Welder *welder, TextReader *reader, const Line *line)
{
    if (span_is(line->keyword, "vertex")) {
        if (line->count < 3 || !is_position(line->values))
            return line_fail(&reader->lines, line, "a vertex needs three finite numbers");
        Corner *corner = buffer_extend(&reader->corners, sizeof *corner);
        return corner && reserve_positions(welder, 1) &&
               weld(welder, line->values, hash_point(line->values), corner);
    }
    if (span_is(line->keyword, "endloop") || (span_is(line->keyword, "endfacet") && reader->in_facet)) {
        size_t count = reader->corners.size / sizeof(Corner);
        reader->corners.size = 0;
        reader->in_facet = false;
        return count >= 3 ? soup_add_face(&welder->soup, reader->corners.data, count)
                          : line_fail(&reader->lines, line, "a facet needs three vertices");
    }
    if (span_is(line->keyword, "facet")) {
        reader->in_facet = reader->in_solid = true;
        return reader->corners.size == 0 ||
               line_fail(&reader->lines, line, "the facet before this one has no end");
    }
    reader->in_solid &= !span_is(line->keyword, "endsolid") && !span_is(line->keyword, "end");
    return true;
}

static bool read_text(Welder *welder, Stream *stream)
{
    TextReader reader = {.lines = {.stream = stream, .only_vertices = true},
                         .corners = {.context = stream->context}};
    size_t last_line = 0;
    for (const Line *line; (line = lines_next(&reader.lines)) && read_line(welder, &reader, line);)
        last_line = line->number;
    bool whole = !reader.in_facet && reader.corners.size == 0;
    buffer_free(&reader.corners);
    if (!lines_finish(&reader.lines))
        return false;
    if (whole && reader.in_solid)
        warn(stream->context, "%s:%zu: there is no endsolid, so the file may be cut short", stream->path,
             last_line);
    return whole ||
           fail(stream->context, "%s:%zu: the file is cut short inside a facet", stream->path, last_line);
}

/* Many binary files begin with "solid" too. But their size follows from their count, which in practice has a
 * zero byte, as no text does. */
static bool is_binary(const Stream *stream)
{
    size_t size = stream_left(stream);
    if (size >= HEADER_BYTES && size == HEADER_BYTES + declared_triangles(stream->at) * FACET_BYTES)
        return true;
    return memchr(stream->at, 0, size_min(size, HEADER_BYTES + FACET_BYTES)) &&
           memcmp(stream->at, "\xff\xfes\0o\0", size_min(size, 6)) != 0;
}

bool stl_read(const ModelSource *source, Stream *stream, Model *model)
{
    Welder welder = {.soup = soup_start(source)};
    Material material = soup_default_material(&welder.soup);
    *model = (Model){.materials = arena_copy(source->arena, &material, sizeof material),
                     .material_count = 1,
                     .z_up = true};
    bool ok = model->materials && stream_fill(stream, HEADER_BYTES + FACET_BYTES) &&
              (is_binary(stream) ? read_binary(&welder, stream) : read_text(&welder, stream)) &&
              (welder.soup.triangle_count > 0 || fail(stream->context, "%s: has no triangles", stream->path));
    memory_free(stream->context, welder.table);
    ok = ok && soup_build(&welder.soup, source->arena, model);
    soup_free(&welder.soup);
    return ok;
}
