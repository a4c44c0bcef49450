#include "shadows/casters.h"

/* An object takes an inset shadow or a light environment from the leader of its group too. */
static uint8_t class_of(const Pose *pose, const Instance *instance)
{
    const Object *object = &pose->objects[instance->object], *leader = &pose->objects[object->group];
    if (!object->cast_shadows)
        return NO_CASTER;
    if (material_is_layered(instance->material))
        return object->translucent_shadow ? CASTER_BLENDED : NO_CASTER;
    return (uint8_t)((object->mobility == MOBILITY_MOVABLE ? CASTER_MOVABLE : 0) |
                     (object->inset_shadow || leader->inset_shadow ? CASTER_INSET : 0) |
                     (object->light_environment || leader->light_environment ? CASTER_ENVIRONMENT : 0));
}

bool classify_casters(Arena *arena, const Pose *pose, CasterClasses *classes)
{
    uint8_t *of_instance = ARENA_RAW(arena, uint8_t, pose->instance_count);
    ClassSet present = 0;
    for (uint32_t i = 0; of_instance && i < pose->instance_count; i++) {
        of_instance[i] = class_of(pose, &pose->instances[i]);
        present |= 1u << of_instance[i];
    }
    *classes = (CasterClasses){of_instance, present & ~(1u << NO_CASTER)};
    return of_instance != NULL;
}

/* The mobility table. */
static ShadowKind kind_of_shadow(const Light *light, int traits)
{
    if (traits & CASTER_BLENDED)
        return KIND_TRANSLUCENT;
    if (traits & CASTER_ENVIRONMENT && light->mobility != MOBILITY_STATIONARY)
        return KIND_LIGHT_ENVIRONMENT;
    if (traits & CASTER_MOVABLE && light->shadow_mode != SHADOW_NORMAL)
        return KIND_MODULATED;
    if (traits & CASTER_MOVABLE && light->mobility != MOBILITY_MOVABLE)
        return KIND_PER_OBJECT;
    return traits & CASTER_INSET && light->type == LIGHT_DIRECTIONAL ? KIND_INSET : KIND_WHOLE_SCENE;
}

static bool casts_kind(const Pose *pose, const Light *light, ShadowKind kind)
{
    return light->cast_shadows && light->shadow_amount > 0 &&
           (kind == KIND_WHOLE_SCENE || pose->shadows.per_object) &&
           (kind != KIND_TRANSLUCENT || light->translucent_shadows);
}

void sort_classes(const Pose *pose, const CasterClasses *classes, const Light *light,
                  ClassSet by_kind[KIND_COUNT])
{
    memset(by_kind, 0, KIND_COUNT * sizeof *by_kind);
    for (int traits = 0; traits < NO_CASTER; traits++) {
        ShadowKind kind = kind_of_shadow(light, traits);
        if (casts_kind(pose, light, kind))
            by_kind[kind] |= classes->present & 1u << traits;
    }
}
