/* colour x mix(1, mod_shadow_color, alpha F A (1 - s)), and light environments. */
#include "support/card_table.h"

#define MODULATE "'shadow_mode': 'modulate', 'mod_shadow_color': [0.2, 0.4, 0.6]"
#define SUN "'lights': {'l': {" MODULATE "}}"
#define BETTER "--set lights.l.shadow_mode=modulate_better"

TEST(a_modulated_shadow_multiplies_all_the_light)
{
    const char *mobilities[] = {"movable", "stationary", "static"};
    for (size_t i = 0; i < COUNT_OF(mobilities); i++) {
        const char *scene = card_table("'lights': {'l': {" MODULATE ", 'mobility': '%s'}}", mobilities[i]);
        ombra_image image = render_linear(scene, "");
        CHECK_COLOR(color_over(&image, 0, 0), 0.2 * FULL_LIGHT, 0.4 * FULL_LIGHT, 0.6 * FULL_LIGHT, 1e-4);
        CHECK_NEAR(color_over(&image, 1.2, 0).y, FULL_LIGHT, 1e-4);
        CHECK_NEAR(color_over(&image, -3, 0).y, FULL_LIGHT, 1e-4);
    }
    /* u = 48, so alpha = 0.7255 x 0.5. */
    CHECK_NEAR(green_over(card_table(SUN),
                          "--set lights.l.shadow_amount=0.5 --set r.Shadow.TexelsPerPixel=3.3941125", 0, 0),
               FULL_LIGHT * real_mix(1, 0.4, 0.7255 * 0.5), 1e-4);
}

TEST(modulated_shadows_pass_through_what_masks_the_light)
{
    const char *scene = card_table(
        SUN ", 'objects': {'roof': {'shape': 'plane', 'size': [1, 4], 'position': [-1.5, 1.5, 0]}}");
    ombra_image image = render_linear(scene, "");
    CHECK_NEAR(color_over(&image, 0, 1.5).y, SKY_LIGHT, 1e-4);
    CHECK_NEAR(color_over(&image, 0, 0).y, 0.4 * SKY_LIGHT, 1e-4);
}

TEST(two_groups_double_and_one_does_not)
{
    const char *scene = card_table(SUN ", 'objects': {'twin': {'shape': 'plane', 'size': [2, 2], 'position': "
                                       "[-4, 4, 0], 'mobility': 'movable'}}");
    CHECK_NEAR(green_over(scene, "", 0, 0), 0.4 * 0.4 * FULL_LIGHT, 1e-4);
    CHECK_NEAR(green_over(scene, "--set objects.twin.shadow_parent=card", 0, 0), 0.4 * FULL_LIGHT, 1e-4);
}

TEST(modulate_better_spares_what_glows)
{
    const char *scene = card_table(SUN ", 'materials': {'white': {'emissive': [1.5, 0.5, 0]}}");
    CHECK_NEAR(green_over(scene, "", 0, 0), 0.4 * (FULL_LIGHT + 0.5), 1e-4);
    CHECK_NEAR(green_over(scene, BETTER, 0, 0), FULL_LIGHT + 0.5, 1e-4);
    CHECK_NEAR(green_over(scene, BETTER " --set materials.white.emissive=[1,0.5,0]", 0, 0),
               0.4 * (FULL_LIGHT + 0.5), 1e-4);
}

/* Skin gets its base colour on the diffuse share f of its light alone, and the shadow must leave f as it was.
 */
TEST(a_modulated_shadow_keeps_the_diffuse_share_of_skin)
{
    const char *scene = card_table(
        SUN
        ", 'materials': {'white': {'base_color': [0.5, 0.5, 0.5], 'emissive': [1, 1, 1], 'subsurface': {}}}");
    CHECK_NEAR(green_over(scene, "", 0, 0), 0.4 * (0.5 * FULL_LIGHT + 1), 1e-3);
}

TEST(modulate_better_spares_faces_turned_from_the_light)
{
    /* The light comes from below the card, whose own top is then in its shadow. */
    const char *scene = card_table("'lights': {'l': {" MODULATE ", 'direction': [1, 1, 0]}}");
    ombra_image image = render_linear(scene, "");
    for (int i = -7; i <= 7; i++)
        CHECK_NEAR(color_over(&image, -3 + 0.1 * i, 0).y, 0.4 * SKY_LIGHT, 1e-4);
    CHECK_NEAR(green_over(scene, BETTER, -3, 0), SKY_LIGHT, 1e-4);
}

TEST(blended_surfaces_receive_no_modulated_shadow)
{
    const char *scene =
        card_table(SUN ", 'materials': {'film': {'base_color': [1, 1, 1], 'specular': 0, 'opacity': 0.5}},"
                       "'objects': {'film': {'shape': 'plane', 'size': [3, 3], 'position': [0, 0.1, 0],"
                       "'material': 'film', 'cast_shadows': false}}");
    CHECK_NEAR(green_over(scene, "", 0, 0), 0.5 * FULL_LIGHT + 0.5 * 0.4 * FULL_LIGHT, 1e-4);
}

