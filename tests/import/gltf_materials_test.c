#include "gltf_sample.h"

/* Two textures show image 0 through equal samplers, and a third through another. */
#define TEXTURES                                                                                            \
    "'images': [{'uri': 'data:image/png;base64,aW1hZ2U='}, {'bufferView': 0}, {'uri': 'lost.png'}],"        \
    "'samplers': [{}, {'wrapS': 33071, 'wrapT': 33648, 'magFilter': 9728, 'minFilter': 9729}],"             \
    "'textures': [{'source': 0}, {'source': 0, 'sampler': 0}, {'source': 0, 'sampler': 1}, {'source': 1}, " \
    "{'source': 2}, {}]"

/* The first of `materials` is worn by a triangle. */
static const Material *read_materials(const char *materials)
{
    Sample sample = sample_triangle();
    return sample_read(
               &sample,
               arena_print(test_arena(),
                           ONE_NODE
                           "," TEXTURES ", 'materials': [%s],"
                           "'meshes': [{'primitives': [{'attributes': {'POSITION': 0}, 'material': 0}]}]",
                           materials))
        .materials;
}

TEST(gltf_core_material_and_shared_textures)
{
    const Material *material =
        read_materials("{'name': 'paint', 'alphaMode': 'MASK', 'alphaCutoff': 0.25, 'doubleSided': true, "
                       "'emissiveFactor': [1, 0.5, 0],"
                       "'pbrMetallicRoughness': {'baseColorFactor': [0.1, 0.2, 0.3, 0.75], 'metallicFactor': "
                       "0, 'roughnessFactor': 7,"
                       "'baseColorTexture': {'index': 0}, 'metallicRoughnessTexture': {'index': 0}}, "
                       "'emissiveTexture': {'index': 1},"
                       "'normalTexture': {'index': 2, 'scale': -2}, 'occlusionTexture': {'index': 3, "
                       "'strength': 0.5, 'texCoord': 1}}");
    CHECK(strcmp(material->name, "paint") == 0 && material->alpha_mode == ALPHA_MASK &&
          material->double_sided);
    CHECK(material->alpha_cutoff == 0.25f && material->opacity == 0.75f && material->metallic == 0 &&
          material->roughness == 1);
    CHECK_VECTOR(material->base_color, 0.1, 0.2, 0.3);
    CHECK_VECTOR(material->emissive, 1, 0.5, 0);
    const Map *maps = material->maps;
    const Texture *color = maps[MAP_BASE_COLOR].texture, *normal = maps[MAP_NORMAL].texture;
    CHECK(color->srgb && color->encoded.size == 5 && memcmp(color->encoded.data, "image", 5) == 0);
    CHECK(color == maps[MAP_EMISSIVE].texture && !maps[MAP_METALLIC_ROUGHNESS].texture->srgb);
    CHECK(normal->wrap_u == WRAP_CLAMP && normal->wrap_v == WRAP_MIRROR &&
          normal->encoded.data == color->encoded.data);
    CHECK(normal->magnify_nearest && normal->no_mips && !normal->minify_nearest &&
          maps[MAP_NORMAL].strength == -2);
    CHECK(maps[MAP_OCCLUSION].texture->encoded.size == 36 && maps[MAP_OCCLUSION].uv_set == 1);
    CHECK_EQUAL(maps[MAP_OCCLUSION].strength, 0.5);
}

TEST(gltf_material_extensions)
{
    const Material *material =
        read_materials("{'emissiveFactor': [1, 0.5, 0], 'extensions': {'KHR_materials_emissive_strength': "
                       "{'emissiveStrength': 4},"
                       "'KHR_materials_ior': {'ior': 1.25},"
                       "'KHR_materials_specular': {'specularFactor': 0.5, 'specularColorFactor': [2, 1, 0], "
                       "'specularTexture': {'index': 0}},"
                       "'KHR_materials_clearcoat': {'clearcoatFactor': 1, 'clearcoatRoughnessFactor': 0.25, "
                       "'clearcoatNormalTexture': {'index': 0}},"
                       "'KHR_materials_sheen': {'sheenColorFactor': [0, 1, 0], 'sheenRoughnessFactor': 0.75, "
                       "'sheenColorTexture': {'index': 0}},"
                       "'KHR_materials_transmission': {'transmissionFactor': 0.125},"
                       "'KHR_materials_volume': {'thicknessFactor': 3, 'attenuationDistance': 2, "
                       "'attenuationColor': [1, 0, 1]}}},"
                       "{'extensions': {'KHR_materials_unlit': {}}}");
    CHECK_VECTOR(material->emissive, 4, 2, 0);
    CHECK(material->ior == 1.25f && material->specular == 0.5f && material->specular_color.x == 2);
    CHECK(material->maps[MAP_SPECULAR].channel == 3 && !material->maps[MAP_SPECULAR].texture->srgb);
    CHECK(material->clearcoat == 1 && material->clearcoat_roughness == 0.25f &&
          material->maps[MAP_CLEARCOAT_NORMAL].texture);
    CHECK(material->sheen_color.y == 1 && material->sheen_roughness == 0.75f &&
          material->maps[MAP_SHEEN_COLOR].texture->srgb);
    CHECK(material->transmission == 0.125f && material->thickness == 3 &&
          material->attenuation_distance == 2);
    CHECK_VECTOR(material->attenuation_color, 1, 0, 1);
    CHECK(!material[0].unlit && material[1].unlit && strcmp(material[1].name, "material_1") == 0);
}

