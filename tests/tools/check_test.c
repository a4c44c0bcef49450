#include <string.h>

#include "cli/fixtures.h"
#include "formats/json.h"

/* Three scenes and four goldens: a, b/dark, b/light and deep/c. */
static void write_suite(void)
{
    write_flat_scene("s/a.json", "\"#808080\"", "");
    write_flat_scene(
        "s/b.json", "\"#101010\"",
        "\"shots\": {\"dark\": {}, \"light\": {\"set\": {\"materials.m.base_color\": \"#f0f0f0\"}}}");
    write_flat_scene("s/deep/c.json", "\"#303030\"", "");
}

static void write_approved_suite(void)
{
    write_suite();
    RUN(0, "4 updated", "ombra check s g --update");
}

static void write_expectation(const char *name, const char *expect)
{
    write_flat_scene(
        name, "[0.25, 0.5, 0.75]",
        arena_print(
            test_arena(),
            "\"shots\": {\"x\": {\"expect\": [{\"pixel\": [3, 2], \"linear\": [0.25, 0.5, 0.75]}, %s]}}",
            expect));
}

TEST(nothing_to_check_and_no_golden_both_fail)
{
    RUN(2, "s: no such", "ombra check s g");
    RUN(1, "no scenes", "mkdir s && ombra check s g --update");
    write_suite();
    RUN(1, "g/b/dark.png is missing", "ombra check s g");
    RUN(1, "no case matches", "ombra check s g --only z");
    RUN(1, "nothing has an expect", "ombra check s g --expect-only");
    RUN(0, NULL, "test ! -e g");
}

TEST(a_changed_picture_fails_with_evidence_and_the_command_that_approves_it)
{
    write_approved_suite();
    CHECK_EQUAL(first_byte("g/b/light.png"), 0xf0);
    CHECK_EQUAL(first_byte("g/deep/c.png"), 0x30);
    RUN(0, "4 passed, 0 failed", "ombra check s g && test ! -e ombra-failures");
    write_flat_scene("s/a.json", "\"#818080\"", "");
    Run run = RUN(1, "3 passed, 1 failed", "ombra check s g -o \"it's here\"");
    CHECK_CONTAINS(run.out, "it's here/a.diff.png");
    CHECK_EQUAL(first_byte("it's here/a.actual.png"), 0x81);
    RUN(0, NULL, "ombra check s g --tolerance 1 --update");
    CHECK_EQUAL(first_byte("g/a.png"), 0x80);
    RUN(0, "3 passed, 1 updated", strstr(run.out, "approve them: ") + strlen("approve them: "));
    CHECK_EQUAL(first_byte("g/a.png"), 0x81);
    RUN(0, NULL, "test ! -e \"it's here/a.actual.png\"");
}

TEST(a_failed_expect_cannot_be_approved)
{
    write_expectation("s/a.json", "{\"pixel\": [15, 7], \"linear\": [0.25, 0.5, 0.7], \"within\": 0.06}");
    RUN(0, "1 passed", "ombra check s g --expect-only && test ! -e g");
    write_expectation("s/a.json", "{\"pixel\": [15, 7], \"linear\": [0.25, 0.5, 0.7], \"why\": \"Lambert\"}");
    Run run = RUN(1, "pixel (15, 7) is [0.25, 0.5, 0.75], not within 0.01 of [0.25, 0.5, 0.7]: Lambert",
                  "ombra check s g");
    CHECK(!strstr(run.out, "--update"));
    RUN(1, "not updated", "ombra check s g --update");
    RUN(0, NULL, "test ! -e g");
    write_expectation("s/a.json", "{\"pixel\": [16, 0], \"linear\": [0.25, 0.5, 0.75]}");
    RUN(1, "outside the 16x8 image", "ombra check s g --expect-only");
}

TEST(an_expect_reads_its_own_pixel)
{
    write_flat_scene("base.json", "[1, 1, 1]", "");
    test_write_text(
        "s/a.json",
        "{\"extends\": \"../base.json\", \"output\": {\"background\": [0, 0, 0]},\n"
        " \"objects\": {\"wall\": {\"position\": [10, 10, 0]}},\n"
        " \"shots\": {\"x\": {\"expect\": [{\"pixel\": [9, 2], \"linear\": [1, 1, 1]},\n"
        "  {\"pixel\": [6, 2], \"linear\": [0, 0, 0]}, {\"pixel\": [9, 5], \"linear\": [0, 0, 0]}]}}}");
    RUN(0, "1 passed", "ombra check s g --expect-only");
    test_write_text("t/empty_corner.json", "{\"extends\": \"../s/a.json\", \"shots\": {\"x\": {\"expect\": "
                                           "[{\"pixel\": [0, 7], \"linear\": [0, 0, 0]}]}}}");
    RUN(0, "1 passed", "ombra check t g --expect-only");
}

TEST(a_scene_without_shots_has_its_own_expect_and_passes_it_to_no_other)
{
    write_flat_scene("s/a.json", "[1, 1, 1]", "\"expect\": [{\"pixel\": [1, 1], \"linear\": 1}]");
    test_write_text("s/b.json",
                    "{\"extends\": \"a.json\", \"materials\": {\"m\": {\"base_color\": [0, 0, 0]}}}");
    RUN(0, "1 passed", "ombra check s g --expect-only");
    RUN(0, "2 updated", "ombra check s g --update && test -e g/a.png");
    RUN(1, "not updated", "ombra check s g --update --set materials.m.base_color=#808080");
    RUN(2, "move it into one", "ombra render s/a.json --set shots.x.time=1");
}

