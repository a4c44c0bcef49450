#include "shading/sky_light.h"

/* What the surfaces of some vectors mirror. */
static void reflect_image(const EyeSky *sky, const Batch *batch, const int *vectors, int count,
                          vfloat3 *radiance)
{
    vfloat3 directions[BATCH_VECTORS];
    vfloat roughness[BATCH_VECTORS];
    for (int i = 0; i < count; i++) {
        const Surface *s = &batch->surfaces[vectors[i]];
        directions[i] = lobe_direction(s->normal, s->view, s->material->roughness);
        roughness[i] = s->material->roughness;
    }
    if (count > 0)
        map_radiance(sky, count, directions, roughness, radiance);
}

/* The diffuse layer gets what the specular one does not reflect. `occluded` is a constant. */
LANE_FUNCTION SkyLight sky_light(const EyeSky *sky, const Batch *batch, int v, bool occluded, Openness open,
                                 Float3 fill, vfloat3 radiance)
{
    const Surface *s = &batch->surfaces[v];
    vfloat3 albedo = specular_albedo(s->material->f0, s->material->f90, v3_dot(s->normal, s->view),
                                     s->material->roughness);
    vfloat3 irradiance = v3_scale(sky_irradiance(sky, open.normal), open.diffuse * s->material->occlusion);
    if (occluded)
        irradiance = v3_step(irradiance, v3_splat(fill), 1.0f - open.visibility);
    vfloat3 color = v3_fma(v3_scale(albedo, -1.0f), s->diffuse_color, s->diffuse_color);
    vfloat3 mirrored = v3_mul(albedo, radiance);
    if (batch->has_lobes)
        mirrored = v3_add(mirrored, lobes_under_sky(sky, batch, v));
    SkyLight light = {v3_mul(color, irradiance),
                      v3_scale(mirrored, open.visibility * s->material->occlusion)};
    TRACE(batch, v, has_trait(s, TRAIT_LIT), TERM_SKY_VISIBILITY, open.visibility);
    TRACE(batch, v, has_trait(s, TRAIT_LIT), TERM_SKY_NORMAL, open.normal);
    TRACE(batch, v, has_trait(s, TRAIT_LIT), TERM_SKY_IRRADIANCE, irradiance);
    TRACE(batch, v, has_trait(s, TRAIT_LIT), TERM_SKY_DIFFUSE, light.diffuse);
    TRACE(batch, v, has_trait(s, TRAIT_LIT), TERM_SKY_SPECULAR, light.specular);
    TRACE(batch, v, has_trait(s, TRAIT_LIT), TERM_SKY_LUMINANCE, luminance(light.diffuse));
    return light;
}

void find_sky_light(const EyeSky *sky, const Occlusion *occlusion, Float3 fill, const Batch *batch,
                    SkyLight *lights)
{
    int vectors[BATCH_VECTORS], count = 0;
    for (int v = 0; v < batch->vector_count; v++)
        if (v_any(has_trait(&batch->surfaces[v], TRAIT_LIT)))
            vectors[count++] = v;
    Openness open[BATCH_VECTORS];
    if (occlusion)
        look_up_occlusion(occlusion, batch, open);
    vfloat3 radiance[BATCH_VECTORS];
    bool has_image = sky->map != NULL;
    if (has_image)
        reflect_image(sky, batch, vectors, count, radiance);
    for (int i = 0; i < count; i++) {
        int v = vectors[i];
        const Surface *s = &batch->surfaces[v];
        vfloat3 mirrored =
            has_image ? radiance[i] : sky_reflection(sky, s->normal, s->view, s->material->roughness);
        lights[v] = occlusion ? sky_light(sky, batch, v, true, open[v], fill, mirrored)
                              : sky_light(sky, batch, v, false, wide_open(s), fill, mirrored);
    }
}
