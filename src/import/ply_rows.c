#include "import/ply_rows.h"

#include <math.h>

enum { LONGEST_HEADER = 1 << 20 };

static const struct {
    const char *names[2];
    size_t size;
} TYPES[PLY_NONE] = {{{"char", "int8"}, 1},     {{"uchar", "uint8"}, 1},  {{"short", "int16"}, 2},
                     {{"ushort", "uint16"}, 2}, {{"int", "int32"}, 4},    {{"uint", "uint32"}, 4},
                     {{"long", "int64"}, 8},    {{"ulong", "uint64"}, 8}, {{"float", "float32"}, 4},
                     {{"double", "float64"}, 8}};

/* ---- The header ---- */

static PlyType find_type(Span name)
{
    PlyType type = 0;
    while (type < PLY_NONE && !span_is(name, TYPES[type].names[0]) && !span_is(name, TYPES[type].names[1]))
        type++;
    return type;
}

static bool header_fail(const Ply *ply, Span line, const char *message)
{
    return fail(ply->stream->context, "%s:%zu: %s: \"%.*s\"", ply->stream->path, ply->lines.number, message,
                SPAN_TEXT(line));
}

/* The stream's window will move on. */
static bool keep_text(Ply *ply, Span *text)
{
    const char *copy = arena_copy(&ply->arena, text->at, span_size(*text));
    if (copy)
        *text = (Span){copy, copy + span_size(*text)};
    return copy != NULL;
}

static bool read_element(Ply *ply, Span line, Span rest)
{
    PlyElement element = {.name = span_take_word(&rest),
                          .first_property = ply->properties.size / sizeof(PlyProperty)};
    double count = span_number(span_take_word(&rest));
    if (!(count >= 0 && count < UINT32_MAX) || count != floor(count))
        return header_fail(ply, line, "an element needs a name, and a count below the limit of 2^32");
    element.row_count = (size_t)count;
    return keep_text(ply, &element.name) && buffer_append(&ply->elements, &element, sizeof element);
}

static bool read_property(Ply *ply, Span line, Span rest)
{
    if (ply->elements.size == 0)
        return header_fail(ply, line, "a property needs an element before it");
    Span word = span_take_word(&rest);
    bool is_list = span_is(word, "list");
    PlyProperty property = {.count_type = is_list ? find_type(span_take_word(&rest)) : PLY_NONE};
    property.type = find_type(is_list ? span_take_word(&rest) : word);
    property.name = span_take_word(&rest);
    if (property.type == PLY_NONE || (is_list && property.count_type == PLY_NONE))
        return header_fail(ply, line, "unknown type");
    ((PlyElement *)ply->elements.data)[ply->elements.size / sizeof(PlyElement) - 1].property_count++;
    return keep_text(ply, &property.name) && buffer_append(&ply->properties, &property, sizeof property);
}

/* Lines that mean nothing to us are skipped, whatever they are. */
static bool read_header_line(Ply *ply, Span line)
{
    Span rest = line, keyword = span_take_word(&rest);
    if (span_is(keyword, "element"))
        return read_element(ply, line, rest);
    if (span_is(keyword, "property"))
        return read_property(ply, line, rest);
    Span word = span_take_word(&rest), name = span_name(rest);
    if (span_is(keyword, "format")) {
        ply->encoding = span_is(word, "ascii")                  ? PLY_TEXT
                        : span_is(word, "binary_little_endian") ? PLY_LITTLE_ENDIAN
                        : span_is(word, "binary_big_endian")    ? PLY_BIG_ENDIAN
                                                                : PLY_UNKNOWN;
        return ply->encoding != PLY_UNKNOWN || header_fail(ply, line, "unknown format");
    }
    if (span_is(keyword, "comment") && span_is(word, "TextureFile") && span_size(name))
        return keep_text(ply, &name) && buffer_append(&ply->texture_files, &name, sizeof name);
    return true;
}

static bool read_header(Ply *ply)
{
    Stream *stream = ply->stream;
    Span text = {stream->at,
                 stream_ready(stream) > LONGEST_HEADER ? stream->at + LONGEST_HEADER : stream->end};
    size_t line_end_size = 0; /* of the line "ply" */
    while (span_size(text)) {
        Span line = span_take_line(&text), rest = line, keyword = span_take_word(&rest);
        ply->lines.number++;
        if (!line_end_size) {
            line_end_size = span_is(keyword, "ply") ? (size_t)(text.at - line.end) : 0;
        } else if (span_is(keyword, "end_header")) {
            /* After a lone carriage return, a byte that looks like a line feed is data. */
            bool lone = line_end_size == 1 && text.at - line.end == 2 && line.at[-1] == '\r';
            stream->at = text.at - (lone && ply->encoding != PLY_TEXT);
            return ply->encoding != PLY_UNKNOWN || header_fail(ply, line, "the header gives no format");
        } else if (!read_header_line(ply, line)) {
            return false;
        }
    }
    return fail(stream->context, "%s: %s", stream->path,
                line_end_size ? "the header has no end_header within its limit of 1 MB"
                              : "not a PLY file: it does not begin with \"ply\"");
}

/* So that a small file cannot claim much memory or time. */
static bool check_row_counts(const Ply *ply)
{
    size_t least = 0;
    for (size_t i = 0; i < ply->elements.size / sizeof(PlyElement); i++) {
        PlyElement *element = (PlyElement *)ply->elements.data + i;
        for (size_t k = 0; k < element->property_count; k++) {
            const PlyProperty *property = &ply_properties(ply, element)[k];
            PlyType type = property->count_type != PLY_NONE ? property->count_type : property->type;
            least += element->row_count * (ply->encoding == PLY_TEXT ? 1 : TYPES[type].size);
        }
        if (least > stream_left(ply->stream))
            return fail(ply->stream->context,
                        "%s: the file is cut short: it is too small for \"element %.*s %zu\"",
                        ply->stream->path, SPAN_TEXT(element->name), element->row_count);
        element->row_count = element->property_count ? element->row_count : 0;
    }
    return true;
}

