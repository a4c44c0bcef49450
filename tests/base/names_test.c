#include "base/names.h"

#include "support/test.h"

TEST(names_are_found_in_their_own_scope)
{
    static int values[1000];
    NameTable table = {.arena = test_arena()};
    CHECK(!name_table_find(&table, NULL, "0"));
    for (int i = 0; i < 1000; i++)
        CHECK(name_table_put(&table, &values[i % 2], arena_print(test_arena(), "%d", i / 2), &values[i]));
    for (int i = 0; i < 1000; i++)
        CHECK(name_table_find(&table, &values[i % 2], arena_print(test_arena(), "%d", i / 2)) == &values[i]);
    CHECK(!name_table_find(&table, &values[2], "0") && !name_table_find(&table, values, "500"));
    CHECK(name_table_put(&table, values, "7", NULL) && !name_table_find(&table, values, "7"));
    CHECK_EQUAL(table.count, 1000);
}

TEST(nearest_name_has_the_fewest_edits)
{
    Nearest nearest = {.wanted = "KITTEN"};
    nearest_consider(&nearest, "a long way off");
    nearest_consider(&nearest, "sitting");
    nearest_consider(&nearest, "dog");
    CHECK_CONTAINS(nearest.best, "sitting");
    CHECK_EQUAL(nearest.distance, 3);
}
