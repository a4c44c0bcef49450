/* The terms are put together again here by the documented formulas, and must give the rendered pixel. */
#include <string.h>

#include "api/scene.h"
#include "cli/fixtures.h"
#include "formats/json.h"
#include "scene/scene.h"
#include "support/render.h"
#include "tools/takes.h"

static const ombra_term *member(const ombra_term *group, const char *name)
{
    const ombra_term *term = group ? group->first : NULL;
    while (term && strcmp(term->name, name) != 0)
        term = term->next;
    return term;
}

static const ombra_term *items(const ombra_term *group, const char *name)
{
    return member(group, name) ? member(group, name)->first : NULL;
}

static double number(const ombra_term *group, const char *name, double otherwise)
{
    return member(group, name) ? member(group, name)->numbers[0] : otherwise;
}

/* 0 if it is absent. */
static Vec3 color(const ombra_term *group, const char *name)
{
    const ombra_term *term = member(group, name);
    return term ? (Vec3){term->numbers[0], term->numbers[1], term->numbers[2]} : (Vec3){0, 0, 0};
}

static bool says(const ombra_term *group, const char *name, const char *text)
{
    return member(group, name) && strcmp(member(group, name)->text, text) == 0;
}

static Vec3 times(Vec3 a, Vec3 b)
{
    return (Vec3){a.x * b.x, a.y * b.y, a.z * b.z};
}

static double luminance_of(Vec3 c)
{
    return 0.2126 * c.x + 0.7152 * c.y + 0.0722 * c.z;
}

static const Vec3 WHITE = {1, 1, 1};
static const char *place; /* of the pixel under test */

static void agree(const char *what, Vec3 combined, Vec3 given, double within)
{
    if (!(vec3_length(vec3_sub(combined, given)) <= within * vec3_length(given) + 1e-7))
        FAIL("%s: the terms make %s %g %g %g, not %g %g %g", place, what, combined.x, combined.y, combined.z,
             given.x, given.y, given.z);
}

static void agree_on(const char *what, double combined, double given)
{
    agree(what, (Vec3){combined, 1e-2, 0}, (Vec3){given, 1e-2, 0}, 1e-4);
}

static void check_light(const ombra_term *light)
{
    double passed = 1;
    for (const ombra_term *shadow = items(light, "shadows"); shadow; shadow = shadow->next) {
        double factor = real_mix(1, number(shadow, "lit_fraction", 1), number(shadow, "alpha", NAN));
        agree_on("a shadow's factor", factor, number(shadow, "factor", 1));
        passed = says(shadow, "kind", "translucent") ? passed * factor : real_min(passed, factor);
        CHECK(!member(shadow, "lit_fraction") || member(shadow, "map"));
    }
    agree_on("passed", passed, number(light, "passed", 1));
    double share = number(light, "attenuation", 0) * real_max(number(light, "n_dot_l", 0), 0) * passed;
    if (member(light, "illuminance"))
        agree("illuminance", vec3_scale(color(light, "color"), share), color(light, "illuminance"), 1e-3);
    else
        CHECK(passed < 1e-4 || share == 0);
}

static void check_accumulator(const ombra_term *point, double p)
{
    const ombra_term *sky = member(point, "sky"), *accumulator = member(point, "accumulator");
    Vec3 sum = vec3_add(vec3_add(color(point, "emissive"), color(point, "transmitted")),
                        vec3_add(color(sky, "diffuse"), color(sky, "specular")));
    double a = number(sky, "added_luminance", 0);
    agree_on("the sky's luminance", luminance_of(color(sky, "diffuse")) * number(sky, "luminance_factor", 1),
             a);
    for (const ombra_term *light = items(point, "lights"); light; light = light->next) {
        check_light(light);
        sum = vec3_add(vec3_add(sum, color(light, "lobes")),
                       vec3_add(color(light, "diffuse"), color(light, "specular")));
        a += luminance_of(color(light, "diffuse"));
    }
    Vec3 c = member(point, "emissive") ? vec3_scale(sum, p) : color(point, "base_color");
    double before = luminance_of(c);
    for (const ombra_term *shadow = items(point, "modulated_shadows"); shadow; shadow = shadow->next) {
        double strength = number(shadow, "alpha", NAN) * number(shadow, "time_fade", NAN) *
                          number(shadow, "falloff", 0) * (1 - number(shadow, "lit_fraction", 1));
        Vec3 factor = vec3_step(WHITE, vec3_sub(color(shadow, "color"), WHITE), strength);
        if (member(shadow, "factor"))
            agree("a modulated factor", vec3_add(factor, WHITE), vec3_add(color(shadow, "factor"), WHITE),
                  1e-5);
        c = times(c, member(shadow, "factor") ? color(shadow, "factor") : factor);
    }
    agree("C", c, color(accumulator, "color"), 1e-4);
    agree_on("A", before > 0 ? a * luminance_of(c) / before : a,
             number(accumulator, "diffuse_luminance", NAN));
}

