#include "import/mesh_files.h"

static const char OBJ[] =
    "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl Material #1\nf 1/1 2/1 3/1\n";
static const uint8_t RED[] = {255, 0, 0};

static Material material_of(const char *statements)
{
    test_write_text("a.mtl",
                    arena_print(test_arena(), "newmtl Material #2\nmap_Kd unused.png\nnewmtl Material #1\n%s",
                                statements));
    return read_mesh_text("a.obj", OBJ).materials[0];
}

TEST(mtl_phong_factors_become_metallic_roughness_ones)
{
    Material material =
        material_of("Ka 1 1 1\nkd 0.5 0.25 2\nKs 0.25 0.125 0\nNs 30\nKe 3\nNi 1.33\nd 0.5\nTr 0.9\nillum 2");
    CHECK(material.base_color.x == 0.5f && material.base_color.y == 0.25f && material.base_color.z == 1);
    CHECK(material.specular == 0.5f && material.specular_color.x == 1 && material.specular_color.y == 0.5f);
    CHECK(material.roughness == 0.5f && material.metallic == 0 && material.ior == 1.33f &&
          material.emissive.z == 3);
    CHECK(material.opacity == 0.5f && material.alpha_mode == ALPHA_BLEND);
    CHECK_EQUAL(material_of("Tr 0.25").opacity, 0.75);
    CHECK_EQUAL(material_of("Tr 1").alpha_mode, ALPHA_OPAQUE);
    CHECK_EQUAL(material_of("Ks 1 1 1\nillum 1").specular, 0);
    CHECK_EQUAL(material_of("Ni 1\nKd spectral a.rfl").ior, 1.5);
    material = material_of("Ns 900\nPr 0.75\nPm 1\nPc 0.5\nPcr 0.25\nPs 0.125");
    CHECK(material.roughness == 0.75f && material.metallic == 1 && material.clearcoat == 0.5f);
    CHECK(material.clearcoat_roughness == 0.25f && material.sheen_color.y == 0.125f);
    CHECK_EQUAL(*test_warnings(), 0);
}

TEST(mtl_finds_a_texture_with_options_spaces_and_backslashes)
{
    write_row_png("my tex/red 1.png", 1, RED);
    Material material = material_of("Kd 0 0 0\r\nmap_Kd -s 1 1 1 my tex\\red 1.png\r\n");
    CHECK(material.maps[MAP_BASE_COLOR].texture && material.maps[MAP_BASE_COLOR].texture->srgb);
    CHECK_EQUAL(material.base_color.y, 1);

    write_row_png("2 b.png", 1, RED);
    Map map = material_of("map_Kd -blendu on -mm 0 1 -o 0.5 0.25 0 -clamp on -s 2 4 \"2 b.png\" # note")
                  .maps[MAP_BASE_COLOR];
    CHECK(map.texture && map.texture->wrap_v == WRAP_CLAMP);
    CHECK(map.transform[0][0] == 2 && map.transform[0][2] == 0.5f);
    CHECK_EQUAL(1 - (map.transform[1][1] * (1 - 0.125) + map.transform[1][2]), 4 * 0.125 + 0.25);
    CHECK_EQUAL(*test_warnings(), 0);
}

TEST(mtl_names_its_textures_from_its_own_folder)
{
    write_row_png("lib/red.png", 1, RED);
    test_write_text("lib/b c.mtl", "newmtl Material #1\nmap_Ke red.png\n");
    test_write_text("a.mtl", "");
    Material material =
        read_mesh_text("a.obj", replace_text(OBJ, "a.mtl", "a.mtl lib\\b c.mtl")).materials[0];
    CHECK(material.maps[MAP_EMISSIVE].texture && material.emissive.x == 1);
    CHECK_EQUAL(*test_warnings(), 0);
}

TEST(mtl_opacity_maps_blend_and_the_colour_map_counts_once)
{
    write_row_png("a.png", 1, RED);
    Material own = material_of("map_d -imfchan g a.png"), shared = material_of("map_Kd a.png\nmap_d a.png");
    CHECK(own.alpha_mode == ALPHA_BLEND && own.maps[MAP_OPACITY].channel == 1 &&
          !own.maps[MAP_OPACITY].texture->srgb);
    CHECK(shared.alpha_mode == ALPHA_BLEND && !shared.maps[MAP_OPACITY].texture);
}

