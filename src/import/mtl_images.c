#include "import/mtl_images.h"

/* MTL gives heights no unit. White stands this share of the image's width above black. */
static const double BUMP_HEIGHT = 1.0 / 256;

ImageFiles image_files_start(const ModelSource *source)
{
    return (ImageFiles){source, numbering_start(source->arena), {.context = source->arena->context}};
}

const char *image_files_path(const ImageFiles *files, const char *holder, Span name)
{
    char *path = ARENA_NEW(files->source->arena, char, span_size(name) + 1);
    for (size_t i = 0; path && i < span_size(name); i++)
        path[i] = (char)(name.at[i] == '\\' ? '/' : name.at[i]);
    return path ? path_beside(files->source->arena, holder, path) : NULL;
}

/* The entry for a key, which lasts until the next look-up. `is_new` ones are cleared. */
static Texture *look_up(ImageFiles *files, const char *key, bool *is_new)
{
    uint32_t number, known = files->names.count;
    if (!key || !numbering_add(&files->names, span_of(key), &number))
        return NULL;
    *is_new = number == known;
    if (*is_new && !buffer_append(&files->textures, &(Texture){0}, sizeof(Texture)))
        return NULL;
    return (Texture *)files->textures.data + number;
}

static bool copy_entry(const ImageFiles *files, const Texture *entry, Texture **texture)
{
    *texture = entry->name ? arena_copy(files->source->arena, entry, sizeof *entry) : NULL;
    return *texture || !entry->name;
}

static bool is_unsupported(const char *path)
{
    static const char *const EXTENSIONS[] = {".bmp", ".dds", ".exr",  ".gif", ".psd",
                                             ".tga", ".tif", ".tiff", ".webp"};
    for (size_t i = 0; i < COUNT_OF(EXTENSIONS); i++)
        if (path_has_extension(path, EXTENSIONS[i]))
            return true;
    return false;
}

bool image_files_plain(ImageFiles *files, const char *path, Texture **texture)
{
    const ModelSource *source = files->source;
    bool is_new;
    Texture *entry = look_up(files, path, &is_new);
    if (!entry)
        return false;
    if (is_new && is_unsupported(path))
        warn(source->arena->context, "%s: the texture %s is left out; convert it to PNG or JPEG",
             source->path, path);
    else if (is_new && !model_read_named(source, source->arena, path, FILE_OPTIONAL, &entry->encoded))
        return false;
    if (is_new && entry->encoded.data && !(entry->name = path_beside(source->arena, source->path, path)))
        return false;
    if (entry->name && entry->encoded.size == 0)
        return fail(source->arena->context, "%s: the file is empty", entry->name);
    return copy_entry(files, entry, texture);
}

/* From 0 to 1. A grey image has its one value in every channel. */
static double sample(const Image *image, int x, int y, int channel)
{
    size_t i = ((size_t)y * (size_t)image->width + (size_t)x) * (size_t)image->channels +
               (size_t)(image->channels >= 3 ? channel : 0);
    if (image->type == OMBRA_F32)
        return real_clamp(((const float *)image->pixels)[i], 0, 1);
    return (image->type == OMBRA_U8 ? ((const uint8_t *)image->pixels)[i] * 257
                                    : ((const uint16_t *)image->pixels)[i]) *
           (1.0 / 65535);
}

static uint8_t to_byte(double share)
{
    return (uint8_t)(share * 255 + 0.5);
}

static uint8_t *start_rgb(Arena *arena, Texture *entry, const char *name, int width, int height)
{
    *entry = (Texture){.name = name, .image = {width, height, 3, OMBRA_U8, NULL}};
    return entry->image.pixels = arena_allocate(arena, image_size(&entry->image), 1);
}

/* Normals point out of the surface, so their image is blue on the whole. */
static bool is_normal_map(const Image *image)
{
    double excess = 0, count = 0;
    for (int y = 0; y < image->height; y += image->height / 32 + 1) {
        for (int x = 0; x < image->width; x += image->width / 32 + 1) {
            excess += sample(image, x, y, 2) - (sample(image, x, y, 0) + sample(image, x, y, 1)) / 2;
            count++;
        }
    }
    return excess > 0.15 * count;
}

