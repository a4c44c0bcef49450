#include "support/ray_caster.h"
#include "support/render.h"

enum { WIDTH = 240, HEIGHT = 180 };

static const Solid CORNER[] = {{false, {0, 0, 0}, {12, 0, 12}},
                               {false, {1, 1.5, -2.1}, {6, 3, 0.2}},
                               {false, {-2.1, 1.5, 1}, {0.2, 3, 6}}};
static const Solids ROOM = {CORNER, 3}, FLOOR = {CORNER, 1};
static const Point EYE = {2, 2.5, 2.5}, TARGET = {-1.5, 0.4, -1.5};

/* White and matte under a white sky, so that a pixel is v x mix(B.N, 1, v). */
static const char *scene_of(Solids solids)
{
    static const char *const settings =
        SCENE("output"
              : {"size" : [ 240, 180 ], "antialias" : "none"}, "camera"
              : {"position" : [ 2, 2.5, 2.5 ], "target" : [ -1.5, 0.4, -1.5 ], "fov" : 45}, "sky"
              : {"color" : [ 1, 1, 1 ], "occlusion_radius" : 0.8}, "materials"
              : {"m" : {"base_color" : [ 1, 1, 1 ], "specular" : 0}});
    return arena_print(test_arena(), "{%s, \"objects\": {%s}}", settings, solids_as_objects(solids, "m"));
}

typedef struct Visibility {
    double share;
    Point bent;
} Visibility;

/* Rays spread by the cosine: towards an even lattice on a sphere that rests on the surface. */
static Visibility cast_visibility(Solids solids, RayHit hit, double radius)
{
    enum { RAYS = 500 };
    Visibility v = {0};
    for (int i = 0; i < RAYS; i++) {
        double y = 1 - (2 * i + 1.0) / RAYS, ring = sqrt(1 - y * y), angle = 2.399963229728653 * i;
        Point direction =
            point_unit(point_along(hit.normal, (Point){ring * cos(angle), y, ring * sin(angle)}, 1));
        RayHit blocker = cast_ray(solids, point_along(hit.point, hit.normal, 1e-4), direction);
        if (blocker.solid < 0 || blocker.distance > radius)
            v = (Visibility){v.share + 1.0 / RAYS, point_along(v.bent, direction, 1)};
    }
    return (Visibility){v.share, point_unit(v.bent)};
}

/* Under a sky that is white in red, and in green rises from 0 at the ground to 1 at the zenith. */
static void check_against_rays(const char *options, double radius, double mean_error, double worst_error)
{
    ombra_image image =
        render_linear(scene_of(ROOM), arena_print(test_arena(),
                                                  "%s --set sky.color=null "
                                                  "--set 'sky.zenith=[1,1,1]' --set 'sky.ground=[1,0,0]'",
                                                  options));
    double sums[2] = {0};
    int count = 0;
    for (int y = 30; y < HEIGHT - 30; y += 5) {
        for (int x = 40; x < WIDTH - 40; x += 7) {
            RayHit hit = cast_ray(ROOM, EYE, camera_ray(EYE, TARGET, 45, WIDTH, HEIGHT, x + 0.5, y + 0.5));
            Visibility v = cast_visibility(ROOM, hit, radius);
            if (v.share > 0.98)
                continue;
            double light = v.share * real_mix(point_dot(v.bent, hit.normal), 1, v.share);
            double wanted[2] = {light, light * (0.5 + real_mix(v.bent.y, hit.normal.y, v.share) / 3)};
            for (int channel = 0; channel < 2; channel++) {
                CHECK_NEAR(channel_at(&image, x, y, channel), wanted[channel], worst_error);
                sums[channel] += fabs(channel_at(&image, x, y, channel) - wanted[channel]);
            }
            count++;
        }
    }
    CHECK(count > 150);
    CHECK_NEAR(sums[0] / count, 0, mean_error);
    CHECK_NEAR(sums[1] / count, 0, mean_error);
}

TEST(movable_occlusion_in_a_corner_is_near_the_ray_casters)
{
    check_against_rays("", 0.8, 0.04, 0.2);
}

TEST(stationary_occlusion_in_a_corner_is_near_the_ray_casters)
{
    check_against_rays("--set sky.mobility=stationary", INFINITY, 0.02, 0.2);
}

