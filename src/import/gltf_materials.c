/* A glTF file's materials with their extensions, and which primitive wears which in each variant. */
#include "import/gltf_textures.h"

typedef struct MaterialReader {
    Gltf *gltf;
    GltfTextures textures;
    const Json *list;
    /* For each of the file's materials and then the default one, lit and unlit: its index in the model plus
     * one, or 0 while no primitive uses it. */
    uint32_t (*slots)[2];
    Material *material; /* being read */
    bool used;          /* the images of one that is not are never opened */
} MaterialReader;

static float read_share(MaterialReader *reader, const Json *json, const char *key, double absent)
{
    return (float)gltf_number(reader->gltf, json, key, absent, 0, 1);
}

static void read_map(MaterialReader *reader, const Json *json, const char *key, MapKind kind)
{
    if (reader->used)
        gltf_read_map(&reader->textures, gltf_member(reader->gltf, json, key, JSON_OBJECT), kind,
                      reader->material);
}

static void read_base_color(MaterialReader *reader, const Json *json, const char *factor, const char *texture)
{
    double color[4] = {1, 1, 1, 1};
    gltf_numbers(reader->gltf, json, factor, color, 4);
    reader->material->base_color = to_float3(vec3_max((Vec3){color[0], color[1], color[2]}, (Vec3){0, 0, 0}));
    reader->material->opacity = (float)real_clamp(color[3], 0, 1);
    read_map(reader, json, texture, MAP_BASE_COLOR);
}

static void read_metallic_roughness(MaterialReader *reader, const Json *json)
{
    Material *material = reader->material;
    const Json *core = gltf_member(reader->gltf, json, "pbrMetallicRoughness", JSON_OBJECT);
    read_base_color(reader, core, "baseColorFactor", "baseColorTexture");
    material->metallic = read_share(reader, core, "metallicFactor", 1);
    material->roughness = read_share(reader, core, "roughnessFactor", 1);
    if (material->unlit)
        return;
    read_map(reader, core, "metallicRoughnessTexture", MAP_METALLIC_ROUGHNESS);

    double ior = gltf_number(reader->gltf, gltf_extension(reader->gltf, json, "KHR_materials_ior"), "ior",
                             1.5, 0, 1e6);
    material->ior = ior == 0 ? 0 : (float)real_max(ior, 1);
    const Json *specular = gltf_extension(reader->gltf, json, "KHR_materials_specular");
    material->specular = read_share(reader, specular, "specularFactor", 1);
    material->specular_color = gltf_color(reader->gltf, specular, "specularColorFactor", 1);
    read_map(reader, specular, "specularTexture", MAP_SPECULAR);
    read_map(reader, specular, "specularColorTexture", MAP_SPECULAR_COLOR);
}

/* A dielectric that reflects exactly its specular colour head-on. */
static void read_specular_glossiness(MaterialReader *reader, const Json *json)
{
    Material *material = reader->material;
    read_base_color(reader, json, "diffuseFactor", "diffuseTexture");
    material->ior = 0;
    material->specular_color = gltf_color(reader->gltf, json, "specularFactor", 1);
    material->roughness = 1 - read_share(reader, json, "glossinessFactor", 1);
    read_map(reader, json, "specularGlossinessTexture", MAP_SPECULAR_COLOR);
    read_map(reader, json, "specularGlossinessTexture", MAP_GLOSSINESS);
}

static void read_emission(MaterialReader *reader, const Json *json)
{
    const Json *extension = gltf_extension(reader->gltf, json, "KHR_materials_emissive_strength");
    double strength = gltf_number(reader->gltf, extension, "emissiveStrength", 1, 0, 1e30);
    Vec3 emissive = vec3_scale(to_vec3(gltf_color(reader->gltf, json, "emissiveFactor", 0)), strength);
    reader->material->emissive = to_float3(vec3_min(emissive, (Vec3){1e30, 1e30, 1e30}));
    read_map(reader, json, "emissiveTexture", MAP_EMISSIVE);
}

static void read_coats(MaterialReader *reader, const Json *json)
{
    Material *material = reader->material;
    const Json *clearcoat = gltf_extension(reader->gltf, json, "KHR_materials_clearcoat");
    material->clearcoat = read_share(reader, clearcoat, "clearcoatFactor", 0);
    material->clearcoat_roughness = read_share(reader, clearcoat, "clearcoatRoughnessFactor", 0);
    read_map(reader, clearcoat, "clearcoatTexture", MAP_CLEARCOAT);
    read_map(reader, clearcoat, "clearcoatRoughnessTexture", MAP_CLEARCOAT_ROUGHNESS);
    read_map(reader, clearcoat, "clearcoatNormalTexture", MAP_CLEARCOAT_NORMAL);

    const Json *sheen = gltf_extension(reader->gltf, json, "KHR_materials_sheen");
    material->sheen_color = gltf_color(reader->gltf, sheen, "sheenColorFactor", 0);
    material->sheen_roughness = read_share(reader, sheen, "sheenRoughnessFactor", 0);
    read_map(reader, sheen, "sheenColorTexture", MAP_SHEEN_COLOR);
    read_map(reader, sheen, "sheenRoughnessTexture", MAP_SHEEN_ROUGHNESS);
}

