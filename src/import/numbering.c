#include "import/numbering.h"

#include <limits.h>

#include "math/scalar.h"

typedef char Name[PATH_MAX];

/* No more of a name counts than a path can have. */
static const char *terminate(Span span, Name name)
{
    size_t size = size_min(span_size(span), sizeof(Name) - 1);
    name[size] = 0;
    return memcpy(name, span.at, size);
}

uint32_t numbering_find(const Numbering *names, Span name)
{
    Name text;
    const uint32_t *number = name_table_find(&names->table, NULL, terminate(name, text));
    return number ? *number : names->count;
}

bool numbering_add(Numbering *names, Span name, uint32_t *number)
{
    Arena *arena = names->table.arena;
    uint32_t count = names->count;
    *number = numbering_find(names, name);
    if (*number < count)
        return true;
    if ((count & (count - 1)) == 0) { /* the list doubles at each power of two */
        const char **longer = ARENA_RAW(arena, const char *, 2 * (size_t)count + 1);
        if (!longer)
            return false;
        for (uint32_t i = 0; i < count; i++)
            longer[i] = names->names[i];
        names->names = longer;
    }
    Name text;
    const char *copy = names->names[names->count++] = arena_print(arena, "%s", terminate(name, text));
    uint32_t *value = arena_copy(arena, number, sizeof *number);
    return copy && value && name_table_put(&names->table, NULL, copy, value);
}
