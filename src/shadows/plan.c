#include "shadows/plan.h"

#include "base/jobs.h"
#include "shadows/crowds.h"
#include "shadows/light_environment.h"

enum { MAX_SCENE_LISTS = 32 }; /* more than the ways in which lights can differ */

/* The casters of a whole-scene map, which most lights share. */
typedef struct SceneList {
    ClassSet classes;
    bool with_ground;
    Casters casters;
} SceneList;

typedef struct LightPlan {
    ClassSet classes[KIND_COUNT];
    Casters whole_scene;
    Buffer shadows;
} LightPlan;

typedef struct Planner {
    const ShadowStage *stage;
    CasterClasses classes;
    Groups groups;
    LightPlan *lights; /* and one more, for the light environments */
    SceneList lists[MAX_SCENE_LISTS];
    int list_count;
} Planner;

/* ---- Whole-scene casters ---- */

/* A floor under everything else shadows nothing from a light above it. */
static bool is_ground(const Pose *pose, const Instance *instance)
{
    return instance->bounds.high.y <= pose->bounds.low.y;
}

static bool shines_down_on_ground(const Pose *pose, const Light *light)
{
    return light->type == LIGHT_DIRECTIONAL ? light->direction.y < 0 : light->position.y > pose->bounds.low.y;
}

static bool list_scene_casters(Planner *planner, ClassSet classes, bool with_ground, Casters *casters)
{
    for (const SceneList *list = planner->lists; list < planner->lists + planner->list_count; list++) {
        if (list->classes == classes && list->with_ground == with_ground) {
            *casters = list->casters;
            return true;
        }
    }
    const Pose *pose = planner->stage->pose;
    uint32_t *indices = ARENA_RAW(planner->stage->arena, uint32_t, pose->instance_count), count = 0;
    for (uint32_t i = 0; indices && i < pose->instance_count; i++)
        if (is_among(&planner->classes, i, classes) && (with_ground || !is_ground(pose, &pose->instances[i])))
            indices[count++] = i;
    *casters = (Casters){indices, count};
    planner->lists[planner->list_count++] = (SceneList){classes, with_ground, *casters};
    return indices != NULL;
}

/* Also gathers the classes that need groups. */
static bool sort_casters_by_light(Planner *planner, ClassSet *grouped)
{
    const Pose *pose = planner->stage->pose;
    for (uint32_t i = 0; i < pose->light_count; i++) {
        LightPlan *plan = &planner->lights[i];
        sort_classes(pose, &planner->classes, &pose->lights[i], plan->classes);
        for (int kind = KIND_PER_OBJECT; kind < KIND_COUNT; kind++)
            *grouped |= plan->classes[kind];
        planner->lights[pose->light_count].classes[KIND_LIGHT_ENVIRONMENT] |=
            plan->classes[KIND_LIGHT_ENVIRONMENT];
        if (plan->classes[KIND_WHOLE_SCENE] &&
            !list_scene_casters(planner, plan->classes[KIND_WHOLE_SCENE],
                                !shines_down_on_ground(pose, &pose->lights[i]), &plan->whole_scene))
            return false;
    }
    return true;
}

/* ---- Per-object shadows ---- */

/* The sine and cosine of a spot's outer angle. */
typedef struct Cone {
    double sine, cosine;
} Cone;

static bool light_reaches_sphere(const Light *light, Cone cone, Sphere sphere)
{
    if (light->type == LIGHT_DIRECTIONAL)
        return true;
    Vec3 away = vec3_sub(sphere.centre, light->position);
    double distance2 = vec3_dot(away, away), reach = light->radius + sphere.radius;
    if (light->radius > 0 && distance2 > reach * reach)
        return false;
    if (light->type == LIGHT_POINT)
        return true;
    double along = vec3_dot(away, light->direction), across = sqrt(real_max(distance2 - along * along, 0));
    return across * cone.cosine - along * cone.sine <= sphere.radius;
}

