/* A degenerate scene gives a picture or an error: never NaN, a hang or a crash. */
#include <math.h>
#include <string.h>

#include "support/render.h"

/* Every kind of light, shadow and surface. Each case is one change to it. */
static const char BASE[] = SCENE({
    "output" : {"size" : [ 24, 16 ]},
    "camera" : {"position" : [ 3, 2, 4 ], "target" : [ 0, 1, 0 ]},
    "sky" : {"zenith" : [ 0.3, 0.4, 0.6 ], "ground" : [ 0.1, 0.1, 0.1 ]},
    "shadows" : {"min_resolution" : 1, "fade_resolution" : 3},
    "materials" : {
        "skin" : {"subsurface" : {"radius" : 0.3}},
        "veil" : {"opacity" : 0.5},
        "m" : {"clearcoat" : 1},
        "glass" : {"transmission" : 1, "thickness" : 1}
    },
    "objects" : {
        "floor" : {"shape" : "plane", "size" : 20, "material" : "m"},
        "a" : {"shape" : "box", "position" : [ 0, 0.5, 0 ], "mobility" : "movable", "material" : "skin"},
        "b" : {"shape" : "sphere", "segments" : 8, "position" : [ 1, 1, 1 ], "material" : "veil"},
        "c" : {"shape" : "box", "position" : [ -1, 1, 1 ], "material" : "glass", "inset_shadow" : true},
        "d" : {"shape" : "box", "position" : [ 2, 1, 0 ], "mobility" : "movable", "light_environment" : true}
    },
    "lights" : {
        "sun" : {"direction" : [ -1, -2, -1 ], "mobility" : "stationary", "shadow_resolution" : 64},
        "bulb" : {"type" : "point", "position" : [ 1, 3, 0 ], "radius" : 9, "shadow_resolution" : 32},
        "spot" : {
            "type" : "spot",
            "position" : [ 0, 4, 0 ],
            "radius" : 9,
            "shadow_resolution" : 32,
            "shadow_mode" : "modulate"
        }
    }
});

static const char *const TECHNIQUES[] = {
    "shadows.filter=pcf", "shadows.filter=pcss", "shadows.filter=vsm",
    "lights={\"sun\": {\"shadow_technique\": \"volume\"}, \"bulb\": {\"shadow_technique\": \"volume\"}}"};

static ombra_error last_error;

/* Whether it gave a picture. */
static bool try_scene(const char *change, const char *technique)
{
    ombra_image image = {0};
    const ombra_scene_desc desc = {.settings = (const char *[]){technique, change}, .setting_count = 2};
    ombra_scene *scene = ombra_scene_parse(test_context(), BASE, test_path("scene.json"), &desc, &last_error);
    bool rendered =
        scene && ombra_render(scene, &(ombra_frame_desc){.linear = true}, &image, NULL, &last_error);
    CHECK(rendered || (last_error.status == OMBRA_ERROR && last_error.message[0]));
    for (int i = 0; rendered && i < image.width * image.height * image.channels; i++)
        if (isnan(((const float *)image.pixels)[i]))
            FAIL("%s with %s: NaN in pixel %d", change, technique, i / image.channels);
    ombra_scene_destroy(scene);
    return rendered;
}

static void check_pictures(const char *const *changes)
{
    for (; *changes; changes++)
        for (size_t i = 0; i < COUNT_OF(TECHNIQUES); i++)
            if (!try_scene(*changes, TECHNIQUES[i]))
                FAIL("%s: %s", *changes, last_error.message);
}

TEST(degenerate_triangles_give_a_picture)
{
    test_write_text("point.obj", "v 1 1 1\nf 1 1 1\n");
    test_write_text("line.obj",
                    "v 0 0 0\nv 1 1 1\nv 2 2 2\nv 1 0 0\nvn 0 0 0\nf 1 2 3\nf 1 1 2\nf 1//1 2//1 4//1\n");
    test_write_text("huge.obj", "v -1e11 0 1e11\nv 1e11 0 1e11\nv 0 0 -1e11\nf 1 2 3\n");
    test_write_text("needle.obj", "v -1e9 1 0\nv 1e9 1 0\nv 0 1.000001 0\nf 1 2 3\n");
    test_write_text("speck.obj", "v 0 0 0\nv 1e-30 0 0\nv 0 1e-30 0\nf 1 2 3\n");
    static const char *const FILES[] = {"point", "line", "huge", "needle", "speck"};
    for (size_t i = 0; i < COUNT_OF(FILES); i++)
        check_pictures((const char *[]){
            arena_print(test_arena(), "objects.a={\"shape\": null, \"file\": \"%s.obj\"}",
                        test_path(FILES[i])),
            arena_print(test_arena(), "objects.b={\"shape\": null, \"segments\": null, \"file\": \"%s.obj\"}",
                        test_path(FILES[i])),
            NULL});
}

