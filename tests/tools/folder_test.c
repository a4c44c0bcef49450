#include "tools/folder.h"

#include <string.h>

#include "support/test.h"

TEST(a_folder_is_listed_at_any_depth_in_order)
{
    CHECK_EQUAL(
        test_shell("mkdir -p d/b/c d/.git && touch d/z d/b/c/y d/a d/.git/x && ln -s .. d/b/up").status, 0);
    Names files;
    CHECK(folder_list(test_arena(), test_path("d"), &files));
    CHECK_EQUAL(files.count, 3);
    CHECK(!strcmp(files.items[0], "a") && !strcmp(files.items[1], "b/c/y") && !strcmp(files.items[2], "z"));
    CHECK(names_contain(files, "b/c/y") && !names_contain(files, "b"));
    CHECK_CONTAINS(test_warnings(), "b/up: a link to a folder");
    CHECK(!folder_list(test_arena(), test_path("none"), &files));
    CHECK_CONTAINS(test_failure(), "none: No such file");
}

TEST(one_place_has_one_canonical_path)
{
    CHECK_EQUAL(test_shell("mkdir real && ln -s real link").status, 0);
    const char *wanted = path_canonical(test_arena(), test_path("real/new/a.png"));
    CHECK_CONTAINS(wanted, "/real/new/a.png");
    const char *const others[] = {"link/new/a.png", "./real//new/./a.png", "gone/../link/new/b/../a.png"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        CHECK(strcmp(path_canonical(test_arena(), test_path(others[i])), wanted) == 0);
}
