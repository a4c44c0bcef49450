#include <string.h>

#include "cli/fixtures.h"
#include "formats/json.h"

TEST(a_wrong_word_gets_the_nearest_right_one)
{
    RUN(2, "did you mean render?", "ombra rendr a.json");
    RUN(2, "ombra render chair.glb", "ombra chair.glb");
    RUN(2, "see `ombra --help`", "ombra frobnicate");
    RUN(2, "the command comes before --threads", "ombra --threads 1 render a.json");
    RUN(2, "did you mean --transparent?", "ombra render a.json --transparant");
    RUN(2, "did you mean --size?", "ombra render a.json -size=4x4");
    RUN(2, "compare has no option --zoom", "ombra compare a b --zoom 2");
    RUN(2, "has no option", "ombra render a.json -=");
    RUN(2, "too few arguments", "ombra compare a");
    RUN(2, "too many arguments", "ombra bench a b");
    CHECK_EQUAL(RUN(2, "Commands:", "ombra").out_size, 0);
}

TEST(a_wrong_value_names_its_option)
{
    static const char *const WRONG[][2] = {{"size", "0x4"},
                                           {"size", "16385x1"},
                                           {"size", "4"},
                                           {"size", "4x4x4"},
                                           {"time", "nan"},
                                           {"time", "1e999"},
                                           {"time", "1,5"},
                                           {"frames", "5..2"},
                                           {"frames", "1.5"},
                                           {"frames", "-1..2"},
                                           {"region", "1,2,3"},
                                           {"region", "0,0,0,0"},
                                           {"view", "colour"},
                                           {"threads", "0"},
                                           {"threads", "2.5"},
                                           {"zoom", "0"},
                                           {"zoom", "1001"},
                                           {"elevation", "91"},
                                           {"max-memory", "1X"},
                                           {"max-memory", "-1G"},
                                           {"timeout", "0"},
                                           {"output", "''"},
                                           {"turntable", "99999999999999999999"}};
    for (size_t i = 0; i < COUNT_OF(WRONG); i++)
        RUN(2, arena_print(test_arena(), "error: --%s: ", WRONG[i][0]),
            arena_print(test_arena(), "ombra render a.json --%s %s", WRONG[i][0], WRONG[i][1]));
    RUN(2, "--size needs a value", "ombra render a.json --size");
    RUN(2, "--output needs a value", "ombra render a.json -o --json");
    RUN(2, "--json takes no value", "ombra render a.json --json=no");
}

TEST(a_misspelt_path_is_named_as_missing)
{
    write_tetrahedron("a.obj", 1);
    RUN(0, "--allow mpas has no effect", "ombra info a.obj --allow mpas");
    RUN(2, "error: a.ojb: No such file", "ombra info a.ojb");
    RUN(2, "so it was read as a scene file", "cp a.obj a.ojb && ombra info a.ojb");
}

TEST(a_slip_in_a_lights_name_is_a_warning)
{
    write_tetrahedron("a.obj", 1);
    RUN(0, "lights.Sun is a new light, not \"sun\"", "ombra info a.obj --set lights.Sun.intensity=2");
    RUN(0, NULL, "ombra info a.obj --strict --set lights.sun2.type=point --set lights.fill.intensity=2");
}

TEST(options_go_in_any_order_and_spelling)
{
    write_flat_scene("-a.json", "\"#404040\"", "");
    RUN(0, NULL, "ombra render --size=6X4 -oa.png --view=COLOR --time -1 -- -a.json");
    CHECK_EQUAL(read_image("a.png").width, 6);
    Run run = RUN(0, NULL, "ombra info --json --max-memory 1.5GiB --threads=3 --isa baseline");
    CHECK_EQUAL(json_at(run, "max_memory")->number, 3 << 29);
    CHECK_EQUAL(json_at(run, "threads")->number, 3);
    CHECK_CONTAINS(json_at(run, "isa")->string, "baseline");
}

TEST(every_command_has_help_with_examples_that_parse)
{
    RUN(0, "ombra " OMBRA_VERSION, "ombra --version");
    RUN(0, "--skip-existing", "ombra help render");
    RUN(0, "render\n",
        "for command in $(ombra --help | sed -n '/^Commands/,/^$/s/^  \\([a-z]*\\) .*/\\1/p'); do\n"
        "    ombra $command --help | sed -n 's/ [|>] .*//; /^  ombra /p' > examples && test -s examples || "
        "exit 1\n"
        "    while read -r example; do eval \"$example --help\" > /dev/null || exit 1; done < examples\n"
        "    echo $command\n"
        "done");
}

/* To mend: ombra help --format markdown > docs/command-reference.md */
TEST(the_command_reference_is_current)
{
    RUN(0, NULL, "ombra help --format markdown | cmp - \"$ROOT/docs/command-reference.md\"");
}

TEST(the_man_page_and_completion_know_the_options)
{
    RUN(0, ".B \\-\\-max\\-pixels N\n", "ombra help --format man");
    Run run = RUN(0, "*:--view:*) words='color depth normal albedo id'", "ombra help --format bash");
    CHECK_CONTAINS(run.out, "*:compare:*:-*) words='--help --diff");
}

TEST(info_describes_an_input)
{
    write_tetrahedron("a.obj", 3);
    Run run = RUN(0, NULL, "ombra info a.obj --json");
    CHECK_EQUAL(json_at(run, "triangles")->number, 4);
    CHECK_EQUAL(json_at(run, "bounds.max.1")->number, 3);
    RUN(0, "3, 3, 3", "ombra info a.obj");
    RUN(0, NULL,
        "ombra info a.obj --size 24x16 --azimuth 70 --scene > b.json && ombra render b.json && "
        "ombra render a.obj --size 24x16 --azimuth 70 && cmp a.png b.png");
    write_flat_scene("c.json", "[1, 1, 1]", "\"shots\": {\"one\": {}, \"two\": {}}");
    CHECK_CONTAINS(json_at(RUN(0, NULL, "ombra info c.json --json"), "shots.1")->string, "two");
    RUN(2, "choose one", "ombra info c.json --shot '*'");
    RUN(2, "no shot matches", "ombra info c.json --shot three");
    RUN(2, "needs an input", "ombra info --scene");
    CHECK(json_at(RUN(0, NULL, "ombra info --schema"), "properties.lights")->type == JSON_OBJECT);
    RUN(0, "mod_shadow_color", "ombra info --settings");
}

TEST(bench_gives_the_median_of_its_frames_and_writes_nothing)
{
    write_flat_scene("a.json", "[1, 1, 1]", "");
    Run run = RUN(0, NULL, "ombra bench a.json --frames 4..6 --json && test ! -e a_0004.png");
    CHECK_EQUAL(json_at(run, "frames")->count, 3);
    CHECK_EQUAL(json_at(run, "frames.2.frame")->number, 6);
    CHECK(json_at(run, "passes")->count > 0);
    double sum = 0;
    for (int i = 0; i < 3; i++)
        sum += json_at(run, arena_print(test_arena(), "frames.%d.ms", i))->number;
    CHECK_NEAR(json_at(run, "median_ms")->number,
               sum - json_at(run, "min_ms")->number - json_at(run, "max_ms")->number, 1e-9);
    RUN(0, "16x8, 12 triangles, 1 frame,", "ombra bench a.json");
    CHECK_EQUAL(RUN(2, "none.json", "ombra bench none.json --json").out_size, 0);
}
