/* What stands behind an ombra_scene. */
#pragma once

#include "shading/terms.h"

struct ombra_scene {
    Context *context;
    Scene *scene; /* at one address for life; scene_revision() tells when it has changed */
    struct SceneSource *source;
    struct Renderer *renderer; /* made by the first frame */
};

/* ombra_render(), which also tells `trace` of the kernels' terms unless that is NULL. */
bool scene_render(ombra_scene *scene, const ombra_frame_desc *desc, Trace *trace, ombra_image *image,
                  ombra_frame_report *report);
