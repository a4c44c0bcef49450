/* Reading a SkyMap. Lanes may hold anything, NaN included: every address is clamped. */
#include "shading/brdf.h"
#include "shading/packed_color.h"
#include "shading/sky.h"

/* Where a vector of directions falls in one level. */
typedef struct Footprint {
    vint above, below; /* offsets of two texels each */
    vfloat across, down;
} Footprint;

/* u and v are in [0, 1]. */
LANE_FUNCTION Footprint footprint_in(const SkyMap *map, vint level, vfloat u, vfloat v)
{
    vint width = vi_lookup16(map->widths, level);
    vfloat x = v_fma(u, v_to_float(width), 0.5f),
           y = v_fma(v, v_to_float(vi_lookup16(map->heights, level)), 0.5f);
    vuint pitch = (vuint)(width + 2) * 8;
    vuint at = (vuint)vi_lookup16(map->starts, level) + (vuint)v_to_int(y) * pitch + (vuint)v_to_int(x) * 8;
    return (Footprint){(vint)at, (vint)(at + pitch), x - v_floor(x), y - v_floor(y)};
}

/* A sky is mostly magnified, so the lanes often lie between the same four texels. */
LANE_FUNCTION vfloat3 bilinear(const SkyMap *map, const Footprint *f)
{
    vint above[4], below[4];
    if (v_all(vi_equal(f->above, f->above[0]))) {
        const int32_t *top = (const void *)(map->texels + (uint32_t)f->above[0]);
        const int32_t *bottom = (const void *)(map->texels + (uint32_t)f->below[0]);
        UNROLLED
        for (int n = 0; n < 4; n++) {
            above[n] = vi_splat(top[n]);
            below[n] = vi_splat(bottom[n]);
        }
    } else {
        vi_gather4(map->texels, f->above, above);
        vi_gather4(map->texels, f->below, below);
    }
    return v3_mix(v3_mix(unpack_color(above), unpack_color(above + 2), f->across),
                  v3_mix(unpack_color(below), unpack_color(below + 2), f->across), f->down);
}

/* In short loops, so that the long chains of several vectors overlap. */
void map_radiance(const EyeSky *sky, int count, const vfloat3 *directions, const vfloat *roughness,
                  vfloat3 *radiance)
{
    vfloat u[BATCH_VECTORS], v[BATCH_VECTORS], beyond[BATCH_VECTORS];
    Footprint sharper[BATCH_VECTORS], rougher[BATCH_VECTORS];
    for (int i = 0; i < count; i++) {
        vfloat3 d = v3_transform_vector(&sky->to_map, directions[i]);
        u[i] = v_saturate(v_atan2_turns(d.z, d.x) + 0.5f);
        v[i] = v_saturate(2.0f * v_atan2_turns(v_sqrt(v_fma(d.x, d.x, d.z * d.z)), d.y));
    }
    for (int i = 0; i < count; i++) {
        vfloat level =
            v_saturate((roughness[i] - MIN_ROUGHNESS) * (1 / (1 - MIN_ROUGHNESS))) * (float)(SKY_LEVELS - 1);
        beyond[i] = level - v_floor(level);
        sharper[i] = footprint_in(sky->map, v_to_int(level), u[i], v[i]);
        if (v_any(v_greater(beyond[i], 0.0f)))
            rougher[i] = footprint_in(sky->map, vi_min(v_to_int(level) + 1, SKY_LEVELS - 1), u[i], v[i]);
    }
    for (int i = 0; i < count; i++) {
        vfloat3 color = bilinear(sky->map, &sharper[i]);
        if (v_any(v_greater(beyond[i], 0.0f)))
            color = v3_mix(color, bilinear(sky->map, &rougher[i]), beyond[i]);
        radiance[i] = v3_scale(color, sky->intensity);
    }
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
