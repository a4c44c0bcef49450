/* The manual is true: its commands run and print what it quotes, and its links lead somewhere. */
#include <stdlib.h>

#include "cli/fixtures.h"

#define RUN_PAGE "sh \"$ROOT/tests/docs/commands.sh\" \"$OMBRA\" \"$ROOT\" "
#define CHECK_LINKS "awk -f \"$ROOT/tests/docs/links.awk\" "

TEST(the_commands_of_the_readme_run)
{
    RUN(0, NULL, "for page in \"$ROOT\"/*.md; do " RUN_PAGE "\"$page\" \"${page##*/}\" || exit; done");
}

TEST(the_commands_of_the_lessons_run)
{
    for (int lesson = 1; lesson <= 9; lesson++)
        RUN(0, ": ran",
            arena_print(test_arena(), RUN_PAGE "\"$ROOT\"/docs/lessons/%d-*.md %d", lesson, lesson));
}

TEST(a_page_fails_for_a_wrong_command_or_a_wrong_quotation)
{
    test_write_text("right.md", "```sh\nmake nothing\necho a   0.50004 b\n```\n```output\na 0.5\n```\n"
                                "```text\nfalse\n```\n");
    RUN(0, "right.md:1: ran", RUN_PAGE "right.md 1");
    test_write_text("command.md", "Text.\n\n```sh\nombra render nothing.json\ntrue\n```\n");
    RUN(1, "command.md:3: this block fails", RUN_PAGE "command.md 2");
    test_write_text("quote.md", "```sh\necho a 0.5; echo b 0.51\n```\n```output\na 0.5\nb 0.5\n```\n");
    RUN(1, "does not print\nb 0.5\n", RUN_PAGE "quote.md 3");
}

TEST(every_link_leads_to_its_file_heading_and_function)
{
    Run run = RUN(0, NULL, "cd \"$ROOT\" && " CHECK_LINKS "*.md docs/*.md docs/*/*.md");
    CHECK(strtol(run.out, NULL, 10) > 100);
}

TEST(each_kind_of_broken_link_is_found)
{
    test_write_text("a.c", "void VARIANT(here)(void)\n{\n    called();\n}\n");
    test_write_text("a.md", "# A `b`, c\n\n[`here()`](a.c) [x](#a-b-c) ![x](b.png) [x](a.md#b)\n\n"
                            "[`called()`](a.c) `gone()` of\n[a.c](a.c)\n\n```\n[x](code)\n```\n");
    RUN(1,
        "a.md:3: b.png: no such file\na.md:3: a.md#b: no such heading\n"
        "a.md:5: a.c: no function called\na.md:5: a.c: no function gone\n6 links\n",
        CHECK_LINKS "a.md");
}

TEST(make_docs_makes_every_figure)
{
    RUN(0, NULL,
        "here=$PWD; cd \"$ROOT\" && sh docs/figures/make.sh \"$OMBRA\" \"$here/made\" && "
        "ls \"$here/made\" >\"$here/names\" && ls docs/figures | grep -E '(png|svg)$' | diff - "
        "\"$here/names\"");
}
