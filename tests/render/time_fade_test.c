/* The fade in time, and all else that is kept from one frame to the next. */
#include "support/card_table.h"

/* A lid that casts nothing slides over the card between two samples, and hides it from 1 s to 1.5 s and from
 * 4 s on. T = 2. */
#define LID                                                                                   \
    "'lid': {'shape': 'plane', 'size': [3, 3], 'cast_shadows': false, 'position': {'keys': [" \
    "[0.99, [-3, 4, 5]], [0.995, [-3, 4, 0]], [1.49, [-3, 4, 0]], [1.495, [-3, 4, 5]],"       \
    "[3.99, [-3, 4, 5]], [3.995, [-3, 4, 0]]]}}"
#define FADING \
    "'lights': {'l': {'shadow_mode': 'modulate', 'mod_shadow_fadeout_time': 2}}, 'objects': {" LID "}"

/* The shadow is black, so the floor shows 1 - F. */
static double fade_at(const char *scene, double time, const char *options)
{
    return 1 - green_over(scene, arena_print(test_arena(), "--time %g %s", time, options), 0, 0) / FULL_LIGHT;
}

TEST(a_hidden_casters_shadow_fades_out_and_in)
{
    const char *scene = card_table(FADING);
    double at_return = 1 - pow(0.25, 3);
    CHECK_NEAR(fade_at(scene, -1, ""), 1, 1e-5);
    CHECK_NEAR(fade_at(scene, 0.9, ""), 1, 1e-5);
    CHECK_NEAR(fade_at(scene, 1.405, ""), 1 - pow(0.405 / 2, 3), 1e-5);
    CHECK_NEAR(fade_at(scene, 2, ""), real_mix(at_return, 1, cbrt(0.25)), 1e-5);
    CHECK_NEAR(fade_at(scene, 2, "--set lights.l.mod_shadow_fadeout_exponent=0.5"), real_mix(0.5, 1, 0.0625),
               1e-5);
    CHECK_NEAR(fade_at(scene, 5.5, ""), 1 - pow(0.75, 3), 1e-5);
    CHECK_NEAR(fade_at(scene, 6, ""), 0, 1e-5);
    CHECK_NEAR(reported(shadow_report(scene, "--time 5"), "time_fade"), 0.875, 1e-5);
    CHECK_NEAR(fade_at(scene, 1e6, ""), 0, 1e-5); /* which would never end if it began at 0 */
}

TEST(a_fade_starts_from_where_the_last_had_come_to)
{
    double first = 1 - 0.5 / 4, second = real_mix(first, 1, 2.5 / 4);
    CHECK_NEAR(
        fade_at(card_table(FADING), 5,
                "--set lights.l.mod_shadow_fadeout_time=4 --set lights.l.mod_shadow_fadeout_exponent=1"),
        second * (1 - 1.0 / 4), 1e-5);
}

TEST(only_opaque_surfaces_hide_a_group_and_only_all_of_it)
{
    const char *scene = card_table(FADING);
    CHECK_NEAR(fade_at(scene, 0, "--set objects.lid.position=[-3,4,0]"), 0, 1e-5);
    CHECK_NEAR(fade_at(scene, 0, "--set objects.lid.position=[-3,4,0.7]"), 1, 1e-5);
    CHECK_NEAR(fade_at(scene, 9, "--set objects.lid.shadow_parent=card"), 1, 1e-5);
    CHECK_NEAR(fade_at(scene, 9, "--set materials.film.opacity=0.9 --set objects.lid.material=film"), 1,
               1e-5);
    CHECK_NEAR(fade_at(scene, 0, "--set objects.card.position=[-9,9,0]"), 0, 1e-5); /* out of the picture */
}

static void check_alone_and_in_sequence(const char *scene)
{
    test_write_text("scene.json", scene);
    Run run = test_shell(
        "ombra render scene.json --fps 4 --frames 0..21 -o 'all/{frame}.pfm' && for n in 05 09 21; do "
        "ombra render scene.json --fps 4 --frames ${n#0}..${n#0} -o one.pfm && cmp one.pfm all/00$n.pfm || "
        "exit 1;"
        "done; ! cmp -s all/0005.pfm all/0021.pfm");
    CHECK_EQUAL(run.status, 0);
}

TEST(a_fading_frame_is_the_same_alone_and_in_a_sequence)
{
    check_alone_and_in_sequence(card_table(FADING));
    check_same_everywhere(card_table(FADING), "--time 5");
}

/* The camera pans on to pages that are not yet drawn, and the card sinks through the floor, which then casts.
 */
TEST(static_maps_give_the_same_frame_alone_and_in_a_sequence)
{
    check_alone_and_in_sequence(card_table(
        "'camera': {'target': {'keys': [[0, [-12, 0, 0]], [5, [0, 0, 0]]]}}, 'lights': {'l': {'mobility': "
        "'stationary'}},"
        "'objects': {'card': {'position': {'keys': [[0, [-3, 3, 0]], [3, [0, -1, 6.5]], [4, [-3, 3, 0]], [5, "
        "[0, -1, 6.5]]]}},"
        "'a': {'shape': 'sphere', 'position': [-5, 1, 0]}, 'b': {'shape': 'torus', 'position': [5, 1, 3]}}"));
}

static int pages_drawn(ombra_scene *scene, double time)
{
    ombra_image image = {0};
    ombra_frame_report report;
    CHECK(ombra_render(scene, &(ombra_frame_desc){.time = time}, &image, &report, NULL));
    CHECK(report.shadow_count == 2 && !report.shadows[0].caster);
    return report.shadows[0].pages_drawn;
}

TEST(static_maps_are_drawn_once_until_the_scene_changes)
{
    const char *text = card_table(
        "'lights': {'l': {'mobility': 'stationary'}}, 'objects': {'ball': {'shape': 'sphere',"
        "'position': [0, 1, 3]}, 'card': {'rotation': {'keys': [[0, [0, 0, 0]], [1, [0, 45, 0]]]}}}");
    ombra_scene *scene = ombra_scene_parse(test_context(), text, test_path("scene.json"), NULL, NULL);
    CHECK(scene);
    int first = pages_drawn(scene, 0), second = pages_drawn(scene, 1);
    CHECK(ombra_scene_set(scene, "objects.ball.position=[1,1,3]", NULL));
    int changed = pages_drawn(scene, 1);
    ombra_scene_destroy(scene);
    CHECK(first > 0 && second == 0 && changed > 0);
}
