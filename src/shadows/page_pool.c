#include "shadows/page_pool.h"

#include <sched.h>
#include <string.h>

/* Enough for a row of tiles under a few lights, so that the next row finds the pages that they share. */
enum { USUALLY_HELD = 192 };

typedef struct SparePage {
    struct SparePage *next;
} SparePage;

void begin_holding(PageHolder *holder, PagePool *pool, int worker)
{
    holder->pool = pool;
    holder->bit = FIRST_HOLDER + worker < 64 ? (uint64_t)1 << (FIRST_HOLDER + worker) : PAGE_KEPT;
    holder->held.size = holder->oldest = 0;
    holder->most = USUALLY_HELD;
}

uint64_t lock_page(Page *page)
{
    for (;; sched_yield()) {
        uint64_t holders = atomic_fetch_or_explicit(&page->holders, PAGE_LOCKED, memory_order_acquire);
        if (!(holders & PAGE_LOCKED))
            return holders;
    }
}

static void unlock_page(Page *page, uint64_t holders)
{
    atomic_store_explicit(&page->holders, holders, memory_order_release);
}

void hold_page(PageHolder *holder, Page *page, uint64_t holders, bool kept)
{
    if (page->visit == holder->visit) /* this tile gave it up, so too few are held */
        holder->most++;
    kept = kept || !page->texels || holder->bit == PAGE_KEPT ||
           !buffer_append(&holder->held, &page, sizeof(Page *));
    unlock_page(page, holders | (kept ? PAGE_KEPT : holder->bit));
}

static void lock_pool(PagePool *pool)
{
    while (atomic_exchange_explicit(&pool->locked, true, memory_order_acquire))
        sched_yield();
}

static void unlock_pool(PagePool *pool)
{
    atomic_store_explicit(&pool->locked, false, memory_order_release);
}

float *page_memory(PagePool *pool, PageKind kind, size_t size)
{
    lock_pool(pool);
    SparePage *spare = pool->spare[kind];
    if (spare)
        pool->spare[kind] = spare->next;
    unlock_pool(pool);
    return spare ? (void *)spare : arena_allocate(pool->arena, size, 1);
}

static void let_go(PageHolder *holder, Page *page)
{
    uint64_t others = lock_page(page) & ~holder->bit;
    if (!others) {
        PagePool *pool = holder->pool;
        lock_pool(pool);
        memcpy(page->texels, &(SparePage){pool->spare[page->kind]}, sizeof(SparePage));
        pool->spare[page->kind] = (void *)page->texels;
        unlock_pool(pool);
        page->visit = holder->visit;
    }
    unlock_page(page, others);
}

void let_oldest_pages_go(PageHolder *holder)
{
    Page **pages = holder->held.data;
    while (holder->held.size / sizeof(Page *) - holder->oldest > holder->most)
        let_go(holder, pages[holder->oldest++]);
    if (holder->oldest > holder->most) {
        holder->held.size = holder->most * sizeof(Page *);
        memmove(pages, pages + holder->oldest, holder->held.size);
        holder->oldest = 0;
    }
}
