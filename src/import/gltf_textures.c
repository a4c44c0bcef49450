#include "import/gltf_textures.h"

enum {
    GL_NEAREST = 9728,
    GL_LINEAR = 9729,
    GL_NEAREST_MIPMAP_NEAREST = 9984,
    GL_NEAREST_MIPMAP_LINEAR = 9986,
    GL_CLAMP_TO_EDGE = 33071,
    GL_MIRRORED_REPEAT = 33648
};

/* One of the few ways in which an image is sampled. */
typedef struct ImageUse {
    Texture texture;
    struct ImageUse *next;
} ImageUse;

typedef struct GltfImage {
    const Json *json;
    const char *name; /* NULL until it is read */
    Bytes encoded;
    uint32_t *waiting; /* as in Texture */
    ImageUse *uses;
} GltfImage;

typedef struct GltfTexture {
    GltfImage *image;       /* NULL if only an extension gives one */
    const Texture *sampler; /* only the wrap modes and filters */
} GltfTexture;

static Wrap read_wrap(Gltf *gltf, const Json *json, const char *key)
{
    size_t wrap = gltf_whole(gltf, json, key, 0, UINT16_MAX);
    return wrap == GL_CLAMP_TO_EDGE ? WRAP_CLAMP : wrap == GL_MIRRORED_REPEAT ? WRAP_MIRROR : WRAP_REPEAT;
}

static Texture read_sampler(Gltf *gltf, const Json *json)
{
    size_t minify = gltf_whole(gltf, json, "minFilter", 0, UINT16_MAX);
    return (Texture){.wrap_u = read_wrap(gltf, json, "wrapS"),
                     .wrap_v = read_wrap(gltf, json, "wrapT"),
                     .magnify_nearest = gltf_whole(gltf, json, "magFilter", 0, UINT16_MAX) == GL_NEAREST,
                     .minify_nearest = minify == GL_NEAREST || minify == GL_NEAREST_MIPMAP_NEAREST ||
                                       minify == GL_NEAREST_MIPMAP_LINEAR,
                     .no_mips = minify == GL_NEAREST || minify == GL_LINEAR};
}

bool gltf_read_textures(Gltf *gltf, GltfTextures *textures)
{
    const Json *image_list = gltf_list(gltf, gltf->root, "images", JSON_OBJECT);
    const Json *sampler_list = gltf_list(gltf, gltf->root, "samplers", JSON_OBJECT);
    const Json *list = gltf_list(gltf, gltf->root, "textures", JSON_OBJECT);
    Texture *samplers =
        ARENA_NEW(gltf->scratch, Texture, (size_t)sampler_list->count + 1); /* and the default */
    *textures = (GltfTextures){.gltf = gltf,
                               .images = ARENA_NEW(gltf->scratch, GltfImage, image_list->count),
                               .textures = ARENA_RAW(gltf->scratch, GltfTexture, list->count),
                               .texture_count = list->count};
    for (uint32_t i = 0; gltf_ok(gltf) && i < image_list->count; i++)
        textures->images[i].json = &image_list->items[i];
    for (uint32_t i = 0; gltf_ok(gltf) && i < sampler_list->count; i++)
        samplers[i] = read_sampler(gltf, &sampler_list->items[i]);
    for (uint32_t i = 0; gltf_ok(gltf) && i < list->count; i++) {
        uint32_t image = gltf_index(gltf, &list->items[i], "source", image_list->count);
        uint32_t sampler = gltf_index(gltf, &list->items[i], "sampler", sampler_list->count);
        textures->textures[i] = (GltfTexture){image == NO_INDEX ? NULL : &textures->images[image],
                                              &samplers[size_min(sampler, sampler_list->count)]};
    }
    return gltf_ok(gltf);
}

static void read_image(GltfTextures *textures, GltfImage *image)
{
    Gltf *gltf = textures->gltf;
    const Json *uri = gltf_member(gltf, image->json, "uri", JSON_STRING);
    uint32_t view_index = gltf_index(gltf, image->json, "bufferView", gltf->view_count);
    if (view_index != NO_INDEX) {
        GltfView *view = &gltf->views[view_index];
        view->kept = view->kept ? view->kept : arena_copy(gltf->arena, view->bytes.data, view->bytes.size);
        view->waiting = view->waiting ? view->waiting : ARENA_NEW(gltf->arena, uint32_t, 1);
        image->encoded = (Bytes){view->kept, view->bytes.size};
        image->waiting = view->waiting;
    } else if (gltf_require(gltf, image->json, "uri") && uri) {
        gltf_read_uri(gltf, uri, FILE_OPTIONAL, gltf->arena, &image->encoded);
        image->waiting = ARENA_NEW(gltf->arena, uint32_t, 1);
    }
    if (image->encoded.data && image->encoded.size == 0)
        json_record_failure(gltf->context, image->json, "the image is empty");
    if (uri && strncmp(uri->string, "data:", 5) != 0)
        image->name = arena_print(gltf->arena, "%s: %.400s", gltf->source->path, uri->string);
    else
        image->name = arena_print(gltf->arena, "%s: image %td", gltf->source->path, image - textures->images);
}

