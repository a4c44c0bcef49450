/* The short cuts round the PCF filter change no pixel. */
#include <string.h>

#include "support/card_table.h"

enum { CELLS = 48 };

/* The floor again, in triangles so small that every page has many clusters, and so uneven that no patch is
 * flat. */
static void write_fine_floor(void)
{
    Buffer text = {.context = test_arena()->context};
    for (int row = 0; row < CELLS; row++) {
        for (int column = 0; column < CELLS; column++) {
            double step = 14.0 / CELLS, x = column * step - 7, z = row * step - 7;
            const char *cell =
                arena_print(test_arena(), "v %f 0 %f\nv %f 0.0002 %f\nv %f 0 %f\nv %f 0 %f\nf -4 -3 -2 -1\n",
                            x, z, x, z + step, x + step, z + step, x + step, z);
            CHECK(buffer_append(&text, cell, strlen(cell)));
        }
    }
    CHECK(buffer_append(&text, "", 1));
    test_write_text("fine.obj", text.data);
    buffer_free(&text);
}

/* The speck's shadow lies between the corners of one patch, and the card's covers several. */
static const char *table_with(const char *floor, const char *light)
{
    return card_table("'objects': {'floor': {%s}, 'card': {'size': [5, 5]},"
                      "  'speck': {'shape': 'plane', 'size': [0.2, 0.2], 'position': [3.6, 0.3, 4]}},"
                      "'output': {'antialias': 'none'}, 'lights': {'l': {'shadow_resolution': 512, %s}}",
                      floor, light);
}

TEST(a_floor_of_two_triangles_is_shadowed_as_one_of_thousands)
{
    const char *lights[] = {"'cascades': 1", "'type': 'point', 'position': [-5, 9, 0], 'intensity': 400",
                            "'type': 'spot', 'position': [-5, 9, 0], 'outer_angle': 70, 'intensity': 900"};
    write_fine_floor();
    for (size_t i = 0; i < COUNT_OF(lights); i++) {
        ombra_image coarse = render_linear(table_with("", lights[i]), "");
        ombra_image fine = render_linear(table_with("'file': 'fine.obj'", lights[i]), "");
        CHECK_NEAR(color_over(&coarse, 0.55, 0.05).y, SKY_LIGHT, 1e-4);
        CHECK(color_over(&coarse, 3.95, 4.05).y < color_over(&coarse, 3.95, 4.65).y - 0.1);
        for (int y = 0; y < coarse.height; y++)
            for (int x = 0; x < coarse.width; x++)
                CHECK_NEAR(channel_at(&coarse, x, y, 1), channel_at(&fine, x, y, 1), 0.01);
    }
}

/* The floor covers 48 pages, the card at most 4x3 and the box 3x3. With something under it, the floor is a
 * caster too. */
TEST(a_page_that_holds_only_the_floor_is_not_drawn)
{
    const char *scene = card_table("'objects': {'buried': {'shape': 'box', 'position': [0, -1, 0]}},"
                                   "'lights': {'l': {'cascades': 1, 'shadow_resolution': 1024}}");
    double pages = reported(shadow_report(scene, "--size 1024x1024"), "pages_drawn");
    CHECK(pages >= 1 && pages <= 21);
}