TEST(an_open_floor_has_no_occlusion)
{
    static const char *const views[] = {"", "--set 'camera.position=[0,0.1,5]'", "--set camera.fov=120",
                                        "--set camera.fov=null --set camera.ortho_height=5",
                                        "--size 100x700"};
    for (size_t i = 0; i < 2 * COUNT_OF(views); i++) {
        ombra_image image =
            render_linear(scene_of(FLOOR), arena_print(test_arena(), "%s --set sky.mobility=%s", views[i / 2],
                                                       i % 2 ? "stationary" : "movable"));
        for (int pixel = 0; pixel < image.width * image.height; pixel++)
            CHECK_EQUAL(channel_at(&image, pixel % image.width, pixel / image.width, 0), 1);
    }
}

/* A ball on the floor, in the middle of the picture. */
static double beside_a_ball(const char *options, int channel)
{
    const Solid solids[] = {CORNER[0], {true, {-1.5, 0.4, -1.5}, {0.8, 0.8, 0.8}}};
    ombra_image image = render_linear(scene_of((Solids){solids, 2}), options);
    return channel_at(&image, WIDTH / 2, HEIGHT / 2 + 16, channel);
}

TEST(only_static_objects_occlude_a_stationary_sky)
{
    CHECK(beside_a_ball("--set sky.mobility=stationary", 0) < 0.85);
    CHECK(beside_a_ball("--set objects.solid1.mobility=movable", 0) < 0.85);
    CHECK(beside_a_ball("--set objects.solid1.mobility=movable --set sky.mobility=stationary", 0) > 0.98);
}

TEST(the_occlusion_tint_and_the_minimum_follow_their_formula)
{
    double plain = beside_a_ball("", 0),
           hidden = beside_a_ball("--set 'sky.occlusion_tint=[1,0,0]'", 0) - plain;
    CHECK(hidden > 0.15);
    double v = 1 - hidden, raised = real_mix(v, 1, 0.4);
    CHECK_NEAR(beside_a_ball("--set sky.min_occlusion=0.4 --set 'sky.occlusion_tint=[0.5,0,0]'", 0),
               raised * plain / v + (1 - raised) * 0.5, 1e-5);
    const char *tinted = "--set sky.mobility=stationary --set 'sky.occlusion_tint=[1,0,0]'";
    CHECK_EQUAL(beside_a_ball(tinted, 0), beside_a_ball(tinted, 1));
}

TEST(occlusion_leaves_no_halo_around_what_floats_far_above_a_floor)
{
    const Solid solids[] = {CORNER[0], {true, {0.25, 1.45, 0.5}, {0.6, 0.6, 0.6}}};
    ombra_image image = render_linear(scene_of((Solids){solids, 2}), "");
    for (int pixel = 0; pixel < WIDTH * HEIGHT; pixel++)
        CHECK_NEAR(channel_at(&image, pixel % WIDTH, pixel / WIDTH, 0), 1, 0.01);
}

TEST(occlusion_does_not_depend_on_the_scale_of_the_scene)
{
    static const double scales[] = {1, 1e-4, 1e5};
    double first = 0;
    for (size_t i = 0; i < COUNT_OF(scales); i++) {
        double s = scales[i];
        const Solid solids[] = {{false, {0, 0, 0}, {12 * s, 0, 12 * s}},
                                {true, {0, 0.4 * s, 0}, {0.8 * s, 0.8 * s, 0.8 * s}}};
        ombra_image image = render_linear(scene_of((Solids){solids, 2}),
                                          arena_print(test_arena(),
                                                      "--set 'camera.position=[0,%g,%g]' --set "
                                                      "'camera.target=[0,0,0]' --set sky.occlusion_radius=%g",
                                                      2 * s, 3 * s, s));
        double light = channel_at(&image, WIDTH / 2, HEIGHT / 2 + 6, 0);
        first = i ? first : light;
        CHECK(light < 0.8);
        CHECK_NEAR(light, first, 0.01);
    }
}

TEST(occlusion_is_the_same_everywhere)
{
    const Solid solids[] = {CORNER[0], CORNER[1], {true, {-1, 0.5, -1}, {1, 1, 1}}};
    const char *scene = scene_of((Solids){solids, 3});
    check_same_everywhere(scene, "--size 333x90 --set output.antialias=edges");
    check_same_everywhere(scene, "--size 70x610");
    check_same_everywhere(scene_of((Solids){(Solid[]){CORNER[0], CORNER[1]}, 2}),
                          "--size 90x60 --set sky.mobility=stationary");
}
