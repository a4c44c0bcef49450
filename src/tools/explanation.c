#include "tools/explanation.h"

#include <stdarg.h>
#include <stdio.h>

static ombra_term *add_term(Section *section, ombra_term term)
{
    ombra_term *added =
        section->term ? arena_copy(section->pixel->base.frame.arena, &term, sizeof term) : NULL;
    if (added) {
        *(section->last ? &section->last->next : &section->term->first) = added;
        section->last = added;
    }
    return added;
}

Section add_section(Section *parent, ombra_term_type type, const char *name)
{
    return (Section){parent->pixel, parent->point, add_term(parent, (ombra_term){type, .name = name}), NULL};
}

void set_heading(Section *section, bool brief, const char *format, ...)
{
    char heading[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(heading, sizeof heading, format, arguments);
    va_end(arguments);
    if (section->term) {
        section->term->text = arena_print(section->pixel->base.frame.arena, "%s", heading);
        section->term->brief = brief;
    }
}

void add_text(Section *section, const char *name, const char *text, const char *meaning)
{
    add_term(section, (ombra_term){OMBRA_TERM_TEXT, .name = name, .meaning = meaning, .text = text});
}

void add_numbers(Section *section, const char *name, const double *numbers, int count, const char *meaning)
{
    ombra_term term = {OMBRA_TERM_NUMBERS, .name = name, .meaning = meaning, .count = count};
    for (int i = 0; i < count; i++)
        term.numbers[i] = numbers[i] + 0.0; /* not -0 */
    add_term(section, term);
}

void add_number(Section *section, const char *name, double number, const char *meaning)
{
    add_term(section, (ombra_term){OMBRA_TERM_NUMBER, .name = name, .meaning = meaning,
                                   .numbers = {number + 0.0}, .count = 1});
}

void add_vector(Section *section, const char *name, Vec3 vector, const char *meaning)
{
    add_numbers(section, name, (double[]){vector.x, vector.y, vector.z}, 3, meaning);
}

void add_traced(Section *section, const char *name, const Traced *traced, const char *meaning)
{
    if (traced && traced->count == 1)
        add_number(section, name, traced->values[0], meaning);
    else if (traced)
        add_vector(section, name, traced_vector(traced), meaning);
}

void add_rows(Section *section, const void *subject, const TermRow *rows)
{
    for (; rows->name; rows++)
        add_traced(section, rows->name, term_at(section, rows->term, subject), rows->meaning);
}
