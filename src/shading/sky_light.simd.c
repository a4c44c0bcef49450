#include "shading/sky_light.h"

/* The sky as the lit vectors of a batch see it. */
typedef struct SeenSky {
    int count, vectors[BATCH_VECTORS];
    Openness open[BATCH_VECTORS];                               /* under occlusion */
    vfloat3 irradiance[BATCH_VECTORS], radiance[BATCH_VECTORS]; /* of an image */
} SeenSky;

static void look_up_image(const EyeSky *sky, const Batch *batch, bool occluded, SeenSky *seen)
{
    vfloat3 directions[BATCH_VECTORS];
    vfloat roughness[BATCH_VECTORS];
    for (int i = 0; i < seen->count; i++) {
        int v = seen->vectors[i];
        const Surface *s = &batch->surfaces[v];
        directions[i] = lobe_direction(s->normal, s->view, s->material->roughness);
        roughness[i] = s->material->roughness;
        map_irradiance(sky, occluded ? &seen->open[v].normal : &s->normal, &seen->irradiance[i]);
    }
    if (seen->count > 0)
        map_radiance(sky, seen->count, directions, roughness, seen->radiance);
}

/* The diffuse layer gets what the specular one does not reflect. Vectors that share their material's terms
 * share all that follows from those alone. `occluded` and `tinted` are constants. */
LANE_FUNCTION void weigh_sky(EyeSky sky, Float3 fill, const Batch *batch, const SeenSky *seen, bool occluded,
                             bool tinted, SkyLight *lights)
{
    for (int i = 0, count = seen->count; i < count;) {
        const MaterialTerms *shared = batch->surfaces[seen->vectors[i]].material, m = *shared;
        do {
            int v = seen->vectors[i];
            const Surface *s = &batch->surfaces[v];
            Openness open = occluded ? seen->open[v] : wide_open(s);
            vfloat3 albedo = specular_albedo(f0_of(&m, tinted), f90_of(&m, tinted), s->n_v, m.roughness);
            vfloat3 gradient = gradient_reflection(&sky, s->normal, s->view, s->n_v, m.roughness);
            vfloat3 radiance = sky.map ? seen->radiance[i] : gradient;
            vfloat3 irradiance = sky.map ? seen->irradiance[i] : gradient_irradiance(&sky, open.normal);
            irradiance = v3_scale(irradiance, open.diffuse * m.occlusion);
            if (occluded)
                irradiance = v3_step(irradiance, v3_splat(fill), 1.0f - open.visibility);
            vfloat3 color = v3_fma(v3_scale(albedo, -1.0f), s->diffuse_color, s->diffuse_color);
            lights[v] = (SkyLight){v3_mul(color, irradiance),
                                   v3_mul(v3_scale(albedo, open.visibility * m.occlusion), radiance)};
            TRACE(batch, v, batch->lit[v], TERM_SKY_VISIBILITY, open.visibility);
            TRACE(batch, v, batch->lit[v], TERM_SKY_NORMAL, open.normal);
            TRACE(batch, v, batch->lit[v], TERM_SKY_IRRADIANCE, irradiance);
        } while (++i < count && batch->surfaces[seen->vectors[i]].material == shared);
    }
}

void find_sky_light(const EyeSky *sky, const Occlusion *occlusion, Float3 fill, const Batch *batch,
                    SkyLight *lights)
{
    SeenSky seen;
    int count = 0;
    for (int v = 0, end = batch->vector_count; v < end; v++)
        if (v_any(batch->lit[v]))
            seen.vectors[count++] = v;
    seen.count = count;
    if (occlusion)
        look_up_occlusion(occlusion, batch, seen.open);
    if (sky->map)
        look_up_image(sky, batch, occlusion != NULL, &seen);
    if (occlusion)
        weigh_sky(*sky, fill, batch, &seen, true, true, lights);
    else if (batch->has_tints)
        weigh_sky(*sky, fill, batch, &seen, false, true, lights);
    else
        weigh_sky(*sky, fill, batch, &seen, false, false, lights);
    for (int i = 0; i < count && (batch->has_lobes || TRACING); i++) {
        int v = seen.vectors[i];
        vfloat share =
            (occlusion ? seen.open[v].visibility : v_splat(1.0f)) * batch->surfaces[v].material->occlusion;
        lights[v].specular = v3_step(lights[v].specular, lobes_under_sky(sky, batch, v), share);
        TRACE(batch, v, batch->lit[v], TERM_SKY_DIFFUSE, lights[v].diffuse);
        TRACE(batch, v, batch->lit[v], TERM_SKY_SPECULAR, lights[v].specular);
        TRACE(batch, v, batch->lit[v], TERM_SKY_LUMINANCE, luminance(lights[v].diffuse));
    }
}
