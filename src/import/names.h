/* Numbers the names that a file uses, in the order of their first use. */
#pragma once

#include "base/names.h"
#include "import/lines.h"

typedef struct Names {
    NameTable table;
    const char **names;
    uint32_t count;
} Names;

/* The arena holds the names and the table. */
static inline Names names_start(Arena *arena)
{
    return (Names){.table = {.arena = arena}};
}

/* `count` if it is not there. */
uint32_t names_find(const Names *names, Span name);

/* Finds it, or gives it the next number. */
bool names_add(Names *names, Span name, uint32_t *number);

static inline Span span_of(const char *text)
{
    return (Span){text, text + strlen(text)};
}
