/* The machine lets the program down: memory, threads or the disk run out, or it is killed. */
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/fixtures.h"

/* Runs a command once for each call that can have the fault, beside a copy of the fuzzers' seeds. */
static long fail_in_turn(const char *fault, const char *command)
{
    Run run = test_shell("cp \"$ROOT\"/tests/fuzz/seeds/*/* . && \"$OMBRA-failing\" %s %s", fault, command);
    if (run.status != 0)
        FAIL("%s: %s%s", command, run.out, run.err);
    RUN(1, NULL, "ls -R | grep '\\.part$'");
    return strtol(run.out, NULL, 10);
}

static long fail_render(const char *fault, const char *arguments)
{
    test_write_text("out.png", "the earlier picture");
    setenv("UNCHANGED", "out.png", 1);
    return fail_in_turn(fault, arena_print(test_arena(), "render --size 12x8 -o out.png %s", arguments));
}

TEST(each_allocation_of_a_lit_scene_fails_in_turn)
{
    CHECK(fail_render("allocation", "everything.json --threads 1 --time 0.02 --sky runs.hdr") > 100);
}

TEST(each_allocation_of_a_gltf_fails_in_turn)
{
    CHECK(fail_render("allocation", "rigged.glb --threads 2 --animation 0 --set lights.sun.cast_shadows=0") >
          100);
}

TEST(each_allocation_of_a_mesh_file_fails_in_turn)
{
    test_write_text("a.mtl", "newmtl red\nmap_Kd progressive.jpg\nmap_d palette.png\n");
    test_write_text("s.json",
                    "{\"objects\": {\"a\": {\"file\": \"concave.obj\"}, \"b\": {\"file\": \"big.ply\"},"
                    "\"c\": {\"file\": \"text.stl\"}}, \"lights\": {\"sun\": {\"cast_shadows\": false}}}");
    CHECK(fail_render("allocation", "s.json --threads 1") > 100);
}

TEST(each_allocation_of_a_command_fails_in_turn)
{
    write_flat_scene("scenes/a.json", "[1, 1, 1]", "\"lights\": {\"sun\": {\"cast_shadows\": false}}");
    CHECK(fail_in_turn("allocation", "compare rgba.png grey.jpg --flip 1 --diff d.png --threads 1") > 10);
    CHECK(fail_in_turn("allocation", "info scenes/a.json --scene --threads 1") > 10);
    CHECK(fail_in_turn("allocation",
                       "check scenes golden --update --report r.html --junit r.xml --threads 1") > 10);
}

TEST(each_allocation_of_an_inspection_fails_in_turn)
{
    write_flat_scene("a.json", "[1, 1, 1]",
                     "\"lights\": {\"sun\": {\"direction\": [0, 0, -1], \"shadow_resolution\": 32}}");
    const char *const commands[] = {"explain --pixel 8,4", "passes",
                                    "sweep --vary sky.rotation=0..1 --steps 2 --pixel 1,1"};
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        CHECK(fail_in_turn("allocation",
                           arena_print(test_arena(), "%s a.json --set materials.m.unlit=0 --threads 1",
                                       commands[i])) > 100);
}

TEST(each_thread_creation_fails_in_turn)
{
    CHECK_EQUAL(fail_render("thread", "text.stl --threads 7"), 6);
}

TEST(the_disk_fills_in_each_write)
{
    CHECK_EQUAL(fail_render("write", "text.stl"), 1);
    unsetenv("UNCHANGED");
    CHECK(fail_in_turn("write", "render text.stl --size 8x8 --turntable 3 --report r.json") >= 4);
    CHECK(fail_in_turn("write", "check --models text.stl golden --size 8x8 --update --report r.html") >= 2);
}

TEST(a_kill_in_the_middle_of_a_write_leaves_the_earlier_file)
{
    write_grey_image("a.png", 4, 4, 77);
    Image image = {64, 64, 3, OMBRA_U8, ARENA_RAW(test_arena(), uint8_t, 64 * 64 * 3)};
    for (size_t i = 0; i < image_size(&image); i++)
        ((uint8_t *)image.pixels)[i] = (uint8_t)(test_random() * 256);
    pid_t process = fork();
    if (process == 0) { /* the kernel kills it at the thousandth byte */
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, 1000});
        signal(SIGXFSZ, SIG_DFL);
        Context *context = ombra_context_create(&(ombra_context_desc){.threads = 1}, NULL);
        _exit(ombra_image_write(context, test_path("a.png"), &image, NULL));
    }
    int status;
    CHECK(waitpid(process, &status, 0) == process && WIFSIGNALED(status) && WTERMSIG(status) == SIGXFSZ);
    CHECK_EQUAL(first_byte("a.png"), 77);
    RUN(0, "1000", "cat a.png.*.part | wc -c");
}
