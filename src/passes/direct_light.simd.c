/* Directional, point and spot lights, with their shadows. */
#include "passes/lobes.h"
#include "passes/passes.h"
#include "shading/brdf.h"
#include "shading/falloff.h"
#include "shadows/masking.h"

static const float PER_PI = (float)(1 / PI);

void cull_lights(const Frame *frame, Tile *tile)
{
    tile->light_count = 0;
    for (uint32_t i = 0; i < frame->pose->light_count; i++)
        if (rects_overlap(frame->lights[i].on_screen, tile->rect))
            tile->lights[tile->light_count++] = (uint16_t)i;
}

/* One light at the points of a batch. */
typedef struct Lighting {
    Arrival arrivals[BATCH_VECTORS];
    vmask reached[BATCH_VECTORS];
} Lighting;

/* The sum over the lights so far, times pi. The diffuse part still lacks the surface's colour. */
typedef struct Reflected {
    vfloat3 diffuse, specular;
} Reflected;

static bool find_arrivals(const EyeLight *light, const Batch *batch, Lighting *lighting)
{
    bool any = false;
    for (int v = 0; v < batch->vector_count; v++) {
        const Surface *s = &batch->surfaces[v];
        lighting->reached[v] = has_trait(s, TRAIT_LIT);
        if (!v_any(lighting->reached[v]))
            continue;
        Arrival arrival = lighting->arrivals[v] = arrival_at(light, s->position);
        vfloat n_l = v3_dot(s->normal, arrival.to_light);
        TRACE_OF(light, batch, v, lighting->reached[v], TERM_ATTENUATION, arrival.strength);
        TRACE_OF(light, batch, v, lighting->reached[v], TERM_N_DOT_L, n_l);
        lighting->reached[v] &= v_greater(arrival.strength * n_l, 0.0f);
        any |= v_any(lighting->reached[v]);
    }
    return batch->has_lobes ? reach_lobes(batch, lighting->arrivals, lighting->reached) : any;
}

static void apply_shadows(const Frame *frame, Tile *tile, const Batch *batch, uint32_t light,
                          Lighting *lighting)
{
    ShadowSite site = shadow_site(frame, tile);
    vfloat passed[BATCH_VECTORS];
    if (!mask_light(&site, batch, light, lighting->reached, passed))
        return;
    for (int v = 0; v < batch->vector_count; v++) {
        TRACE_OF(&frame->lights[light], batch, v, lighting->reached[v], TERM_PASSED, passed[v]);
        lighting->reached[v] &= v_greater(passed[v], NO_LIGHT);
        if (v_any(lighting->reached[v]))
            lighting->arrivals[v].strength *= passed[v];
    }
}

static void reflect_light(const EyeLight *light, const Batch *batch, const Lighting *lighting,
                          Reflected *sums)
{
    for (int v = 0; v < batch->vector_count; v++) {
        vmask reached = lighting->reached[v];
        if (!v_any(reached))
            continue;
        const Surface *s = &batch->surfaces[v];
        Angles angles = angles_of(s->normal, s->view, lighting->arrivals[v].to_light);
        Reflectance r = reflectance(s, angles);
        vfloat3 illuminance = v3_scale(v3_splat(light->color), lighting->arrivals[v].strength * angles.n_l);
        TRACE_OF(light, batch, v, reached, TERM_ILLUMINANCE, illuminance);
        TRACE_OF(light, batch, v, reached, TERM_LIGHT_DIFFUSE,
                 v3_scale(v3_mul(illuminance, s->diffuse_color), r.diffuse * PER_PI));
        TRACE_OF(light, batch, v, reached, TERM_LIGHT_SPECULAR,
                 v3_scale(v3_mul(illuminance, r.specular), PER_PI));
        Reflected *sum = &sums[v];
        sum->diffuse = v3_select(reached, v3_step(sum->diffuse, illuminance, r.diffuse), sum->diffuse);
        sum->specular = v3_select(reached, v3_fma(illuminance, r.specular, sum->specular), sum->specular);
    }
}

void add_direct_light(const Frame *frame, Tile *tile, Batch *batch)
{
    Reflected sums[BATCH_VECTORS];
    for (int v = 0; v < batch->vector_count; v++)
        sums[v] = (Reflected){0};
    for (int i = 0; i < tile->light_count; i++) {
        const EyeLight *light = &frame->lights[tile->lights[i]];
        Lighting lighting;
        if (!light_reaches_box(light, batch->low, batch->high) || !find_arrivals(light, batch, &lighting))
            continue;
        apply_shadows(frame, tile, batch, tile->lights[i], &lighting);
        if (batch->has_lobes)
            light_lobes(frame, light, lighting.arrivals, lighting.reached, batch);
        reflect_light(light, batch, &lighting, sums);
    }
    for (int v = 0; v < batch->vector_count; v++) {
        const Surface *s = &batch->surfaces[v];
        if (v_any(has_trait(s, TRAIT_LIT)))
            accumulate(&batch->scene[v], has_trait(s, TRAIT_LIT),
                       v3_scale(v3_mul(sums[v].diffuse, s->diffuse_color), PER_PI),
                       v3_scale(sums[v].specular, PER_PI), frame->pre_exposure);
    }
}
