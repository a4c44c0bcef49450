#include "shading/sky.h"

EyeSky eye_sky_of(const Sky *sky, const SkyMap *map, const View *camera)
{
    if (!sky->present)
        return (EyeSky){0};
    double cosine = cos_degrees(sky->rotation), sine = sin_degrees(sky->rotation);
    Affine turn_back = {{cosine, 0, sine}, {0, 1, 0}, {-sine, 0, cosine}, {0, 0, 0}};
    Vec3 zenith = to_vec3(sky->zenith), ground = to_vec3(sky->ground);
    return (EyeSky){.horizon = to_float3(vec3_scale(vec3_add(zenith, ground), sky->intensity / 2)),
                    .rise = to_float3(vec3_scale(vec3_sub(zenith, ground), sky->intensity / 2)),
                    .up = to_float3(affine_transposed_vector(&camera->to_world, (Vec3){0, 1, 0})),
                    .map = map,
                    .to_map = to_matrix(affine_compose(&turn_back, &camera->to_world)),
                    .intensity = sky->intensity};
}

Float3 illuminance_from_above(const EyeSky *sky)
{
    Vec3 sum = vec3_step(to_vec3(sky->horizon), to_vec3(sky->rise), 2.0 / 3);
    if (sky->map) {
        const SkyIrradiance *e = &sky->map->irradiance;
        sum = vec3_step(vec3_add(to_vec3(e->harmonics[0]), to_vec3(e->harmonics[2])),
                        to_vec3(e->harmonics[8]), 2);
        sum = vec3_step(vec3_max(sum, (Vec3){0, 0, 0}), to_vec3(e->sun), real_max(e->to_sun.y, 0));
        sum = vec3_scale(sum, sky->intensity);
    }
    return to_float3(vec3_scale(sum, PI));
}
