#include "shading/sky_light.h"

vfloat3 lobes_under_sky(const EyeSky *sky, const Batch *batch, int vector)
{
    const Surface *s = &batch->surfaces[vector];
    vfloat3 sum = {0};
    vmask coated = has_trait(s, TRAIT_COAT), cloth = has_trait(s, TRAIT_SHEEN);
    if (v_any(coated)) {
        const Coat *coat = &batch->coats[vector];
        vfloat roughness = v_select(coated, coat->roughness, 0.0f);
        vfloat3 mirrored = sky_radiance(sky, lobe_direction(coat->normal, s->view, roughness), roughness);
        sum = v3_select(coated, v3_scale(mirrored, coat->weight), sum);
    }
    if (v_any(cloth)) { /* its lobe is so wide that the irradiance stands for what it gathers */
        const Sheen *sheen = &batch->sheens[vector];
        sum = v3_select(
            cloth, v3_step(sum, v3_mul(sheen->color, sky_irradiance(sky, s->normal)), sheen->albedo), sum);
    }
    return sum;
}
