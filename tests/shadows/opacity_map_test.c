#include "support/from_above.h"

/* The sun comes from the left at 45 degrees, so each sheet's shadow falls on the next and at last on the
 * floor around x = 1.5, and the camera sees them all. Lit fully, each is cos 45 x its opacity. */
static const char *const SHEETS =
    "{" FROM_ABOVE "\"materials\": {\"floor\": {\"base_color\": [1, 1, 1], \"specular\": 0},"
    "  \"a\": {\"base_color\": [1, 0, 0], \"specular\": 0, \"opacity\": 0.5},"
    "  \"b\": {\"base_color\": [1, 0, 0], \"specular\": 0, \"opacity\": 0.3},"
    "  \"c\": {\"base_color\": [1, 0, 0], \"specular\": 0, \"opacity\": 0.4}},"
    "\"objects\": {\"floor\": {\"shape\": \"plane\", \"size\": [9, 9], \"material\": \"floor\"},"
    "  \"a\": {\"shape\": \"plane\", \"size\": [0.8, 3], \"position\": [-1.5, 3, 0], \"material\": \"a\"},"
    "  \"b\": {\"shape\": \"plane\", \"size\": [0.8, 3], \"position\": [-0.5, 2, 0], \"material\": \"b\","
    "          \"shadow_parent\": \"a\"},"
    "  \"c\": {\"shape\": \"plane\", \"size\": [0.8, 3], \"position\": [0.5, 1, 0], \"material\": \"c\","
    "          \"shadow_parent\": \"a\"}}}";

static const char *const SLANTED = "--set lights.sun.direction=[1,-1,0] --set shadows.texels_per_pixel=5";
static const double ALL_SHEETS = 0.5 * 0.7 * 0.6, COS_45 = 0.70710678;
enum { ON_A = 8, ON_B = 24, ON_C = 40, ON_FLOOR = 56 };

/* The floor's light, as a share of what it is without shadows. */
static double floor_share(const char *options)
{
    ombra_image image = render_linear(SHEETS, with(SLANTED, options));
    ombra_image open =
        render_linear(SHEETS, with(with(SLANTED, options), "--set lights.sun.cast_shadows=false"));
    return channel_at(&image, ON_FLOOR, 32, 1) / channel_at(&open, ON_FLOOR, 32, 1);
}

TEST(behind_all_layers_the_light_is_the_product_of_their_transparencies)
{
    CHECK_NEAR(floor_share(""), ALL_SHEETS, 1e-4);
    CHECK_NEAR(floor_share("--set objects.b.shadow_parent=null --set objects.c.shadow_parent=null"),
               ALL_SHEETS, 1e-4);
    CHECK_NEAR(floor_share("--set lights.sun.shadow_amount=0.5"), (1 + ALL_SHEETS) / 2, 1e-4);
    CHECK_NEAR(floor_share("--set objects.b.shape=box --set objects.b.size=[0.8,0.01,3]"), ALL_SHEETS * 0.7,
               1e-4);
}

TEST(a_crowd_of_objects_shares_one_map_and_loses_no_layer)
{
    const char *more = "--report report.json";
    for (int i = 0; i < 8; i++)
        more = arena_print(test_arena(),
                           "%s --set objects.more%d.shape=plane --set objects.more%d.size=[0.8,3] "
                           "--set objects.more%d.position=[-0.5,%g,0] --set objects.more%d.material=veil",
                           more, i, i, i, 2.01 + 0.01 * i, i);
    ombra_image image = render_linear(SHEETS, with(with(SLANTED, more), "--set materials.veil.opacity=0.1"));
    CHECK_NEAR(channel_at(&image, ON_FLOOR, 32, 1), COS_45 * ALL_SHEETS * pow(0.9, 8), 1e-4);
    CHECK_CONTAINS(test_shell("tr -d ' \\n' <report.json | tr , '\\n' | grep -c '^.resolution.:0$'").out,
                   "7");
}

TEST(translucent_shadows_have_three_switches)
{
    CHECK_EQUAL(floor_share("--set r.Shadow.PerObject=0"), 1);
    CHECK_EQUAL(floor_share("--set lights.sun.translucent_shadows=false"), 1);
    CHECK_NEAR(floor_share("--set objects.b.translucent_shadow=false"), 0.5 * 0.6, 1e-4);
}

