/* Radiances worked out from the formulas, at a floor under an orthographic camera. */
#include "support/render.h"

/* Pixel (32, 32) is the origin; x grows to the right and z downwards, by 0.1 a pixel. */
static const char *const FLOOR = SCENE({
    "output" : {"size" : [ 65, 65 ], "antialias" : "none"},
    "camera" : {"position" : [ 0, 10, 0 ], "target" : [ 0, 0, 0 ], "up" : [ 0, 0, -1 ], "ortho_height" : 6.5},
    "materials" : {"m" : {"base_color" : [ 0.8, 0.4, 0.2 ], "specular" : 0}},
    "objects" : {"floor" : {"shape" : "plane", "size" : [ 20, 20 ], "material" : "m"}},
    "lights" : {"l" : {"type" : "directional", "direction" : [ 0, -1, 0 ], "intensity" : 2}}
});

static void check_lambert(const ombra_image *image, int x, double illuminance)
{
    CHECK_COLOR(color_at(image, x, 32), 0.8 / PI * illuminance, 0.4 / PI * illuminance,
                0.2 / PI * illuminance, 1e-5);
}

TEST(a_lambert_floor_follows_the_cosine_law)
{
    ombra_image image = render_linear(FLOOR, "--set 'lights.l.direction=[3,-4,0]' --set exposure.value=0.5");
    check_lambert(&image, 32, 2 * 0.8 * 0.5);
}

#define LAMP "--set 'lights.l.position=[0,2,0]' --set lights.l.radius=3.5 --set lights.l.type="

TEST(a_point_light_falls_off_by_the_inverse_square_and_ends_at_its_radius)
{
    ombra_image image = render_linear(FLOOR, LAMP "point");
    for (int x = 32; x < 65; x++) {
        double d = hypot(2, (x - 32) * 0.1);
        check_lambert(&image, x, 2 * fmax(1 - pow(d / 3.5, 4), 0) / (d * d) * (2 / d));
    }
}

TEST(a_spot_light_fades_between_its_angles)
{
    ombra_image image =
        render_linear(FLOOR, LAMP "spot --set lights.l.inner_angle=20 --set lights.l.outer_angle=45");
    for (int x = 32; x < 65; x++) {
        double d = hypot(2, (x - 32) * 0.1), cone = (2 / d - cos(PI / 4)) / (cos(PI / 9) - cos(PI / 4));
        check_lambert(&image, x,
                      2 * fmax(1 - pow(d / 3.5, 4), 0) / (d * d) * (2 / d) * pow(fmin(fmax(cone, 0), 1), 2));
    }
}

/* The BRDF as glTF's specification writes it, for a view along the normal and a light `angle` from it. */
static double gltf_brdf(double base, double metallic, double roughness, double specular, double angle)
{
    double a2 = pow(roughness, 4), n_l = cos(angle), n_h = cos(angle / 2), weight = pow(1 - n_h, 5);
    double d = a2 / (PI * pow(n_h * n_h * (a2 - 1) + 1, 2)),
           v = 0.5 / (n_l + sqrt(n_l * n_l * (1 - a2) + a2));
    double fresnel = specular * (0.04 + 0.96 * weight);
    double dielectric = (1 - fresnel) * base / PI + fresnel * d * v,
           metal = (base + (1 - base) * weight) * d * v;
    return dielectric + (metal - dielectric) * metallic;
}

TEST(the_brdf_is_gltfs)
{
    for (int i = 0; i < 20; i++) {
        double metallic = test_random(), roughness = 0.15 + 0.85 * test_random(), specular = test_random();
        double angle = test_random() * 1.5;
        ombra_image image = render_linear(
            FLOOR, arena_print(test_arena(),
                               "--set 'materials.m={\"metallic\":%.9f,\"roughness\":%.9f,\"specular\":%.9f}' "
                               "--set 'lights.l.direction=[%.9f,%.9f,0]'",
                               metallic, roughness, specular, sin(angle), -cos(angle)));
        CHECK_NEAR(color_at(&image, 32, 32).y /
                       (2 * cos(angle) * gltf_brdf(0.4, metallic, roughness, specular, angle)),
                   1, 2e-3);
    }
}

TEST(culling_lights_loses_none_of_their_light)
{
    const char *lamps = "--set lights.l.intensity=0";
    double x[30];
    for (int i = 0; i < 30; i++) {
        x[i] = test_random() * 8 - 4;
        lamps = arena_print(
            test_arena(), "%s --set 'lights.n%d={\"type\":\"point\",\"radius\":1,\"position\":[%.9f,0.5,0]}'",
            lamps, i, x[i]);
    }
    ombra_image image = render_linear(FLOOR, arena_print(test_arena(), "%s --size 325x325", lamps));
    for (int column = 0; column < 325; column++) {
        double illuminance = 0;
        for (int i = 0; i < 30; i++) {
            double d = hypot(0.5, (column - 162) * 0.02 - x[i]);
            illuminance += fmax(1 - pow(d, 4), 0) / (d * d) * (0.5 / d);
        }
        CHECK_NEAR(color_at(&image, column, 162).x, 0.8 / PI * illuminance, 1e-4);
    }
}