static void check_point(const ombra_term *point, double p)
{
    check_accumulator(point, p);
    const ombra_term *skin = member(point, "skin"), *accumulator = member(point, "accumulator");
    Vec3 c = color(accumulator, "color");
    if (skin) {
        double y = luminance_of(c),
               f = y > 0 ? real_min(number(accumulator, "diffuse_luminance", NAN) * p / y, 1) : 0;
        agree_on("f", f, number(skin, "diffuse_share", NAN));
        Vec3 diffuse = vec3_scale(c, f),
             gain = times(vec3_sub(color(skin, "blurred"), diffuse), color(skin, "strength"));
        c = vec3_step(times(color(point, "base_color"), vec3_add(diffuse, gain)), c, 1 - f);
    }
    /* Skin's tint is kept in 10 bits. */
    double rounding = vec3_length(vec3_sub(color(skin, "blurred"), color(skin, "diffuse"))) / 1023;
    if (!member(point, "caught"))
        agree("a point's colour", c, color(point, "color"), 1e-5 + rounding / (vec3_length(c) + 1e-9));
}

/* Lays each sample's points over each other, nearest first. */
static Vec3 blend_points(const ombra_term *root, const Output *output)
{
    int sample_count = output->antialias == ANTIALIAS_NONE ? 1 : 4;
    double p = number(root, "pre_exposure", NAN), clear[4] = {1, 1, 1, 1};
    Vec3 sum = {0, 0, 0};
    for (const ombra_term *point = items(root, "points"); point; point = point->next) {
        bool background = says(point, "kind", "background");
        if (!background)
            check_point(point, p);
        bool exposed = background || member(point, "caught") ? output->background == BACKGROUND_SKY
                                                             : member(point, "emissive") != NULL;
        double opacity = says(point, "kind", "layer") ? number(point, "opacity", NAN) : 1;
        Vec3 shown = vec3_step(color(point, "background_through"), color(point, "color"),
                               opacity * (exposed ? number(root, "exposure", NAN) / p : 1));
        const ombra_term *samples = member(point, "samples");
        for (int i = 0; i < samples->count; i++) {
            sum = vec3_step(sum, shown, clear[(int)samples->numbers[i]] / sample_count);
            clear[(int)samples->numbers[i]] *= 1 - opacity;
        }
    }
    for (int sample = 0; sample < sample_count; sample++)
        CHECK_EQUAL(clear[sample], 0);
    return sum;
}

static void check_pixel(ombra_scene *scene, double time, int x, int y, const Image *bytes,
                        const Image *linear)
{
    const ombra_term *root = ombra_explain(scene, time, x, y, NULL);
    CHECK(root);
    Vec3 exposed = {0, 0, 0}, mapped = {0, 0, 0};
    double alpha = 0;
    for (const ombra_term *point = items(root, "resolve"); point; point = point->next) {
        double weight = number(point, "weight", NAN);
        exposed = vec3_step(exposed, color(point, "color"), weight * number(point, "exposure", NAN));
        mapped = vec3_step(mapped, color(point, "tone_mapped"), weight);
        alpha += weight;
    }
    CHECK_NEAR(alpha, channel_at(linear, x, y, 3), 1e-5);
    agree("the resolved points", blend_points(root, &scene->scene->start.output), exposed, 1e-4);
    agree("the linear pixel", exposed, vec3_scale(color_at(linear, x, y), alpha), 1e-4);
    agree("linear", color_at(linear, x, y), color(root, "linear"), 0);
    agree("bytes", color_at(bytes, x, y), color(root, "bytes"), 0);
    const double channels[3] = {mapped.x, mapped.y, mapped.z};
    for (int i = 0; i < 3 && alpha > 1e-3; i++)
        CHECK_NEAR(255 * linear_to_srgb(real_min(channels[i] / alpha, 1)), channel_at(bytes, x, y, i), 0.51);
}

