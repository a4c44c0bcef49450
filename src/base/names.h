/* Finding things by name: exactly and in constant time, or the nearest for a message. */
#pragma once

#include "base/arena.h"

/* Starts as (NameTable){.arena = arena}. Names are not copied. */
typedef struct NameTable {
    Arena *arena;
    struct NameEntry *entries;
    size_t count, capacity;
} NameTable;

/* A name belongs to a `scope`, which is any address. NULL if it is not there. */
void *name_table_find(const NameTable *table, const void *scope, const char *name);

/* Adds the name, or replaces its value. */
bool name_table_put(NameTable *table, const void *scope, const char *name, void *value);

/* Starts as (Nearest){.wanted = name}; `best` stays NULL until there is a candidate. */
typedef struct Nearest {
    const char *wanted, *best;
    size_t distance;
} Nearest;

void nearest_consider(Nearest *nearest, const char *candidate);
