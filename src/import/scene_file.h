/* Where a scene's settings come from. In order, each winning over those before: the files that it extends,
 * its own file or the studio, the selected shot, and the caller's changes. */
#pragma once

#include "import/scene_file_build.h"
#include "import/studio.h"

typedef struct SceneSource {
    Arena arena; /* for what lasts as long as the scene */
    Assets assets;
    ombra_scene_desc desc; /* without its lists and studio options */
    size_t files_told;

    const Json **documents; /* the scene's own, then what it extends */
    size_t document_count;
    Studio *studio; /* NULL for a scene file */
    const ombra_shot *shots, *shot;
    size_t shot_count;
    ombra_shot no_shot; /* holds the scene's own expectations */
    Buffer changes;     /* "PATH=VALUE", each ending in a zero */

    Build *build;
    Scene scene; /* a copy of the build's, which keeps its address */
    NameTable warned;
} SceneSource;

/* Reads the scene file or bare model at `path`, or takes `text` for that file's contents. Whatever it
 * returns, source_close() follows. */
bool source_open(SceneSource *source, Context *context, const char *path, const char *text,
                 const ombra_scene_desc *desc);
void source_close(SceneSource *source);

/* After a failure of these, the scene is as it was. */
bool source_set(SceneSource *source, const char *assignment);
bool source_select_shot(SceneSource *source, const ombra_shot *shot);
bool source_turn(SceneSource *source, int frame);

/* Checks the tree's shots, and lists them in the source. */
bool shots_read(const SettingTree *tree, SceneSource *source);

/* Merges what a shot of the tree changes into `into`. */
bool shot_apply(const SettingNode *shot, SettingTree *into);
