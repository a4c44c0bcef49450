#include "base/names.h"

#include <string.h>

typedef struct NameEntry {
    const void *scope;
    const char *name;
    void *value;
} NameEntry;

/* Where the name is, or would go: FNV-1a and linear probing. */
static NameEntry *find_entry(const NameTable *table, const void *scope, const char *name)
{
    uint64_t hash = 0xcbf29ce484222325 ^ (uintptr_t)scope;
    for (const char *at = name; *at; at++)
        hash = (hash ^ (uint8_t)*at) * 0x100000001b3;
    for (size_t i = (size_t)(hash * 0x9e3779b97f4a7c15 >> 32);; i++) {
        NameEntry *entry = &table->entries[i & (table->capacity - 1)];
        if (!entry->name || (entry->scope == scope && strcmp(entry->name, name) == 0))
            return entry;
    }
}

void *name_table_find(const NameTable *table, const void *scope, const char *name)
{
    return table->count ? find_entry(table, scope, name)->value : NULL;
}

static bool grow(NameTable *table)
{
    NameTable larger = *table;
    larger.capacity = table->capacity ? table->capacity * 4 : 64;
    larger.entries = ARENA_NEW(table->arena, NameEntry, larger.capacity);
    if (!larger.entries)
        return false;
    for (size_t i = 0; i < table->capacity; i++)
        if (table->entries[i].name)
            *find_entry(&larger, table->entries[i].scope, table->entries[i].name) = table->entries[i];
    *table = larger;
    return true;
}

bool name_table_put(NameTable *table, const void *scope, const char *name, void *value)
{
    if (table->count * 2 >= table->capacity && !grow(table))
        return false;
    NameEntry *entry = find_entry(table, scope, name);
    table->count += !entry->name;
    *entry = (NameEntry){scope, name, value};
    return true;
}

/* Levenshtein's distance between the starts of two names, whatever their letter case. */
static size_t edit_distance(const char *a, const char *b)
{
    enum { LONGEST = 48 };
    size_t row[LONGEST + 1], length = strnlen(b, LONGEST);
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (size_t i = 0; i < LONGEST && a[i]; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t replaced = diagonal + ((a[i] | 0x20) != (b[j - 1] | 0x20));
            size_t skipped = 1 + (row[j] < row[j - 1] ? row[j] : row[j - 1]);
            diagonal = row[j];
            row[j] = replaced < skipped ? replaced : skipped;
        }
    }
    return row[length];
}

void nearest_consider(Nearest *nearest, const char *candidate)
{
    /* Part of a name, as "color" is of "base_color", counts as one slip. */
    size_t distance = edit_distance(nearest->wanted, candidate);
    if (distance > 1 && strnlen(nearest->wanted, 4) == 4 && strstr(candidate, nearest->wanted))
        distance = 1;
    if (!nearest->best || distance < nearest->distance)
        *nearest = (Nearest){nearest->wanted, candidate, distance};
}
