/* Reading a SkyMap. Lanes may hold anything, NaN included: every address is clamped. */
#include "shading/brdf.h"
#include "shading/packed_color.h"
#include "shading/sky.h"

/* u and v are in [0, 1]. One gather fetches two neighbours. */
LANE_FUNCTION vfloat3 bilinear(const SkyMap *map, vint level, vfloat u, vfloat v)
{
    vint width = vi_lookup16(map->widths, level);
    vfloat x = v_fma(u, v_to_float(width), 0.5f),
           y = v_fma(v, v_to_float(vi_lookup16(map->heights, level)), 0.5f);
    vuint pitch = (vuint)(width + 2) * 8;
    vuint at = (vuint)vi_lookup16(map->starts, level) + (vuint)v_to_int(y) * pitch + (vuint)v_to_int(x) * 8;
    vint above[4], below[4];
    vi_gather4(map->texels, (vint)at, above);
    vi_gather4(map->texels, (vint)(at + pitch), below);
    vfloat across = x - v_floor(x);
    return v3_mix(v3_mix(unpack_color(above), unpack_color(above + 2), across),
                  v3_mix(unpack_color(below), unpack_color(below + 2), across), y - v_floor(y));
}

void map_radiance(const EyeSky *sky, const vfloat3 *direction, vfloat roughness, vfloat3 *radiance)
{
    vfloat3 d = v3_transform_vector(&sky->to_map, *direction);
    vfloat u = v_saturate(v_atan2_turns(d.z, d.x) + 0.5f);
    vfloat v = v_saturate(2.0f * v_atan2_turns(v_sqrt(v_fma(d.x, d.x, d.z * d.z)), d.y));
    vfloat level =
        v_saturate((roughness - MIN_ROUGHNESS) * (1 / (1 - MIN_ROUGHNESS))) * (float)(SKY_LEVELS - 1);
    vfloat beyond = level - v_floor(level);
    vfloat3 color = bilinear(sky->map, v_to_int(level), u, v);
    if (v_any(v_greater(beyond, 0.0f)))
        color = v3_mix(color, bilinear(sky->map, vi_min(v_to_int(level) + 1, SKY_LEVELS - 1), u, v), beyond);
    *radiance = v3_scale(color, sky->intensity);
}

void map_irradiance(const EyeSky *sky, const vfloat3 *normal, vfloat3 *irradiance)
{
    const SkyIrradiance *e = &sky->map->irradiance;
    vfloat3 n = v3_transform_vector(&sky->to_map, *normal), sum = v3_splat(e->harmonics[0]);
    vfloat xx = n.x * n.x, zz = n.z * n.z;
    const vfloat basis[SKY_HARMONICS - 1] = {
        n.x, n.y, n.z, n.x * n.y, n.y * n.z, n.z * n.x, xx - zz, v_fma(n.y + n.y, n.y, -(xx + zz))};
    UNROLLED
    for (int k = 1; k < SKY_HARMONICS; k++)
        sum = v3_step(sum, v3_splat(e->harmonics[k]), basis[k - 1]);
    sum = v3_step(v3_max(sum, (vfloat3){0}), v3_splat(e->sun), v_max(v3_dot(n, v3_splat(e->to_sun)), 0.0f));
    *irradiance = v3_scale(sum, sky->intensity);
}
