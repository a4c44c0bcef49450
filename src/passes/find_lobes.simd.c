/* Each lobe lies over those below it and passes on what it does not reflect: the coat, then the sheen, then
 * the base, of whose diffuse light glass transmits a share. What passes depends on the view alone, so it is
 * taken from the Surface once, and the other passes light that as they would any. */
#include "passes/part.h"
#include "shading/glass.h"
#include "shading/sheen.h"
#include "shading/translucency.h"

/* What the lobes share, for each hit. */
typedef struct Stack {
    vfloat3 view, normal;
    vfloat passed; /* by the lobes so far */
} Stack;

/* The lobes are nothing but vectors. */
LANE_FUNCTION void set_lanes(void *into, const void *from, size_t size, vmask lanes)
{
    UNROLLED
    for (size_t at = 0; at < size / sizeof(int32_t); at += LANES)
        vi_store((int32_t *)into + at,
                 vi_select(lanes, vi_load((const int32_t *)from + at), vi_load((int32_t *)into + at)));
}

static void find_coat(Part *part, Stack *stacks, Batch *batch)
{
    Hits *hits = &part->hits;
    const Material *m = hits->instance->material;
    vfloat3 normals[BATCH_VECTORS];
    ptrdiff_t step = read_front_normals(part, batch, MAP_CLEARCOAT_NORMAL, normals);
    Texel room[2][BATCH_VECTORS];
    Texels strength = read_map(hits, MAP_CLEARCOAT, room[0]),
           roughness = read_map(hits, MAP_CLEARCOAT_ROUGHNESS, room[1]);
    for (int i = 0; i < hits->count; i++) {
        Surface *s = &batch->surfaces[part->vector[i]];
        vfloat3 normal = v3_normalize(turn_over_backs(normals[i * step], batch->id[part->vector[i]]));
        vfloat fresnel = v_mix(0.04f, 1.0f, pow5(v_saturate(1.0f - v_abs(v3_dot(normal, stacks[i].view)))));
        Coat coat = {normal, m->clearcoat * texel_at(strength, i)->rgb.x * fresnel,
                     v_max(m->clearcoat_roughness * texel_at(roughness, i)->rgb.y, MIN_ROUGHNESS)};
        set_lanes(&batch->coats[part->vector[i]], &coat, sizeof coat, part->lanes[i]);
        stacks[i].passed -= coat.weight;
        SET3_WHERE(part->lanes[i], s->material->emissive, v3_scale(s->material->emissive, stacks[i].passed));
    }
}

static void find_sheen(Part *part, Stack *stacks, Batch *batch)
{
    Hits *hits = &part->hits;
    const Material *m = hits->instance->material;
    Texel room[2][BATCH_VECTORS];
    Texels tint = read_map(hits, MAP_SHEEN_COLOR, room[0]),
           roughness = read_map(hits, MAP_SHEEN_ROUGHNESS, room[1]);
    for (int i = 0; i < hits->count; i++) {
        vfloat3 color = v3_mul(v3_splat(m->sheen_color), texel_at(tint, i)->rgb);
        Sheen sheen = {v3_scale(color, stacks[i].passed),
                       .roughness =
                           v_max(m->sheen_roughness * texel_at(roughness, i)->alpha, MIN_SHEEN_ROUGHNESS)};
        sheen.albedo = sheen_albedo(v_abs(v3_dot(stacks[i].normal, stacks[i].view)), sheen.roughness);
        set_lanes(&batch->sheens[part->vector[i]], &sheen, sizeof sheen, part->lanes[i]);
        stacks[i].passed *= 1.0f - v_min(v3_largest(color) * sheen.albedo, 1.0f);
    }
}

/* Snell's law, into a medium with `per_ior` = 1 / ior. */
LANE_FUNCTION vfloat3 refracted(vfloat3 view, vfloat3 normal, float per_ior)
{
    vfloat n_v = v3_dot(normal, view);
    vfloat cosine = v_sqrt(v_max(v_fma(v_fma(n_v, n_v, -1.0f), per_ior * per_ior, 1.0f), 0.0f));
    return v3_step(v3_scale(view, -per_ior), normal, v_fma(n_v, per_ior, -v_flip_sign(cosine, n_v)));
}

static void find_glass(Part *part, const Stack *stacks, Batch *batch)
{
    Hits *hits = &part->hits;
    const Material *m = hits->instance->material;
    Volume volumes[BATCH_VECTORS];
    vfloat stopped[BATCH_VECTORS];
    read_volume(hits, volumes);
    read_light_stopped(hits, stopped);
    for (int i = 0; i < hits->count; i++) {
        Surface *s = &batch->surfaces[part->vector[i]];
        vfloat3 color = m->subsurface.enabled ? v3_mul(s->diffuse_color, s->base_color) : s->diffuse_color;
        Glass glass = {
            .tint = v3_mul(v3_scale(color, volumes[i].transmission * stacks[i].passed), volumes[i].passed),
            .path =
                v3_scale(refracted(stacks[i].view, stacks[i].normal, per_ior_of(m)), volumes[i].thickness),
            .blur = s->material->roughness * s->material->roughness * blur_of_roughest(m),
            .stops = stopped[i]};
        set_lanes(&batch->glass[part->vector[i]], &glass, sizeof glass, part->lanes[i]);
        SET3_WHERE(part->lanes[i], s->diffuse_color,
                   v3_scale(s->diffuse_color, 1.0f - volumes[i].transmission));
    }
}

void find_lobes(Lens lens, Part *part, Batch *batch)
{
    int traits = lobes_of(part->hits.instance->material);
    Stack stacks[BATCH_VECTORS];
    for (int i = 0; i < part->hits.count; i++) {
        int v = part->vector[i];
        stacks[i] =
            (Stack){view_through(lens, batch->x[v], batch->y[v]), batch->surfaces[v].normal, v_splat(1.0f)};
    }
    if (traits & TRAIT_COAT)
        find_coat(part, stacks, batch);
    if (traits & TRAIT_SHEEN)
        find_sheen(part, stacks, batch);
    if (traits & TRAIT_GLASS)
        find_glass(part, stacks, batch);
    for (int i = 0; i < part->hits.count; i++) {
        Surface *s = &batch->surfaces[part->vector[i]];
        vfloat passed = v_select(part->lanes[i], stacks[i].passed, 1.0f);
        s->diffuse_color = v3_scale(s->diffuse_color, passed);
        s->material->f0 = v3_scale(s->material->f0, passed);
        s->material->f90 *= passed;
        s->traits |= vi_select(part->lanes[i], traits, 0);
    }
    batch->has_lobes = true;
}
