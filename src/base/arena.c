#include "base/arena.h"

#include <sched.h>
#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* AddressSanitizer sees one block; these show it the allocations inside. */
#ifndef __has_feature
#define __has_feature(feature) 0
#endif
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
#include <sanitizer/asan_interface.h>
enum { GUARD_BYTES = 16 };
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)0)
enum { GUARD_BYTES = 0 };
#endif

enum { FIRST_BLOCK = 32 << 10, LARGEST_BLOCK = 4 << 20, LARGE_ARENA = 24 << 20 };

typedef struct ArenaBlock {
    struct ArenaBlock *next;
    size_t used, capacity;
    alignas(CACHE_LINE) char bytes[];
} ArenaBlock;

static void free_blocks(Context *context, ArenaBlock **list)
{
    while (*list) {
        ArenaBlock *block = *list;
        *list = block->next;
        memory_free(context, block);
    }
}

/* Whether it holds a very large allocation or many blocks, and so is likely to fill huge pages. */
static bool is_large(const Arena *arena)
{
    size_t held = 0;
    for (const ArenaBlock *block = arena->used; block; block = block->next) {
        held += block->capacity;
        if (held >= LARGE_ARENA || block->capacity > LARGEST_BLOCK)
            return true;
    }
    return false;
}

/* The smallest spare block that fits, or a new one. */
static ArenaBlock *find_block(Arena *arena, size_t size)
{
    ArenaBlock **best = NULL;
    for (ArenaBlock **link = &arena->spare; *link; link = &(*link)->next) {
        if ((*link)->capacity >= size && (!best || (*link)->capacity < (*best)->capacity))
            best = link;
        if (best && (*best)->capacity <= LARGEST_BLOCK)
            break;
    }
    if (best) {
        ArenaBlock *block = *best;
        *best = block->next;
        return block;
    }
    free_blocks(arena->context, &arena->spare); /* or a need that keeps growing would hoard them */
    size_t usual = arena->used ? arena->used->capacity * 4 : FIRST_BLOCK;
    usual = usual < LARGEST_BLOCK ? usual : LARGEST_BLOCK;
    size_t capacity = size > usual ? size : usual;
    size_t total = sizeof(ArenaBlock) + capacity;
    ArenaBlock *block = size > LARGEST_BLOCK || is_large(arena)
                            ? memory_allocate(arena->context, total)
                            : memory_allocate_sparse(arena->context, total);
    if (block) {
        *block = (ArenaBlock){.capacity = capacity};
        ASAN_POISON_MEMORY_REGION(block->bytes, capacity);
    }
    return block;
}

static void *take_bytes(Arena *arena, size_t size)
{
    size_t alignment = size >= CACHE_LINE ? CACHE_LINE : size >= 32 ? 32 : 16;
    ArenaBlock *block = arena->used;
    size_t start = block ? (block->used + alignment - 1) & ~(alignment - 1) : 0;
    if (!block || start + size > block->capacity) {
        block = find_block(arena, size);
        if (!block)
            return NULL;
        /* A large allocation fills its block, so the current one stays in use. */
        ArenaBlock **link = arena->used && size >= LARGEST_BLOCK / 2 ? &arena->used->next : &arena->used;
        block->next = *link;
        *link = block;
        start = 0;
    }
    block->used = start + size + GUARD_BYTES;
    ASAN_UNPOISON_MEMORY_REGION(block->bytes + start, size);
    return block->bytes + start;
}

void *arena_allocate(Arena *arena, size_t count, size_t item_size)
{
    size_t size;
    if (__builtin_mul_overflow(count, item_size, &size) || size > SIZE_MAX / 2)
        size = SIZE_MAX / 2; /* which memory_allocate() refuses */
    while (atomic_exchange_explicit(&arena->locked, true, memory_order_acquire))
        sched_yield();
    void *memory = take_bytes(arena, size);
    atomic_store_explicit(&arena->locked, false, memory_order_release);
    return memory;
}

void *arena_allocate_zeroed(Arena *arena, size_t count, size_t item_size)
{
    void *memory = arena_allocate(arena, count, item_size);
    return memory ? memset(memory, 0, count * item_size) : NULL;
}

void *arena_copy(Arena *arena, const void *bytes, size_t size)
{
    void *memory = arena_allocate(arena, size, 1);
    return memory && size ? memcpy(memory, bytes, size) : memory;
}

char *arena_print(Arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = arena_allocate(arena, size, 1);
    if (text) {
        va_start(arguments, format);
        vsnprintf(text, size, format, arguments);
        va_end(arguments);
    }
    return text;
}

void arena_reset(Arena *arena)
{
    while (arena->used) {
        ArenaBlock *block = arena->used;
        arena->used = block->next;
        block->next = arena->spare;
        arena->spare = block;
        ASAN_POISON_MEMORY_REGION(block->bytes, block->capacity);
    }
}

void arena_discard(Arena *arena)
{
    arena_reset(arena);
    for (ArenaBlock *block = arena->spare; block; block = block->next)
        memory_discard(block->bytes, block->capacity);
    arena_free(arena);
}

void arena_free(Arena *arena)
{
    free_blocks(arena->context, &arena->used);
    free_blocks(arena->context, &arena->spare);
}
