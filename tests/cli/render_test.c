#include <string.h>

#include "cli/fixtures.h"
#include "formats/json.h"

static const char RAMP[] = "{\"keys\": [[0, [0, 0, 0]], [1, [1, 1, 1]]]}";
static const char TWO_SHOTS[] = "\"shots\": {\"early\": {\"time\": 0.25}, "
                                "\"red\": {\"set\": {\"materials.m.base_color\": \"#200000\"}}}";

static double first_float(const char *name)
{
    return *(const float *)read_image(name).pixels;
}

TEST(the_output_is_named_after_the_input)
{
    write_flat_scene("in/a.b.json", "\"#406080\"", "");
    Run run = RUN(0, NULL, "ombra render in/a.b.json");
    CHECK(run.out_size == 0 && !*run.err);
    CHECK_EQUAL(first_byte("a.b.png"), 0x40);
    RUN(0, NULL, "ombra render in/a.b.json -o - | cmp - a.b.png");
    RUN(0, NULL, "ombra render in -o new/folder/ && cmp a.b.png new/folder/a.b.png");
    RUN(0, NULL,
        "ombra render . -o 'x/{path}-{name}-{shot}-{frame}.png' && ls x/in/a.b.json-a.b-default-0000.png");
    RUN(2, "{nmae} is not", "ombra render in -o '{nmae}.png'");
    RUN(2, "ends in .png", "ombra render in -o a.jpg");
    RUN(2, "standard output", "ombra render in -o - --json");
}

TEST(frames_and_shots_have_their_times)
{
    write_flat_scene("a.json", RAMP, TWO_SHOTS);
    RUN(0, NULL, "ombra render a.json --frames 2..3 --fps 4 -o '{frame}.pfm'");
    CHECK_NEAR(first_float("0002.pfm"), 0.5, 1e-6);
    CHECK_NEAR(first_float("0003.pfm"), 0.75, 1e-6);
    RUN(0, NULL, "ombra render a.json --time 0.75 -o t.pfm && cmp t.pfm 0003.pfm");
    RUN(0, NULL, "ombra render a.json -o '{shot}.pfm' && ls red.pfm");
    CHECK_NEAR(first_float("early.pfm"), 0.25, 1e-6);
    RUN(0, NULL, "ombra render a.json --shot 'r*' && ombra render a.json --shot '*' --frames 7");
    CHECK_EQUAL(first_byte("a.png"), 0x20);
    CHECK_EQUAL(first_byte("a_red_0007.png"), 0x20);
    RUN(2, "no shot matches 'blue'", "ombra render a.json --shot blue");
    RUN(2, "give one", "ombra render a.json --time 1 --frames 0..1");
}

TEST(a_turntable_frame_equals_a_single_render)
{
    write_tetrahedron("a.obj", 1);
    RUN(0, NULL,
        "ombra render a.obj --size 32x32 --turntable 8 && ombra render a.obj --size 32x32 --azimuth 120 && "
        "cmp a.png a_0002.png && ! cmp -s a.png a_0001.png && ls a_0007.png && test ! -e a_0008.png");
    RUN(0, NULL, "ombra render a.obj --size 32x32 --turntable 8 --frames 2 -o - | cmp - a.png");
}

TEST(outputs_that_collide_are_refused_before_any_is_written)
{
    write_flat_scene("in/0.json", RAMP, TWO_SHOTS);
    write_flat_scene("in/a/x.json", RAMP, "");
    write_flat_scene("in/b/x.json", RAMP, "");
    Run run = RUN(2, "in/a/x.json and in/b/x.json", "ombra render in -o out/");
    CHECK_CONTAINS(run.err, "put {path} in");
    RUN(2, "put {name} or {path} in", "ombra render in/0.json in/a -o out/a.png");
    RUN(2, "put {frame} or {shot}", "ombra render in/0.json --frames 0..1 -o out/a.png");
    RUN(2, "put {frame} or {shot}", "ombra render in --shot '*' -o 'out/{path}.png'");
    RUN(2, "put {frame} or {shot}", "ombra render in/0.json --frames 0..1 -o 'out/{frame}/../a.png'");
    RUN(0, NULL, "test ! -e out");
}

