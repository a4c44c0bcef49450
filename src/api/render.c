#include "api/scene.h"
#include "render/frame.h"

bool scene_render(ombra_scene *scene, const ombra_frame_desc *desc, Trace *trace, ombra_image *image,
                  ombra_frame_report *report)
{
    ombra_frame_desc frame = desc ? *desc : (ombra_frame_desc){0};
    if (!isfinite(frame.time))
        return fail(scene->context, "time: not a finite number");
    if (!scene->renderer && !(scene->renderer = renderer_create(scene->context)))
        return false;
    if (render_frame(scene->renderer, scene->scene, &frame, trace, image, report))
        return true;
    renderer_forget(scene->renderer);
    return false;
}

bool ombra_render(ombra_scene *scene, const ombra_frame_desc *desc, ombra_image *image,
                  ombra_frame_report *report, ombra_error *error)
{
    scene_render(scene, desc, NULL, image, report);
    return context_finish(scene->context, error);
}
