#include "shadows/groups.h"

#include "base/jobs.h"
#include "shading/shadow_fade.h"

/* What is known of the group that an object leads. */
typedef struct Tally {
    ClassSet classes;
    uint32_t count;
    uint32_t *next_member; /* NULL if the group is not wanted */
} Tally;

static uint32_t leader_of(const Pose *pose, uint32_t instance)
{
    return pose->objects[pose->instances[instance].object].group;
}

/* A counting sort of the casters by their leaders. */
static bool gather_members(Arena *arena, const Pose *pose, const CasterClasses *classes, ClassSet wanted,
                           Groups *groups)
{
    Tally *tallies = ARENA_NEW(arena, Tally, pose->object_count);
    uint32_t *members = ARENA_RAW(arena, uint32_t, pose->instance_count), count = 0;
    if (!tallies || !members)
        return false;
    for (uint32_t i = 0; i < pose->instance_count; i++) {
        if (!is_among(classes, i, classes->present))
            continue;
        Tally *tally = &tallies[leader_of(pose, i)];
        count += is_among(classes, i, wanted) && !(tally->classes & wanted);
        tally->classes |= 1u << classes->of_instance[i];
        tally->count++;
    }
    groups->all = ARENA_RAW(arena, Group, count);
    if (!groups->all)
        return false;
    for (uint32_t leader = 0; leader < pose->object_count; leader++) {
        Tally *tally = &tallies[leader];
        if (!(tally->classes & wanted))
            continue;
        groups->all[groups->count++] = (Group){leader, {members, tally->count}, .classes = tally->classes};
        tally->next_member = members;
        members += tally->count;
    }
    for (uint32_t i = 0; i < pose->instance_count; i++) {
        Tally *tally = &tallies[leader_of(pose, i)];
        if (tally->next_member && is_among(classes, i, classes->present))
            *tally->next_member++ = i;
    }
    return true;
}

typedef struct Measuring {
    const Pose *pose;
    Group *groups;
    BoundingSphere *sphere_of;
} Measuring;

static void measure_group(void *data, size_t index, int worker)
{
    (void)worker;
    const Measuring *measuring = data;
    const Pose *pose = measuring->pose;
    Group *group = &measuring->groups[index];
    group->sphere = measuring->sphere_of(pose->instances, group->members);
    group->requested_resolution = requested_resolution(pose, group->sphere);
    group->resolution = map_resolution(&pose->shadows, group->requested_resolution);
    group->fade = shadow_fade(&pose->shadows, group->requested_resolution);
}

bool find_groups(Arena *arena, const Pose *pose, const CasterClasses *classes, ClassSet wanted,
                 Groups *groups)
{
    *groups = (Groups){0};
    if (wanted && !gather_members(arena, pose, classes, wanted, groups))
        return false;
    Measuring measuring = {pose, groups->all, PICK_VARIANT(arena->context->desc.isa, bounding_sphere)};
    return parallel_for(arena->context, groups->count, measure_group, &measuring);
}

bool choose_members(Arena *arena, const Group *group, const CasterClasses *classes, ClassSet wanted,
                    Casters *chosen)
{
    *chosen = group->members;
    if (!(group->classes & ~wanted))
        return true;
    uint32_t *indices = ARENA_RAW(arena, uint32_t, group->members.count);
    *chosen = (Casters){indices, 0};
    for (uint32_t i = 0; indices && i < group->members.count; i++)
        if (is_among(classes, group->members.indices[i], wanted))
            indices[chosen->count++] = group->members.indices[i];
    return indices != NULL;
}
