#include <string.h>

#include "cli/fixtures.h"
#include "math/scalar.h"
#include "support/render.h"

/* White Lambert under a vertical sun: the radiance is intensity / pi. */
static const char FLOOR[] = SCENE({
    "output" : {"size" : [ 48, 32 ], "tonemap" : "none"},
    "camera" : {"position" : [ 0, 2, 0.1 ], "target" : [ 0, 0, 0 ]},
    "materials" : {"chalk" : {"base_color" : [ 1, 1, 1 ], "specular" : 0}},
    "objects" : {"floor" : {"shape" : "plane", "size" : [ 50, 50 ], "material" : "chalk"}},
    "lights" : {
        "sun" : {"type" : "directional", "intensity" : {"keys" : [ [ 0, 0 ], [ 4, 2 ] ]}},
        "<a>&\"b" : {"type" : "directional", "intensity" : 0}
    }
});

static const char *text_of(const char *name)
{
    Bytes bytes;
    CHECK(file_read(test_arena(), test_path(name), &bytes));
    return (const char *)bytes.data;
}

/* Row 0 is the first after the header. */
static double cell(const char *csv, int row, int column)
{
    for (int i = 0; i <= row; i++)
        CHECK((csv = strchr(csv, '\n')) && *++csv);
    for (int i = 0; i < column; i++)
        CHECK((csv = strchr(csv, ',')) && *++csv);
    double number;
    CHECK(ombra_number_parse(csv, &number));
    return number;
}

TEST(sweep_lists_a_pixel_at_each_step)
{
    test_write_text("floor.json", FLOOR);
    RUN(0, "plot.svg",
        "ombra sweep floor.json --vary lights.sun.intensity=0..3 --steps 4 --pixel 5,6 -o a/b");
    const char *csv = text_of("a/b/values.csv");
    CHECK_CONTAINS(csv, "\"lights.sun.intensity\",red,green,blue,alpha,byte_red");
    for (int step = 0; step < 4; step++) {
        CHECK_EQUAL(cell(csv, step, 0), step);
        CHECK_NEAR(cell(csv, step, 1), step / PI, 1e-5);
        CHECK_NEAR(cell(csv, step, 5), 255 * linear_to_srgb(step / PI), 0.51);
    }
    CHECK_CONTAINS(text_of("a/b/plot.svg"), ">lights.sun.intensity</text>");
}

TEST(sweep_varies_time_vectors_and_whole_numbers)
{
    test_write_text("floor.json", FLOOR);
    RUN(0, NULL, "ombra sweep floor.json --vary time=4..0 --steps 5 --pixel 0,0");
    CHECK_NEAR(cell(text_of("ombra-sweep/values.csv"), 1, 1), 1.5 / PI, 1e-5);
    RUN(0, NULL, "ombra sweep floor.json --time 4 --vary 'lights.sun.color=[0,1,1]..[1, 1, 0]' --pixel 0,0");
    CHECK_NEAR(cell(text_of("ombra-sweep/values.csv"), 2, 3), 0.25 * 2 / PI, 1e-5);
    CHECK_NEAR(cell(text_of("ombra-sweep/values.csv"), 2, 5), 0.75 * 2 / PI, 1e-5);
    RUN(0, NULL, "ombra sweep floor.json --vary lights.sun.shadow_resolution=64..128 --steps 4 --pixel 0,0");
    CHECK_EQUAL(cell(text_of("ombra-sweep/values.csv"), 1, 0), 85);
}

TEST(the_contact_sheet_holds_each_picture_and_a_label)
{
    write_flat_scene("flat.json", "[0, 0, 0]", "");
    RUN(0, NULL, "ombra sweep flat.json --vary 'materials.m.base_color=[0,0,1]..[1,0,0]' --steps 3 -o .");
    Image sheet = read_image("sheet.png");
    int counts[3] = {0}, ink_below = 0, last_row = 0;
    for (int y = 0; y < sheet.height; y++) {
        for (int x = 0; x < sheet.width; x++) {
            Vec3 c = color_at(&sheet, x, y);
            if (c.y == 0) {
                counts[c.x == 0 && c.z == 255 ? 0 : c.x == 188 && c.z == 188 ? 1 : 2]++;
                last_row = y;
            }
            ink_below += last_row && y > last_row && c.y > 200;
        }
    }
    for (int i = 0; i < 3; i++)
        CHECK_EQUAL(counts[i], 16 * 8);
    CHECK(ink_below > 100);
    RUN(1, NULL, "test -e values.csv");
}

TEST(names_stay_text_in_a_sweep)
{
    test_write_text("floor.json", FLOOR);
    RUN(0, NULL, "ombra sweep floor.json --vary 'lights.<a>&\"b.intensity=0..1' --steps 2 --pixel 0,0 -o .");
    CHECK_CONTAINS(text_of("plot.svg"), ">lights.&#60;a&#62;&#38;");
    CHECK_CONTAINS(text_of("values.csv"), "\"lights.<a>&\"\"b.intensity\",");
}

TEST(a_wrong_sweep_is_refused_and_writes_nothing)
{
    static const char *const CASES[][2] = {
        {"", "sweep needs --vary"},
        {"--vary lights.sun.intensty=0..1", "the nearest is \"intensity\""},
        {"--vary lights.snu.intensity=0..1", "unknown light \"snu\"; the nearest is \"sun\""},
        {"--vary materials.chalc.roughness=0..1", "the nearest is \"chalk\""},
        {"--vary objects.flor.scale=1..2", "objects.flor"},
        {"--vary shadows.per_object=0..1", "is not a number"},
        {"--vary camera.fov=10..200", "179"},
        {"--vary time=1", "expected PATH=A..B"},
        {"--vary time=1...5", "expected PATH=A..B"},
        {"--vary 'camera.position=[1,2,3]..4'", "expected PATH=A..B"},
        {"--vary time=0..1 --time 1", "give one"},
        {"--vary time=0..1 --frames 1", "give one"},
        {"--vary time=0..1 --steps 1", "--steps"},
        {"--vary time=0..1 --pixel 48,0", "outside the 48x32 image"}};
    test_write_text("floor.json", FLOOR);
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        RUN(2, CASES[i][1], arena_print(test_arena(), "ombra sweep floor.json %s", CASES[i][0]));
    RUN(1, NULL, "test -e ombra-sweep");
}

TEST(a_sweeps_timeout_ends_with_it)
{
    ombra_sweep_desc desc = {.input = test_write_text("floor.json", FLOOR),
                             .takes.timeout = 1e-9,
                             .vary = "time=0..1",
                             .output = test_path("out")};
    ombra_error error;
    CHECK(!ombra_sweep(test_context(), &desc, &error) && error.status == OMBRA_CANCELLED);
    CHECK(context_alive(test_context()));
}