TEST(an_output_never_replaces_a_file_that_an_input_reads)
{
    test_write_text("chair.obj",
                    "mtllib chair.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n");
    test_write_text("chair.mtl", "newmtl m\nmap_Kd chair.png\n");
    write_grey_image("chair.png", 2, 2, 77);
    write_flat_scene("other/chair.json", RAMP, "");
    write_flat_scene("shot.json", RAMP, "\"shots\": {\"a\": {\"set\": {\"sky.image\": \"chair.png\"}}}");
    RUN(2, "which chair.obj reads", "ombra render chair.obj");
    RUN(2, "which b.obj reads", "mv chair.obj b.obj && ombra render other/chair.json b.obj");
    RUN(2, "would overwrite", "ombra render other/chair.json --sky chair.png");
    RUN(2, "would overwrite", "ombra render shot.json --shot a -o chair.png");
    RUN(2, "would overwrite", "ombra render shot.json --report shot.json");
    CHECK_EQUAL(read_image("chair.png").width, 2);
    RUN(0, NULL, "ombra render b.obj --size 8x8 && ombra render b.obj shot.json --size 9x9");
    CHECK_EQUAL(read_image("b.png").width, 9);
}

TEST(an_output_may_have_the_longest_name_but_never_replaces_a_link_to_a_stream)
{
    write_flat_scene("a.json", RAMP, "");
    RUN(0, NULL, "name=$(printf %0251d 0).png && ombra render a.json -o $name && test -s $name");
    RUN(2, "not a regular file", "ln -s log stdout && ombra render a.json --report stdout > log");
    RUN(0, NULL, "test -h stdout");
}

TEST(no_tool_replaces_a_file_that_its_input_reads)
{
    write_flat_scene("s/a.json", "[1, 1, 1], \"base_color_map\": \"final.png\"", "");
    write_grey_image("s/final.png", 2, 2, 77);
    write_grey_image("sheet.png", 2, 2, 77);
    RUN(2, "would overwrite s/final.png", "ombra passes s/a.json -o s");
    RUN(2, "would overwrite ./sheet.png", "ombra sweep s/a.json --vary time=0..1 --sky sheet.png -o .");
    CHECK(read_image("s/final.png").width == 2 && read_image("sheet.png").width == 2);
    RUN(2, "would overwrite s/a.json", "ombra check s g --report s/a.json");
    RUN(2, "would overwrite ./s/a.json", "ombra check s g --junit ./s/a.json");
    RUN(0, NULL, "ombra render s/a.json");
}

TEST(a_bad_input_does_not_stop_the_rest)
{
    test_write_text("in/a.json", "{");
    write_tetrahedron("in/b.obj", 1);
    test_write_text("in/c.fbx", "");
    test_write_text("in/d.USDZ", "");
    test_write_text("in/notes.txt", "");
    Run run = RUN(2, "error: in/a.json:1:", "ombra render in --size 8x8 --json");
    CHECK_CONTAINS(run.err, "warning: in: skipped 2 models");
    CHECK_CONTAINS(json_at(run, "frames.0.status")->string, "failed");
    CHECK_CONTAINS(json_at(run, "frames.1.output")->string, "b.png");
    CHECK_EQUAL(json_at(run, "failed")->number, 1);
    RUN(0, NULL, "ls b.png && test ! -e a.png");
    RUN(2, "1 rendered, 0 skipped, 1 failed", "ombra render in --size 8x8 --shot '*'");
    RUN(2, "error: in: skipped 2", "ombra render in --strict");
    RUN(2, "no scene files or models", "mkdir empty && ombra render empty");
}

TEST(limits_hold_for_each_input)
{
    write_flat_scene("b.json", RAMP, "");
    test_write_text("a.json", "{\"extends\": \"b.json\", \"output\": {\"size\": [16384, 16384]}}");
    RUN(2, "a.json: needs more than the memory limit", "ombra render a.json b.json --max-memory 200M");
    RUN(2, "a.json: timed out", "rm b.png && ombra render a.json b.json --timeout 1e-9");
    RUN(0, NULL, "test ! -e a.png");
}

TEST(skip_existing_resumes_and_loads_nothing_needless)
{
    write_flat_scene("a.json", RAMP, "");
    test_write_text("a_0001.png", "kept");
    Run run = RUN(0, NULL, "ombra render a.json --frames 0..2 --skip-existing --json");
    CHECK_EQUAL(json_at(run, "rendered")->number, 2);
    CHECK_CONTAINS(json_at(run, "frames.1.status")->string, "skipped");
    RUN(0, "kept",
        "echo broken > a.json && ombra render a.json --frames 0..2 --skip-existing && cat a_0001.png");
}

TEST(a_report_holds_the_camera_the_passes_and_the_shadows)
{
    write_tetrahedron("a.obj", 1);
    write_flat_scene("b.json", RAMP, "");
    Run run =
        RUN(0, NULL, "ombra render b.json a.obj --size 32x32 --ground --report r/r.json && cat r/r.json");
    CHECK_NEAR(json_at(run, "frames.0.camera.world_to_view.11")->number, -2, 1e-6);
    CHECK(json_at(run, "frames.0.passes")->count > 0);
    CHECK_CONTAINS(json_at(run, "frames.1.shadows.0.light")->string, "sun");
    RUN(0, "sun", "ombra render none.json --report r/r.json; cat r/r.json");
}

