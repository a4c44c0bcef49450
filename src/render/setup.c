#include "render/setup.h"

#include "base/jobs.h"
#include "passes/layer_stacks.h"
#include "render/time_fade.h"
#include "shadows/place.h"

enum { INSTANCES_PER_JOB = 1024 };

typedef struct Placing {
    const Frame *frame;
    Placement *placements;
    uint32_t *first_triangles;
} Placing;

static void place_some(void *data, size_t job, int worker)
{
    (void)worker;
    const Placing *placing = data;
    const Pose *pose = placing->frame->pose;
    for (size_t i = job * INSTANCES_PER_JOB;
         i < size_min((job + 1) * INSTANCES_PER_JOB, pose->instance_count); i++) {
        placing->placements[i] = placement_of(&pose->instances[i], &placing->frame->camera);
        placing->first_triangles[i] = pose->instances[i].first_triangle;
    }
}

static bool place_instances(Frame *frame)
{
    uint32_t count = frame->pose->instance_count;
    Placing placing = {frame, ARENA_RAW(frame->arena, Placement, count),
                       ARENA_RAW(frame->arena, uint32_t, count + 1)};
    if (!placing.placements || !placing.first_triangles)
        return false;
    placing.first_triangles[count] = frame->pose->triangle_count;
    frame->placements = placing.placements;
    frame->first_triangles = placing.first_triangles;
    return parallel_for(frame->context, groups_of(INSTANCES_PER_JOB, count), place_some, &placing);
}

static bool place_lights(Frame *frame)
{
    EyeLight *lights = ARENA_RAW(frame->arena, EyeLight, frame->pose->light_count);
    for (uint32_t i = 0; lights && i < frame->pose->light_count; i++)
        lights[i] = eye_light_of(&frame->pose->lights[i], &frame->camera);
    frame->lights = lights;
    return lights != NULL;
}

/* Only the colour view sees through anything. */
static bool list_drawn(Frame *frame, bool layered, Buffer *unfilled)
{
    const Pose *pose = frame->pose;
    uint32_t *drawn = ARENA_RAW(frame->arena, uint32_t, pose->instance_count), count = 0;
    if (!drawn)
        return false;
    for (uint32_t i = 0; i < pose->instance_count; i++)
        if ((frame->view == OMBRA_VIEW_COLOR && material_is_layered(pose->instances[i].material)) == layered)
            drawn[count++] = i;
    Bins *bins = layered ? &frame->layered : &frame->opaque;
    *bins = (Bins){frame->camera, pose->instances,   drawn,
                   count,         SIDES_OF_MATERIAL, .tile_size = layered ? STACK_SIZE : TILE_SIZE};
    return buffer_append(unfilled, &bins, sizeof(Bins *));
}

static bool set_up_shadows(Frame *frame, Buffer *unfilled)
{
    const Pose *pose = frame->pose;
    ShadowStage stage = {frame->arena, pose, &frame->camera, frame->lights,
                         illuminance_from_above(&frame->sky)};
    return plan_shadows(&stage, &frame->shadows) && fade_in_time(frame->time_fade, pose, &frame->shadows) &&
           place_shadows(&stage, frame->static_maps, &frame->shadows, unfilled);
}

bool set_up_frame(Frame *frame)
{
    frame->lens = lens_of(&frame->camera);
    Buffer unfilled = {.context = frame->context};
    bool ok = place_instances(frame) && place_lights(frame) && list_drawn(frame, false, &unfilled) &&
              list_drawn(frame, true, &unfilled) &&
              (frame->view != OMBRA_VIEW_COLOR || set_up_shadows(frame, &unfilled)) &&
              bins_fill(frame->arena, unfilled.data, unfilled.size / sizeof(Bins *));
    buffer_free(&unfilled);
    return ok;
}
