/* One frame, from a scene to pixels in memory. */
#pragma once

#include "render/renderer.h"

/* As ombra_render(). */
bool render_frame(Renderer *renderer, const Scene *scene, const ombra_frame_desc *desc, Trace *trace,
                  Image *image, ombra_frame_report *report);