TEST(mtl_bump_maps_may_hold_normals_or_heights)
{
    write_row_png("normals.png", 1, (uint8_t[]){100, 128, 250});
    Map normals = material_of("map_Bump -bm 0.5 normals.png").maps[MAP_NORMAL];
    CHECK(normals.strength == 0.5f && ((uint8_t *)normals.texture->image.pixels)[0] == 100);
    uint8_t ramp[256 * 3];
    for (int i = 0; i < 256 * 3; i++)
        ramp[i] = (uint8_t)int_clamp((i / 3 - 100) * 100, 0, 200);
    write_row_png("heights.png", 256, ramp);
    const uint8_t *pixels = material_of("bump heights.png").maps[MAP_NORMAL].texture->image.pixels;
    double slope = 100.0 / 255; /* at pixel 101, where a pixel is as wide as white is high */
    CHECK_NEAR(pixels[303], 127.5 - 127.5 * slope / sqrt(1 + slope * slope), 0.5);
    CHECK(pixels[150] == 128 && pixels[151] == 128 && pixels[152] == 255);
}

TEST(mtl_roughness_and_metalness_maps_are_packed)
{
    write_row_png("rough.png", 2, (uint8_t[]){10, 10, 10, 20, 20, 20});
    write_row_png("metal.png", 1, (uint8_t[]){30, 30, 30});
    Material both = material_of("map_Pr rough.png\nmap_Pm metal.png"),
             one = material_of("map_Pr rough.png\nPm 0.5");
    CHECK(both.roughness == 1 && both.metallic == 1 && one.metallic == 0.5f);
    CHECK(memcmp(both.maps[MAP_METALLIC_ROUGHNESS].texture->image.pixels,
                 (uint8_t[]){255, 10, 30, 255, 20, 30}, 6) == 0);
    CHECK_EQUAL(((uint8_t *)one.maps[MAP_METALLIC_ROUGHNESS].texture->image.pixels)[2], 255);
}

TEST(mtl_that_lacks_something_is_a_warning_and_a_bad_number_an_error)
{
    read_mesh_text("a.obj", OBJ);
    CHECK_CONTAINS(test_warnings(), "cannot find \"a.mtl\"");
    CHECK(!material_of("map_Kd gone.png\nmap_Ks wood.TGA\nbump gone.png\nmap_Pr gone.png")
               .maps[MAP_BASE_COLOR]
               .texture);
    CHECK_CONTAINS(test_warnings(), "cannot find \"gone.png\"");
    CHECK_CONTAINS(test_warnings(), "wood.TGA is left out");
    read_mesh_text("a.obj", replace_text(OBJ, "#1", "#3"));
    CHECK_CONTAINS(test_warnings(), "no library defines the material \"Material #3\"");
    test_write_text("a.mtl", "newmtl Material #1\n\nKd 0,5 0,5 0,5\n");
    CHECK_CONTAINS(refuse_mesh_text("a.obj", OBJ), "a.mtl:3: expected finite numbers");
}

TEST(mtl_cut_at_every_length_keeps_what_came_before_the_cut)
{
    static const char MTL[] = "Kd 0.5 0.5 0.5\nNs 10\nd -halo 1\nmap_Kd -s 2 2 -clamp on -imfchan m a.png\n";
    write_row_png("a.png", 1, RED);
    for (int length = 0; length < (int)sizeof MTL; length++) {
        test_write_text("a.mtl", arena_print(test_arena(), "newmtl Material #1\n%.*s", length, MTL));
        Model model;
        if (!model_read(&(ModelSource){.arena = test_arena(), .path = test_write_text("a.obj", OBJ)}, &model))
            CHECK_CONTAINS(test_failure(), "a.mtl:4: ");
        else
            CHECK(length < 6 || model.materials[0].base_color.x == 0.5f);
    }
}