/* The lamp is dark, so that only its shadow shows. */
static void check_falloff(const char *settings, double exponent, double cos_inner, double cos_outer)
{
    const char *scene = card_table("'lights': {'l': {" MODULATE
                                   ", 'position': [-6, 6, 0], 'radius': 15, 'intensity': 0, %s}}",
                                   settings);
    ombra_image image = render_linear(scene, "");
    for (int i = -1; i <= 1; i++) {
        Vec3 away = {6.05 + 1.5 * i, -6, 0.05 + i};
        double cosine = vec3_dot(vec3_normalize(away), vec3_normalize((Vec3){1, -1, 0}));
        double cone = real_clamp((cosine - cos_outer) / (cos_inner - cos_outer), 0, 1);
        double falloff = pow(1 - vec3_length(away) / 15, exponent) * cone * cone;
        CHECK_NEAR(color_over(&image, away.x - 6, away.z).y, SKY_LIGHT * real_mix(1, 0.4, falloff), 2e-5);
    }
}

TEST(a_modulated_shadow_ends_with_its_lights_reach)
{
    check_falloff("'type': 'point'", 2, -0.5, -1);
    check_falloff("'type': 'point', 'shadow_falloff_exponent': 1", 1, -0.5, -1);
    check_falloff("'type': 'spot', 'shadow_falloff_exponent': 0.5, 'inner_angle': 3, 'outer_angle': 20", 0.5,
                  cos_degrees(3), cos_degrees(20));
}

/* Alone, each lamp would throw the card's shadow 3 m to one side. Each gives the floor 0.5 in green. */
#define TWO_LAMPS                                                                                            \
    "'objects': {'card': {'light_environment': true}}, 'lights': {"                                          \
    "'l': {'direction': [1, -1, 1], 'intensity': 2.72069905, 'color': [0.5, 1, 0]},"                         \
    "'m': {'type': 'directional', 'direction': [1, -1, -1], 'intensity': 2.72069905, 'color': [0.5, 1, 0], " \
    "'mobility': 'static'}}"

TEST(a_light_environment_casts_one_shadow_for_all_its_lights)
{
    const char *scene = card_table(TWO_LAMPS);
    ombra_image image = render_linear(scene, "");
    CHECK_COLOR(color_over(&image, 0, 0), SKY_LIGHT, SKY_LIGHT, SKY_LIGHT, 1e-4);
    CHECK_COLOR(color_over(&image, 0, 3), 0.75, FULL_LIGHT, SKY_LIGHT, 1e-4);
    CHECK_COLOR(color_over(&image, 0, -3), 0.75, FULL_LIGHT, SKY_LIGHT, 1e-4);
    CHECK_CONTAINS(shadow_report(scene, ""), "light_environment");
    CHECK_NEAR(green_over(scene, "--set r.Shadow.TexelsPerPixel=3.3941125", 0, 0), FULL_LIGHT - 0.7255, 1e-4);

    /* Three times as bright, one pulls the mean direction to (1, -1, 0.5). */
    image = render_linear(scene, "--set lights.l.intensity=8.16209715");
    CHECK_NEAR(color_over(&image, 0, 2.3).y, SKY_LIGHT, 1e-4);
    CHECK_NEAR(color_over(&image, 0, 0.3).y, SKY_LIGHT + 2, 1e-4);
}

TEST(stationary_lights_stay_out_of_a_light_environment)
{
    ombra_image image = render_linear(card_table(TWO_LAMPS), "--set lights.m.mobility=stationary");
    CHECK_NEAR(color_over(&image, 0, 3).y, FULL_LIGHT - 0.5, 1e-4);
    CHECK_NEAR(color_over(&image, 0, -3).y, FULL_LIGHT - 0.5, 1e-4);
    CHECK_NEAR(color_over(&image, 0, 0).y, FULL_LIGHT, 1e-4);
}

TEST(a_light_environment_is_never_low)
{
    const char *scene = card_table(
        "'objects': {'card': {'light_environment': true}}, 'lights': {'l': {'direction': [1, -0.1, 0]}}");
    ombra_image image = render_linear(scene, "");
    double centre = -3 + 3 / tan_degrees(25);
    CHECK_NEAR(color_over(&image, centre - 0.8, 0).y, SKY_LIGHT, 1e-4);
    CHECK_NEAR(color_over(&image, centre + 0.8, 0).y, SKY_LIGHT, 1e-4);
    CHECK(color_over(&image, centre + 1.2, 0).y > SKY_LIGHT + 0.1);
}
