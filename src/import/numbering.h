/* Numbers the names that a file uses, in the order of their first use. */
#pragma once

#include "base/names.h"
#include "import/lines.h"

typedef struct Numbering {
    NameTable table;
    const char **names;
    uint32_t count;
} Numbering;

/* The arena holds the names and the table. */
static inline Numbering numbering_start(Arena *arena)
{
    return (Numbering){.table = {.arena = arena}};
}

/* `count` if it is not there. */
uint32_t numbering_find(const Numbering *names, Span name);

/* Finds it, or gives it the next number. */
bool numbering_add(Numbering *names, Span name, uint32_t *number);

static inline Span span_of(const char *text)
{
    return (Span){text, text + strlen(text)};
}
