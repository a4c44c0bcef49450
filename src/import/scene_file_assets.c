#include "import/scene_file_assets.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/jobs.h"
#include "import/model_file.h"

/* Each kind's address is a scope in the cache. */
typedef enum AssetKind { ADDED_MESH, ADDED_IMAGE, MODEL, SHAPE, SKY, LINEAR_TEXTURE, SRGB_TEXTURE } AssetKind;
static const char SCOPES[SRGB_TEXTURE + 1] = {0};

static void *recall(const Assets *assets, AssetKind kind, const char *name)
{
    return name_table_find(&assets->cache, &SCOPES[kind], name);
}

static const char *keep_text(Assets *assets, const char *text)
{
    return arena_copy(assets->arena, text, strlen(text) + 1);
}

/* Returns `asset`, or NULL on failure. */
static void *remember(Assets *assets, AssetKind kind, const char *name, void *asset)
{
    const char *key = asset ? keep_text(assets, name) : NULL;
    return key && name_table_put(&assets->cache, &SCOPES[kind], key, asset) ? asset : NULL;
}

static void *blame(Context *context, const SettingNode *file)
{
    if (file->json->line)
        failure_add_place(context, "%s", node_place(file).text);
    return NULL;
}

const char *node_path(Arena *arena, const SettingNode *file)
{
    return path_beside(arena, file->json->line ? file->json->file : "", file->json->string);
}

bool assets_read_file(Assets *assets, Arena *arena, const char *path, Bytes *bytes)
{
    return buffer_append(&assets->files_read, (const void *)&path, sizeof path) &&
           file_read(arena, path, bytes);
}

bool assets_in_memory(const Assets *assets, const char *name)
{
    return recall(assets, ADDED_MESH, name) || recall(assets, ADDED_IMAGE, name);
}

static ModelAsset *model_of_mesh(Arena *arena, const Mesh *mesh)
{
    ModelAsset *asset = ARENA_NEW(arena, ModelAsset, 1);
    ModelPart *part = ARENA_NEW(arena, ModelPart, 1);
    Material *material = ARENA_NEW(arena, Material, 1);
    if (!asset || !part || !material)
        return NULL;
    *part = (ModelPart){.mesh = mesh, .to_model = affine_identity()};
    *material = material_default();
    asset->model =
        (Model){.rest = {.parts = part, .part_count = 1}, .materials = material, .material_count = 1};
    asset->triangle_count = mesh->triangle_count;
    return asset;
}

bool assets_add_mesh(Assets *assets, const char *name, Mesh *mesh)
{
    return mesh_prepare(assets->arena, mesh) &&
           remember(assets, ADDED_MESH, name, model_of_mesh(assets->arena, mesh));
}

bool assets_add_image(Assets *assets, const char *name, Image *image)
{
    return remember(assets, ADDED_IMAGE, name, image) != NULL;
}

const ModelAsset *assets_shape(Assets *assets, ShapeForm form)
{
    char key[64];
    snprintf(key, sizeof key, "%d %d %lld", (int)form.shape, form.segments,
             (long long)(form.height * 0x1p20));
    const ModelAsset *known = recall(assets, SHAPE, key);
    if (known)
        return known;
    Mesh *mesh = ARENA_NEW(assets->arena, Mesh, 1);
    if (!mesh || !shape_mesh(assets->arena, form, mesh))
        return NULL;
    return remember(assets, SHAPE, key, model_of_mesh(assets->arena, mesh));
}

const ModelAsset *assets_model(Assets *assets, Arena *scratch, const SettingNode *file)
{
    ModelAsset *asset = recall(assets, ADDED_MESH, file->json->string);
    const char *path = asset ? NULL : node_path(scratch, file);
    asset = path ? recall(assets, MODEL, path) : asset;
    if (asset || !path)
        return asset;
    ModelSource source = {.arena = assets->arena,
                          .path = keep_text(assets, path),
                          .allowed_folders = assets->allowed_folders,
                          .allowed_count = assets->allowed_count,
                          .files_read = &assets->files_read};
    asset = ARENA_NEW(assets->arena, ModelAsset, 1);
    if (!asset || !source.path || !model_read(&source, &asset->model))
        return blame(scratch->context, file);
    asset->path = source.path;
    for (uint32_t i = 0; i < asset->model.rest.part_count; i++)
        asset->triangle_count += asset->model.rest.parts[i].mesh->triangle_count;
    return remember(assets, MODEL, path, asset);
}

/* An added image goes by its name, and any other by its path. */
static const char *image_name(const Assets *assets, Arena *scratch, const SettingNode *file,
                              const Image **added)
{
    *added = recall(assets, ADDED_IMAGE, file->json->string);
    return *added ? file->json->string : node_path(scratch, file);
}

