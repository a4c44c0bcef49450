/* Which kind of shadow each instance casts from each light. */
#pragma once

#include "scene/pose.h"

typedef enum ShadowKind {
    KIND_WHOLE_SCENE,
    /* The rest are per-object: a map fitted to one group. */
    KIND_PER_OBJECT, /* of a stationary or static light */
    KIND_INSET,
    KIND_TRANSLUCENT,
    KIND_MODULATED,
    KIND_LIGHT_ENVIRONMENT, /* one modulated shadow that stands for several lights' */
    KIND_COUNT
} ShadowKind;

static inline bool kind_modulates(ShadowKind kind)
{
    return kind == KIND_MODULATED || kind == KIND_LIGHT_ENVIRONMENT;
}

/* An instance's class is all that a light needs to know of it: a sum of these. */
enum { CASTER_MOVABLE = 1, CASTER_INSET = 2, CASTER_ENVIRONMENT = 4, CASTER_BLENDED = 8, NO_CASTER = 16 };

/* Bit n stands for class n. */
typedef uint32_t ClassSet;

/* Indices of instances, in rising order. */
typedef struct Casters {
    const uint32_t *indices;
    uint32_t count;
} Casters;

typedef struct CasterClasses {
    const uint8_t *of_instance;
    ClassSet present;
} CasterClasses;

static inline bool is_among(const CasterClasses *classes, uint32_t instance, ClassSet set)
{
    return set >> classes->of_instance[instance] & 1;
}

bool classify_casters(Arena *arena, const Pose *pose, CasterClasses *classes);

/* Sorts the classes that are present by the kind of shadow that they cast from a light. */
void sort_classes(const Pose *pose, const CasterClasses *classes, const Light *light,
                  ClassSet by_kind[KIND_COUNT]);
