/* What the libFuzzer targets share. */
#pragma once

#include <stdlib.h>

#include "base/file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void fuzz_require(bool condition)
{
    if (!condition)
        abort();
}

/* An arena in a new context with one thread and little memory. */
static inline Arena fuzz_begin(void)
{
    Context *context =
        ombra_context_create(&(ombra_context_desc){.threads = 1, .max_memory = 64 << 20}, NULL);
    fuzz_require(context);
    return (Arena){.context = context};
}

/* A reader must fail exactly when it has recorded why. */
static inline void fuzz_end(Arena *arena, bool ok)
{
    fuzz_require(ok == context_finish(arena->context, NULL));
    arena_free(arena);
    ombra_context_destroy(arena->context);
}