static bool add_group_shadow(const Planner *planner, LightPlan *plan, const EyeLight *light,
                             const Group *group, ShadowKind kind)
{
    Shadow shadow = {kind, light, group, .alpha = (float)group->fade * light->source->shadow_amount,
                     .time_fade = 1};
    return choose_members(planner->stage->arena, group, &planner->classes, plan->classes[kind],
                          &shadow.casters) &&
           buffer_append(&plan->shadows, &shadow, sizeof shadow);
}

static void plan_light(const Planner *planner, LightPlan *plan, const EyeLight *light)
{
    Shadow whole_scene = {KIND_WHOLE_SCENE, light, NULL, plan->whole_scene, light->source->shadow_amount,
                          .time_fade = 1};
    if (plan->whole_scene.count && !buffer_append(&plan->shadows, &whole_scene, sizeof whole_scene))
        return;
    Cone cone = {sin_degrees(light->source->outer_angle), cos_degrees(light->source->outer_angle)};
    for (ShadowKind kind = KIND_PER_OBJECT; kind <= KIND_MODULATED; kind++) {
        for (uint32_t i = 0; i < planner->groups.count && plan->classes[kind]; i++) {
            const Group *group = &planner->groups.all[i];
            if (group->classes & plan->classes[kind] &&
                light_reaches_sphere(light->source, cone, group->sphere) &&
                !add_group_shadow(planner, plan, light, group, kind))
                return;
        }
    }
    join_crowds(planner->stage->arena, planner->stage->pose, plan->shadows.data,
                plan->shadows.size / sizeof(Shadow));
}

static void plan_light_environments(const Planner *planner, LightPlan *plan)
{
    for (uint32_t i = 0; i < planner->groups.count; i++) {
        const Group *group = &planner->groups.all[i];
        if (!(group->classes & plan->classes[KIND_LIGHT_ENVIRONMENT]))
            continue;
        const EyeLight *light = light_environment(planner->stage, group->sphere.centre);
        if (light && !add_group_shadow(planner, plan, light, group, KIND_LIGHT_ENVIRONMENT))
            return;
    }
}

static void plan_one(void *data, size_t index, int worker)
{
    (void)worker;
    const Planner *planner = data;
    const ShadowStage *stage = planner->stage;
    LightPlan *plan = &planner->lights[index];
    plan->shadows.context = stage->arena->context;
    if (index == stage->pose->light_count)
        plan_light_environments(planner, plan);
    else if (!rect_is_empty(stage->lights[index].on_screen))
        plan_light(planner, plan, &stage->lights[index]);
}

static bool join_lists(const Planner *planner, ShadowPlan *plan)
{
    uint32_t light_count = planner->stage->pose->light_count;
    size_t size = 0;
    for (uint32_t i = 0; i <= light_count; i++)
        size += planner->lights[i].shadows.size;
    plan->shadows = ARENA_RAW(planner->stage->arena, Shadow, size / sizeof(Shadow));
    for (uint32_t i = 0; plan->shadows && i <= light_count; i++) {
        const Buffer *list = &planner->lights[i].shadows;
        plan->light_starts[i] = plan->shadow_count;
        const Shadow *shadows = list->data;
        for (size_t n = 0; n < list->size / sizeof *shadows; n++) {
            plan->shadows[plan->shadow_count++] = shadows[n];
            plan->has_modulated |= kind_modulates(shadows[n].kind);
        }
    }
    return plan->shadows != NULL;
}

bool plan_shadows(const ShadowStage *stage, ShadowPlan *plan)
{
    Arena *arena = stage->arena;
    size_t job_count = stage->pose->light_count + 1;
    Planner planner = {stage, .lights = ARENA_NEW(arena, LightPlan, job_count)};
    *plan = (ShadowPlan){.light_starts = ARENA_RAW(arena, uint32_t, job_count)};
    ClassSet grouped = 0;
    bool ok = planner.lights && plan->light_starts &&
              classify_casters(arena, stage->pose, &planner.classes) &&
              sort_casters_by_light(&planner, &grouped) &&
              find_groups(arena, stage->pose, &planner.classes, grouped, &planner.groups) &&
              parallel_for(arena->context, job_count, plan_one, &planner) && join_lists(&planner, plan);
    for (size_t i = 0; planner.lights && i < job_count; i++)
        buffer_free(&planner.lights[i].shadows);
    return ok;
}