static Texture *read_texture(Assets *assets, const SettingNode *file, const char *name, const Image *added)
{
    Context *context = assets->arena->context;
    Texture *texture = ARENA_NEW(assets->arena, Texture, 1);
    name = keep_text(assets, name);
    if (!texture || !name)
        return NULL;
    texture->name = name;
    if (added) {
        texture->image = *added;
    } else if (access(name, F_OK) != 0 && errno == ENOENT) {
        warn(context, "%s: %s is missing, so the map is left out", node_place(file).text, name);
        bool noted = buffer_append(&assets->files_read, (const void *)&name, sizeof name);
        return noted && context_alive(context) ? texture : NULL;
    } else if (!assets_read_file(assets, assets->arena, name, &texture->encoded)) {
        return blame(context, file);
    }
    return texture;
}

bool assets_texture(Assets *assets, Arena *scratch, const SettingNode *file, bool srgb, Texture **texture)
{
    const Image *added;
    const char *name = image_name(assets, scratch, file, &added);
    if (!name)
        return false;
    AssetKind kind = srgb ? SRGB_TEXTURE : LINEAR_TEXTURE;
    Texture *found = recall(assets, kind, name);
    if (!found || (added && !found->image.pixels))
        found = remember(assets, kind, name, read_texture(assets, file, name, added));
    if (!found)
        return false;
    found->srgb = srgb;
    *texture = found->encoded.data || found->image.pixels ? found : NULL;
    return true;
}

typedef struct SkyConversion {
    Image from, *to;
    float from_byte[256];
} SkyConversion;

static void convert_sky_row(void *data, size_t row, int worker)
{
    (void)worker;
    const SkyConversion *conversion = data;
    const Image *from = &conversion->from;
    size_t width = (size_t)from->width, channels = (size_t)from->channels;
    float *to = conversion->to->pixels;
    if (to == from->pixels) {
        for (size_t at = 3 * row * width; at < 3 * (row + 1) * width; at++)
            to[at] = (float)real_clamp(to[at], 0, SETTING_HUGE);
        return;
    }
    for (size_t pixel = row * width; pixel < (row + 1) * width; pixel++) {
        for (size_t channel = 0; channel < 3; channel++) {
            size_t at = pixel * channels + (channels < 3 ? 0 : channel);
            double value = from->type == OMBRA_U8 ? conversion->from_byte[((const uint8_t *)from->pixels)[at]]
                           : from->type == OMBRA_U16
                               ? srgb_to_linear(((const uint16_t *)from->pixels)[at] / 65535.0)
                               : ((const float *)from->pixels)[at];
            to[pixel * 3 + channel] = (float)real_clamp(value, 0, SETTING_HUGE);
        }
    }
}

/* Linear RGB floats, finite and not negative. Pixels that are `expendable` are overwritten or discarded. */
static Image *convert_sky(Arena *arena, Image from, bool expendable)
{
    SkyConversion conversion = {.from = from, .to = ARENA_NEW(arena, Image, 1)};
    bool in_place = expendable && from.type == OMBRA_F32 && from.channels == 3;
    float *pixels =
        in_place ? from.pixels : ARENA_RAW(arena, float, (size_t)from.width *(size_t)from.height * 3);
    if (!conversion.to || !pixels)
        return NULL;
    *conversion.to = (Image){from.width, from.height, 3, OMBRA_F32, pixels};
    for (int byte = 0; byte < 256; byte++)
        conversion.from_byte[byte] = (float)srgb_to_linear(byte / 255.0);
    if (!parallel_for(arena->context, (size_t)from.height, convert_sky_row, &conversion))
        return NULL;
    if (expendable && !in_place)
        memory_discard(from.pixels, image_size(&from));
    return conversion.to;
}

const Image *assets_sky(Assets *assets, Arena *scratch, const SettingNode *file)
{
    const Image *added;
    const char *name = image_name(assets, scratch, file, &added);
    Image *sky = name ? recall(assets, SKY, name) : NULL;
    if (sky || !name)
        return sky;
    Arena reading = {.context = scratch->context};
    Image image = added ? *added : (Image){0};
    Bytes bytes;
    name = keep_text(assets, name);
    if (name && (added || (assets_read_file(assets, &reading, name, &bytes) &&
                           image_decode(assets->arena, name, bytes, &image))))
        sky = remember(assets, SKY, name, convert_sky(assets->arena, image, !added));
    arena_free(&reading);
    return sky ? sky : blame(scratch->context, file);
}
