#include "import/lines.h"

#include "base/jobs.h"
#include "formats/number.h"
#include "math/scalar.h"
#include "simd/bytes.h"

enum { CHUNK_BYTES = 32 << 10, CHUNKS_A_THREAD = 12, MOST_CHUNKS = 256 };

static bool is_line_end(char c)
{
    return c == '\n' || c == '\r';
}

static bool is_space(char c)
{
    return (unsigned char)c <= ' ';
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* Passes eight bytes at a time while none is a control character. */
static const char *find_line_end(const char *at, const char *end)
{
    const uint64_t ones = UINT64_MAX / 255;
    while (end - at >= 8 && !((load_8_bytes(at) - ones * ' ') & ~load_8_bytes(at) & ones * 0x80))
        at += 8;
    while (at < end && !is_line_end(*at))
        at++;
    return at;
}

static const char *skip_line_end(const char *at, const char *end)
{
    return at + (at < end) + (end - at >= 2 && at[0] == '\r' && at[1] == '\n');
}

static const char *skip_byte_order_mark(const char *at, const char *end)
{
    return end - at >= 3 && memcmp(at, "\xef\xbb\xbf", 3) == 0 ? at + 3 : at;
}

/* Stops at a word or a line end. Adds the continued lines that it passes to `line_count`. */
static inline const char *skip_blanks(const char *at, const char *end, size_t *line_count)
{
    while (at < end && *at == ' ')
        at++;
    for (const char *backslash = NULL; at < end; at++) {
        if (*at == '\\' && !backslash) {
            backslash = at;
        } else if (is_line_end(*at) && backslash) {
            at = skip_line_end(at, end) - 1;
            backslash = NULL;
            ++*line_count;
        } else if (!is_space(*at) || is_line_end(*at)) {
            return backslash ? backslash : at;
        }
    }
    return at;
}

/* Microsoft's C library prints infinity as 1.#INF, which is no comment. */
static inline bool ends_word(const char *at, const char *end)
{
    return at == end || is_space(*at) || (*at == '#' && at[-1] != '.') ||
           (*at == '\\' && (at + 1 == end || is_space(at[1])));
}

static const char *find_word_end(const char *start, const char *end)
{
    const char *at = start + (start < end);
    while (!ends_word(at, end))
        at++;
    return at;
}

Span span_take_word(Span *text)
{
    const char *start = skip_blanks(text->at, text->end, &(size_t){0});
    text->at = find_word_end(start, text->end);
    return (Span){start, text->at};
}

double span_number(Span word)
{
    double value;
    return number_parse(word.at, word.end, &value) == word.end ? value : NAN;
}

Span span_name(Span text)
{
    text.at = skip_blanks(text.at, text.end, &(size_t){0});
    for (size_t i = 1; i < span_size(text); i++)
        if (text.at[i] == '#' && is_space(text.at[i - 1]) &&
            (i + 1 == span_size(text) || !is_digit(text.at[i + 1])))
            text.end = text.at + i;
    while (text.end > text.at && is_space(text.end[-1]))
        text.end--;
    bool quoted = span_size(text) >= 2 && text.at[0] == '"' && text.end[-1] == '"';
    return (Span){text.at + quoted, text.end - quoted};
}

Span span_take_line(Span *text)
{
    Span line = {skip_byte_order_mark(text->at, text->end), find_line_end(text->at, text->end)};
    text->at = skip_line_end(line.end, text->end);
    return line;
}

bool line_has_junk(const Line *line)
{
    double sum = 0;
    for (size_t i = 0; i < line->count; i++)
        sum += line->values[i];
    Span rest = line_rest(line);
    for (size_t i = 0; isnan(sum) && i < line->count; i++) {
        Span word = span_take_word(&rest);
        word.at += *word.at == '-' || *word.at == '+';
        word.end = word.at + size_min(span_size(word), 3);
        if (isnan(line->values[i]) && !span_is(word, "nan") && !span_is(word, "inf") && !span_is(word, "1.#"))
            return true;
    }
    return false;
}

/* ---- Scanning a chunk ---- */

typedef struct LineChunk {
    _Alignas(CACHE_LINE) Span text; /* whole lines */
    Buffer records;                 /* a Line and its values for each, numbered within the chunk */
    size_t line_count;
} LineChunk;

/* As number_parse(), and quicker for what most of a model's numbers are: short indices. */
static inline const char *parse_value(const char *start, const char *end, double *value)
{
    const char *at = start;
    uint32_t whole = 0;
    for (; at < end && is_digit(*at); at++)
        whole = whole * 10 + (uint32_t)(*at - '0');
    if (at == start || at - start > 9 || (at < end && *at != '/' && !is_space(*at)))
        return number_parse(start, end, value);
    *value = whole;
    return at;
}

static inline const char *scan_word(const char *start, const char *end, bool is_corner, double *values)
{
    const char *at = parse_value(start, end, &values[0]);
    for (int i = 1; is_corner && i < 3; i++) {
        values[i] = 0;
        if (at && at < end && *at == '/') {
            const char *after = parse_value(++at, end, &values[i]);
            at = after ? after : at;
        }
    }
    if (at && ends_word(at, end))
        return at;
    values[0] = NAN;
    return find_word_end(start, end);
}

static inline void *make_room(Buffer *records, size_t size)
{
    return records->capacity - records->size >= size ? (char *)records->data + records->size
                                                     : buffer_reserve(records, size);
}

/* `at` is at the line's first word. Returns its line end, or NULL if memory has run out. */
static const char *scan_line(LineChunk *chunk, const char *at, const Lines *lines)
{
    const char *end = chunk->text.end;
    Buffer *records = &chunk->records;
    size_t start = records->size, number = chunk->line_count + 1;
    bool is_letter = (*at | 0x20) >= 'a' && (*at | 0x20) <= 'z';
    Span keyword = {at, is_letter ? find_word_end(at, end) : at};
    bool is_face = lines->has_corners && span_is(keyword, "f");
    if (!make_room(records, sizeof(Line)))
        return NULL;
    records->size += sizeof(Line);
    at = keyword.end;
    bool has_values = !lines->only_vertices || span_is(keyword, "vertex");
    while (has_values && (at = skip_blanks(at, end, &chunk->line_count)) < end && !is_line_end(*at) &&
           *at != '#') {
        double *values = make_room(records, 3 * sizeof(double));
        if (!values)
            return NULL;
        at = scan_word(at, end, is_face, values);
        records->size += (is_face ? 3 : 1) * sizeof(double);
    }
    Line *line = (Line *)((char *)records->data + start);
    *line = (Line){keyword, find_line_end(at, end), number,
                   (records->size - start - sizeof(Line)) / sizeof(double)};
    return line->end;
}

static void scan_chunk(void *data, size_t index, int worker)
{
    (void)worker;
    const Lines *lines = data;
    LineChunk *chunk = &lines->chunks[index];
    chunk->records.size = chunk->line_count = 0;
    for (const char *at = chunk->text.at, *end = chunk->text.end; at < end; chunk->line_count++) {
        at = skip_blanks(skip_byte_order_mark(at, end), end, &chunk->line_count);
        bool blank = at == end || is_line_end(*at) || *at == '#';
        at = blank ? find_line_end(at, end) : scan_line(chunk, at, lines);
        if (!at)
            return;
        at = skip_line_end(at, end);
    }
}

/* ---- Cutting the file into chunks ---- */

/* Where the first line begins that lies a chunk's length on and continues none. NULL if more must be read. */
static const char *find_chunk_end(const Stream *stream)
{
    const char *at = stream->at + size_min(CHUNK_BYTES, stream_ready(stream));
    while (stream->end - (at = find_line_end(at, stream->end)) >= 2) {
        const char *last = at - 1 - (at[-1] == '\r' && at[0] == '\n');
        while (last > stream->at && is_space(*last) && !is_line_end(*last))
            last--;
        at = skip_line_end(at, stream->end);
        if (*last != '\\')
            return at;
    }
    return stream->unread ? NULL : stream->end;
}

static bool allocate_chunks(Lines *lines)
{
    Context *context = lines->stream->context;
    size_t limit = size_min((size_t)context->desc.threads * CHUNKS_A_THREAD, MOST_CHUNKS);
    lines->chunks = memory_allocate(context, limit * sizeof(LineChunk));
    for (; lines->chunks && lines->chunk_limit < limit; lines->chunk_limit++)
        lines->chunks[lines->chunk_limit] = (LineChunk){.records = {.context = context}};
    return lines->chunks != NULL;
}

/* False at the end of the file. */
static bool scan_window(Lines *lines)
{
    Stream *stream = lines->stream;
    if (!lines->chunks && !(stream_fill(stream, 2) && check_text_encoding(stream) && allocate_chunks(lines)))
        return false;
    lines->chunk_count = lines->next_chunk = 0;
    for (size_t wanted = (lines->chunk_limit + 1) * CHUNK_BYTES; lines->chunk_count == 0; wanted *= 2) {
        if (!stream_fill(stream, wanted) || stream_ready(stream) == 0)
            return false;
        const char *end;
        while (lines->chunk_count < lines->chunk_limit && stream_ready(stream) &&
               (end = find_chunk_end(stream))) {
            lines->chunks[lines->chunk_count++].text = (Span){stream->at, end};
            stream->at = end;
        }
    }
    return parallel_for(stream->context, lines->chunk_count, scan_chunk, lines);
}

const Line *lines_next(Lines *lines)
{
    while (lines->next == lines->end) {
        if (lines->next_chunk > 0)
            lines->number += lines->chunks[lines->next_chunk - 1].line_count;
        if (lines->next_chunk == lines->chunk_count && !scan_window(lines))
            return NULL;
        const Buffer *records = &lines->chunks[lines->next_chunk++].records;
        lines->next = records->data;
        lines->end = records->size ? lines->next + records->size : lines->next;
    }
    Line *line = (Line *)lines->next;
    lines->next = (char *)&line->values[line->count];
    line->number += lines->number;
    return line;
}

bool lines_finish(Lines *lines)
{
    for (size_t i = 0; i < lines->chunk_limit; i++)
        buffer_free(&lines->chunks[i].records);
    memory_free(lines->stream->context, lines->chunks);
    return context_alive(lines->stream->context);
}

void line_record_failure(const Lines *lines, const Line *line, const char *message)
{
    Span text = {line->keyword.at, line->end};
    record_failure(lines->stream->context, OMBRA_ERROR, "%s:%zu: %s: \"%.*s\"", lines->stream->path,
                   line->number, message, SPAN_TEXT(text));
}

bool check_text_encoding(const Stream *stream)
{
    bool utf16 = stream_ready(stream) >= 2 &&
                 (!memcmp(stream->at, "\xff\xfe", 2) || !memcmp(stream->at, "\xfe\xff", 2));
    return !utf16 || fail(stream->context, "%s: the text is UTF-16; save it as UTF-8", stream->path);
}
