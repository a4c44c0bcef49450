/* What stands behind an ombra_scene. */
#pragma once

#include "scene/pose.h"

struct ombra_scene {
    Context *context;
    Scene *scene; /* at one address for life; scene_revision() tells when it has changed */
    struct SceneSource *source;
    struct Renderer *renderer; /* made by the first frame */
};