static Image render_whole(ombra_scene *scene, double time, bool linear)
{
    ombra_output output = ombra_scene_output(scene);
    Image image = {output.width, output.height, 4, linear ? OMBRA_F32 : OMBRA_U8, NULL};
    image.pixels = arena_allocate(test_arena(), image_size(&image), 1);
    CHECK(ombra_render(scene, &(ombra_frame_desc){.time = time, .linear = linear}, &image, NULL, NULL));
    return image;
}

/* Of a few random pixels it takes the one that differs most from its neighbour, since little happens in most.
 */
static void check_scene(ombra_scene *scene, const char *name, double time, int count)
{
    Image bytes = render_whole(scene, time, false), linear = render_whole(scene, time, true);
    for (int i = 0; i < count; i++) {
        int x = 0, y = 0;
        double most = -1;
        for (int tries = i % 2 ? 40 : 1; tries > 0; tries--) {
            int a = (int)(test_random() * bytes.width), b = (int)(test_random() * bytes.height);
            double change =
                vec3_length(vec3_sub(color_at(&bytes, a, b), color_at(&bytes, int_max(a - 3, 0), b)));
            if (change > most) {
                most = change;
                x = a;
                y = b;
            }
        }
        place = arena_print(test_arena(), "%s at %d,%d", name, x, y);
        check_pixel(scene, time, x, y, &bytes, &linear);
    }
}

TEST(explained_terms_make_the_pixel_in_every_scene_and_shot)
{
    Names names;
    CHECK(inputs_list(test_arena(), "scenes", INPUT_SCENES, &names) && names.count > 0);
    for (size_t i = 0; i < names.count; i++) {
        ombra_scene *scene =
            ombra_scene_load(test_context(), path_join(test_arena(), "scenes", names.items[i]), NULL, NULL);
        CHECK(scene);
        size_t count;
        const ombra_shot *shots = ombra_scene_shots(scene, &count);
        if (count == 0)
            check_scene(scene, names.items[i], 0, 4);
        for (const ombra_shot *shot = shots; count && shot < shots + count; shot++) {
            CHECK(ombra_scene_select_shot(scene, shot, NULL));
            check_scene(scene, arena_print(test_arena(), "%s, %s", names.items[i], shot->name), shot->time,
                        2);
        }
        ombra_scene_destroy(scene);
    }
}

static const char EVERYTHING[] = SCENE({
    "output" : {"size" : [ 64, 32 ]},
    "camera" : {"position" : [ 0, 2.5, 3.5 ], "target" : [ 0, 0.4, 0 ], "fov" : 35},
    "exposure" : {"value" : 0.7, "pre_exposure" : 0.25},
    "sky" : {"zenith" : [ 0.3, 0.4, 0.6 ], "ground" : [ 0.2, 0.1, 0.1 ]},
    "materials" : {
        "skin" : {"base_color" : [ 0.8, 0.5, 0.4 ], "subsurface" : {"radius" : 0.3}},
        "veil" : {"base_color" : [ 0.1, 0.4, 0.9 ], "opacity" : 0.4, "double_sided" : true},
        "glass" : {"transmission" : 1, "roughness" : 0.3},
        "paint" : {"base_color" : [ 0.7, 0.1, 0.1 ], "clearcoat" : 1, "emissive" : [ 0, 0.1, 0 ]},
        "sign" : {"unlit" : true, "opacity" : 0.5}
    },
    "objects" : {
        "floor" : {"shape" : "plane", "size" : [ 5, 3 ]},
        "head" :
            {"shape" : "sphere", "position" : [ 0, 0.5, 0.3 ], "material" : "skin", "mobility" : "movable"},
        "veil" : {"shape" : "box", "position" : [ -0.8, 0.6, 0.6 ], "material" : "veil"},
        "ball" : {"shape" : "sphere", "position" : [ 1.7, 0.9, -0.5 ], "material" : "glass"},
        "can" : {"shape" : "box", "position" : [ 1, 0.5, 0 ], "material" : "paint", "mobility" : "movable"},
        "sign" : {"shape" : "box", "position" : [ -1.7, 1, -0.5 ], "material" : "sign"}
    },
    "shadows" : {"texels_per_pixel" : 6},
    "lights" : {
        "sun" : {
            "direction" : [ 1, -2, 1 ],
            "intensity" : 2,
            "shadow_resolution" : 128,
            "mobility" : "stationary"
        },
        "lamp" : {
            "type" : "point",
            "position" : [ 1, 2.5, -1 ],
            "radius" : 5,
            "intensity" : 9,
            "shadow_resolution" : 64,
            "shadow_mode" : "modulate",
            "mod_shadow_color" : [ 0.2, 0.3, 0.4 ]
        }
    }
});

