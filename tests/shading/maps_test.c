/* Normal maps and alpha masks. */
#include "support/square.h"

/* The texel stands for (0.6, 0.2, 0.78): to the right and up the image. */
static const uint8_t BENT[] = {204, 153, 227};

static void check_normal(const char *options, double x, double y, double z_sign)
{
    ombra_image image = render_linear(SQUARE_SCENE, arena_print(test_arena(), "--view normal %s", options));
    Vec3 wanted = vec3_normalize((Vec3){x, y, z_sign * (2 * 227 / 255.0 - 1)});
    CHECK_COLOR(color_at(&image, 5, 7), wanted.x, wanted.y, wanted.z, 1e-3);
    CHECK_COLOR(color_at(&image, 26, 24), wanted.x, wanted.y, wanted.z, 1e-3);
}

TEST(a_normal_map_turns_and_mirrors_with_its_surface_with_or_without_tangents)
{
    const float *tangents[] = {NULL, (const float[]){1, 0, 0, 1}};
    write_map(1, 1, 3, BENT);
    for (size_t i = 0; i < COUNT_OF(tangents); i++) {
        write_square(tangents[i], "", "'normalTexture': {'index': 0}, 'doubleSided': true");
        check_normal("", 0.6, 0.2, 1);
        check_normal("--set 'objects.square.rotation=[0,0,90]'", -0.2, 0.6, 1);
        check_normal("--set 'objects.square.scale=[-1,1,1]'", -0.6, 0.2, 1);
        check_normal("--set 'objects.square.scale=[3,-3,3]'", 0.6, -0.2, 1);
        check_normal("--set 'camera.position=[0,0,-5]'", -0.6, -0.2,
                     -1); /* the back has the opposite normal */
    }
}

TEST(a_files_tangents_win_over_its_texture_coordinates)
{
    write_map(1, 1, 3, BENT);
    write_square((const float[]){0, 1, 0, 1}, "", "'normalTexture': {'index': 0}");
    check_normal("", -0.2, 0.6, 1);
    write_square((const float[]){1, 0, 0, -1}, "", "'normalTexture': {'index': 0, 'scale': 0.5}");
    check_normal("", 0.3, -0.1, 1);
}

TEST(derived_tangents_follow_mirrored_texture_coordinates)
{
    write_map(1, 1, 3, BENT);
    write_square(NULL, "", "'normalTexture': {'index': 0}");
    check_normal("--set 'objects.square.materials.0.uv_scale=[-1,1]'", -0.6, 0.2, 1);
    check_normal("--set 'objects.square.materials.0.uv_scale=[1,-1]'", 0.6, -0.2, 1);
}

/* Alpha rises from 0 at x = -0.5 to 1 at x = 0.5. */
static void write_masked_square(double cutoff)
{
    write_map(2, 1, 2, (const uint8_t[]){255, 0, 255, 255});
    write_square(
        NULL, CLAMPED,
        arena_print(test_arena(), WITH_COLOR_MAP ", 'alphaMode': 'MASK', 'alphaCutoff': %g", cutoff));
}

TEST(a_mask_cuts_holes_where_alpha_is_below_the_cutoff)
{
    for (int quarters = 1; quarters <= 3; quarters++) {
        write_masked_square(quarters / 4.0);
        ombra_image depth = render_linear(SQUARE_SCENE, "--view depth");
        ombra_image opaque =
            render_linear(SQUARE_SCENE, "--view depth --set objects.square.materials.0.alpha_mode=opaque");
        for (int i = 0; i < 32 * 32; i++) {
            CHECK_NEAR(channel_at(&depth, i % 32, i / 32, 0), i % 32 < 8 + 4 * quarters ? 0 : 5, 1e-5);
            CHECK_NEAR(channel_at(&opaque, i % 32, i / 32, 0), 5, 1e-5);
        }
    }
}

/* The square is behind the camera, which sees its shadow on a white wall. */
TEST(light_passes_through_a_masks_holes_in_every_kind_of_map)
{
    static const char scene[] = SCENE({
        "output" : {"size" : [ 32, 32 ]},
        "camera" : {"position" : [ 0, 0, -1 ], "target" : [ 0, 0, -2 ], "ortho_height" : 2},
        "shadows" : {"texels_per_pixel" : 10},
        "materials" : {"white" : {"base_color" : [ 1, 1, 1 ], "specular" : 0}},
        "objects" : {
            "square" : {"file" : "square.glb", "mobility" : "movable"},
            "wall" : {"shape" : "box", "size" : [ 3, 3, 2 ], "position" : [ 0, 0, -3 ], "material" : "white"}
        },
        "lights" : {"lamp" : {"direction" : [ 0, 0, -1 ], "position" : [ 0.25, 0, 6 ], "intensity" : 3}}
    });
    static const char *const LIGHTS[] = {"mobility=movable", "mobility=stationary", "shadow_mode=modulate",
                                         "type=spot", "type=point"};
    write_masked_square(0.75); /* solid from x = 0.25, which is 20 pixels in */
    for (size_t i = 0; i < COUNT_OF(LIGHTS); i++) {
        const char *options = arena_print(test_arena(), "--set lights.lamp.%s", LIGHTS[i]);
        ombra_image image = render_linear(scene, options);
        ombra_image open =
            render_linear(scene, arena_print(test_arena(), "%s --set lights.lamp.cast_shadows=0", options));
        for (int x = 1; x < 31; x++)
            if (x != 19 && x != 20)
                CHECK_NEAR(channel_at(&image, x, 16, 0) / channel_at(&open, x, 16, 0), x < 20, 1e-3);
    }
}
