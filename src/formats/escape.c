#include "formats/escape.h"

#include <stdio.h>
#include <string.h>

enum { REPLACEMENT = 0xfffd };

/* Text that is measured in full, and kept as far as it fits. */
typedef struct Sink {
    char *out;
    size_t capacity, length;
} Sink;

static void put(Sink *sink, const char *bytes, size_t size)
{
    if (sink->length + size < sink->capacity) {
        memcpy(sink->out + sink->length, bytes, size);
        sink->out[sink->length + size] = 0;
    }
    sink->length += size;
}

/* The length of the UTF-8 character at `text`. A byte that starts none stands for U+FFFD (RFC 3629). */
static size_t decode_character(const unsigned char *text, uint32_t *code)
{
    static const uint32_t SMALLEST[] = {0, 0, 0x80, 0x800, 0x10000};
    size_t size = *text < 0x80 ? 1 : *text < 0xc0 ? 0 : *text < 0xe0 ? 2 : *text < 0xf0 ? 3 : 4;
    uint32_t value = size == 1 ? *text : *text & (0xffu >> size);
    size_t read = 1;
    for (; read < size && (text[read] & 0xc0) == 0x80; read++)
        value = value << 6 | (text[read] & 0x3fu);
    bool valid = read == size && value >= SMALLEST[size] && value <= 0x10ffff && value >> 11 != 0xd800 >> 11;
    *code = valid ? value : REPLACEMENT;
    return valid ? size : 1;
}

/* What stands for a character, in `spelling` if it has to be built. NULL if it stands for itself. */
static const char *substitute(ombra_text_style style, uint32_t code, char spelling[8])
{
    bool control = code < ' ' || (code >= 0x7f && code < 0xa0);
    if (style == OMBRA_TEXT_JSON && (control || code == '"' || code == '\\')) {
        snprintf(spelling, 8, control ? "\\u%04x" : "\\%c", code & 0xff);
        return spelling;
    }
    if (style == OMBRA_TEXT_XML && code < 0x80 && strchr("<>&\"'\n", (int)code)) {
        snprintf(spelling, 8, "&#%u;", code & 0x7f);
        return spelling;
    }
    if (style == OMBRA_TEXT_CSV && code == '"')
        return "\"\"";
    if (control)
        return "?";
    return code >= REPLACEMENT && code <= 0xffff ? "\xef\xbf\xbd" : NULL; /* XML forbids the last two */
}

size_t ombra_escape(ombra_text_style style, const char *text, char *out, size_t capacity)
{
    Sink sink = {out, capacity, 0};
    size_t quotes = style == OMBRA_TEXT_JSON || style == OMBRA_TEXT_CSV;
    put(&sink, "", 0);
    put(&sink, "\"", quotes);
    if (style == OMBRA_TEXT_CSV && *text && strchr("=+-@", *text)) /* a spreadsheet would run it */
        put(&sink, "'", 1);
    while (*text) {
        uint32_t code;
        size_t size = decode_character((const unsigned char *)text, &code);
        char spelling[8];
        const char *other = substitute(style, code, spelling);
        put(&sink, other ? other : text, other ? strlen(other) : size);
        text += size;
    }
    put(&sink, "\"", quotes);
    return sink.length;
}

const char *escape(Arena *arena, ombra_text_style style, const char *text)
{
    size_t size = ombra_escape(style, text, NULL, 0) + 1;
    char *out = ARENA_RAW(arena, char, size);
    if (!out)
        return "";
    ombra_escape(style, text, out, size);
    return out;
}