TEST(degenerate_scales_give_a_picture)
{
    check_pictures(
        (const char *[]){"objects.a.scale=0", "objects.b.scale=0", "objects.c.scale=0", "objects.d.scale=0",
                         "objects.a.scale=[1, 0, 1]", "objects.c.scale=[0, 1, 1]", "objects.a.scale=1e-20",
                         "objects.a.scale=1e12", "objects.b.scale=1e12", "objects.floor.scale=1e12",
                         "objects.a.position=[1e12, 0, 0]", "objects=null", NULL});
}

TEST(degenerate_lights_give_a_picture)
{
    check_pictures((const char *[]){"lights.bulb.position=[0, 0.5, 0]",
                                    "lights.spot.position=[0, 0.5, 0]",
                                    "lights.bulb.position=[1, 1, 1]",
                                    "lights.bulb.position=[2, 1, 0]",
                                    "lights.bulb.position=[0, 1, 0]",
                                    "lights.bulb.position=[3, 2, 4]",
                                    "lights.bulb.position=[1e12, 1e12, 0]",
                                    "lights.bulb.radius=1e-9",
                                    "lights.sun.direction=[1, 0, 0]",
                                    "lights.sun.direction=[0, 1, 0]",
                                    "lights.sun.direction=[3, 1, 4]",
                                    "lights.spot.inner_angle=45",
                                    "lights.spot.outer_angle=90",
                                    "lights.spot.outer_angle=0.001",
                                    "lights.sun.shadow_resolution=1",
                                    "lights.bulb.shadow_resolution=1",
                                    "shadows.max_resolution=1",
                                    "lights.sun.source_size=180",
                                    "lights.bulb.source_size=1e12",
                                    "lights.sun={\"intensity\": 1e12, \"color\": [ 1e12, 1e12, 0 ]}",
                                    NULL});
}

TEST(degenerate_cameras_give_a_picture)
{
    check_pictures((const char *[]){
        "camera.position=[3, 0, 4]", "camera.position=[0.5, 0.5, 0.5]", "camera.position=[0, 0.5, 0]",
        "camera.position=[1, 1, 1]", "camera.position=[0, 9, 0]", "camera.position=[0, -9, 0]",
        "camera.position=[1e12, 1e12, 1e12]", "camera.fov=179", "camera.fov=0.001", "camera.near=1e-9",
        "camera.near=1e12", "camera.ortho_height=1e-9", "camera.ortho_height=1e12", NULL});
}

TEST(degenerate_materials_and_exposures_give_a_picture)
{
    check_pictures((const char *[]){
        "materials.m.roughness=0", "materials.glass.ior=1", "materials.glass.ior=100",
        "materials.glass.thickness=1e12",
        "materials.glass={\"attenuation_color\": [ 0, 0, 0 ], \"attenuation_distance\": 1e-9}",
        "materials.m={\"sheen_color\": [ 1, 1, 1 ], \"sheen_roughness\": 0}", "materials.veil.opacity=0",
        "materials.skin.base_color=[0, 0, 0]", "materials.skin.subsurface.radius=0",
        "materials.skin.subsurface.radius=1e12", "materials.skin.subsurface.falloff=[0, 0, 0]",
        "sky.occlusion_radius=1e12", "sky.occlusion_radius=1e-9", "sky.intensity=1e12", "exposure.value=1e12",
        "exposure.pre_exposure=1e-9", "exposure.value=auto", NULL});
}

TEST(degenerate_sizes_give_a_picture)
{
    check_pictures((const char *[]){"output.size=[1, 1]", NULL});
    CHECK(try_scene("output.size=[16384, 1]", TECHNIQUES[0]) &&
          try_scene("output.size=[1, 16384]", TECHNIQUES[0]));
}

TEST(degenerate_directions_are_refused)
{
    CHECK(!try_scene("camera.position=[0, 1, 0]", TECHNIQUES[0]));
    CHECK(!try_scene("lights.sun.direction=[0, 0, 0]", TECHNIQUES[0]));
}
