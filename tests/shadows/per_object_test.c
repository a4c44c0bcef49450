/* The mobility table, groups, resolutions and the fade curve. */
#include <string.h>

#include "support/card_table.h"

#define STATIONARY "'lights': {'l': {'mobility': 'stationary'}}"

/* The floor under a normal shadow of this alpha. */
static double masked(double alpha)
{
    return FULL_LIGHT - alpha;
}

TEST(shadows_follow_the_mobility_table)
{
    static const struct {
        const char *light, *caster, *floor, *kind;
        double alpha;
    } rows[] = {{"movable", "static", "static", "cascade", 1},
                {"movable", "movable", "static", "cascade", 1},
                {"stationary", "static", "movable", "cascade", 1},
                {"stationary", "movable", "static", "per_object", 1},
                {"stationary", "movable", "movable", "per_object", 1},
                {"static", "static", "static", "cascade", 1},
                {"static", "static", "movable", "cascade", 1},
                {"static", "movable", "static", "per_object", 0},
                {"static", "movable", "movable", "per_object", 1}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const char *scene =
            card_table("'lights': {'l': {'mobility': '%s'}}, 'objects': {'card': {'mobility': '%s'},"
                       "'floor': {'mobility': '%s', 'cast_shadows': false}}",
                       rows[i].light, rows[i].caster, rows[i].floor);
        ombra_image image = render_linear(scene, "");
        CHECK_NEAR(color_over(&image, 0, 0).y, masked(rows[i].alpha), 1e-4);
        CHECK_NEAR(color_over(&image, 1.2, 0).y, FULL_LIGHT, 1e-4);
        CHECK_NEAR(color_over(&image, -3, 0).y, FULL_LIGHT, 1e-4);
        CHECK_CONTAINS(shadow_report(scene, ""), rows[i].kind);
    }
}

/* The card's radius is sqrt(2), which is 14.14 pixels. */
static const char *asking_for(double resolution, const char *options)
{
    return arena_print(test_arena(), "--set r.Shadow.TexelsPerPixel=%.12f %s", resolution / (10 * sqrt(2)),
                       options);
}

TEST(a_shadow_fades_along_the_curve)
{
    const char *scene = card_table(STATIONARY);
    const double points[][2] = {{31, 0}, {32.5, 0}, {40, 0.4946}, {48, 0.7255}, {63.99, 0.9999}, {65, 1}};
    for (size_t i = 0; i < COUNT_OF(points); i++)
        CHECK_NEAR(green_over(scene, asking_for(points[i][0], ""), 0, 0), masked(points[i][1]), 2e-4);
    /* With e = 1, (u - lo - 1) / (hi - lo - 1). */
    CHECK_NEAR(green_over(scene, asking_for(48, "--set r.Shadow.FadeExponent=1"), 0, 0), masked(15.0 / 31),
               1e-4);
    CHECK_NEAR(green_over(scene, asking_for(48, "--set lights.l.shadow_amount=0.5"), 0, 0),
               masked(0.7255 / 2), 1e-4);
}

TEST(a_fade_without_room_is_a_step)
{
    const char *scene = card_table(STATIONARY);
    CHECK_NEAR(green_over(scene, asking_for(32.9, "--set r.Shadow.FadeResolution=33"), 0, 0), masked(0),
               1e-4);
    CHECK_NEAR(green_over(scene, asking_for(33.1, "--set r.Shadow.FadeResolution=33"), 0, 0), masked(1),
               1e-4);
    CHECK_NEAR(green_over(scene, asking_for(20, "--set r.Shadow.FadeResolution=16"), 0, 0), masked(1), 1e-4);
}

TEST(the_report_gives_each_shadows_numbers)
{
    const char *scene = card_table(STATIONARY);
    const char *report = shadow_report(scene, asking_for(40, "--set lights.l.shadow_amount=0.5"));
    CHECK_CONTAINS(report, "\"card\"");
    CHECK_NEAR(reported(report, "requested_resolution"), 40, 1e-3);
    CHECK_EQUAL(reported(report, "resolution"), 64);
    CHECK_NEAR(reported(report, "fade"), 0.4946, 1e-4);
    CHECK_NEAR(reported(report, "alpha"), 0.2473, 1e-4);
    CHECK_EQUAL(reported(shadow_report(scene, asking_for(5000, "")), "resolution"), 2048);
    CHECK_EQUAL(
        reported(shadow_report(scene, asking_for(9, "--set r.Shadow.FadeResolution=8")), "resolution"), 32);

    report = shadow_report(scene, "--set lights.l.shadow_amount=0.00390625");
    CHECK_EQUAL(reported(report, "resolution"), 0);
    CHECK_EQUAL(reported(report, "pages_drawn"), 0);
}

TEST(a_groups_sphere_reaches_its_farthest_vertex)
{
    /* Turned, a ball's box is larger than it. Two balls of radius 1 that are 4 apart have a sphere of
     * radius 3. */
    const char *scene = card_table(
        STATIONARY
        ", 'camera': {'ortho_height': null, 'fov': 90}, 'objects': {"
        "'card': {'shape': 'sphere', 'size': [2, 2, 2], 'position': [-2, 4, 0], 'rotation': [30, 0, 0]},"
        "'twin': {'shape': 'sphere', 'size': [2, 2, 2], 'position': [2, 4, 0], 'mobility': 'movable',"
        "         'shadow_parent': 'card'}}");
    const char *report = shadow_report(scene, "--region 0,0,8,8");
    CHECK_NEAR(reported(report, "requested_resolution"), 10 * 3 * 64 / 16.0, 0.1);
    CHECK(!strstr(report, "twin"));
}