bool ply_open(Stream *stream, Ply *ply)
{
    Buffer empty = {.context = stream->context};
    *ply = (Ply){.stream = stream,
                 .arena = {.context = stream->context},
                 .elements = empty,
                 .properties = empty,
                 .texture_files = empty,
                 .lines = {.stream = stream},
                 .decoded = empty};
    return stream_fill(stream, LONGEST_HEADER) && check_text_encoding(stream) && read_header(ply) &&
           check_row_counts(ply);
}

bool ply_close(Ply *ply)
{
    arena_free(&ply->arena);
    buffer_free(&ply->elements);
    buffer_free(&ply->properties);
    buffer_free(&ply->texture_files);
    buffer_free(&ply->decoded);
    return lines_finish(&ply->lines);
}

/* ---- Rows ---- */

void ply_record_failure(const Ply *ply, const char *message)
{
    const Stream *stream = ply->stream;
    const PlyElement *element = ply->element;
    record_failure(stream->context, OMBRA_ERROR, "%s%s%.0zu: %.*s %zu of %zu: %s", stream->path,
                   ply->line_number ? ":" : "", ply->line_number, SPAN_TEXT(element->name), ply->row_number,
                   element->row_count, message);
}

static inline double decode(const char *bytes, PlyType type, bool big_endian)
{
    union {
        uint64_t u64;
        int64_t i64;
        uint32_t u32;
        int32_t i32;
        uint16_t u16;
        int16_t i16;
        float f32;
        double f64;
    } value;
    if (type <= PLY_U8)
        return type == PLY_U8 ? (uint8_t)*bytes : (int8_t)*bytes;
    if (type <= PLY_U16) {
        memcpy(&value, bytes, 2);
        value.u16 = big_endian ? __builtin_bswap16(value.u16) : value.u16;
        return type == PLY_U16 ? value.u16 : value.i16;
    }
    if (TYPES[type].size == 4) {
        memcpy(&value.u32, bytes, 4);
        value.u32 = big_endian ? __builtin_bswap32(value.u32) : value.u32;
        return type == PLY_F32 ? (double)value.f32 : type == PLY_U32 ? (double)value.u32 : (double)value.i32;
    }
    memcpy(&value, bytes, 8);
    value.u64 = big_endian ? __builtin_bswap64(value.u64) : value.u64;
    return type == PLY_F64 ? value.f64 : type == PLY_U64 ? (double)value.u64 : (double)value.i64;
}

static inline bool decode_values(Ply *ply, PlyType type, size_t count, double *values)
{
    size_t size = TYPES[type].size;
    if (count * size > stream_left(ply->stream))
        return ply_fail(ply, "the file is cut short");
    const char *bytes = stream_take(ply->stream, count * size);
    for (size_t i = 0; bytes && i < count; i++)
        values[i] = decode(bytes + i * size, type, ply->encoding == PLY_BIG_ENDIAN);
    return bytes != NULL;
}

static bool set_list_size(const Ply *ply, PlyProperty *property, double count, size_t most)
{
    if (!(count >= 0 && count < UINT32_MAX) || (uint32_t)count != count)
        return ply_fail(ply, "a list has no valid length");
    property->count = (uint32_t)count;
    return property->count <= most || ply_fail(ply, "a list is cut short");
}

static bool read_binary_row(Ply *ply, PlyProperty *properties, size_t property_count)
{
    ply->decoded.size = 0;
    for (PlyProperty *property = properties; property < properties + property_count; property++) {
        double count;
        property->count = 1;
        if (property->count_type != PLY_NONE &&
            !(decode_values(ply, property->count_type, 1, &count) &&
              set_list_size(ply, property, count, stream_left(ply->stream))))
            return false;
        property->start = ply->decoded.size / sizeof(double);
        double *values = buffer_extend(&ply->decoded, property->count * sizeof(double));
        if (!values || !decode_values(ply, property->type, property->count, values))
            return false;
    }
    ply->values = ply->decoded.data;
    return true;
}

static bool read_text_row(Ply *ply, PlyProperty *properties, size_t property_count)
{
    const Line *line = lines_next(&ply->lines);
    while (line && span_is(line->keyword, "comment"))
        line = lines_next(&ply->lines);
    if (!line)
        return ply_fail(ply, "the file is cut short");
    ply->line_number = line->number;
    ply->values = line->values;
    if (span_size(line->keyword) || line_has_junk(line))
        return line_fail(&ply->lines, line, "expected a row of finite numbers");
    size_t next = 0;
    for (PlyProperty *property = properties; property < properties + property_count; property++) {
        if (next == line->count)
            return ply_fail(ply, "has fewer values than the header declares");
        property->count = 1;
        bool is_list = property->count_type != PLY_NONE;
        if (is_list && !set_list_size(ply, property, line->values[next], line->count - next - 1))
            return false;
        property->start = next + is_list;
        next = property->start + property->count;
    }
    return true;
}

bool ply_read_row(Ply *ply, const PlyElement *element)
{
    ply->row_number = element == ply->element ? ply->row_number + 1 : 1;
    ply->element = element;
    return (ply->encoding == PLY_TEXT ? read_text_row : read_binary_row)(ply, ply_properties(ply, element),
                                                                         element->property_count);
}
