#include "shadows/crowds.h"

#include <stdlib.h>

/* Fewer keep their own maps, which tell their layers apart exactly. */
enum { SMALLEST_CROWD = 5 };

typedef struct Member {
    double cell[4]; /* the power of two above its radius, and its place in a grid of that size */
    Shadow *shadow;
} Member;

static Member member_of(Shadow *shadow)
{
    Sphere sphere = shadow->group->sphere;
    int exponent;
    frexp(sphere.radius, &exponent);
    Vec3 p = vec3_scale(sphere.centre, ldexp(1, -exponent));
    return (Member){{exponent, floor(p.x + 0.5), floor(p.y + 0.5), floor(p.z + 0.5)}, shadow};
}

static int compare_cells(const Member *a, const Member *b)
{
    for (int i = 0; i < 4; i++)
        if (a->cell[i] != b->cell[i])
            return a->cell[i] < b->cell[i] ? -1 : 1;
    return 0;
}

static int compare_members(const void *a, const void *b)
{
    const Member *first = a, *second = b;
    int order = compare_cells(first, second);
    return order ? order : (first->shadow > second->shadow) - (first->shadow < second->shadow);
}

static int compare_indices(const void *a, const void *b)
{
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    return (first > second) - (first < second);
}

/* A group around them all, whose texels are as fine as those of the first. */
static Group group_of_crowd(const Pose *pose, const Member *crowd, size_t count)
{
    Group group = *crowd->shadow->group;
    Box centres = box_empty();
    for (size_t i = 0; i < count; i++)
        centres = box_with_point(centres, crowd[i].shadow->group->sphere.centre);
    Sphere all = {box_centre(centres), 0};
    for (size_t i = 0; i < count; i++) {
        Sphere one = crowd[i].shadow->group->sphere;
        all.radius = real_max(all.radius, vec3_length(vec3_sub(one.centre, all.centre)) + one.radius);
    }
    while (group.resolution * group.sphere.radius < group.requested_resolution * all.radius &&
           2 * group.resolution <= pose->shadows.max_resolution)
        group.resolution *= 2;
    group.sphere = all;
    return group;
}

static bool join(Arena *arena, const Pose *pose, const Member *crowd, size_t count)
{
    uint32_t caster_count = 0;
    for (size_t i = 0; i < count; i++)
        caster_count += crowd[i].shadow->casters.count;
    uint32_t *indices = ARENA_RAW(arena, uint32_t, caster_count), *end = indices;
    Group *group = ARENA_RAW(arena, Group, 1);
    if (!indices || !group)
        return false;
    *group = group_of_crowd(pose, crowd, count);
    for (size_t i = 0; i < count; i++) {
        Casters *casters = &crowd[i].shadow->casters;
        memcpy(end, casters->indices, casters->count * sizeof *end);
        end += casters->count;
        casters->count = 0;
    }
    qsort(indices, caster_count, sizeof *indices, compare_indices);
    crowd->shadow->casters = group->members = (Casters){indices, caster_count};
    crowd->shadow->group = group;
    return true;
}

bool join_crowds(Arena *arena, const Pose *pose, Shadow *shadows, size_t count)
{
    Member *members = NULL;
    size_t member_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (shadows[i].kind != KIND_TRANSLUCENT || shadows[i].alpha < 1)
            continue;
        if (!members && !(members = ARENA_RAW(arena, Member, count - i)))
            return false;
        members[member_count++] = member_of(&shadows[i]);
    }
    if (member_count < SMALLEST_CROWD)
        return true;
    qsort(members, member_count, sizeof *members, compare_members);
    for (size_t first = 0, end = 0; first < member_count; first = end) {
        while (end < member_count && compare_cells(&members[first], &members[end]) == 0)
            end++;
        if (end - first >= SMALLEST_CROWD && !join(arena, pose, members + first, end - first))
            return false;
    }
    return true;
}
