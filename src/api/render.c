#include "api/scene.h"
#include "render/frame.h"

bool ombra_render(ombra_scene *scene, const ombra_frame_desc *desc, ombra_image *image,
                  ombra_frame_report *report, ombra_error *error)
{
    ombra_frame_desc frame = desc ? *desc : (ombra_frame_desc){0};
    if (!isfinite(frame.time))
        record_failure(scene->context, OMBRA_ERROR, "time: not a finite number");
    else if ((scene->renderer || (scene->renderer = renderer_create(scene->context))) &&
             !render_frame(scene->renderer, scene->scene, &frame, image, report))
        renderer_forget(scene->renderer);
    return context_finish(scene->context, error);
}
