#include "formats/image.h"
#include "support/render.h"

/* The ball fills the picture: its normal at a pixel is normal_at(). */
enum { SIDE = 64 };
static const char *const BALL = SCENE({
    "output" : {"size" : [ 64, 64 ], "antialias" : "none"},
    "camera" : {"position" : [ 0, 0, 5 ], "target" : [ 0, 0, 0 ], "ortho_height" : 2},
    "sky" : {"ambient_occlusion" : false},
    "materials" : {"m" : {"base_color" : [ 1, 1, 1 ], "specular" : 0}},
    "objects" : {"ball" : {"shape" : "sphere", "size" : 2, "material" : "m"}}
});

static Vec3 normal_at(int x, int y)
{
    double right = 2 * (x + 0.5) / SIDE - 1, up = 1 - 2 * (y + 0.5) / SIDE;
    return (Vec3){right, up, sqrt(fmax(1 - right * right - up * up, 0))};
}

/* x and y take some of the ball's pixels. */
#define FOR_EACH_PIXEL()                  \
    for (int y = 1; y < SIDE; y += 3)     \
        for (int x = 1; x < SIDE; x += 3) \
            if (normal_at(x, y).z > 0.25)

static Vec3 direction_of_texel(int x, int y, int width)
{
    double longitude = 2 * PI * (x + 0.5) / width - PI, polar = 2 * PI * (y + 0.5) / width;
    return (Vec3){sin(polar) * cos(longitude), cos(polar), sin(polar) * sin(longitude)};
}

/* Writes sky.pfm. Its texel (sun_x, sun_y), if there is one, gives a facing surface an illuminance of pi. */
static void write_sky(int width, Vec3 (*radiance)(Vec3), int sun_x, int sun_y)
{
    Float3 *texels = ARENA_NEW(test_arena(), Float3, (size_t)(width * width / 2));
    for (int i = 0; i < width * width / 2; i++)
        texels[i] = to_float3(radiance(direction_of_texel(i % width, i / width, width)));
    if (sun_x >= 0) {
        float sun = (float)(PI / (pow(2 * PI / width, 2) * sin(2 * PI * (sun_y + 0.5) / width)));
        texels[sun_y * width + sun_x] = (Float3){sun, sun, sun};
    }
    CHECK(
        image_write(test_context(), test_path("sky.pfm"), &(Image){width, width / 2, 3, OMBRA_F32, texels}));
}

static Vec3 white(Vec3 d)
{
    (void)d;
    return (Vec3){1, 1, 1};
}

static Vec3 dim(Vec3 d)
{
    return vec3_scale(white(d), 0.01);
}

static Vec3 linear(Vec3 d)
{
    return vec3_add(white(d), d);
}

static Vec3 quadratic(Vec3 d)
{
    return (Vec3){1 + d.x * d.y + d.y * d.z, 1 + d.z * d.x + (d.x * d.x - d.z * d.z) / 2, 3 * d.y * d.y};
}

TEST(a_uniform_sky_gives_base_color_times_radiance)
{
    ombra_image image = render_linear(BALL, "--set 'sky.color=[1,2,3]' --set sky.intensity=0.5 "
                                            "--set 'materials.m.base_color=[0.8,0.4,0.2]'");
    FOR_EACH_PIXEL ()
        CHECK_COLOR(color_at(&image, x, y), 0.4, 0.4, 0.3, 1e-6);
    CHECK_COLOR(color_at(&image, 0, 0), 0.5, 1, 1.5, 1e-6);
}

TEST(a_sky_gradient_reaches_a_surface_with_two_thirds_of_its_contrast)
{
    ombra_image image = render_linear(BALL, "--set 'sky.zenith=[1,0,0]' --set 'sky.ground=[0,1,0]'");
    FOR_EACH_PIXEL ()
        CHECK_COLOR(color_at(&image, x, y), 0.5 + normal_at(x, y).y / 3, 0.5 - normal_at(x, y).y / 3, 0,
                    0.002);
}

TEST(white_things_vanish_under_a_white_sky)
{
    write_sky(16, white, -1, -1);
    for (int i = 0; i < 12; i++) {
        ombra_image image =
            render_linear(BALL, arena_print(test_arena(),
                                            "--set materials.m.specular=1 --set materials.m.roughness=%g "
                                            "--set materials.m.metallic=%d --set sky.ambient_occlusion=1 %s",
                                            i % 6 / 5.0, i < 8,
                                            i % 2 ? "--set sky.image=sky.pfm" : "--set 'sky.color=[1,1,1]'"));
        for (int pixel = 0; pixel < SIDE * SIDE; pixel++)
            CHECK_COLOR(color_at(&image, pixel % SIDE, pixel / SIDE), 1, 1, 1, 0.03);
    }
}

TEST(a_smooth_dielectric_reflects_four_percent_of_the_sky)
{
    ombra_image image =
        render_linear(BALL, "--set 'sky.color=[1,1,1]' --set materials.m.specular=1 "
                            "--set materials.m.roughness=0 --set 'materials.m.base_color=[0,0.5,1]'");
    CHECK_COLOR(color_at(&image, 32, 32), 0.04, 0.52, 1, 0.001);
}

