/* Whole-scene shadow maps against the ray caster. Wherever it finds a point's surroundings all lit there may
 * be no acne, and where it finds them all in shadow no leak. */
#include "support/ray_caster.h"
#include "support/render.h"

enum { WIDTH = 240, HEIGHT = 150, SOLID_COUNT = 7 };

typedef struct Stage {
    double scale;
    Point light; /* a position, or the direction towards a sun */
    const char *type;
    const char *settings;
} Stage;

static const Solid SOLIDS[SOLID_COUNT] = {
    {false, {0, 0, -20}, {30, 0, 60}},     {true, {0, 1, 0}, {2, 2, 2}},
    {false, {-2.5, 0.75, 0}, {1, 1.5, 1}}, {false, {2.5, 1, -1}, {0.05, 2, 3}},
    {false, {-1, 2.5, -8}, {5, 0.2, 2}},   {true, {3, 2, -20}, {4, 4, 4}},
    {false, {-6, 3, -35}, {3, 6, 3}},
};

static Point scaled(Point p, double scale)
{
    return point_along((Point){0, 0, 0}, p, scale);
}

/* The cosine at the surface, or 0 if the point `height` above it is in shadow. */
static double lit_cosine(const Stage *stage, Solids solids, RayHit hit, double height)
{
    bool sun = stage->type[0] == 'd';
    Point to_light = sun ? stage->light : point_along(stage->light, hit.point, -1),
          direction = point_unit(to_light);
    RayHit blocker = cast_ray(solids, point_along(hit.point, hit.normal, height), direction);
    bool blocked =
        blocker.solid >= 0 && (sun || blocker.distance * blocker.distance < point_dot(to_light, to_light));
    return blocked ? 0 : fmax(point_dot(hit.normal, direction), 0);
}

static const char *scene_of(const Stage *stage, Point eye, Point target)
{
    Solid solids[SOLID_COUNT];
    for (int i = 0; i < SOLID_COUNT; i++)
        solids[i] = (Solid){SOLIDS[i].is_sphere, scaled(SOLIDS[i].centre, stage->scale),
                            scaled(SOLIDS[i].size, stage->scale)};
    eye = scaled(eye, stage->scale);
    target = scaled(target, stage->scale);
    Point light = scaled(stage->light, stage->scale);
    return arena_print(
        test_arena(),
        "{\"output\": {\"size\": [%d, %d], \"antialias\": \"none\"}, \"materials\": {\"m\": {\"specular\": "
        "0}},"
        "\"camera\": {\"position\": [%g, %g, %g], \"target\": [%g, %g, %g]}, \"objects\": {%s},"
        "\"lights\": {\"l\": {\"type\": \"%s\", \"position\": [%g, %g, %g], \"direction\": [%g, %g, %g], "
        "%s}}}",
        WIDTH, HEIGHT, eye.x, eye.y, eye.z, target.x, target.y, target.z,
        solids_as_objects((Solids){solids, SOLID_COUNT}, "m"), stage->type, light.x, light.y, light.z,
        -light.x, -light.y, -light.z, stage->settings);
}

static void check_against_rays(Stage stage)
{
    const Point eye = {2, 4, 7}, target = {0, 0.5, -2};
    const char *scene = scene_of(&stage, eye, target);
    ombra_image shadowed = render_linear(scene, ""),
                plain = render_linear(scene, "--set lights.l.cast_shadows=false");
    Solids solids = {SOLIDS, SOLID_COUNT};
    int lit = 0, dark = 0;
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            /* The same solid, and the same answer, a pixel away in each direction and a few texels up. */
            RayHit centre =
                cast_ray(solids, eye, camera_ray(eye, target, 45, WIDTH, HEIGHT, x + 0.5, y + 0.5));
            double full = color_at(&plain, x, y).x;
            int alike = 0, lit_around = 0, dark_around = 0;
            for (int i = 0; i < 9 && centre.solid >= 0 &&
                            full > 1e-5 / (stage.type[0] == 'd' ? 1 : stage.scale * stage.scale);
                 i++) {
                int row = i / 3;
                RayHit hit = cast_ray(
                    solids, eye, camera_ray(eye, target, 45, WIDTH, HEIGHT, x - 0.5 + i % 3, y - 0.5 + row));
                double cosine = lit_cosine(&stage, solids, hit, i % 2 ? 0.03 : 1e-5);
                alike += hit.solid == centre.solid && point_dot(hit.normal, centre.normal) > 0.9;
                lit_around += cosine > 0.02;
                dark_around += cosine == 0;
            }
            double s = color_at(&shadowed, x, y).x / full;
            if (alike == 9 && ((lit_around == 9 && s < 0.98) || (dark_around == 9 && s > 0.02)))
                FAIL("%s at pixel %d,%d: the lit fraction is %g", lit_around ? "acne" : "a leak", x, y, s);
            lit += alike == 9 && lit_around == 9;
            dark += alike == 9 && dark_around == 9;
        }
    }
    CHECK(lit > 3000 && dark > 300);
}

TEST(cascades_agree_with_rays)
{
    check_against_rays((Stage){1, {3, 4, -2}, "directional", ""});
    check_against_rays((Stage){1, {-3, 2, 1}, "directional", "\"cascades\": 4"});
}

TEST(a_sun_straight_overhead_agrees_with_rays)
{
    check_against_rays((Stage){1, {0, 1, 0}, "directional", ""});
}

TEST(grazing_light_leaves_no_acne)
{
    check_against_rays(
        (Stage){1, {10, 0.6, 1}, "directional", "\"cascades\": 1, \"shadow_resolution\": 8192"});
    check_against_rays((Stage){1, {-10, 0.6, -1}, "directional", ""});
}

TEST(spot_maps_agree_with_rays)
{
    check_against_rays((Stage){1, {-4, 6, -3}, "spot", "\"outer_angle\": 50"});
    check_against_rays((Stage){1, {-3, 4, 2}, "spot", "\"outer_angle\": 85"});
}

TEST(cube_maps_agree_with_rays_across_their_seams)
{
    check_against_rays((Stage){1, {-0.5, 1.8, -2.5}, "point", ""});
}

TEST(no_scale_of_scene_needs_a_bias)
{
    check_against_rays((Stage){1e-4, {3, 4, -2}, "directional", ""});
    check_against_rays((Stage){1e4, {3, 4, -2}, "directional", ""});
    check_against_rays((Stage){1e-4, {-0.5, 1.8, -2.5}, "point", ""});
    check_against_rays((Stage){1e4, {-0.5, 1.8, -2.5}, "point", ""});
}

TEST(whole_scene_shadows_are_the_same_everywhere)
{
    Stage stage = {1, {3, 4, -2}, "directional", "\"shadow_resolution\": 256"};
    check_same_everywhere(
        scene_of(&stage, (Point){2, 4, 7}, (Point){0, 0.5, -2}),
        "--set output.antialias=edges --set materials.m.specular=1 "
        "--set 'lights.p={\"type\":\"point\",\"position\":[-1,2,2],\"shadow_resolution\":256}'");
}
