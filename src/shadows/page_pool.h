/* The memory of the pages that last no longer than a frame.
 *
 * A thread holds the pages that it has lately read, and lets the oldest go. When no thread holds a page its
 * memory goes to another, and it is drawn again if it is needed again. So memory follows what the tiles in
 * progress read, and not what the whole frame does. */
#pragma once

#include "base/arena.h"

typedef enum PageKind { PAGE_OF_DEPTHS, PAGE_OF_OPACITY, PAGE_KINDS } PageKind;

/* Page.holders has these bits, and one for each of the first 62 threads. Any others keep what they read. */
enum { PAGE_LOCKED = 1, PAGE_KEPT = 2, FIRST_HOLDER = 2 };

/* Starts as zeros. What is not atomic belongs to the thread that has locked it; a holder may also read
 * `texels`. */
typedef struct Page {
    _Atomic uint64_t holders;
    float *texels;  /* NULL if nothing was drawn in it */
    uint16_t visit; /* PageHolder.visit when it was last given up */
    uint8_t kind;
    bool was_read;
    _Atomic float highest; /* of its depths, or 0 until a filter has asked */
} Page;

/* Starts as (PagePool){.arena = arena}, and ends with that arena's allocations. */
typedef struct PagePool {
    Arena *arena;
    atomic_bool locked;
    struct SparePage *spare[PAGE_KINDS];
} PagePool;

/* One thread's share. */
typedef struct PageHolder {
    PagePool *pool;
    uint64_t bit;
    uint16_t visit; /* a number for the tile that it is working on */
    Buffer held;    /* of Page *, from the oldest at `oldest` */
    size_t oldest, most;
} PageHolder;

/* For a new frame, whose pool is new too. Needs `held`. */
void begin_holding(PageHolder *holder, PagePool *pool, int worker);

static inline bool holds_page(const PageHolder *holder, const Page *page)
{
    return atomic_load_explicit(&page->holders, memory_order_acquire) & (holder->bit | PAGE_KEPT);
}

/* Returns its holders. If there are none, it has to be drawn. */
uint64_t lock_page(Page *page);

/* Unlocks a page that has its texels, and holds it: for as long as they last if it is to be `kept`. */
void hold_page(PageHolder *holder, Page *page, uint64_t holders, bool kept);

/* All pages of a kind have one size. */
float *page_memory(PagePool *pool, PageKind kind, size_t size);

void let_oldest_pages_go(PageHolder *holder);

/* The texels of any page that this thread has read may be gone after this. */
static inline void trim_pages(PageHolder *holder)
{
    if (holder->held.size / sizeof(Page *) - holder->oldest > holder->most)
        let_oldest_pages_go(holder);
}