static void read_transmission(MaterialReader *reader, const Json *json)
{
    Material *material = reader->material;
    const Json *transmission = gltf_extension(reader->gltf, json, "KHR_materials_transmission");
    material->transmission = read_share(reader, transmission, "transmissionFactor", 0);
    read_map(reader, transmission, "transmissionTexture", MAP_TRANSMISSION);

    const Json *volume = gltf_extension(reader->gltf, json, "KHR_materials_volume");
    material->thickness = (float)gltf_number(reader->gltf, volume, "thicknessFactor", 0, 0, 1e30);
    material->attenuation_distance =
        (float)gltf_number(reader->gltf, volume, "attenuationDistance", 0, 0, 1e30);
    material->attenuation_color = gltf_color(reader->gltf, volume, "attenuationColor", 1);
    read_map(reader, volume, "thicknessTexture", MAP_THICKNESS);
}

/* With `json` NULL it is glTF's default material. */
static void read_material(MaterialReader *reader, const Json *json, uint32_t index, Material *material)
{
    static const char *const ALPHA_MODES[] = {"OPAQUE", "MASK", "BLEND", NULL};
    Gltf *gltf = reader->gltf;
    reader->material = material;
    *material = material_default();
    material->name = json ? gltf_name(gltf, json, "material", index) : material->name;
    material->alpha_mode = (AlphaMode)gltf_choice(gltf, json, "alphaMode", ALPHA_MODES);
    material->alpha_cutoff = (float)gltf_number(gltf, json, "alphaCutoff", 0.5, 0, 2);
    material->double_sided = gltf_flag(gltf, json, "doubleSided");
    material->unlit = gltf_extension(gltf, json, "KHR_materials_unlit") != NULL;
    const Json *glossiness = gltf_extension(gltf, json, "KHR_materials_pbrSpecularGlossiness");
    if (glossiness)
        read_specular_glossiness(reader, glossiness);
    else
        read_metallic_roughness(reader, json);
    if (material->unlit)
        return;
    read_map(reader, json, "normalTexture", MAP_NORMAL);
    read_map(reader, json, "occlusionTexture", MAP_OCCLUSION);
    read_emission(reader, json);
    read_coats(reader, json);
    read_transmission(reader, json);
}

/* The model's index for the material that an object names. The file's materials keep theirs; one that is
 * worn both lit and unlit gets a twin after them. */
static uint32_t claim_material(MaterialReader *reader, const Json *json, bool unlit)
{
    uint32_t count = reader->list->count, index = gltf_index(reader->gltf, json, "material", count);
    uint32_t *slots = reader->slots[size_min(index, count)];
    if (!slots[unlit])
        slots[unlit] =
            index != NO_INDEX && !slots[!unlit] ? index + 1 : ++reader->gltf->model->material_count;
    return slots[unlit] - 1;
}

static void dress_primitive(MaterialReader *reader, GltfPrimitive *primitive)
{
    Gltf *gltf = reader->gltf;
    primitive->material = claim_material(reader, primitive->json, primitive->unlit);
    const Json *mappings = gltf_list(gltf, gltf_extension(gltf, primitive->json, "KHR_materials_variants"),
                                     "mappings", JSON_OBJECT);
    if (mappings->count == 0)
        return;
    uint32_t count = gltf->model->variant_count;
    uint32_t *materials = primitive->variant_materials = ARENA_RAW(gltf->scratch, uint32_t, count);
    for (uint32_t i = 0; materials && i < count; i++)
        materials[i] = primitive->material;
    for (uint32_t i = 0; materials && i < mappings->count; i++) {
        uint32_t material = claim_material(reader, &mappings->items[i], primitive->unlit);
        const Json *variants = gltf_list(gltf, &mappings->items[i], "variants", JSON_NUMBER);
        for (uint32_t k = 0; k < variants->count; k++) {
            uint32_t variant = gltf_as_index(gltf, &variants->items[k], "variant", count);
            if (variant != NO_INDEX)
                materials[variant] = material;
        }
    }
}

static bool read_variants(Gltf *gltf)
{
    const Json *list =
        gltf_list(gltf, gltf_extension(gltf, gltf->root, "KHR_materials_variants"), "variants", JSON_OBJECT);
    gltf->model->variants = ARENA_NEW(gltf->arena, Variant, list->count);
    gltf->model->variant_count = list->count;
    for (uint32_t i = 0; gltf_ok(gltf) && i < list->count; i++)
        gltf->model->variants[i].name = gltf_name(gltf, &list->items[i], "variant", i);
    return gltf_ok(gltf);
}

bool gltf_read_materials(Gltf *gltf)
{
    Model *model = gltf->model;
    MaterialReader reader = {.gltf = gltf, .list = gltf_list(gltf, gltf->root, "materials", JSON_OBJECT)};
    uint32_t count = model->material_count = reader.list->count;
    reader.slots = arena_allocate_zeroed(gltf->scratch, (size_t)count + 1, sizeof *reader.slots);
    if (!reader.slots || !read_variants(gltf) || !gltf_read_textures(gltf, &reader.textures))
        return false;
    for (uint32_t i = 0; gltf_ok(gltf) && i < gltf->primitive_count; i++)
        dress_primitive(&reader, &gltf->primitives[i]);
    model->materials = ARENA_RAW(gltf->arena, Material, model->material_count);
    for (uint32_t i = 0; gltf_ok(gltf) && i <= count; i++) {
        const uint32_t *slots = reader.slots[i];
        Material material;
        reader.used = slots[0] || slots[1];
        read_material(&reader, i < count ? &reader.list->items[i] : NULL, i, &material);
        if (i < count)
            model->materials[i] = material;
        for (int unlit = 0; unlit < 2; unlit++) {
            material.unlit |= unlit;
            if (slots[unlit])
                model->materials[slots[unlit] - 1] = material;
        }
    }
    return gltf_ok(gltf);
}