TEST(the_harmonics_of_a_sky_image_are_scaled_by_band)
{
    write_sky(64, linear, -1, -1);
    ombra_image first = render_linear(BALL, "--set sky.image=sky.pfm");
    write_sky(64, quadratic, -1, -1);
    ombra_image second = render_linear(BALL, "--set sky.image=sky.pfm");
    FOR_EACH_PIXEL () {
        Vec3 n = normal_at(x, y), a = linear(vec3_scale(n, 2.0 / 3)), b = quadratic(n);
        CHECK_COLOR(color_at(&first, x, y), a.x, a.y, a.z, 0.006);
        CHECK_COLOR(color_at(&second, x, y), 0.75 + b.x / 4, 0.75 + b.y / 4, 0.75 + b.z / 4, 0.006);
    }
}

TEST(a_sky_image_shows_behind_and_in_mirrors_and_turns)
{
    write_sky(128, linear, -1, -1);
    const char *mirror = "--set sky.image=sky.pfm --set materials.m.metallic=1 --set materials.m.roughness=0";
    ombra_image image = render_linear(BALL, mirror);
    ombra_image turned = render_linear(BALL, arena_print(test_arena(), "%s --set sky.rotation=90", mirror));
    CHECK_COLOR(color_at(&image, 0, 0), 1, 1, 0, 0.002);
    CHECK_COLOR(color_at(&turned, 0, 0), 2, 1, 1, 0.002); /* +x has turned to -z */
    FOR_EACH_PIXEL () {
        Vec3 n = normal_at(x, y), r = vec3_step((Vec3){0, 0, -1}, n, 2 * n.z);
        CHECK_COLOR(color_at(&image, x, y), 1 + r.x, 1 + r.y, 1 + r.z, 0.03);
        CHECK_COLOR(color_at(&turned, x, y), 1 - r.z, 1 + r.y, 1 + r.x, 0.03);
    }
}

TEST(a_sun_in_the_sky_does_not_ring)
{
    write_sky(256, dim, 120, 50);
    Vec3 sun = direction_of_texel(120, 50, 256);
    ombra_image image = render_linear(BALL, "--set sky.image=sky.pfm");
    FOR_EACH_PIXEL ()
        CHECK_NEAR(channel_at(&image, x, y, 0), 0.01 + fmax(vec3_dot(normal_at(x, y), sun), 0), 0.015);
}

/* D (n.l) with n = v, for a light at this cosine, over its integral. */
static double lobe_density(double cosine, double roughness)
{
    double alpha2 = pow(roughness, 4), total = 0;
    for (int i = 0; i < 4000; i++)
        total += 2 * PI / 4000 * (i + 0.5) / 4000 / pow((1 + (i + 0.5) / 4000) / 2 * (alpha2 - 1) + 1, 2);
    return fmax(cosine, 0) / pow((1 + cosine) / 2 * (alpha2 - 1) + 1, 2) / total;
}

TEST(a_sun_in_the_sky_is_reflected_as_a_smooth_lobe)
{
    write_sky(256, dim, 180, 50);
    Vec3 sun = direction_of_texel(180, 50, 256);
    for (int level = 3; level <= 7; level += 2) {
        double roughness = real_mix(0.045, 1, level / 8.0), lean = pow(roughness, 3);
        ombra_image image =
            render_linear(BALL, arena_print(test_arena(),
                                            "--set sky.image=sky.pfm --set materials.m.metallic=1 "
                                            "--set materials.m.roughness=%g",
                                            roughness));
        FOR_EACH_PIXEL () {
            Vec3 n = normal_at(x, y), r = vec3_step((Vec3){0, 0, -1}, n, 2 * n.z);
            Vec3 axis = vec3_normalize(vec3_step(r, vec3_sub(n, r), lean));
            double wanted = 0.01 + PI * lobe_density(vec3_dot(axis, sun), roughness);
            CHECK_NEAR(channel_at(&image, x, y, 0), wanted, 0.15 * wanted + 0.04);
        }
    }
}

TEST(both_skies_agree_without_occlusion)
{
    write_sky(32, linear, 5, 5);
    const char *glossy =
        "--set sky.image=sky.pfm --set materials.m.specular=1 --set 'materials.m.subsurface={}' "
        "--set 'materials.m.base_color=[0.8,0.4,0.2]' --set exposure.pre_exposure=0.3";
    ombra_image movable = render_linear(BALL, glossy);
    ombra_image stationary =
        render_linear(BALL, arena_print(test_arena(), "%s --set sky.mobility=stationary", glossy));
    FOR_EACH_PIXEL () {
        Vec3 wanted = color_at(&movable, x, y);
        CHECK_COLOR(color_at(&stationary, x, y), wanted.x, wanted.y, wanted.z, 1e-5);
    }
}

static Vec3 broken(Vec3 d)
{
    return d.y > 0.9 ? (Vec3){NAN, -5, NAN} : white(d);
}

TEST(broken_texels_in_a_sky_count_as_black)
{
    write_sky(32, broken, -1, -1);
    ombra_image image = render_linear(BALL, "--set sky.image=sky.pfm --set materials.m.specular=1");
    FOR_EACH_PIXEL ()
        CHECK_COLOR(color_at(&image, x, y), 0.9, 0.9, 0.9, 0.12);
}

TEST(a_sky_image_is_the_same_everywhere)
{
    write_sky(50, quadratic, 30, 8);
    check_same_everywhere(
        BALL, "--set sky.image=sky.pfm --set materials.m.specular=1 --set materials.m.roughness=0.3");
}
