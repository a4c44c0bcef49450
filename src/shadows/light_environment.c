#include "shadows/light_environment.h"

#include "shading/falloff.h"
#include "shading/surface.h"

/* In degrees. A lower light would throw a long, thin shadow. */
static const double LOWEST_ELEVATION = 25;

/* Sums over the lights. */
typedef struct Gathered {
    Vec3 towards;       /* the directions to those that are stood for, each times its illuminance */
    double weight;      /* the sum of those illuminances */
    Vec3 all, replaced; /* on a surface that faces up, in each channel */
} Gathered;

static Gathered gather_lights(const ShadowStage *stage, Vec3 centre)
{
    Gathered sums = {.all = to_vec3(stage->sky_illuminance)};
    Float3 at = to_float3(view_to_eye(stage->camera, centre).origin);
    for (const EyeLight *light = stage->lights; light < stage->lights + stage->pose->light_count; light++) {
        if (!light_reaches_box(light, at, at))
            continue;
        Arrival arrival = arrival_at(light, v3_splat(at));
        vfloat3 unit = direction_to_light(arrival);
        Vec3 to_light = affine_vector(&stage->camera->to_world, (Vec3){unit.x[0], unit.y[0], unit.z[0]});
        Vec3 upward = vec3_scale(to_vec3(light->color), arrival.strength[0] * real_max(to_light.y, 0));
        const Light *source = light->source;
        double share =
            source->cast_shadows && source->mobility != MOBILITY_STATIONARY ? source->shadow_amount : 0;
        double weight = share * arrival.strength[0] * luminance(v3_splat(light->color))[0];
        sums = (Gathered){vec3_step(sums.towards, to_light, weight), sums.weight + weight,
                          vec3_add(sums.all, upward), vec3_step(sums.replaced, upward, share)};
    }
    return sums;
}

/* Lights that cancel out, or are straight below, leave no bearing: then it is straight up. */
static Vec3 above_the_horizon(Vec3 mean)
{
    Vec3 level = {mean.x, 0, mean.z};
    double run = vec3_length(level);
    if (run < 1e-5)
        return (Vec3){0, 1, 0};
    level.y = real_max(mean.y, run * tan_degrees(LOWEST_ELEVATION));
    return vec3_normalize(level);
}

static float share_left(double all, double replaced)
{
    return all > 0 ? (float)real_clamp(1 - replaced / all, 0, 1) : 1;
}

const EyeLight *light_environment(const ShadowStage *stage, Vec3 centre)
{
    Gathered sums = gather_lights(stage, centre);
    if (!(sums.weight > 0))
        return NULL;
    Light *light = ARENA_RAW(stage->arena, Light, 1);
    if (!light)
        return NULL;
    *light = (Light){
        .type = LIGHT_DIRECTIONAL,
        .direction = vec3_scale(above_the_horizon(vec3_scale(sums.towards, 1 / sums.weight)), -1),
        .shadow_amount = 1,
        .source_size = 2,
        .shadow_mode = SHADOW_MODULATE,
        .mod_shadow_color = {share_left(sums.all.x, sums.replaced.x), share_left(sums.all.y, sums.replaced.y),
                             share_left(sums.all.z, sums.replaced.z)}};
    EyeLight seen = eye_light_of(light, stage->camera);
    return arena_copy(stage->arena, &seen, sizeof seen);
}