TEST(a_warning_is_given_once_and_strict_makes_it_an_error)
{
    write_flat_scene("a.json", RAMP, "");
    Run run = RUN(0, "warning: a.json", "ombra render a.json --set 'camera.target=[0,0,9]' --frames 0..2");
    CHECK(!strstr(strstr(run.err, "warning") + 1, "warning"));
    RUN(0, NULL, "! ombra render a.json --set 'camera.target=[0,0,9]' --strict && test ! -e a.png");
}

TEST(a_scene_with_shots_warns_of_what_is_rendered)
{
    test_write_text(
        "a.json",
        "{\"output\": {\"size\": [8, 8]}, \"objects\": {\"a\": {\"shape\": \"box\"}},"
        "\"exposure\": {\"double_pre_exposure_bug\": true}, \"shots\": {\"idle\": {},"
        "\"dim\": {\"set\": {\"exposure.value\": 0.5}},"
        "\"lost\": {\"set\": {\"materials.a.normal_map\": \"no.png\", \"objects.a.material\": \"a\"}}}}");
    RUN(0, "has no effect", "ombra render a.json");
    RUN(0, "has no effect", "ombra render a.json --shot idle");
    RUN(2, "has no effect", "ombra render a.json --shot idle --strict");
    RUN(0, "no.png", "ombra render a.json --shot lost");
    RUN(2, "no.png", "ombra render a.json --shot lost --strict");
    RUN(0, NULL, "ombra render a.json --shot dim --strict");
}

TEST(names_reach_the_terminal_without_control_characters)
{
    test_write_text("in/\033[2J\xc2\x9b\x9b.json", "{");
    test_write_text("m.json", "{\"materials\": {\"\\u001b[2J\\u009b\": {}}}");
    Run run = RUN(2, "?[2J",
                  "ombra info m.json; ombra info m.json --scene; ombra '\033'; ombra render --json in; ombra "
                  "check in golden");
    CHECK(!strpbrk(run.out, "\033\x9b") && !strpbrk(run.err, "\033\x9b"));
}

TEST(a_closed_pipe_and_a_full_disk_are_errors)
{
    write_tetrahedron("a.obj", 1);
    RUN(0, "standard output: Broken pipe\n2",
        "{ ombra render a.obj a.obj --size 64x64 --turntable 9999 -o -; echo $? >&2; } | true");
    RUN(2, "standard output: No space", "ombra info > /dev/full");
    RUN(2, "standard output: No space", "ombra render a.obj --size 8x8 --json > /dev/full");
    RUN(2, "cannot write: File too large",
        "mkdir o && echo old > o/a.png && ulimit -f 1 && ombra render a.obj -o o/ --size 300x300");
    RUN(0, "old", "test \"$(ls o)\" = a.png && cat o/a.png");
}

/* Waits up to a minute for a condition, while the command in the background lives. */
#define AWAIT                                                                                            \
    "await() { for i in $(seq 3000); do eval \"$1\" && return; kill -0 $! || exit 8; sleep 0.02; done\n" \
    "kill $!; exit 9; }\n"

TEST(an_interrupt_leaves_only_whole_files)
{
    write_flat_scene("a.json", "[1, 1, 1]", "");
    RUN(0, NULL,
        AWAIT "for round in 1 2 3 4 5; do\n"
              "    \"$OMBRA\" render a.json --frames 0..4000 -o \"o/$round/{frame}.png\" &\n"
              "    await \"test -e o/$round/0001.png\"; kill $!; wait $!\n"
              "done 2> /dev/null\n"
              "test \"$(find o -type f -exec cksum {} + | cut -d' ' -f1 | uniq | wc -l)\" = 1 && ! ls -R o | "
              "grep part");
}

TEST(watching_outlives_errors_and_follows_every_file)
{
    write_flat_scene("base.json", "\"#101010\"", "");
    write_flat_scene("next.json", "\"#909090\"", "");
    test_write_text("in/a.json", "{\"extends\": \"../base.json\"}");
    RUN(0, NULL,
        AWAIT "\"$OMBRA\" render in --watch -o in/ 2> log &\n"
              "await 'grep -q watching log'; cp in/a.png first.png\n"
              "echo '{' > base.json; await 'grep -q failed log'\n"
              "mv next.json base.json; await '! cmp -s in/a.png first.png'\n"
              "cp in/a.json in/b.json; await 'test -e in/b.png'\n"
              "kill $!");
    CHECK_EQUAL(first_byte("first.png"), 0x10);
    CHECK_EQUAL(first_byte("in/b.png"), 0x90);
}