static bool heights_to_normals(Arena *arena, const Image *heights, const char *name, Texture *entry)
{
    int width = heights->width, height = heights->height;
    uint8_t *rgb = start_rgb(arena, entry, name, width, height);
    double scale = BUMP_HEIGHT * width / 2;
    for (int y = 0; rgb && y < height; y++) {
        int above = (y + height - 1) % height, below = (y + 1) % height;
        for (int x = 0; x < width; x++) {
            double left = sample(heights, x ? x - 1 : width - 1, y, 0),
                   right = sample(heights, x + 1 < width ? x + 1 : 0, y, 0);
            Vec3 normal = vec3_normalize(
                (Vec3){(left - right) * scale,
                       (sample(heights, x, below, 0) - sample(heights, x, above, 0)) * scale, 1});
            *rgb++ = to_byte(normal.x / 2 + 0.5);
            *rgb++ = to_byte(normal.y / 2 + 0.5);
            *rgb++ = to_byte(normal.z / 2 + 0.5);
        }
    }
    return rgb != NULL;
}

static bool decode_bump(Arena *arena, const Texture *file, Texture *entry)
{
    Arena scratch = {.context = arena->context};
    Image image;
    bool ok = image_decode(&scratch, file->name, file->encoded, &image);
    if (ok && is_normal_map(&image)) {
        *entry = (Texture){.name = file->name, .image = image};
        ok = (entry->image.pixels = arena_copy(arena, image.pixels, image_size(&image))) != NULL;
    } else if (ok) {
        ok = heights_to_normals(arena, &image, file->name, entry);
    }
    arena_free(&scratch);
    return ok;
}

/* The keys of derived images hold a line end, which no path does. */
bool image_files_bump(ImageFiles *files, const char *path, Texture **texture)
{
    Arena *arena = files->source->arena;
    Texture *file;
    if (!image_files_plain(files, path, &file))
        return false;
    bool is_new;
    Texture *entry = look_up(files, arena_print(arena, "%s\r", path), &is_new);
    return entry && (!is_new || !file || decode_bump(arena, file, entry)) &&
           copy_entry(files, entry, texture);
}

/* Roughness is read from green and metalness from blue, so an image that holds both is unchanged. */
static bool pack(Arena *arena, Texture *const sources[2], Texture *entry)
{
    Arena scratch = {.context = arena->context};
    uint8_t white = 255;
    Image images[2] = {{1, 1, 1, OMBRA_U8, &white}, {1, 1, 1, OMBRA_U8, &white}};
    bool ok = true;
    for (int i = 0; i < 2; i++)
        ok = ok && (!sources[i] || image_decode(&scratch, sources[i]->name, sources[i]->encoded, &images[i]));
    int width = int_max(images[0].width, images[1].width),
        height = int_max(images[0].height, images[1].height);
    uint8_t *rgb = ok ? start_rgb(arena, entry, sources[!sources[0]]->name, width, height) : NULL;
    for (int y = 0; rgb && y < height; y++) {
        for (int x = 0; x < width; x++) {
            *rgb++ = 255;
            for (int i = 0; i < 2; i++)
                *rgb++ = to_byte(
                    sample(&images[i], x * images[i].width / width, y * images[i].height / height, i + 1));
        }
    }
    arena_free(&scratch);
    return rgb != NULL;
}

bool image_files_metallic_roughness(ImageFiles *files, const char *metallic, const char *roughness,
                                    Texture **texture)
{
    Arena *arena = files->source->arena;
    Texture *sources[2] = {NULL, NULL};
    if ((roughness && !image_files_plain(files, roughness, &sources[0])) ||
        (metallic && !image_files_plain(files, metallic, &sources[1])))
        return false;
    bool is_new;
    Texture *entry = look_up(
        files, arena_print(arena, "%s\n%s", metallic ? metallic : "", roughness ? roughness : ""), &is_new);
    return entry && (!is_new || !(sources[0] || sources[1]) || pack(arena, sources, entry)) &&
           copy_entry(files, entry, texture);
}
