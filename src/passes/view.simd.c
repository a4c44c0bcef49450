/* What a surface is, in place of how it is lit. A linear frame holds the numbers themselves; an 8-bit one
 * shows them. */
#include "passes/passes.h"

/* White at the nearest corner of the scene's bounds, and dark at the farthest. */
static vfloat depth_as_grey(const Frame *frame, vfloat distance)
{
    Affine to_eye = view_to_eye(&frame->camera, (Vec3){0, 0, 0});
    Box box = affine_box(&to_eye, frame->pose->bounds);
    double nearest = real_max(-box.high.z, 0), range = real_max(-box.low.z - nearest, 1e-6 * nearest);
    return 1.0f - 0.9f * v_saturate((distance - (float)nearest) / (float)range);
}

static vfloat3 color_of_number(vint number)
{
    vuint hash = (vuint)number * 0x9e3779b1;
    hash = (hash ^ hash >> 15) * 0x85ebca6b;
    vfloat3 bytes = {v_to_float((vint)(hash >> 24)), v_to_float((vint)(hash >> 16 & 255)),
                     v_to_float((vint)(hash >> 8 & 255))};
    return v3_step(v3_grey(v_splat(0.2f)), bytes, 0.8f / 255);
}

static vfloat3 shown(const Frame *frame, const Surface *s)
{
    bool numbers = frame->image.type == OMBRA_F32;
    if (frame->view == OMBRA_VIEW_DEPTH)
        return v3_grey(numbers ? -s->position.z : depth_as_grey(frame, -s->position.z));
    if (frame->view == OMBRA_VIEW_NORMAL) {
        Matrix to_world = to_matrix(frame->camera.to_world);
        vfloat3 normal = v3_transform_vector(&to_world, s->normal);
        return numbers ? normal : v3_step(v3_grey(v_splat(0.5f)), normal, 0.5f);
    }
    if (frame->view == OMBRA_VIEW_ALBEDO)
        return s->base_color;
    vint object = {0}; /* counted from 1 */
    FOR_EACH_BIT (lane, v_bits(has_trait(s, TRAIT_SURFACE)))
        object[lane] = (int32_t)frame->pose->instances[s->material->instance[lane]].object + 1;
    return numbers ? v3_grey(v_to_float(object)) : color_of_number(object);
}

void show_view(const Frame *frame, Batch *batch)
{
    for (int v = 0; v < batch->vector_count; v++) {
        vmask surface = has_trait(&batch->surfaces[v], TRAIT_SURFACE);
        batch->scene[v].color = v_any(surface)
                                    ? v3_select(surface, shown(frame, &batch->surfaces[v]), (vfloat3){0})
                                    : (vfloat3){0};
    }
}
