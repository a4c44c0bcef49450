#include "shadows/report.h"

#include "shading/shadow_fade.h"

static ombra_shadow_info describe(const Pose *pose, const Shadow *shadow)
{
    static const char *const layouts[] = {
        [LAYOUT_SINGLE] = "spot", [LAYOUT_CASCADES] = "cascade", [LAYOUT_CUBE] = "cube"};
    static const char *const kinds[KIND_COUNT] = {[KIND_PER_OBJECT] = "per_object",
                                                  [KIND_INSET] = "inset",
                                                  [KIND_TRANSLUCENT] = "translucent",
                                                  [KIND_MODULATED] = "modulated",
                                                  [KIND_LIGHT_ENVIRONMENT] = "light_environment"};
    const Light *light = shadow->light->source;
    ombra_shadow_info info = {.light = light->name,
                              .kind = layouts[shadow->layout],
                              .resolution = light->shadow_resolution,
                              .requested_resolution = light->shadow_resolution,
                              .fade = 1,
                              .time_fade = shadow->time_fade,
                              .alpha = shadow->alpha};
    const Group *group = shadow->group;
    if (group) {
        info.caster = pose->objects[group->leader].name;
        info.kind = kinds[shadow->kind];
        info.resolution =
            shadow->casters.count && shadow_strength(shadow) > FAINTEST_SHADOW ? group->resolution : 0;
        info.requested_resolution = group->requested_resolution;
        info.fade = group->fade;
    }
    for (int i = 0; i < shadow->map_count; i++)
        info.pages_drawn += shadow->maps[i].map->pages_drawn;
    return info;
}

bool report_shadows(Arena *arena, const Pose *pose, const ShadowPlan *plan, ombra_frame_report *report)
{
    ombra_shadow_info *infos = ARENA_RAW(arena, ombra_shadow_info, plan->shadow_count);
    for (uint32_t i = 0; infos && i < plan->shadow_count; i++)
        infos[i] = describe(pose, &plan->shadows[i]);
    report->shadows = infos;
    report->shadow_count = plan->shadow_count;
    return infos != NULL;
}
