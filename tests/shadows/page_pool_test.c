#include "shadows/page_pool.h"

#include "support/render.h"

/* All six faces of each cube are read, in over 100 MB of pages. */
static const char ROOM[] = SCENE({
    "output" : {"size" : [ 1024, 512 ], "antialias" : "none"},
    "camera" : {"position" : [ 0, 0, 3.9 ], "target" : [ 0, 0, 0 ], "fov" : 100},
    "materials" : {"wall" : {"double_sided" : true}},
    "lights" : {
        "a" : {"type" : "point", "position" : [ 1, 1, -2 ], "intensity" : 9},
        "b" : {"type" : "point", "position" : [ -2, 0, -1 ], "intensity" : 9}
    },
    "objects" : {
        "room" : {"shape" : "box", "size" : [ 14, 7, 8 ], "material" : "wall"},
        "ring" : {"shape" : "torus", "position" : [ 0, -1, -2 ]}
    }
});

/* Threads from the 63rd on keep every page. */
TEST(pages_that_share_their_memory_give_the_same_pixels)
{
    ombra_image shared = render_linear(ROOM, "--threads 1 --max-memory 64M");
    ombra_image held_by_several = render_linear(ROOM, "--threads 3"),
                kept = render_linear(ROOM, "--threads 70");
    CHECK(same_image(&shared, &held_by_several));
    CHECK(same_image(&shared, &kept));
}

static void read_page(PageHolder *holder, Page *page)
{
    uint64_t holders = lock_page(page);
    if (!holders)
        page->texels = page_memory(holder->pool, PAGE_OF_DEPTHS, 64);
    hold_page(holder, page, holders, false);
    trim_pages(holder);
}

TEST(a_page_keeps_its_memory_until_its_last_holder_lets_go)
{
    PagePool pool = {.arena = test_arena()};
    PageHolder holders[2];
    Page pages[4] = {0};
    for (int i = 0; i < 2; i++) {
        holders[i] = (PageHolder){.visit = (uint16_t)(i + 1), .held.context = pool.arena->context};
        begin_holding(&holders[i], &pool, i);
        holders[i].most = 1;
        read_page(&holders[i], &pages[0]);
    }
    const float *memory = pages[0].texels;
    read_page(&holders[0], &pages[1]);
    CHECK(!holds_page(&holders[0], &pages[0]) && holds_page(&holders[1], &pages[0]));
    read_page(&holders[1], &pages[2]);
    CHECK(pages[2].texels != memory);
    read_page(&holders[0], &pages[3]);
    CHECK(pages[3].texels == memory);

    /* A tile that comes back to a page gets room for one more. */
    read_page(&holders[0], &pages[1]);
    CHECK(holds_page(&holders[0], &pages[1]) && holds_page(&holders[0], &pages[3]));
    for (int i = 0; i < 2; i++)
        buffer_free(&holders[i].held);
}
