/* The pictures to take of an input: what `render` and `check` share. */
#pragma once

#include "tools/folder.h"

enum { INPUT_SCENES = 1, INPUT_MODELS = 2, INPUT_IMAGES = 4 };

/* The files of those kinds below a folder. Where models are wanted, those that cannot be read are counted in
 * a warning. */
bool inputs_list(Arena *arena, const char *folder, unsigned kinds, Names *names);

typedef struct Take {
    const char *shot; /* NULL for none */
    size_t shot_index;
    int frame;
} Take;

typedef struct Takes {
    Take *items; /* a shot's frames follow each other */
    size_t count, shot_count;
    bool sequence; /* its frames have numbers and times */
} Takes;

bool takes_validate(Context *context, const ombra_takes_desc *desc);

/* `scene` is needed only if desc->shots is given. No shot may match. */
bool takes_list(Arena *arena, const ombra_takes_desc *desc, const char *path, const ombra_scene *scene,
                Takes *takes);

/* NULL for none. */
const ombra_shot *take_shot(const ombra_scene *scene, const Take *take);

/* The take's shot or, if it has none, one that holds the scene's own expectations. */
const ombra_shot *take_expectations(const ombra_scene *scene, const Take *take);

/* Readies a scene that last stood at `previous`, or is fresh if that is NULL. */
bool take_select(ombra_scene *scene, const Take *take, const Take *previous, ombra_error *error);

ombra_frame_desc take_frame(const ombra_takes_desc *desc, const ombra_scene *scene, const Takes *takes,
                            const Take *take);

/* Records again what a public call has handed over, naming `place` if the message does not. Always false. */
bool fail_in(Context *context, const char *place, const ombra_error *error);
bool fail_no_shot(Context *context, const char *path, const char *glob);

/* Fails if the output at `path` is a file that the scene has read. */
bool require_unread(const ombra_scene *scene, const char *path);

/* Fails unless the pixel lies in the scene's image. */
bool require_pixel(Context *context, const ombra_scene *scene, int x, int y);