static bool same_sampling(const Texture *a, const Texture *b)
{
    return a->srgb == b->srgb && a->wrap_u == b->wrap_u && a->wrap_v == b->wrap_v &&
           a->no_mips == b->no_mips && a->magnify_nearest == b->magnify_nearest &&
           a->minify_nearest == b->minify_nearest;
}

static Texture *find_texture(GltfTextures *textures, const GltfTexture *texture, bool srgb)
{
    GltfImage *image = texture->image;
    if (image && !image->name)
        read_image(textures, image);
    if (!image || !image->encoded.data || !image->waiting)
        return NULL;
    ImageUse wanted = {*texture->sampler, image->uses};
    wanted.texture.name = image->name;
    wanted.texture.encoded = image->encoded;
    wanted.texture.waiting = image->waiting;
    wanted.texture.srgb = srgb;
    for (ImageUse *use = image->uses; use; use = use->next)
        if (same_sampling(&use->texture, &wanted.texture))
            return &use->texture;
    ++*image->waiting;
    image->uses = arena_copy(textures->gltf->arena, &wanted, sizeof wanted);
    return image->uses ? &image->uses->texture : NULL;
}

/* KHR_texture_transform: scale, then rotate, then offset. With v down the image, the rotation's sine is
 * negated. */
static void read_transform(Gltf *gltf, const Json *json, Map *map)
{
    double offset[2] = {0, 0}, scale[2] = {1, 1};
    gltf_numbers(gltf, json, "offset", offset, 2);
    gltf_numbers(gltf, json, "scale", scale, 2);
    double degrees = gltf_number(gltf, json, "rotation", 0, -1e6, 1e6) * (180 / PI);
    double cosine = cos_degrees(degrees), sine = sin_degrees(degrees);
    const float rows[2][3] = {{(float)(cosine * scale[0]), (float)(sine * scale[1]), (float)offset[0]},
                              {(float)(-sine * scale[0]), (float)(cosine * scale[1]), (float)offset[1]}};
    memcpy(map->transform, rows, sizeof rows);
    map->uv_set = (int)gltf_whole(gltf, json, "texCoord", (size_t)map->uv_set, UINT16_MAX);
}

void gltf_read_map(GltfTextures *textures, const Json *info, MapKind kind, Material *material)
{
    Gltf *gltf = textures->gltf;
    uint32_t index = gltf_index(gltf, info, "index", textures->texture_count);
    if (!info || !gltf_require(gltf, info, "index") || index == NO_INDEX)
        return;
    /* Glossiness is the alpha of the specular colour's image, so they share one texture. */
    bool srgb = kind == MAP_BASE_COLOR || kind == MAP_EMISSIVE || kind == MAP_SPECULAR_COLOR ||
                kind == MAP_SHEEN_COLOR || kind == MAP_GLOSSINESS;
    Map *map = &material->maps[kind];
    map->texture = find_texture(textures, &textures->textures[index], srgb);
    if (!textures->textures[index].image)
        warn(gltf->context, "%s:%u:%u: %s is ignored: it has no PNG or JPEG image", info->file, info->line,
             info->column, info->key);
    map->channel = kind == MAP_SPECULAR ? 3 : 0;
    map->uv_set = (int)gltf_whole(gltf, info, "texCoord", 0, UINT16_MAX);
    if (kind == MAP_OCCLUSION)
        map->strength = (float)gltf_number(gltf, info, "strength", 1, 0, 1);
    if (kind == MAP_NORMAL || kind == MAP_CLEARCOAT_NORMAL)
        map->strength = (float)gltf_number(gltf, info, "scale", 1, -1e6, 1e6);
    const Json *transform = gltf_extension(gltf, info, "KHR_texture_transform");
    if (transform)
        read_transform(gltf, transform, map);
    if (map->uv_set > 1) {
        warn(gltf->context, "%s:%u:%u: %s is ignored: it uses TEXCOORD_%d, and only two sets are read",
             info->file, info->line, info->column, info->key, map->uv_set);
        map->texture = NULL;
        map->uv_set = 0;
    }
}
