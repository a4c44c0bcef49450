#include "formats/json.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "formats/number.h"
#include "simd/bytes.h"

enum { REPLACEMENT_CHARACTER = 0xfffd };

typedef struct Parser {
    Arena *arena;
    const char *file, *at, *end;
    const char *column_one; /* the line's start, plus its continuation bytes: columns count characters */
    uint32_t line;
    char *strings;  /* where the next one goes; together they are no longer than the text */
    Buffer pending; /* the items of every array and object that is still open */
} Parser;

static Json place_here(const Parser *parser)
{
    return (Json){.file = parser->file,
                  .line = parser->line,
                  .column = (uint32_t)(parser->at - parser->column_one + 1)};
}

/* Zero at the end. */
static char peek(const Parser *parser)
{
    return (char)(parser->at < parser->end ? *parser->at : 0);
}

static bool accept(Parser *parser, const char *word)
{
    size_t length = strlen(word);
    bool found = (size_t)(parser->end - parser->at) >= length && memcmp(parser->at, word, length) == 0;
    parser->at += found ? length : 0;
    return found;
}

static bool fail_expecting(Parser *parser, const char *wanted)
{
    Json place = place_here(parser);
    Context *context = parser->arena->context;
    if (parser->at == parser->end)
        return json_fail(context, &place, "expected %s, but the text ends", wanted);
    if (*parser->at < ' ' || *parser->at > '~')
        return json_fail(context, &place, "expected %s, found byte 0x%02x", wanted, (uint8_t)*parser->at);
    int length = 1;
    while (length < 20 && parser->at + length < parser->end && (parser->at[length] | 0x20) >= 'a' &&
           (parser->at[length] | 0x20) <= 'z')
        length++;
    return json_fail(context, &place, "expected %s, found '%.*s'", wanted, length, parser->at);
}

/* Steps over one byte, and keeps the place. A line ends with LF, CR LF or CR. */
static void advance(Parser *parser)
{
    char byte = *parser->at++;
    if (byte == '\n' || (byte == '\r' && peek(parser) != '\n')) {
        parser->line++;
        parser->column_one = parser->at;
    }
    parser->column_one += (byte & 0xc0) == 0x80;
}

static bool skip_block_comment(Parser *parser, const Json *start)
{
    while (!accept(parser, "*/")) {
        if (parser->at == parser->end)
            return json_fail(parser->arena->context, start, "this comment is never closed");
        advance(parser);
    }
    return true;
}

static bool skip_space(Parser *parser)
{
    for (char byte; (byte = peek(parser)) <= '/';) {
        if (byte == ' ' || byte == '\t') {
            parser->at++;
        } else if (byte == '\n' || byte == '\r') {
            advance(parser);
        } else if (accept(parser, "//")) {
            while (parser->at < parser->end && *parser->at != '\n' && *parser->at != '\r')
                advance(parser);
        } else {
            Json start = place_here(parser);
            if (!accept(parser, "/*"))
                break;
            if (!skip_block_comment(parser, &start))
                return false;
        }
    }
    return true;
}

static bool parse_code_unit(Parser *parser, uint32_t *unit)
{
    *unit = 0;
    for (int i = 0; i < 4; i++, parser->at++) {
        int digit = hex_digit(peek(parser));
        if (digit < 0)
            return fail_expecting(parser, "four hexadecimal digits after \\u");
        *unit = *unit * 16 + (uint32_t)digit;
    }
    return true;
}

static void put_utf8(Parser *parser, uint32_t code)
{
    static const uint8_t LEADS[] = {0, 0xc0, 0xe0, 0xf0};
    int following = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *parser->strings++ = (char)(LEADS[following] | code >> (6 * following));
    while (following--)
        *parser->strings++ = (char)(0x80 | (code >> (6 * following) & 0x3f));
}

