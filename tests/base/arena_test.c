#include <string.h>

#include "support/test.h"

TEST(an_arena_keeps_its_allocations_apart_and_reuses_its_pages)
{
    Arena arena = {.context = test_context()};
    size_t before = test_context()->memory_used, after_first_round = 0;
    for (int round = 0; round < 3; round++) {
        uint8_t *pieces[200];
        for (size_t i = 0; i < 200; i++) {
            pieces[i] = ARENA_RAW(&arena, uint8_t, 1 + i * i * i % 100000);
            memset(pieces[i], (int)i, 1 + i * i * i % 100000);
        }
        for (size_t i = 0; i < 200; i++)
            CHECK(pieces[i][0] == i && pieces[i][i * i * i % 100000] == i);
        after_first_round = round ? after_first_round : test_context()->memory_used;
        CHECK_EQUAL(test_context()->memory_used, after_first_round);
        arena_reset(&arena);
    }
    arena_free(&arena);
    CHECK_EQUAL(test_context()->memory_used, before);
}

TEST(memory_past_the_limit_is_refused_by_name)
{
    test_context()->desc.max_memory = 1 << 20;
    CHECK(!ARENA_RAW(test_arena(), char, 1 << 20));
    CHECK_CONTAINS(test_failure(), "--max-memory");
    CHECK(!ARENA_RAW(test_arena(), double, SIZE_MAX / 4));
    CHECK_CONTAINS(test_failure(), "--max-memory");
}
