/* From a tree of settings to a Scene. */
#pragma once

#include "import/scene_file_assets.h"
#include "scene/scene.h"

/* A scene, with the settings that it came from. All of it lives in its arena, or in the assets. */
typedef struct Build {
    Arena arena;
    Context *context;
    Assets *assets;
    SettingTree tree;
    const Outline *known_outline; /* if the objects are the same as in an earlier build */
    Scene scene;

    const SettingNode **object_nodes;
    const ModelAsset **object_assets;
    Instance *instances;
} Build;

/* The tree is complete, but for the studio's lighting, which a scene with none of its own gains here. */
bool build_scene(Build *build);

/* Its stages. */
bool build_objects(Build *build);
bool build_materials(Build *build);
bool build_motion(Build *build);
bool build_lights(Build *build);

/* Finds a clip, a camera or the like by its name or index, as its candidates are offered in order. */
typedef struct Pick {
    Nearest nearest;
    bool by_index, found;
    uint32_t index;
} Pick;

/* A number in JSON is only ever an index; text is a name first. */
Pick pick_start(const char *wanted, bool by_index);
void pick_offer(Pick *pick, uint32_t index, const char *name);
bool pick_finish(Pick *pick, Build *build, const SettingNode *node, const char *kind, uint32_t count);

/* Warns of settings that can have no effect, unless `warned` shows that it has already. */
bool build_advise(Build *build, NameTable *warned);

/* Appends the tree as a scene file. */
bool build_print(Build *build, Buffer *out);