TEST(every_kind_of_light_casts_translucent_shadows)
{
    CHECK_NEAR(floor_share("--set lights.sun.type=point --set lights.sun.position=[-8.5,10,0]"), ALL_SHEETS,
               1e-4);
    CHECK_NEAR(floor_share("--set lights.sun.type=spot --set lights.sun.position=[-8.5,10,0]"), ALL_SHEETS,
               1e-4);
    CHECK_NEAR(floor_share("--set lights.sun.mobility=static"), ALL_SHEETS, 1e-4);
    CHECK_NEAR(floor_share("--set lights.sun.shadow_mode=modulate"), ALL_SHEETS, 1e-4);
    CHECK_NEAR(floor_share("--set shadows.filter=vsm --set lights.sun.shadow_technique=volume"), ALL_SHEETS,
               1e-4);
    /* Between the first two sheets, and so a cube. */
    CHECK_NEAR(floor_share("--set lights.sun.type=point --set lights.sun.position=[-1,2.5,0]"), 0.7 * 0.6,
               1e-4);
}

TEST(translucent_shadows_multiply_opaque_ones)
{
    CHECK_NEAR(floor_share("--set materials.b.opacity=1 --set lights.sun.shadow_amount=0.5"),
               0.5 * (1 + 0.5 * 0.6) / 2, 1e-4);
}

/* The sheets are red over a white floor, so red less green is their own light. */
static double sheet_share(const ombra_image *image, int x, double opacity)
{
    return (channel_at(image, x, 32, 0) - channel_at(image, x, 32, 1)) / (opacity * COS_45);
}

TEST(a_layer_is_shaded_by_those_before_it_and_not_by_itself)
{
    ombra_image image = render_linear(SHEETS, SLANTED);
    CHECK_NEAR(sheet_share(&image, ON_A, 0.5), 1, 1e-5);
    CHECK_NEAR(sheet_share(&image, ON_B, 0.3), 0.5, 0.03);
    CHECK_NEAR(sheet_share(&image, ON_C, 0.4), 0.5 * 0.7, 0.03);
    image = render_linear(SHEETS,
                          with(SLANTED, "--set materials.a.opacity=1 --set materials.a.alpha_mode=blend"));
    CHECK_NEAR(sheet_share(&image, ON_A, 1), 1, 1e-5);
    CHECK_NEAR(sheet_share(&image, ON_B, 0.3), 0, 0.005);
}

TEST(a_texture_gives_the_shadow_its_opacity)
{
    uint8_t texels[4][4] = {
        {255, 255, 255, 51}, {255, 255, 255, 51}, {255, 255, 255, 204}, {255, 255, 255, 204}};
    ombra_image texture = {1, 4, 4, OMBRA_U8, texels};
    CHECK(ombra_image_write(test_context(), test_path("halves.png"), &texture, NULL));
    ombra_image image = render_linear(SHEETS, with(SLANTED, "--set materials.a.base_color_map=halves.png"));
    CHECK_NEAR(channel_at(&image, ON_FLOOR, 20, 1), COS_45 * (1 - 0.5 * 0.2) * 0.7 * 0.6, 1e-3);
    CHECK_NEAR(channel_at(&image, ON_FLOOR, 44, 1), COS_45 * (1 - 0.5 * 0.8) * 0.7 * 0.6, 1e-3);
}

TEST(glass_shades_by_what_it_does_not_transmit)
{
    const char *glass =
        "--set materials.b.opacity=1 --set materials.b.transmission=1 --set materials.b.specular=1";
    CHECK_NEAR(floor_share(with(glass, "--set materials.b.base_color=[0.5,0.5,0.5]")),
               0.5 * (0.96 * 0.5) * 0.6, 1e-4);
}

TEST(translucent_shadows_are_the_same_everywhere)
{
    const char *ring = "--size 150x140 --set objects.b.shape=torus --set objects.b.size=[3,1,3] "
                       "--set materials.b.double_sided=true --set objects.b.rotation=[20,0,30]";
    check_same_everywhere(SHEETS, with(SLANTED, ring));
    check_same_everywhere(SHEETS,
                          with(ring, "--set lights.sun.type=point --set lights.sun.position=[-1,2.5,0]"));
}
