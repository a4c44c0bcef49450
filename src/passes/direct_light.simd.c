/* Directional, point and spot lights, with their shadows. */
#include "passes/lobes.h"
#include "passes/passes.h"
#include "shading/brdf.h"
#include "shading/falloff.h"
#include "shadows/masking.h"

static const float PER_PI = (float)(1 / PI);

void cull_lights(const Frame *frame, Tile *tile)
{
    TileLights *lights = &tile->lights;
    int count = 0;
    for (uint32_t i = 0; i < frame->pose->light_count; i++) {
        const EyeLight *light = &frame->lights[i];
        if (!rects_overlap(light->on_screen, tile->rect))
            continue;
        lights->position[0][count] = light->position.x;
        lights->position[1][count] = light->position.y;
        lights->position[2][count] = light->position.z;
        lights->per_radius2[count] = light->per_radius2;
        lights->numbers[count++] = (uint16_t)i;
    }
    lights->count = count;
}

/* A bit for each light from `first` on whose sphere meets the batch's box. */
LANE_FUNCTION unsigned lights_in_range(const TileLights *lights, int first, const Batch *batch)
{
    return v_bits(in_range_of_box(v3_load(lights->position, first), v_load(lights->per_radius2 + first),
                                  batch->low, batch->high));
}

/* One light at the points of a batch. */
typedef struct Lighting {
    vfloat n_l[BATCH_VECTORS], half_length2[BATCH_VECTORS];
    vfloat share[BATCH_VECTORS];  /* the illuminance, per unit of the light's intensity */
    vfloat passed[BATCH_VECTORS]; /* by its shadows, if any fall here */
    vmask reached[BATCH_VECTORS];
} Lighting;

LANE_FUNCTION bool find_arrivals_of(const EyeLight *light, LightType type, const Batch *batch,
                                    Lighting *lighting)
{
    EyeLight copy = *light; /* which the compiler knows that the loop does not change */
    copy.type = type;
    vmask any = NO_LANE;
    for (int v = 0, count = batch->vector_count; v < count; v++) {
        const Surface *s = &batch->surfaces[v];
        Arrival arrival = arrival_at(&copy, s->position);
        vfloat n_l = lighting->n_l[v] = cosine_to_light(arrival, s->normal);
        lighting->half_length2[v] = half_length2(agreement_with_light(arrival, s->view));
        vfloat share = lighting->share[v] = arrival.strength * n_l;
        TRACE_OF(light, batch, v, batch->lit[v], TERM_ATTENUATION, arrival.strength);
        TRACE_OF(light, batch, v, batch->lit[v], TERM_N_DOT_L, n_l);
        any |= lighting->reached[v] = batch->lit[v] & v_greater(share, 0.0f);
    }
    return v_any(any);
}

/* With constants, so that each type of light gets its own code. */
static bool find_arrivals(const EyeLight *light, const Batch *batch, Lighting *lighting)
{
    bool any = light->type == LIGHT_DIRECTIONAL ? find_arrivals_of(light, LIGHT_DIRECTIONAL, batch, lighting)
               : light->type == LIGHT_POINT     ? find_arrivals_of(light, LIGHT_POINT, batch, lighting)
                                                : find_arrivals_of(light, LIGHT_SPOT, batch, lighting);
    return batch->has_lobes ? reach_lobes(light, batch, lighting->reached) : any;
}

static bool apply_shadows(const Frame *frame, Tile *tile, const Batch *batch, uint32_t light,
                          Lighting *lighting)
{
    if (!light_has_shadows(&frame->shadows, light))
        return false;
    ShadowSite site = shadow_site(frame, tile);
    vfloat *passed = lighting->passed;
    if (!mask_light(&site, batch, light, lighting->reached, passed))
        return false;
    for (int v = 0, count = batch->vector_count; v < count; v++) {
        TRACE_OF(&frame->lights[light], batch, v, lighting->reached[v], TERM_PASSED, passed[v]);
        lighting->reached[v] &= v_greater(passed[v], NO_LIGHT);
        lighting->share[v] *= passed[v];
    }
    return true;
}

/* Adds what accumulate() would, with all that is the same for every point multiplied out first. */
LANE_FUNCTION void reflect_light_of(const Frame *frame, const EyeLight *light, const Lighting *lighting,
                                    const ViewMasking *masking, Batch *batch, bool tinted)
{
    bool has_skin = batch->has_skin;
    vfloat3 color = v3_scale(v3_splat(light->color), PER_PI),
            pre_exposed = v3_scale(color, frame->pre_exposure);
    vfloat3 to_luminance = v3_mul(color, v3_splat(REC_709));
    for (int v = 0, count = batch->vector_count; v < count; v++) {
        vmask reached = lighting->reached[v];
        if (!v_any(reached))
            continue;
        const Surface *s = &batch->surfaces[v];
        Angles angles = {lighting->n_l[v], s->n_v, lighting->half_length2[v]};
        vfloat share = lighting->share[v];
        Reflectance r = reflectance(s->material, tinted, angles, masking[v], share);
        TRACE_OF(light, batch, v, reached, TERM_ILLUMINANCE, v3_scale(v3_splat(light->color), share));
        TRACE_OF(light, batch, v, reached, TERM_LIGHT_DIFFUSE,
                 v3_mul(color, v3_scale(s->diffuse_color, r.diffuse)));
        TRACE_OF(light, batch, v, reached, TERM_LIGHT_SPECULAR, v3_mul(color, r.specular));
        SceneColor *scene = &batch->scene[v];
        if (has_skin)
            v_store_where(&scene->diffuse_luminance, reached,
                          v_fma(v3_dot(s->diffuse_color, to_luminance), r.diffuse, scene->diffuse_luminance));
        v3_store_where(&scene->color, reached,
                       v3_fma(v3_step(r.specular, s->diffuse_color, r.diffuse), pre_exposed, scene->color));
    }
}

static void reflect_light(const Frame *frame, const EyeLight *light, const Lighting *lighting,
                          const ViewMasking *masking, Batch *batch)
{
    if (batch->has_tints)
        reflect_light_of(frame, light, lighting, masking, batch, true);
    else
        reflect_light_of(frame, light, lighting, masking, batch, false);
}

void add_direct_light(const Frame *frame, Tile *tile, Batch *batch)
{
    ViewMasking masking[BATCH_VECTORS];
    bool has_masking = false;
    unsigned in_range = 0;
    for (int i = 0; i < tile->lights.count; i++, in_range >>= 1) {
        if (i % LANES == 0)
            in_range = lights_in_range(&tile->lights, i, batch);
        uint32_t number = tile->lights.numbers[i];
        const EyeLight *light = &frame->lights[number];
        Lighting lighting;
        if (!(in_range & 1) || !cone_meets_box(light, batch->low, batch->high) ||
            !find_arrivals(light, batch, &lighting))
            continue;
        bool shadowed = apply_shadows(frame, tile, batch, number, &lighting);
        if (batch->has_lobes)
            light_lobes(frame, light, shadowed ? lighting.passed : NULL, lighting.reached, batch);
        for (int v = 0, count = has_masking ? 0 : batch->vector_count; v < count; v++)
            masking[v] = view_masking_of(batch->surfaces[v].n_v, batch->surfaces[v].material->alpha2);
        has_masking = true;
        reflect_light(frame, light, &lighting, masking, batch);
    }
}