TEST(gltf_specular_glossiness_wins_over_its_fallback)
{
    const Material *material =
        read_materials("{'pbrMetallicRoughness': {'baseColorTexture': {'index': 0}}, 'extensions': "
                       "{'KHR_materials_pbrSpecularGlossiness': {"
                       "'diffuseFactor': [1, 0.5, 0, 1], 'specularFactor': [0.1, 0.2, 0.3], "
                       "'glossinessFactor': 0.75, 'specularGlossinessTexture': {'index': 0}}}}");
    CHECK(material->ior == 0 && material->metallic == 0 && material->roughness == 0.25f &&
          material->base_color.y == 0.5f);
    CHECK_VECTOR(material->specular_color, 0.1, 0.2, 0.3);
    const Map *maps = material->maps;
    CHECK(!maps[MAP_BASE_COLOR].texture && maps[MAP_GLOSSINESS].texture &&
          maps[MAP_GLOSSINESS].texture == maps[MAP_SPECULAR_COLOR].texture);
}

TEST(gltf_texture_transform_turns_the_uvs_anticlockwise)
{
    const Map *map =
        &read_materials("{'normalTexture': {'index': 0, 'extensions': {'KHR_texture_transform':"
                        "{'offset': [5, 7], 'rotation': 1.57079633, 'scale': [2, 3], 'texCoord': 1}}}}")
             ->maps[MAP_NORMAL];
    CHECK_VECTOR(((Vec3){map->transform[0][0], map->transform[0][1], map->transform[0][2]}), 0, 3, 5);
    CHECK_VECTOR(((Vec3){map->transform[1][0], map->transform[1][1], map->transform[1][2]}), -2, 0, 7);
    CHECK_EQUAL(map->uv_set, 1);
}

TEST(gltf_only_maps_in_use_warn)
{
    read_materials("{}, {'normalTexture': {'index': 4}}");
    CHECK(test_warnings()[0] == 0);
    const Material *material =
        read_materials("{'normalTexture': {'index': 4}, 'emissiveTexture': {'index': 0, 'texCoord': 2}}");
    CHECK(!material->maps[MAP_NORMAL].texture && !material->maps[MAP_EMISSIVE].texture);
    read_materials("{'occlusionTexture': {'index': 5}}");
    CHECK_CONTAINS(test_warnings(), "occlusionTexture is ignored: it has no PNG or JPEG image");
    CHECK_CONTAINS(test_warnings(), "cannot find \"lost.png\"");
    CHECK_CONTAINS(test_warnings(), "emissiveTexture is ignored: it uses TEXCOORD_2");
}

TEST(gltf_variants_choose_a_material_for_each_part)
{
    Sample sample = sample_triangle();
    Model model = sample_read(
        &sample, ONE_NODE
        "," TEXTURES ", 'materials': [{}, {'normalTexture': {'index': 0}}],"
        "'extensions': {'KHR_materials_variants': {'variants': [{'name': 'plain'}, {'name': 'bumpy'}]}},"
        "'meshes': [{'primitives': [{'attributes': {'POSITION': 0}}, {'attributes': {'POSITION': 0}, "
        "'material': 0,"
        "'extensions': {'KHR_materials_variants': {'mappings': [{'material': 1, 'variants': [1]}]}}}]}]");
    CHECK(model.variant_count == 2 && strcmp(model.variants[1].name, "bumpy") == 0);
    CHECK(model.variants[0].materials[0] == 2 && model.variants[0].materials[1] == 0);
    CHECK(model.variants[1].materials[0] == 2 && model.variants[1].materials[1] == 1);
    CHECK(model.materials[1].maps[MAP_NORMAL].texture);
}