TEST(one_lights_shadows_combine_by_the_darkest)
{
    const char *scene = card_table(
        "'lights': {'l': {'mobility': 'stationary', 'shadow_amount': 0.5}}, 'objects': {"
        "'twin': {'shape': 'plane', 'size': [2, 2], 'position': [-4, 4, 0], 'mobility': 'movable'},"
        "'roof': {'shape': 'plane', 'size': [2, 2], 'position': [-5, 5, 1]}}");
    ombra_image image = render_linear(scene, "");
    for (int z = 0; z < 3; z++)
        CHECK_NEAR(color_over(&image, 0, z - 0.5).y, masked(0.5), 1e-4);
}

/* At 2048 texels across the slab, the card's edge would be blurred over 0.6 m. */
TEST(a_static_map_stays_sharp_in_a_large_scene)
{
    const char *scene =
        card_table(STATIONARY ", 'objects': {'card': {'mobility': 'static'},"
                              "'floor': {'shape': 'box', 'size': [300, 1, 300], 'position': [0, -0.5, 0]}}");
    const char *cameras[] = {"", "--set camera.ortho_height=null --set camera.fov=35.48934"};
    for (size_t i = 0; i < COUNT_OF(cameras); i++) {
        ombra_image image = render_linear(
            scene, arena_print(test_arena(), "%s --set shadows.texels_per_pixel=null", cameras[i]));
        CHECK_NEAR(color_over(&image, 0, 0.85).y, SKY_LIGHT, 0.01);
        CHECK_NEAR(color_over(&image, 0, 1.15).y, FULL_LIGHT, 0.01);
    }
}

TEST(an_inset_shadow_leaves_the_cascades)
{
    const char *scene = card_table("'objects': {'card': {'inset_shadow': true, 'mobility': 'static'}}");
    CHECK_CONTAINS(shadow_report(scene, ""), "inset");
    CHECK_NEAR(green_over(scene, asking_for(48, ""), 0, 0), masked(0.7255), 1e-4);
}

TEST(the_switch_takes_away_every_per_object_shadow)
{
    const char *kinds[] = {"--set lights.l.mobility=stationary", "--set objects.card.inset_shadow=true",
                           "--set lights.l.shadow_mode=modulate",
                           "--set objects.card.light_environment=true"};
    const char *scene =
        card_table("'objects': {'roof': {'shape': 'plane', 'size': [2, 2], 'position': [-3, 3, 4]}}");
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        CHECK(green_over(scene, kinds[i], 0, 0) < 0.3);
        ombra_image off =
            render_linear(scene, arena_print(test_arena(), "%s --set r.Shadow.PerObject=0", kinds[i]));
        CHECK_NEAR(color_over(&off, 0, 0).y, FULL_LIGHT, 1e-4);
        CHECK_NEAR(color_over(&off, 0, 4).y, SKY_LIGHT, 1e-4);
    }
}

/* From (-6, 6, 0) the card's shadow is twice its size. From 1 m over it, inside its sphere, it is four times.
 */
TEST(local_lights_cast_per_object_shadows)
{
    const char *types[] = {"point", "spot"};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        const char *scene =
            card_table("'lights': {'l': {'mobility': 'stationary', 'type': '%s', 'intensity': 100,"
                       "'position': [-6, 6, 0], 'outer_angle': 89}}",
                       types[i]);
        ombra_image far = render_linear(scene, ""),
                    near = render_linear(scene, "--set lights.l.position=[-3,4,0]");
        CHECK_NEAR(color_over(&far, 1.7, 1.7).y, SKY_LIGHT, 1e-4);
        CHECK(color_over(&far, 1.7, 2.3).y > SKY_LIGHT + 0.05);
        CHECK_NEAR(color_over(&near, 0.7, -3.7).y, SKY_LIGHT, 1e-4);
        CHECK(color_over(&near, 1.3, -3.7).y > SKY_LIGHT + 0.05);
    }
}

static double pages_of_all_shadows(const char *scene, const char *options)
{
    double sum = 0;
    for (const char *at = shadow_report(scene, options); (at = strstr(at, "\"pages_drawn\"")); at++)
        sum += reported(at, "pages_drawn");
    return sum;
}

/* A page is drawn when a pixel first reads it. The boxes are 12 pixels apart, and each map is one page. */
TEST(of_500_shadows_a_pixel_reads_only_those_that_fall_near_it)
{
    const char *boxes = "";
    for (int row = 0; row < 20; row++)
        for (int column = 0; column < 25; column++)
            boxes = arena_print(
                test_arena(),
                "%s, \"%d_%d\": {\"shape\": \"box\", \"position\": [%d, 1, %d], \"mobility\": \"movable\"}",
                boxes, row, column, 3 * column - 36, 3 * row - 29);
    const char *scene = arena_print(
        test_arena(),
        "{\"output\": {\"size\": [300, 240]}, \"shadows\": {\"min_resolution\": 1, \"fade_resolution\": 2},"
        "\"camera\": {\"position\": [0, 9, 0], \"target\": [0, 0, 0], \"up\": [0, 0, -1], \"ortho_height\": "
        "60},"
        "\"lights\": {\"sun\": {\"direction\": [1, -2, 0], \"mobility\": \"stationary\"}},"
        "\"objects\": {\"floor\": {\"shape\": \"plane\", \"size\": 99, \"cast_shadows\": false}%s}}",
        boxes);
    CHECK_EQUAL(pages_of_all_shadows(scene, ""), 500);
    double in_part = pages_of_all_shadows(scene, "--region 64,64,48,48");
    CHECK(in_part >= 4 * 4 && in_part <= 7 * 7);
}
