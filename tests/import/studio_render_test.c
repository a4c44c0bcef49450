/* Bare models through the command line. */
#include "formats/image.h"
#include "support/posed.h"
#include "support/render.h"

/* An octahedron with three different widths, as OBJ. */
static void write_gem(const char *name, double size, Vec3 centre)
{
    static const Vec3 TIPS[] = {{1, 0, 0},     {-1, 0, 0},  {0, 0.75, 0},
                                {0, -0.75, 0}, {0, 0, 0.5}, {0, 0, -0.5}};
    const char *text = "";
    for (size_t i = 0; i < COUNT_OF(TIPS); i++) {
        Vec3 tip = vec3_step(centre, TIPS[i], size);
        text = arena_print(test_arena(), "%sv %.17g %.17g %.17g\n", text, tip.x, tip.y, tip.z);
    }
    test_write_text(name,
                    arena_print(test_arena(),
                                "%sf 1 3 5\nf 3 2 5\nf 2 4 5\nf 4 1 5\nf 3 1 6\nf 2 3 6\nf 4 2 6\nf 1 4 6\n",
                                text));
}

static void succeed(const char *command)
{
    Run run = test_shell("%s", command);
    if (run.status != 0 || run.err[0])
        FAIL("%s\n%s%s", command, run.out, run.err);
}

TEST(models_of_any_size_and_place_look_alike)
{
    write_gem("plain.obj", 0.5, (Vec3){0, 0, 0});
    write_gem("tiny.obj", 0.00005, (Vec3){0, 0, 0});
    write_gem("huge.obj", 50000, (Vec3){0, 0, 0});
    write_gem("far.obj", 0.5, (Vec3){12958095.125, 4865499.47, 0});
    succeed("ombra render plain.obj tiny.obj huge.obj far.obj --ground --size 96x64 && for name in tiny huge "
            "far; do"
            " ombra compare plain.png $name.png --tolerance 2 --max-pixels 4 || exit 1; done");
}

TEST(the_model_is_lit_and_whole_from_above_and_below)
{
    write_gem("gem.obj", 1, (Vec3){0, 0, 0});
    static const char *const VIEWS[] = {"", "--elevation 90", "--elevation -90", "--elevation 90 --ortho",
                                        "--up z"};
    for (size_t i = 0; i < COUNT_OF(VIEWS); i++) {
        succeed(arena_print(test_arena(), "ombra render gem.obj --size 48x48 --transparent %s", VIEWS[i]));
        Image image;
        CHECK(image_read(test_arena(), test_path("gem.png"), &image));
        CHECK(channel_at(&image, 23, 23, 3) == 255 && channel_at(&image, 23, 23, 1) > 128);
        for (int along = 0; along < 48; along++)
            for (int edge = 0; edge < 48; edge += 47)
                CHECK(channel_at(&image, along, edge, 3) == 0 && channel_at(&image, edge, along, 3) == 0);
    }
}

TEST(frame_two_of_eight_is_the_render_ninety_degrees_on)
{
    write_gem("gem.obj", 1, (Vec3){3, 0, 0});
    succeed("ombra render gem.obj --size 64x48 --ground --turntable 8 -o '{frame}.png' &&"
            " ombra render gem.obj --size 64x48 --ground --azimuth 120 && cmp 0002.png gem.png && ! cmp -s "
            "0001.png gem.png");
}

TEST(the_printed_studio_renders_the_same_bytes)
{
    posed_write_robot();
    succeed("options='--size 64x48 --ground --edges --animation slide --zoom 1.3 --set "
            "lights.sun.shadow_mode=modulate' &&"
            " mkdir away && ombra info robot.gltf --scene $options > away/printed.json &&"
            " ombra render robot.gltf $options --time 1 && ombra render away/printed.json --time 1 && cmp "
            "robot.png printed.png");
}

/* The pipe fills long before the last frame, so the file is gone while most are still to come. */
TEST(a_turntable_loads_its_model_once)
{
    write_gem("gem.obj", 1, (Vec3){0, 0, 0});
    succeed("ombra render gem.obj --size 128x128 --turntable 64 -o - |"
            " { dd bs=1 count=1 >/dev/null 2>&1; rm gem.obj; test $(wc -c) -gt 100000; }");
}

TEST(the_faces_of_a_plain_cube_differ_from_each_other_and_from_the_background)
{
    test_write_text("cube.obj", "v 0 0 1\nv 1 0 1\nv 1 1 1\nv 0 1 1\nv 1 0 0\nv 1 1 0\nv 0 1 0\n"
                                "f 1 2 3 4\nf 2 5 6 3\nf 4 3 6 7\n");
    succeed("ombra render cube.obj --size 64x64");
    Image image;
    CHECK(image_read(test_arena(), test_path("cube.png"), &image));
    Vec3 top = color_at(&image, 32, 14), front = color_at(&image, 24, 34), side = color_at(&image, 47, 34),
         behind = color_at(&image, 62, 34);
    CHECK(top.y < 215 && top.y - front.y > 20 && front.y - side.y > 20);
    CHECK(vec3_length(vec3_sub(side, behind)) > 15 && vec3_length(vec3_sub(front, behind)) > 15);
}
