/* Memory with one lifetime: a scene's, a frame's or a tile's. Any thread may allocate. */
#pragma once

#include "base/memory.h"

/* Starts as (Arena){.context = context}. */
typedef struct Arena {
    Context *context;
    struct ArenaBlock *used, *spare;
    atomic_bool locked;
} Arena;

/* Room for `count` items, aligned for the widest vector. NULL, with the cause recorded, on failure. */
void *arena_allocate(Arena *arena, size_t count, size_t item_size);
void *arena_allocate_zeroed(Arena *arena, size_t count, size_t item_size);

#define ARENA_NEW(arena, Type, count) ((Type *)arena_allocate_zeroed(arena, count, sizeof(Type)))
#define ARENA_RAW(arena, Type, count) ((Type *)arena_allocate(arena, count, sizeof(Type)))

void *arena_copy(Arena *arena, const void *bytes, size_t size);
char *arena_print(Arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);

/* Forgets every allocation but keeps the pages, so that the next frame faults none in. */
void arena_reset(Arena *arena);
void arena_free(Arena *arena);

/* Frees it, and hands the system its pages, which the C library would keep. */
void arena_discard(Arena *arena);
