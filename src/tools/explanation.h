/* Building the tree of an explanation from a pixel's traced terms. */
#pragma once

#include "tools/pixel_trace.h"

/* A group or a list, and the point that it is about. If memory has run out, `term` is NULL and adding to it
 * does nothing. */
typedef struct Section {
    const PixelTrace *pixel;
    const Traced *point;
    ombra_term *term, *last;
} Section;

Section add_section(Section *parent, ombra_term_type type, const char *name);
void set_heading(Section *section, bool brief, const char *format, ...) PRINTF_LIKE(3, 4);

/* `meaning` is NULL for what the section's heading says. */
void add_text(Section *section, const char *name, const char *text, const char *meaning);
void add_numbers(Section *section, const char *name, const double *numbers, int count, const char *meaning);
void add_number(Section *section, const char *name, double number, const char *meaning);
void add_vector(Section *section, const char *name, Vec3 vector, const char *meaning);

/* Up to three values. `traced` may be NULL. */
void add_traced(Section *section, const char *name, const Traced *traced, const char *meaning);

typedef struct TermRow {
    Term term;
    const char *name, *meaning;
} TermRow;

/* Those of the rows that were traced at the section's point. They end with one that has no name. */
void add_rows(Section *section, const void *subject, const TermRow *rows);

static inline const Traced *term_at(const Section *section, Term term, const void *subject)
{
    return find_term(section->pixel, section->point, term, subject);
}

static inline Vec3 traced_vector(const Traced *traced)
{
    return (Vec3){traced->values[0], traced->values[1], traced->values[2]};
}

void explain_lights(Section *point);
void explain_modulated_shadows(Section *point);

/* "cascade 2", "face +x" or "single". */
const char *name_of_map(const Shadow *shadow, int index);
