/* The filters, across the straight edge of the card's shadow; and shadow volumes. */
#include "support/card_table.h"

#define STATIONARY "'lights': {'l': {'mobility': 'stationary'}}"
#define VOLUME "--set lights.l.shadow_technique=volume"

static double lit_fraction(const ombra_image *image, double x, double z)
{
    return color_over(image, x, z).y - SKY_LIGHT;
}

TEST(the_hard_filter_has_no_penumbra_where_pcf_has)
{
    const char *scene = card_table(STATIONARY),
               *coarse = "--set shadows.max_resolution=16 --set shadows.min_resolution=16";
    ombra_image soft = render_linear(scene, coarse);
    ombra_image hard =
        render_linear(scene, arena_print(test_arena(), "%s --set shadows.filter=hard", coarse));
    int between = 0;
    for (int i = 0; i < 20; i++) {
        double z = 0.05 + 0.1 * i;
        CHECK_NEAR(lit_fraction(&hard, 0, z), z > 1, 1e-4);
        between += fabs(lit_fraction(&soft, 0, z) - 0.5) < 0.45;
    }
    CHECK(between >= 4);
}

/* Under a flat blocker at a distance h the variance is the least one, d^2, and s = d^2 / (d^2 + h^2). The map
 * of 256 has 248 texels across the card, and d is 256 / 24 of them. The bias takes 1.5 texels off h. */
TEST(vsm_follows_chebyshevs_bound)
{
    const char *scene = card_table(
        "'lights': {'l': {'mobility': 'stationary', 'direction': [0, -1, 0], 'intensity': 3.14159265}},"
        "'materials': {'under': {}}, 'objects': {'card': {'position': [0, 0.2, 0],"
        "'rotation': [180, 0, 0], 'material': 'under'}}");
    double texel = 2.0 / 248, d = 256.0 / 24 * texel, h = 0.2 - 1.5 * texel;
    CHECK_NEAR(green_over(scene, "--set shadows.filter=vsm", 0, 0) - SKY_LIGHT, d * d / (d * d + h * h),
               1e-3);
    CHECK_NEAR(green_over(scene, "--set shadows.filter=vsm", 1.2, 0), FULL_LIGHT, 1e-4);
    CHECK_NEAR(green_over(scene, "", 0, 0), SKY_LIGHT, 1e-4);
}

/* The share of a disc of radius 1 that lies before a line at x. */
static double disc_share(double x)
{
    x = real_clamp(x, -1, 1);
    return 0.5 + (x * sqrt(1 - x * x) + asin(x)) / PI;
}

static void check_penumbra(const char *light, double edge, double radius)
{
    const char *scene = card_table("'lights': {'l': {%s}}", light);
    ombra_image image = render_linear(scene, "--set shadows.filter=pcss");
    ombra_image bare = render_linear(scene, "--set lights.l.cast_shadows=false");
    for (int i = -7; i < 7; i++) {
        double z = edge + 0.05 + 0.1 * i;
        CHECK_NEAR(lit_fraction(&image, 0, z) / lit_fraction(&bare, 0, z), disc_share((z - edge) / radius),
                   0.06);
    }
}

TEST(a_pcss_penumbra_is_the_image_of_its_source)
{
    check_penumbra("'source_size': 10, 'mobility': 'stationary'", 1, 3 * sqrt(2) * tan_degrees(5));
    check_penumbra("'source_size': 5, 'mobility': 'movable'", 1, 3 * sqrt(2) * tan_degrees(2.5));
    check_penumbra("'source_size': 4, 'mobility': 'stationary'", 1, 3 * sqrt(2) * tan_degrees(2));
    check_penumbra("'source_size': 0.8, 'mobility': 'stationary', 'type': 'point', 'position': [-6, 6, 0], "
                   "'intensity': 300",
                   2, 0.4);
}

TEST(a_volume_is_exact_in_every_mode)
{
    const char *modes[] = {
        "", "--set lights.l.mobility=stationary", "--set objects.card.mobility=static",
        "--set lights.l.shadow_mode=modulate --set lights.l.mod_shadow_color=[0.2,0.2,0.2]",
        "--set objects.card.shape=box --set objects.card.size=[2,0.001,2] --set objects.card.scale=[-1,1,1]"};
    const char *scene = card_table("'lights': {'l': {'shadow_technique': 'volume'}}");
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        ombra_image image = render_linear(scene, modes[i]);
        for (int y = 0; y < 128; y++)
            for (int x = 0; x < 128; x++)
                CHECK_NEAR(channel_at(&image, x, y, 1),
                           x >= 54 && x < 74 && y >= 54 && y < 74 ? SKY_LIGHT : FULL_LIGHT, 1e-4);
    }
}

