#include "shading/translucency.h"

#include "shading/glass.h"
#include "simd/functions.h"

/* Beer's law: attenuation_color^(distance / attenuation_distance). */
LANE_FUNCTION vfloat3 attenuation(const Material *material, vfloat distance)
{
    if (material->attenuation_distance <= 0)
        return v3_grey(v_splat(1.0f));
    vfloat times = v_min(distance / material->attenuation_distance, 1e30f);
    vfloat3 color = v3_min(v3_splat(material->attenuation_color), v3_grey(v_splat(1.0f)));
    color = v3_max(color, v3_grey(v_splat(1e-30f)));
    vfloat3 passed = {v_pow(color.x, times), v_pow(color.y, times), v_pow(color.z, times)};
    return v3_max(passed, v3_grey(v_splat(1e-12f))); /* keeps denormals out */
}

void read_volume(Hits *hits, Volume volumes[BATCH_VECTORS])
{
    const Material *material = hits->instance->material;
    Texel room[2][BATCH_VECTORS];
    Texels transmission = read_map(hits, MAP_TRANSMISSION, room[0]),
           thickness = read_map(hits, MAP_THICKNESS, room[1]);
    float greatest = greatest_thickness(hits->instance);
    for (int i = 0; i < hits->count; i++) {
        volumes[i].transmission = material->transmission * texel_at(transmission, i)->rgb.x;
        volumes[i].thickness = greatest * texel_at(thickness, i)->rgb.y;
        volumes[i].passed =
            i == 0 || thickness.step ? attenuation(material, volumes[i].thickness) : volumes[0].passed;
    }
}

/* Shadows have no colour, so glass counts by its luminance. A ray crosses two faces of a solid, and each
 * takes the square root of that. */
void read_light_stopped(Hits *hits, vfloat stopped[BATCH_VECTORS])
{
    const Material *material = hits->instance->material;
    Texel base[BATCH_VECTORS], room[BATCH_VECTORS];
    read_base_color(hits, base);
    for (int i = 0; i < hits->count; i++)
        stopped[i] = material->alpha_mode == ALPHA_BLEND ? v_saturate(base[i].alpha) : v_splat(1.0f);
    if (!material_is_glass(material))
        return;
    Volume volumes[BATCH_VECTORS];
    read_volume(hits, volumes);
    Texels metal = read_map(hits, MAP_METALLIC_ROUGHNESS, room);
    float head_on = (material->ior - 1) / (material->ior + 1),
          unreflected = 1 - material->specular * head_on * head_on;
    for (int i = 0; i < hits->count; i++) {
        vfloat tint = v_saturate(luminance(v3_mul(base[i].rgb, volumes[i].passed)));
        vfloat passed =
            volumes[i].transmission * (1.0f - material->metallic * texel_at(metal, i)->rgb.z) * unreflected;
        stopped[i] *= v_saturate(1.0f - passed * (material->thickness > 0 ? v_sqrt(tint) : tint));
    }
}
