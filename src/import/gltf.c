/* A glTF file from the outside: its container, its version and its extensions. */
#include "import/gltf.h"

#include <string.h>

enum { GLB_HEADER = 12, CHUNK_HEADER = 8 };

static const char *const SUPPORTED_EXTENSIONS[] = {"EXT_mesh_gpu_instancing",
                                                   "EXT_meshopt_compression",
                                                   "KHR_lights_punctual",
                                                   "KHR_materials_clearcoat",
                                                   "KHR_materials_emissive_strength",
                                                   "KHR_materials_ior",
                                                   "KHR_materials_pbrSpecularGlossiness",
                                                   "KHR_materials_sheen",
                                                   "KHR_materials_specular",
                                                   "KHR_materials_transmission",
                                                   "KHR_materials_unlit",
                                                   "KHR_materials_variants",
                                                   "KHR_materials_volume",
                                                   "KHR_mesh_quantization",
                                                   "KHR_texture_transform"};

/* How the names start of extensions that a picture does not miss: metadata, sound, physics, and other
 * encodings of data that the file also holds plainly. */
static const char *const INVISIBLE_EXTENSIONS[] = {"CESIUM_RTC",
                                                   "EXT_instance_features",
                                                   "EXT_mesh_features",
                                                   "EXT_mesh_manifold",
                                                   "EXT_structural_metadata",
                                                   "EXT_texture_",
                                                   "KHR_audio",
                                                   "KHR_draco_",
                                                   "KHR_implicit_shapes",
                                                   "KHR_meshopt_",
                                                   "KHR_physics_",
                                                   "KHR_texture_basisu",
                                                   "KHR_xmp",
                                                   "MSFT_lod",
                                                   "MSFT_texture_dds",
                                                   "OMI_"};

static bool is_supported(const char *extension)
{
    for (size_t i = 0; i < COUNT_OF(SUPPORTED_EXTENSIONS); i++)
        if (strcmp(extension, SUPPORTED_EXTENSIONS[i]) == 0)
            return true;
    return false;
}

static bool is_invisible(const char *extension)
{
    for (size_t i = 0; i < COUNT_OF(INVISIBLE_EXTENSIONS); i++)
        if (strncmp(extension, INVISIBLE_EXTENSIONS[i], strlen(INVISIBLE_EXTENSIONS[i])) == 0)
            return true;
    return false;
}

static bool check_extensions(Gltf *gltf)
{
    const Json *required = gltf_list(gltf, gltf->root, "extensionsRequired", JSON_STRING);
    const Json *used = gltf_list(gltf, gltf->root, "extensionsUsed", JSON_STRING);
    for (uint32_t i = 0; i < required->count; i++)
        if (!is_supported(required->items[i].string))
            return json_fail(gltf->context, &required->items[i],
                             "requires the extension %.100s, which is not supported",
                             required->items[i].string);
    for (uint32_t i = 0; i < used->count; i++)
        if (!is_supported(used->items[i].string) && !is_invisible(used->items[i].string))
            warn(gltf->context, "%s: the extension %.100s is ignored, so the model may look different",
                 gltf->source->path, used->items[i].string);
    return gltf_ok(gltf);
}

static bool check_version(Gltf *gltf)
{
    const Json *version = gltf_member(gltf, json_member(gltf->root, "asset"), "version", JSON_STRING);
    if (!version)
        return json_fail(gltf->context, gltf->root, "not a glTF file: asset.version is missing");
    return (version->string[0] == '2' && (version->string[1] == '.' || !version->string[1])) ||
           json_fail(gltf->context, version, "glTF %.20s is not supported, only 2.0", version->string);
}

/* Finds the JSON and the binary chunk of a GLB file (glTF 2.0, section 4.4). */
static bool open_glb(Gltf *gltf, Bytes file, Bytes *text)
{
    const char *path = gltf->source->path;
    if (file.size < GLB_HEADER)
        return fail(gltf->context, "%s: truncated in its header", path);
    uint32_t version = read_unsigned(file.data + 4, 4), length = read_unsigned(file.data + 8, 4);
    if (version != 2)
        return fail(gltf->context, "%s: GLB version %u is not supported, only 2", path, version);
    if (length > file.size)
        return fail(gltf->context, "%s: truncated: it has %zu of its %u bytes", path, file.size, length);
    *text = (Bytes){0};
    for (size_t at = GLB_HEADER; at + CHUNK_HEADER <= length;) {
        const uint8_t *type = file.data + at + 4;
        Bytes chunk = {file.data + at + CHUNK_HEADER, read_unsigned(file.data + at, 4)};
        if (chunk.size > file.size - at - CHUNK_HEADER)
            return fail(gltf->context, "%s: truncated: the chunk at byte %zu claims %zu bytes", path, at,
                        chunk.size);
        if (memcmp(type, "JSON", 4) == 0 && !text->data)
            *text = chunk;
        if (memcmp(type, "BIN", 4) == 0 && !gltf->binary_chunk.data)
            gltf->binary_chunk = chunk;
        at += CHUNK_HEADER + chunk.size;
    }
    while (text->size && text->data[text->size - 1] == 0) /* some exporters pad with zeros, not spaces */
        text->size--;
    return text->size || fail(gltf->context, "%s: has no JSON chunk", path);
}

static bool open_document(Gltf *gltf, Bytes file)
{
    Bytes text = file;
    if (file.size >= 4 && memcmp(file.data, "glTF", 4) == 0 && !open_glb(gltf, file, &text))
        return false;
    gltf->root = json_parse(gltf->scratch, gltf->source->path, text);
    return gltf->root && check_version(gltf) && check_extensions(gltf);
}

static bool pose_at_rest(Gltf *gltf)
{
    ModelPose *rest = &gltf->model->rest;
    if (rest->part_count == 0 && rest->camera_count == 0 && rest->light_count == 0)
        return fail(gltf->context, "%s: its scene has no mesh, camera or light", gltf->source->path);
    gltf->model->rig = gltf->model->clip_count ? gltf->rig : NULL;
    if (rig_pose(gltf->rig, NULL, 0, gltf->arena, rest))
        return true;
    failure_add_place(gltf->context, "%s", gltf->source->path);
    return false;
}

bool gltf_read(const ModelSource *source, Bytes bytes, Model *model)
{
    Arena scratch = {.context = source->arena->context};
    Gltf gltf = {.source = source,
                 .context = scratch.context,
                 .arena = source->arena,
                 .scratch = &scratch,
                 .model = model,
                 .rig = ARENA_NEW(source->arena, Rig, 1)};
    *model = (Model){0};
    bool ok = gltf.rig && open_document(&gltf, bytes) && gltf_read_views(&gltf) &&
              gltf_read_accessors(&gltf) && gltf_read_nodes(&gltf) && gltf_read_skins(&gltf) &&
              gltf_read_cameras(&gltf) && gltf_read_lights(&gltf) && gltf_plan_meshes(&gltf) &&
              gltf_read_clips(&gltf) && gltf_read_materials(&gltf) && gltf_convert_primitives(&gltf) &&
              gltf_make_parts(&gltf) && gltf_thicken_solids(&gltf) && pose_at_rest(&gltf);
    arena_free(&scratch);
    return ok;
}
