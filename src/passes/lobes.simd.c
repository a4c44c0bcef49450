/* Clearcoat, sheen and transmission under the lights. */
#include "passes/lobes.h"

#include "shading/glass.h"
#include "shading/sheen.h"
#include "shading/trace.h"

bool reach_lobes(const EyeLight *light, const Batch *batch, vmask *reached)
{
    bool any = false;
    for (int v = 0; v < batch->vector_count; v++) {
        const Surface *s = &batch->surfaces[v];
        if (v_any(has_trait(s, TRAIT_COAT | TRAIT_GLASS))) {
            Arrival arrival = arrival_at(light, s->position);
            vmask coated = has_trait(s, TRAIT_COAT);
            if (v_any(coated))
                coated &= v_greater(v3_dot(batch->coats[v].normal, arrival.to_light), 0.0f);
            reached[v] |= (coated | has_trait(s, TRAIT_GLASS)) & v_greater(arrival.strength, 0.0f);
        }
        any |= v_any(reached[v]);
    }
    return any;
}

/* A thin wall transmits what it would reflect of the light's mirror image. This is pi times that, times n.l.
 */
LANE_FUNCTION vfloat transmitted_lobe(const Surface *s, const Glass *glass, vfloat3 to_light, vfloat n_l)
{
    Angles a = angles_of(s->normal, s->view, v3_step(to_light, s->normal, -2.0f * n_l));
    vfloat roughness = v_max(v_sqrt(v_min(glass->blur * (1 / BLUR_OF_GLASS), 1.0f)), MIN_ROUGHNESS);
    return (1.0f - v_mix(s->material->dielectric_f0, s->material->dielectric_f90, fresnel_weight(a))) *
           specular_lobe(a, roughness) * a.n_l;
}

void light_lobes(const Frame *frame, const EyeLight *light, const vfloat *passed, vmask *reached,
                 Batch *batch)
{
    for (int v = 0; v < batch->vector_count; v++) {
        const Surface *s = &batch->surfaces[v];
        vmask any_lobe = reached[v] & has_trait(s, TRAIT_COAT | TRAIT_SHEEN | TRAIT_GLASS);
        if (!v_any(any_lobe))
            continue;
        Arrival arrival = arrival_at(light, s->position);
        vfloat strength = passed ? arrival.strength * passed[v] : arrival.strength;
        vfloat3 to_light = direction_to_light(arrival), sum = {0};
        Angles base = angles_of(s->normal, s->view, to_light);
        vmask in_front = v_greater(base.n_l, 0.0f), lanes;
        if (v_any(lanes = any_lobe & has_trait(s, TRAIT_COAT))) {
            const Coat *coat = &batch->coats[v];
            Angles a = angles_of(coat->normal, s->view, to_light);
            sum = v3_grey(v_select(lanes & v_greater(a.n_l, 0.0f),
                                   coat->weight * specular_lobe(a, coat->roughness) * a.n_l, 0.0f));
        }
        if (v_any(lanes = any_lobe & has_trait(s, TRAIT_SHEEN) & in_front)) {
            const Sheen *sheen = &batch->sheens[v];
            sum = v3_select(lanes, v3_step(sum, sheen->color, sheen_lobe(base, sheen->roughness) * base.n_l),
                            sum);
        }
        if (v_any(lanes = any_lobe & has_trait(s, TRAIT_GLASS) & v_not(in_front))) {
            const Glass *glass = &batch->glass[v];
            sum = v3_select(lanes, v3_step(sum, glass->tint, transmitted_lobe(s, glass, to_light, base.n_l)),
                            sum);
        }
        vfloat3 illuminance = v3_scale(v3_splat(light->color), strength * (float)(1 / PI));
        TRACE_OF(light, batch, v, any_lobe, TERM_LIGHT_LOBES, v3_mul(sum, illuminance));
        accumulate(batch, v, any_lobe, (vfloat3){0}, v3_mul(sum, illuminance), frame->pre_exposure);
        reached[v] &= in_front;
    }
}