static const char *solids(void)
{
    return card_table(
        "'camera': {'ortho_height': null, 'position': [1, 4, 8], 'up': [0, 1, 0], 'fov': 60}, 'objects': {"
        "'ring': {'shape': 'torus', 'size': [3, 0.8, 3], 'position': [0, 1.5, 2], 'rotation': [30, 0, 10], "
        "'mobility': 'movable'},"
        "'block': {'shape': 'box', 'size': [1, 2, 1], 'position': [2, 1, -1]}},"
        "'lights': {'l': {'position': [-3, 3.5, 0.5], 'radius': 30}}");
}

/* The two differ along the edges of shadows, and nowhere else. */
static void check_volumes_against_maps(const char *options)
{
    ombra_image maps = render_linear(solids(), options);
    ombra_image volumes = render_linear(solids(), arena_print(test_arena(), "%s " VOLUME, options));
    ombra_image bare =
        render_linear(solids(), arena_print(test_arena(), "%s --set lights.l.cast_shadows=false", options));
    int shadowed = 0, different = 0;
    for (int i = 0; i < 128 * 128; i++) {
        double map = channel_at(&maps, i % 128, i / 128, 1), full = channel_at(&bare, i % 128, i / 128, 1);
        shadowed += map < full - 0.02;
        different +=
            fabs(channel_at(&volumes, i % 128, i / 128, 1) - map) > 0.02 + 0.8 * (full - SKY_LIGHT) &&
            full > SKY_LIGHT;
    }
    CHECK(shadowed > 300);
    CHECK_NEAR(different, 0, 8);
}

TEST(volumes_agree_with_maps_wherever_the_camera_is)
{
    check_volumes_against_maps("");
    check_volumes_against_maps(
        "--set camera.position=[-1.5,1.5,0] --set camera.target=[1,0,0]"); /* inside one */
    check_volumes_against_maps("--set lights.l.type=point --set lights.l.intensity=60");
    check_volumes_against_maps(
        "--set lights.l.type=point --set lights.l.intensity=60 --set camera.ortho_height=12");
}

/* A large mesh has a volume for each of its pieces, whose shared walls must cancel at every sample. */
TEST(the_volumes_of_a_fine_mesh_leave_no_seams)
{
    const char *scene = card_table("'camera': {'ortho_height': null, 'position': [3, 4, 3], 'target': [0, 0, "
                                   "0], 'up': [0, 1, 0], 'fov': 12},"
                                   "'objects': {'card': {'shape': 'sphere', 'size': [3, 3, 3], 'segments': "
                                   "256, 'position': [-6, 6, 0]}}");
    ombra_image image = render_linear(scene, "--size 400x400 --set output.antialias=edges " VOLUME);
    for (int i = 0; i < 400 * 400; i++)
        CHECK_NEAR(channel_at(&image, i % 400, i / 400, 1), SKY_LIGHT, 1e-4);
    check_volumes_against_maps("--set objects.ring.segments=200");
}

TEST(a_wide_floor_under_a_low_lamp_is_not_in_its_own_volume)
{
    const char *scene = card_table(
        "'camera': {'position': [9, 7, 5], 'up': [0, 1, 0]}, 'objects': {'floor': {'size': [300, 300]},"
        "'card': {'position': [0, -5, 0]}}, 'lights': {'l': {'type': 'point', 'position': [1, 1, 0]}}");
    ombra_image volumes = render_linear(scene, VOLUME),
                bare = render_linear(scene, "--set lights.l.cast_shadows=false");
    CHECK(same_image(&volumes, &bare));
}

TEST(blended_surfaces_are_shadowed_under_volumes_too)
{
    const char *scene =
        card_table("'materials': {'film': {'base_color': [1, 1, 1], 'specular': 0, 'opacity': 0.5}},"
                   "'objects': {'film': {'shape': 'plane', 'size': [6, 6], 'position': [0, 1.5, 0],"
                   "'material': 'film', 'cast_shadows': false}}");
    ombra_image image = render_linear(scene, VOLUME);
    CHECK_NEAR(lit_fraction(&image, -1.5, 0), 0.5, 1e-4); /* the film's shadow, */
    CHECK_NEAR(lit_fraction(&image, -0.75, 0), 0, 1e-4);
    CHECK_NEAR(lit_fraction(&image, 0.5, 0), 0.5, 1e-4); /* and the floor's */
}

TEST(every_kind_of_shadow_is_the_same_everywhere)
{
    const char *kinds[] = {
        "--set lights.l.mobility=stationary --set objects.ring.light_environment=true --set "
        "lights.m.type=directional",
        "--set lights.l.shadow_mode=modulate_better --set lights.l.type=point --set shadows.filter=vsm",
        "--set lights.l.shadow_mode=modulate --set shadows.filter=pcss",
        "--set lights.l.mobility=static --set lights.l.type=spot --set shadows.filter=hard",
        "--set lights.l.shadow_mode=modulate " VOLUME};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        check_same_everywhere(solids(), arena_print(test_arena(), "--size 150x80 %s", kinds[i]));
}
