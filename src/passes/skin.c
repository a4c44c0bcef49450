#include "passes/skin.h"

#include "shading/diffusion.h"

/* No pixel of the instance scatters further. */
static int reach_px(const Frame *frame, const Instance *instance)
{
    const View *camera = &frame->camera;
    Affine to_eye = view_to_eye(camera, (Vec3){0, 0, 0});
    double nearest = real_max(-affine_box(&to_eye, instance->bounds).high.z, camera->near);
    double radius =
        instance->material->subsurface.radius * camera->scale / (camera->orthographic ? 1 : nearest);
    return (int)real_min(1.1 * radius + 1, LARGEST_SCATTER_PX);
}

bool plan_skin(Frame *frame)
{
    const Bins *bins = &frame->opaque;
    Skin *skin = &frame->skin;
    *skin = (Skin){.area = frame->region};
    for (uint32_t i = 0; i < bins->drawn_count && frame->view == OMBRA_VIEW_COLOR; i++) {
        const Instance *instance = &bins->instances[bins->drawn[i]];
        if (!instance->material->subsurface.enabled || instance->material->unlit)
            continue;
        int reach = reach_px(frame, instance);
        Rect part = rect_intersection(view_rect_of_box(&frame->camera, instance->bounds),
                                      rect_grown(frame->region, LARGEST_SCATTER_PX));
        skin->reach_px = int_max(skin->reach_px, rect_is_empty(part) ? 1 : reach);
        if (!rect_is_empty(part))
            skin->area = rect_union(skin->area, part);
    }
    if (skin->reach_px == 0)
        return true;
    skin->area = rect_intersection(skin->area, rect_grown(frame->region, skin->reach_px));
    skin->tiles = ARENA_NEW(frame->arena, SkinTile *, (size_t)bins->columns * (size_t)bins->rows);
    skin->kernels = ARENA_NEW(frame->arena, KeptKernels, (size_t)frame->context->desc.threads);
    return skin->tiles && skin->kernels;
}