TEST(explained_terms_make_the_pixel_through_skin_glass_and_layers)
{
    static const char *const CHANGES[] = {"exposure.double_pre_exposure_bug=true",
                                          "output.background=[0.1, 0.5, 0.2]",
                                          "output.antialias=full",
                                          "sky.mobility=stationary",
                                          "materials.floor={\"shadow_catcher\": true}",
                                          "objects.floor.material=floor",
                                          "output.background=transparent",
                                          "output.antialias=none"};
    ombra_error error;
    ombra_scene *scene = ombra_scene_parse(test_context(), EVERYTHING, NULL, NULL, &error);
    for (size_t i = 0; i < COUNT_OF(CHANGES); i++) {
        if (!scene || !ombra_scene_set(scene, CHANGES[i], &error))
            FAIL("%s", error.message);
        check_scene(scene, CHANGES[i], 0, 16);
    }
    ombra_scene_destroy(scene);
}

static const char SKIN[] = SCENE({
    "output" : {"size" : [ 16, 16 ]},
    "exposure" : {"pre_exposure" : 0.25},
    "sky" : {"color" : [ 0.5, 0.5, 0.5 ], "ambient_occlusion" : false},
    "materials" : {"skin" : {"base_color" : [ 0.8, 0.5, 0.4 ], "specular" : 0, "subsurface" : {}}},
    "objects" : {"head" : {"shape" : "box", "material" : "skin"}}
});

TEST(explain_shows_the_luminance_short_by_a_factor_of_p)
{
    test_write_text("skin.json", SKIN);
    Run run = RUN(0, NULL, "ombra explain skin.json --pixel 6,9 --json");
    CHECK_NEAR(json_at(run, "points.0.sky.added_luminance")->number, 0.5, 1e-5);
    CHECK_NEAR(json_at(run, "points.0.skin.diffuse_share")->number, 1, 1e-5);
    CHECK(!strstr(run.out, "luminance_factor"));
    run = RUN(0, NULL, "ombra explain skin.json --pixel 6,9 --set exposure.double_pre_exposure_bug=1 --json");
    CHECK_NEAR(json_at(run, "points.0.sky.luminance_factor")->number, 0.25, 1e-6);
    CHECK_NEAR(json_at(run, "points.0.skin.diffuse_share")->number, 0.25, 1e-5);
    CHECK_NEAR(json_at(run, "linear.0")->number, 0.5 * (0.25 * 0.8 + 0.75), 1e-4);
    RUN(0, "SHORT by a factor of P",
        "ombra explain skin.json --pixel 6,9 --set exposure.double_pre_exposure_bug=1");
}

TEST(explain_says_why_a_light_or_a_shadow_was_passed_over)
{
    test_write_text(
        "a.json", SCENE({
            "output" : {"size" : [ 33, 33 ]},
            "camera" : {"position" : [ 0, 1, 4 ], "target" : [ 0, 0, 0 ]},
            "objects" : {
                "floor" : {"shape" : "plane", "size" : [ 9, 9 ]},
                "roof" : {"shape" : "box", "position" : [ 0, 3, 0 ]},
                "mite" : {"shape" : "box", "position" : [ 1, 1, 0 ], "scale" : 0.1, "mobility" : "movable"}
            },
            "lights" : {
                "noon" : {},
                "below" : {"direction" : [ 0, 1, 0 ]},
                "far" : {"type" : "point", "position" : [ 50, 1, 0 ], "radius" : 2},
                "low" : {"direction" : [ -1, -1, 0 ], "mobility" : "stationary"}
            }
        }));
    Run run = RUN(0, "surface of floor", "ombra explain a.json --pixel 16,16");
    CHECK_CONTAINS(run.out, "light noon: fully shadowed");
    CHECK_CONTAINS(run.out, "light below: facing away");
    CHECK_CONTAINS(run.out, "light far: out of reach");
    CHECK_CONTAINS(run.out, "light low: lit");
    CHECK_CONTAINS(run.out, "per_object shadow of mite: faded out");
    RUN(0, "background", "ombra explain a.json --pixel 0,0");
    RUN(2, "the pixel 33,0 is outside the 33x33 image", "ombra explain a.json --pixel 33,0");
    RUN(2, "--pixel", "ombra explain a.json --pixel=-1,0");
    RUN(2, "needs --pixel", "ombra explain a.json");
}
