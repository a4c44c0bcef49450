#include "shadows/plan.h"

#include "shadows/fit.h"

enum { FILTER_MARGIN = 4 };

typedef struct Casters {
    uint32_t *indices;
    uint32_t count;
} Casters;

/* A floor under everything else shadows nothing from a light above it. */
static bool is_ground(const Pose *pose, const Instance *instance)
{
    return instance->bounds.high.y <= pose->bounds.low.y;
}

static bool shines_down_on_ground(const Pose *pose, const Light *light)
{
    return light->type == LIGHT_DIRECTIONAL ? light->direction.y < 0 : light->position.y > pose->bounds.low.y;
}

static bool list_casters(Arena *arena, const Pose *pose, bool with_ground, Casters *casters)
{
    *casters = (Casters){ARENA_RAW(arena, uint32_t, pose->instance_count), 0};
    for (uint32_t i = 0; casters->indices && i < pose->instance_count; i++) {
        const Instance *instance = &pose->instances[i];
        if (pose->objects[instance->object].cast_shadows && instance->material->alpha_mode != ALPHA_BLEND &&
            (with_ground || !is_ground(pose, instance)))
            casters->indices[casters->count++] = i;
    }
    return casters->indices != NULL;
}

static MapViews whole_scene_views(const Pose *pose, const Light *light, Casters casters)
{
    MapSize size = {light->shadow_resolution, FILTER_MARGIN};
    if (light->type != LIGHT_DIRECTIONAL)
        return fit_local_light(light, pose->bounds, size);
    Affine axes = sun_axes(light);
    if (light->cascades == 1) {
        Box scene = box_along_axes(&axes, pose->instances, NULL, pose->instance_count);
        return (MapViews){.layout = LAYOUT_CASCADES, .count = 1, .views = {fit_box(&axes, scene, size)}};
    }
    Box box = box_along_axes(&axes, pose->instances, casters.indices, casters.count);
    return fit_cascades(pose, &axes, box, light->cascades, size);
}

static bool add_maps(Arena *arena, const Pose *pose, const View *camera, const MapViews *views,
                     Casters casters, Shadow *shadow, Buffer *unfilled)
{
    shadow->layout = views->layout;
    shadow->map_count = views->count;
    shadow->maps = ARENA_NEW(arena, PlacedMap, (size_t)views->count);
    Affine turn = camera->to_world;
    turn.origin = vec3_sub(turn.origin, views->views[0].to_world.origin);
    shadow->from_light = to_matrix(turn);
    turn.origin = (Vec3){0, 0, 0};
    for (int i = 0; shadow->maps && i < views->count; i++) {
        ShadowMap *map =
            shadow_map_create(arena, &views->views[i], pose->instances, casters.indices, casters.count);
        if (!map || !buffer_append(unfilled, &(Bins *){&map->bins}, sizeof(Bins *)))
            return false;
        map->bins.reach = shadow->light->type == LIGHT_DIRECTIONAL ? 0 : shadow->light->radius;
        Affine to_map = view_to_eye(&views->views[i], camera->to_world.origin);
        shadow->maps[i] = (PlacedMap){map, to_matrix(affine_compose(&to_map, &turn)), (float)views->ends[i]};
    }
    return shadow->maps != NULL;
}

bool plan_shadows(Arena *arena, const Pose *pose, const View *camera, const EyeLight *lights,
                  ShadowPlan *plan, Buffer *unfilled)
{
    *plan = (ShadowPlan){.shadows = ARENA_NEW(arena, Shadow, pose->light_count),
                         .light_starts = ARENA_NEW(arena, uint32_t, pose->light_count + 1)};
    Casters all, above_ground;
    if (!plan->shadows || !plan->light_starts || !list_casters(arena, pose, true, &all) ||
        !list_casters(arena, pose, false, &above_ground))
        return false;
    for (uint32_t i = 0; i < pose->light_count; i++) {
        const Light *light = &pose->lights[i];
        Casters casters = shines_down_on_ground(pose, light) ? above_ground : all;
        if (light->cast_shadows && light->shadow_amount > 0 && casters.count &&
            !rect_is_empty(lights[i].on_screen)) {
            Shadow *shadow = &plan->shadows[plan->shadow_count++];
            *shadow = (Shadow){.light = light, .filter = pose->shadows.filter, .alpha = light->shadow_amount};
            MapViews views = whole_scene_views(pose, light, casters);
            if (!add_maps(arena, pose, camera, &views, casters, shadow, unfilled))
                return false;
        }
        plan->light_starts[i + 1] = plan->shadow_count;
    }
    return true;
}

bool report_shadows(Arena *arena, const ShadowPlan *plan, ombra_frame_report *report)
{
    static const char *const kinds[] = {"spot", "cascade", "cube"};
    ombra_shadow_info *infos = ARENA_NEW(arena, ombra_shadow_info, plan->shadow_count);
    for (uint32_t i = 0; infos && i < plan->shadow_count; i++) {
        const Shadow *shadow = &plan->shadows[i];
        infos[i] = (ombra_shadow_info){.light = shadow->light->name,
                                       .kind = kinds[shadow->layout],
                                       .resolution = shadow->light->shadow_resolution,
                                       .requested_resolution = shadow->light->shadow_resolution,
                                       .fade = 1,
                                       .time_fade = 1,
                                       .alpha = shadow->alpha};
        for (int map = 0; map < shadow->map_count; map++)
            infos[i].pages_drawn += shadow->maps[map].map->pages_drawn;
    }
    report->shadows = infos;
    report->shadow_count = plan->shadow_count;
    return infos != NULL;
}
