/* The models and images that a scene's settings name. Each is read once, and outlives changes to them. */
#pragma once

#include "import/scene_file_tree.h"
#include "scene/model.h"

typedef struct Assets {
    Arena *arena;
    NameTable cache;
    const char *const *allowed_folders;
    size_t allowed_count;
    Buffer files_read; /* `const char *` */
} Assets;

typedef struct ModelAsset {
    Model model;
    const char *path; /* NULL for a shape */
    uint64_t triangle_count;
} ModelAsset;

/* The path that a SETTING_FILE gives, as seen from the current folder. */
const char *node_path(Arena *arena, const SettingNode *file);

/* Reads a whole file into `arena`, and notes its path, which must last, in `files_read`. */
bool assets_read_file(Assets *assets, Arena *arena, const char *path, Bytes *bytes);

/* Whether a mesh or an image was added under this name. */
bool assets_in_memory(const Assets *assets, const char *name);

/* Both take what they are given, which lives in the assets' arena. The mesh is not yet prepared. */
bool assets_add_mesh(Assets *assets, const char *name, Mesh *mesh);
bool assets_add_image(Assets *assets, const char *name, Image *image);

/* These give what a SETTING_FILE names. `scratch` is for what need not last. */
const ModelAsset *assets_model(Assets *assets, Arena *scratch, const SettingNode *file);
const Image *assets_sky(Assets *assets, Arena *scratch, const SettingNode *file);

/* Not yet prepared. A missing file is a warning, and gives NULL. */
bool assets_texture(Assets *assets, Arena *scratch, const SettingNode *file, bool srgb, Texture **texture);

const ModelAsset *assets_shape(Assets *assets, ShapeForm form);