/* Half a surrogate pair is no character, and a zero would cut the string short: both are replaced. */
static bool parse_unicode_escape(Parser *parser)
{
    uint32_t code, low;
    if (!parse_code_unit(parser, &code))
        return false;
    const char *after = parser->at;
    if (code >> 10 == 0xd800 >> 10 && accept(parser, "\\u")) {
        if (!parse_code_unit(parser, &low))
            return false;
        if (low >> 10 == 0xdc00 >> 10)
            code = 0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff));
        else
            parser->at = after;
    }
    put_utf8(parser, code == 0 || code >> 11 == 0xd800 >> 11 ? REPLACEMENT_CHARACTER : code);
    return true;
}

static bool parse_escape(Parser *parser)
{
    static const char WRITTEN[] = "\"\\/bfnrt", MEANT[] = "\"\\/\b\f\n\r\t";
    if (accept(parser, "u"))
        return parse_unicode_escape(parser);
    const char *found = memchr(WRITTEN, peek(parser), sizeof WRITTEN - 1);
    if (!found)
        return fail_expecting(parser, "an escape after the backslash (a backslash itself is written \\\\)");
    *parser->strings++ = MEANT[found - WRITTEN];
    parser->at++;
    return true;
}

/* Copies eight bytes at a time until one is a quote, a backslash, a control character or not ASCII. */
static void copy_plain_text(Parser *parser)
{
    const uint64_t ones = UINT64_MAX / 255;
    const char *from = parser->at;
    char *to = parser->strings;
    for (; parser->end - from >= 8; from += 8, to += 8) {
        uint64_t word = load_8_bytes(from);
        store_8_bytes(to, word);
        uint64_t special =
            (word | (word - ones * ' ') | ((word ^ ones * '"') - ones) | ((word ^ ones * '\\') - ones)) &
            ones * 0x80;
        if (special) {
            from += __builtin_ctzll(special) / 8;
            break;
        }
    }
    parser->strings += from - parser->at;
    parser->at = from;
}

/* From after the opening quote. */
static bool parse_string(Parser *parser, const char **string)
{
    *string = parser->strings;
    for (copy_plain_text(parser); !accept(parser, "\""); copy_plain_text(parser)) {
        char byte = peek(parser);
        if (byte == 0 || byte == '\n' || byte == '\r')
            return fail_expecting(parser, "the string's closing quote");
        advance(parser);
        if (byte != '\\')
            *parser->strings++ = byte;
        else if (!parse_escape(parser))
            return false;
    }
    *parser->strings++ = 0;
    return true;
}

static bool parse_key(Parser *parser, Json *member)
{
    if (!accept(parser, "\""))
        return fail_expecting(parser, "a name in double quotes, or '}'");
    return parse_string(parser, &member->key) && skip_space(parser) &&
           (accept(parser, ":") || fail_expecting(parser, "':'")) && skip_space(parser);
}

static bool parse_scalar(Parser *parser, Json *value)
{
    if (accept(parser, "\"")) {
        value->type = JSON_STRING;
        return parse_string(parser, &value->string);
    }
    const char *after = number_parse(parser->at, parser->end, &value->number);
    if (after) {
        value->type = JSON_NUMBER;
        parser->at = after;
        return isfinite(value->number) || json_fail(parser->arena->context, value, "the number is too large");
    }
    value->boolean = accept(parser, "true");
    value->type = value->boolean || accept(parser, "false") ? JSON_BOOL : JSON_NULL;
    return value->type == JSON_BOOL || accept(parser, "null") || fail_expecting(parser, "a value");
}

