#include "import/mesh_files.h"
#include "support/render.h"

/* The square from (0, 0) to (2, 2), 16 pixels a side. */
static ombra_image render_square(const char *options)
{
    return render_linear(
        SCENE({
            "output" : {"size" : [ 16, 16 ], "antialias" : "none"},
            "camera" : {"position" : [ 1, 1, 5 ], "target" : [ 1, 1, 0 ], "ortho_height" : 2},
            "objects" : {"model" : {"file" : "a.obj"}}
        }),
        options);
}

TEST(a_concave_obj_face_covers_three_quarters_of_its_box_from_either_side)
{
    static const char *const FACES[] = {"1 2 3 4 5 6", "6 5 4 3 2 1"};
    for (size_t i = 0; i < COUNT_OF(FACES); i++) {
        test_write_text("a.obj", arena_print(test_arena(),
                                             "v 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nv 0 0 0\nv 2 0 0\nf %s\n",
                                             FACES[i]));
        ombra_image depth = render_square("--view depth");
        for (int y = 0; y < 16; y++)
            for (int x = 0; x < 16; x++)
                CHECK_NEAR(channel_at(&depth, x, y, 0), x >= 8 && y < 8 ? 0 : 5, 1e-4);
    }
}

TEST(an_obj_texture_is_upright_and_takes_its_scale)
{
    uint8_t red_over_blue[] = {255, 0, 0, 255, 0, 0, 0, 0, 255, 0, 0, 255};
    CHECK(image_write(test_context(), test_path("a.png"), &(Image){1, 4, 3, OMBRA_U8, red_over_blue}));
    test_write_text(
        "a.obj",
        "mtllib a.mtl\nusemtl a\nv 0 0 0\nv 2 0 0\nv 2 2 0\nv 0 2 0\nvt 0 0\nvt 0 1\nf 1/1 2/1 3/2 4/2\n");
    test_write_text("a.mtl", "newmtl a\nmap_Kd a.png\n");
    ombra_image whole = render_square("--view albedo");
    CHECK_COLOR(color_at(&whole, 8, 3), 1, 0, 0, 1e-3);
    CHECK_COLOR(color_at(&whole, 8, 12), 0, 0, 1, 1e-3);
    test_write_text("a.mtl", "newmtl a\nmap_Kd -s 1 0.5 a.png\n");
    ombra_image lower_half = render_square("--view albedo");
    CHECK_COLOR(color_at(&lower_half, 8, 7), 0, 0, 1, 1e-3);
}

static void write_ball(const char *name, double x, double y)
{
    Buffer text = {.context = test_context()};
    for (int i = 0; i < 13 * 25; i++) {
        int ring = i / 25, segment = i % 25;
        double radius = sin(ring * PI / 12) / 2, angle = segment * PI / 12;
        CHECK(buffer_print(&text, "v %.7f %.7f %.7f\n", x + radius * cos(angle), y + cos(ring * PI / 12) / 2,
                           radius * sin(angle)));
        CHECK(!ring || !segment || buffer_print(&text, "f -1 -2 -27 -26\n"));
    }
    test_write(name, text.data, text.size);
    buffer_free(&text);
}

TEST(an_obj_far_from_the_origin_looks_as_it_does_there)
{
    write_ball("near.obj", 0, 0);
    write_ball("far.obj", 12958095.125, 4865499.47);
    Run run = test_shell("ombra render near.obj far.obj --size 96x96 && ombra compare near.png far.png "
                         "--tolerance 2 --max-pixels 8");
    if (run.status != 0)
        FAIL("%s%s", run.out, run.err);
}

TEST(negative_obj_indices_render_the_same_bytes_as_positive_ones)
{
    const char *text = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf -3 -2 -1\nv 0 0 1\nv 2 0 1\nv 0 1 2\nf -3 -2 -1\n";
    test_write_text("negative.obj", text);
    test_write_text("positive.obj",
                    "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nv 2 0 1\nv 0 1 2\nf 1 2 3\nf 4 5 6\n");
    Run run = test_shell("ombra render *.obj --strict --size 32x32 && cmp negative.png positive.png");
    CHECK_EQUAL(run.status, 0);
}

TEST(an_obj_shows_a_texture_named_the_windows_way_from_another_folder)
{
    write_row_png("models/my tex/red 1.png", 1, (const uint8_t[]){255, 0, 0});
    test_write_text("models/a.mtl", "newmtl a\r\nmap_Kd -s 1 1 1 my tex\\red 1.png\r\n");
    test_write_text(
        "models/a.obj",
        "mtllib a.mtl\r\nusemtl a\r\nv 0 0 0\r\nv 4 0 0\r\nv 0 4 0\r\nvt 0 0\r\nf 1/1 2/1 3/1\r\n");
    ombra_image image = render_square("--view albedo --strict --set objects.model.file=models/a.obj");
    CHECK_COLOR(color_at(&image, 8, 8), 1, 0, 0, 1e-4);
}

TEST(an_obj_without_faces_is_an_error_and_leaves_no_image)
{
    test_write_text("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\n");
    Run run = test_shell("ombra render a.obj");
    CHECK_EQUAL(run.status, 2);
    CHECK_CONTAINS(run.err, "a.obj: has no faces");
    CHECK(test_shell("test -e a.png").status != 0);
}
