/* A group is an object and all whose shadow_parent it is. It casts one per-object shadow from each light. */
#pragma once

#include "shadows/casters.h"
#include "simd/dispatch.h"

typedef struct Group {
    uint32_t leader; /* an object */
    Casters members;
    ClassSet classes;
    Sphere sphere;
    double requested_resolution, fade;
    int resolution;
} Group;

typedef struct Groups {
    Group *all; /* in the order of their leaders */
    uint32_t count;
} Groups;

/* The groups that have a member among `wanted`, measured. */
bool find_groups(Arena *arena, const Pose *pose, const CasterClasses *classes, ClassSet wanted,
                 Groups *groups);

/* The members among `wanted`. */
bool choose_members(Arena *arena, const Group *group, const CasterClasses *classes, ClassSet wanted,
                    Casters *chosen);

/* Centred on the box around the casters' vertices, and reaching the farthest. */
typedef Sphere BoundingSphere(const Instance *instances, Casters casters);
DECLARE_VARIANTS(BoundingSphere, bounding_sphere);