/* Moves the items from `first_byte` on out of the pending list. */
static bool close_container(Parser *parser, Json *container, size_t first_byte)
{
    size_t size = parser->pending.size - first_byte;
    parser->pending.size = first_byte;
    container->count = (uint32_t)(size / sizeof(Json));
    container->items =
        size ? arena_copy(parser->arena, (char *)parser->pending.data + first_byte, size) : NULL;
    return !size || container->items;
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than OMBRA_MAX_JSON_DEPTH */
static bool parse_value(Parser *parser, Json *value, int depth)
{
    bool object = peek(parser) == '{';
    if (!object && peek(parser) != '[')
        return parse_scalar(parser, value);
    if (depth == OMBRA_MAX_JSON_DEPTH)
        return json_fail(parser->arena->context, value, "nested deeper than the limit of %d", depth);
    value->type = object ? JSON_OBJECT : JSON_ARRAY;
    char closer = object ? '}' : ']';
    size_t first_byte = parser->pending.size;
    parser->at++;
    while (skip_space(parser)) {
        if (peek(parser) == closer) {
            parser->at++;
            return close_container(parser, value, first_byte);
        }
        Json item = place_here(parser);
        if ((object && !parse_key(parser, &item)) || !parse_value(parser, &item, depth + 1) ||
            !buffer_append(&parser->pending, &item, sizeof item) || !skip_space(parser))
            return false;
        if (!accept(parser, ",") && peek(parser) != closer)
            return fail_expecting(parser, object ? "',' or '}'" : "',' or ']'");
    }
    return false;
}

static bool parse_document(Parser *parser, Json *root)
{
    if (accept(parser, "\xff\xfe") || accept(parser, "\xfe\xff"))
        return fail(parser->arena->context, "%s: the text is UTF-16; save it as UTF-8", parser->file);
    if (parser->end - parser->at > UINT32_MAX)
        return fail(parser->arena->context, "%s: more than 4 GB of JSON", parser->file);
    accept(parser, "\xef\xbb\xbf");
    parser->column_one = parser->at;
    if (!skip_space(parser))
        return false;
    *root = place_here(parser);
    return parse_value(parser, root, 0) && skip_space(parser) &&
           (parser->at == parser->end || fail_expecting(parser, "nothing more"));
}

Json *json_parse(Arena *arena, const char *file, Bytes text)
{
    const char *start = text.data ? (const char *)text.data : "";
    Parser parser = {.arena = arena,
                     .file = file,
                     .at = start,
                     .end = start + text.size,
                     .line = 1,
                     .strings = ARENA_RAW(arena, char, text.size + 1),
                     .pending = {.context = arena->context}};
    Json *root = ARENA_NEW(arena, Json, 1);
    bool ok = parser.strings && root && parse_document(&parser, root);
    buffer_free(&parser.pending);
    return ok ? root : NULL;
}

const Json *json_member(const Json *object, const char *key)
{
    if (!object || object->type != JSON_OBJECT)
        return NULL;
    for (uint32_t i = 0; i < object->count; i++)
        if (object->items[i].key[0] == key[0] && strcmp(object->items[i].key, key) == 0)
            return &object->items[i];
    return NULL;
}

void json_record_failure(Context *context, const Json *place, const char *format, ...)
{
    char message[sizeof context->error.message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    record_failure(context, OMBRA_ERROR, "%s:%u:%u: %s", place->file, place->line, place->column, message);
}

bool json_print_string(Buffer *out, const char *text)
{
    size_t length = ombra_escape(OMBRA_TEXT_JSON, text, NULL, 0);
    char *end = buffer_reserve(out, length + 1);
    if (end)
        out->size += ombra_escape(OMBRA_TEXT_JSON, text, end, length + 1);
    return end != NULL;
}

bool json_print_number(Buffer *out, double number)
{
    if (!isfinite(number))
        return buffer_print(out, "null");
    char text[48];
    double read_back = NAN;
    for (int digits = 15; digits <= 17 && read_back != number; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, number);
        char *point = text + strspn(text, "0123456789e+-"); /* the locale's, which may be any string */
        if (*point) {
            const char *fraction = point + strcspn(point, "0123456789");
            memmove(point + 1, fraction, strlen(fraction) + 1);
            *point = '.';
        }
        number_parse(text, text + strlen(text), &read_back);
    }
    return buffer_print(out, "%s", text);
}