TEST(orphans_fail_until_pruned)
{
    write_approved_suite();
    RUN(1, "g/deep/c.png is an orphan", "rm s/deep/c.json && touch g/notes.txt && ombra check s g --update");
    RUN(0, NULL,
        "ombra check s g --only a --prune && ombra check s g --shot dark --prune && ls g/deep/c.png");
    RUN(0, NULL, "ombra check s/a.json g --prune && ls g/deep/c.png");
    RUN(0, "1 pruned", "ombra check s g --prune && test ! -e g/deep && ls g/notes.txt");
}

TEST(pruning_spares_the_goldens_of_what_could_not_be_checked)
{
    write_approved_suite();
    RUN(2, "error: s/b.json:", "echo '{' > s/b.json && ombra check s g --update --prune");
    RUN(1, "no scenes", "mkdir empty && ombra check empty g --prune");
    RUN(2, "folder of their own", "ombra check s . --prune");
    RUN(0, NULL, "ls g/a.png g/b/dark.png g/b/light.png");
}

TEST(only_selects_cases_scenes_and_folders)
{
    write_approved_suite();
    test_write_text("s/broken.json", "{");
    static const char *const CASES[][2] = {{"b", "2 passed"},
                                           {"b/l*", "1 passed"},
                                           {"b/dark", "1 passed"},
                                           {"deep", "1 passed"},
                                           {"a.json", "1 passed"}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        RUN(0, CASES[i][1], arena_print(test_arena(), "ombra check s g --only '%s'", CASES[i][0]));
    RUN(0, "1 passed", "rm s/broken.json && ombra check s g --only '*ark'");
}

TEST(shards_together_say_what_one_process_says)
{
    write_approved_suite();
    RUN(0, "0 passed, 0 failed", "ombra check s g --shard 4/4");
    RUN(0, NULL,
        "cp g/a.png g/gone.png && cp g/a.png g/b/gone.png\n"
        "names() { ombra check s g --json \"$@\" | grep '\"name\"'; }\n"
        "names | sort > whole && test $(wc -l < whole) = 6 &&\n"
        "{ names --shard 1/3; names --shard 2/3; names --shard 3/3; } | sort | cmp - whole");
    RUN(1, "no case matches", "ombra check s g --shard 1/2 --only typo");
    RUN(2, "no shard 3 of 2", "ombra check s g --shard 3/2");
}

TEST(a_warning_fails_unless_allowed)
{
    write_approved_suite();
    const char *command = "ombra check s g --only a --zoom 2";
    RUN(1, "warning: ", command);
    CHECK_CONTAINS(RUN(0, "1 passed", arena_print(test_arena(), "%s --allow-warnings", command)).err,
                   "warning: ");
}

TEST(an_unreadable_golden_is_an_error_and_a_timeout_is_too)
{
    write_approved_suite();
    RUN(2, "3 passed, 0 failed, 1 broken", "echo > g/a.png && ombra check s g");
    RUN(0, "1 updated", "ombra check s g --update");
    RUN(2, "3 broken", "ombra check s g --timeout 1e-9 --prune --report r.html");
    RUN(0, "timed out", "cat r.html");
    RUN(2, "have one name", "mkdir s/b && cp s/a.json s/b/dark.json && ombra check s g");
}

TEST(models_keep_their_bounds)
{
    write_tetrahedron("m/x/a.obj", 1);
    RUN(0, "3 updated",
        "ombra check --models m g --size 16x16 --turntable 2 --update && ls g/x/a.obj/0001.png");
    RUN(0, "3 passed", "ombra check --models m g --size 16x16 --turntable 2");
    write_tetrahedron("m/x/a.obj", 2);
    RUN(1, "[0, 0, 0] to [2, 2, 2], and were [0, 0, 0] to [1, 1, 1]",
        "ombra check --models m g --size 16x16 --turntable 2 --tolerance 255");
    RUN(2, "bounds need", "echo {} > g/x/a.obj/bounds.json && ombra check --models m g --size 16x16");
    RUN(0, "1 pruned", "ombra check --models m g --size 16x16 --update --prune");
    RUN(1, "skipped 1 model", "touch m/b.fbx && ombra check --models m g --size 16x16");
}

TEST(reports_put_failures_first_and_keep_text_as_text)
{
    write_approved_suite();
    write_expectation("s/z<i>&.json",
                      "{\"pixel\": [0, 0], \"linear\": [0, 0, 0], \"why\": \"</li><script>\\u0001\"}");
    Run run = RUN(1, NULL, "ombra check s g --report r.html --junit r.xml --json");
    CHECK_CONTAINS(json_at(run, "cases.4.name")->string, "z<i>&/x");
    CHECK_EQUAL(json_at(run, "failed")->number, 1);
    const char *xml = RUN(0, "tests=\"5\" failures=\"1\" errors=\"0\"", "cat r.xml").out;
    const char *html = RUN(0, "data:image/png;base64,iVBORw0KGgo", "cat r.html").out;
    CHECK_CONTAINS(xml, "name=\"z&#60;i&#62;&#38;/x\"");
    CHECK_CONTAINS(strstr(html, "&#60;/li&#62;&#60;script&#62;?"), "<li>deep/c</li>");
    CHECK(!strstr(xml, "<script") && !strstr(xml, "<i>") && !strstr(html, "<i>") && !strstr(html, "http:"));
}
