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
    vfloat n_l[BATCH_VECTORS];
    vmask reached[BATCH_VECTORS];
} Lighting;

/* What is the same for every light. */
typedef struct Facing {
    vfloat n_v;
    Microfacets microfacets;
} Facing;

static bool find_arrivals(const EyeLight *light, const Batch *batch, const vmask *lit, Lighting *lighting)
{
    EyeLight copy = *light; /* which the compiler knows that the loop does not change */
    unsigned any = 0;
    for (int v = 0, count = batch->vector_count; v < count; v++) {
        const Surface *s = &batch->surfaces[v];
        Arrival arrival = lighting->arrivals[v] = arrival_at(&copy, s->position);
        vfloat n_l = lighting->n_l[v] = v3_dot(s->normal, arrival.to_light);
        TRACE_OF(light, batch, v, lit[v], TERM_ATTENUATION, arrival.strength);
        TRACE_OF(light, batch, v, lit[v], TERM_N_DOT_L, n_l);
        any |= v_bits(lighting->reached[v] = lit[v] & v_greater(arrival.strength * n_l, 0.0f));
    }
    return batch->has_lobes ? reach_lobes(batch, lighting->arrivals, lighting->reached) : any != 0;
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
        lighting->arrivals[v].strength *= passed[v];
    }
}

static void reflect_light(const Frame *frame, const EyeLight *light, const Lighting *lighting,
                          const Facing *facing, Batch *batch)
{
    /* As accumulate() does, with what is the same for every point multiplied out first. */
    vfloat3 color = v3_scale(v3_splat(light->color), PER_PI),
            pre_exposed = v3_scale(color, frame->pre_exposure);
    vfloat3 to_luminance = v3_mul(color, v3_splat(REC_709));
    for (int v = 0, count = batch->vector_count; v < count; v++) {
        vmask reached = lighting->reached[v];
        if (!v_any(reached))
            continue;
        const Surface *s = &batch->surfaces[v];
        Angles angles = {lighting->n_l[v], facing[v].n_v,
                         half_length2(s->view, lighting->arrivals[v].to_light)};
        Reflectance r =
            reflectance(s, angles, facing[v].microfacets, lighting->arrivals[v].strength * angles.n_l);
        TRACE_OF(light, batch, v, reached, TERM_ILLUMINANCE,
                 v3_scale(v3_splat(light->color), lighting->arrivals[v].strength * angles.n_l));
        TRACE_OF(light, batch, v, reached, TERM_LIGHT_DIFFUSE,
                 v3_mul(color, v3_scale(s->diffuse_color, r.diffuse)));
        TRACE_OF(light, batch, v, reached, TERM_LIGHT_SPECULAR, v3_mul(color, r.specular));
        SceneColor *scene = &batch->scene[v];
        vfloat3 both = v3_step(r.specular, s->diffuse_color, r.diffuse);
        vfloat diffuse_luminance =
            v_fma(v3_dot(s->diffuse_color, to_luminance), r.diffuse, scene->diffuse_luminance);
        scene->color = v3_select(reached, v3_fma(both, pre_exposed, scene->color), scene->color);
        scene->diffuse_luminance = v_select(reached, diffuse_luminance, scene->diffuse_luminance);
    }
}

static void find_facing(const Batch *batch, Facing *facing)
{
    for (int v = 0; v < batch->vector_count; v++) {
        const Surface *s = &batch->surfaces[v];
        vfloat n_v = v3_dot(s->normal, s->view);
        facing[v] = (Facing){n_v, microfacets_of(n_v, s->material->roughness)};
    }
}

void add_direct_light(const Frame *frame, Tile *tile, Batch *batch)
{
    vmask lit[BATCH_VECTORS];
    for (int v = 0; v < batch->vector_count; v++)
        lit[v] = has_trait(&batch->surfaces[v], TRAIT_LIT);
    Facing facing[BATCH_VECTORS];
    bool first = true;
    for (int i = 0; i < tile->light_count; i++) {
        const EyeLight *light = &frame->lights[tile->lights[i]];
        Lighting lighting;
        if (!light_reaches_box(light, batch->low, batch->high) ||
            !find_arrivals(light, batch, lit, &lighting))
            continue;
        apply_shadows(frame, tile, batch, tile->lights[i], &lighting);
        if (batch->has_lobes)
            light_lobes(frame, light, lighting.arrivals, lighting.reached, batch);
        if (first)
            find_facing(batch, facing);
        first = false;
        reflect_light(frame, light, &lighting, facing, batch);
    }
}
