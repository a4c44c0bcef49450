/* The lines of a text model: a keyword and numbers, or a name.
 *
 * Turning text into numbers is most of a reader's work, so it is done ahead, in parallel, and the reader
 * takes the lines in order. Any line end will do, a backslash continues a line, and # begins a comment. */
#pragma once

#include <string.h>

#include "import/stream.h"

typedef struct Span {
    const char *at, *end;
} Span;

/* The arguments for "%.*s". */
#define SPAN_TEXT(span) (int)(span_size(span) < 200 ? span_size(span) : 200), (span).at

static inline size_t span_size(Span span)
{
    return (size_t)(span.end - span.at);
}

/* In any letter case. */
static inline bool span_is(Span span, const char *word)
{
    bool same = span_size(span) == strlen(word);
    for (size_t i = 0; same && word[i]; i++)
        same = (span.at[i] | 0x20) == (word[i] | 0x20);
    return same;
}

/* Takes the next word off the front. It is empty at the end. */
Span span_take_word(Span *text);

/* A word's value, or NaN if it is no number. */
double span_number(Span word);

/* Text that may hold spaces, without its margins, quotes or comment. "Material #12" has no comment. */
Span span_name(Span text);

/* Takes one line off the front, without its line end or a byte-order mark. */
Span span_take_line(Span *text);

typedef struct Line {
    Span keyword; /* empty unless the line begins with a letter */
    const char *end;
    size_t number; /* from 1 */
    size_t count;
    double values[]; /* of the other words: NaN for one that is no number */
} Line;

static inline Span line_rest(const Line *line)
{
    return (Span){line->keyword.end, line->end};
}

/* Whether a word is neither a number nor one of the ways to write infinity and NaN. */
bool line_has_junk(const Line *line);

/* Starts as (Lines){.stream = stream}, and `number` counts any lines already consumed. */
typedef struct Lines {
    Stream *stream;
    bool has_corners;   /* a word after `f` is v/vt/vn, and gives three values: 0 for each that is absent */
    bool only_vertices; /* lines with another keyword than `vertex` have no values */
    size_t number;
    struct LineChunk *chunks;
    size_t chunk_limit, chunk_count, next_chunk;
    char *next, *end; /* in the current chunk's records */
} Lines;

/* The next line that is not blank; it lasts until the next call. NULL at the end, and after a failure. */
const Line *lines_next(Lines *lines);

/* Frees the reader. False if anything has failed. */
bool lines_finish(Lines *lines);

/* Records "file:line: message: the line's text". */
void line_record_failure(const Lines *lines, const Line *line, const char *message);
#define line_fail(lines, line, message) (line_record_failure(lines, line, message), false)

/* Refuses UTF-16, which would otherwise read as a file with nothing in it. */
bool check_text_encoding(const Stream *stream);
