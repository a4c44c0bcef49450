/* A shadow catcher is lit as a white, matte surface. What it got, over what it would have got with nothing in
 * the way, then darkens the background in its place. */
#include "passes/part.h"
#include "passes/passes.h"
#include "shading/falloff.h"
#include "shading/sky.h"

/* 1, but for a flat mesh's outer tenth, where it falls to 0: a shadow that reaches the rim does not show it.
 */
static vfloat away_from_the_rim(const Mesh *mesh, const Hit *hit)
{
    Vec3 half = box_half_size(mesh->bounds);
    if (half.x > 0 && half.y > 0 && half.z > 0)
        return v_splat(1.0f);
    Float3 per_half = to_float3(
        (Vec3){half.x > 0 ? 1 / half.x : 0, half.y > 0 ? 1 / half.y : 0, half.z > 0 ? 1 / half.z : 0});
    Attribute positions = attribute_of(mesh->positions, 3, &hit->corners);
    vfloat3 p = v3_mul(v3_sub(interpolate3(hit, &positions), v3_splat(to_float3(box_centre(mesh->bounds)))),
                       v3_splat(per_half));
    vfloat t = v_saturate((1.0f - v3_largest(v3_abs(p))) * 5.0f);
    return t * t * v_fma(t, -2.0f, 3.0f);
}

void find_catcher(Part *part, Batch *batch)
{
    for (int i = 0; i < part->hits.count; i++) {
        Surface *s = &batch->surfaces[part->vector[i]];
        vmask lanes = part->lanes[i];
        SET3_WHERE(lanes, s->diffuse_color, v3_grey(v_splat(1.0f)));
        SET3_WHERE(lanes, s->material->f0, (vfloat3){0});
        SET3_WHERE(lanes, s->material->emissive, (vfloat3){0});
        SET_WHERE(lanes, s->material->f90, 0.0f);
        SET_WHERE(lanes, s->material->dielectric_f0, 0.0f);
        SET_WHERE(lanes, s->material->dielectric_f90, 0.0f);
        SET_WHERE(lanes, s->material->occlusion, 1.0f);
        SET_WHERE(lanes, s->material->opacity,
                  s->material->opacity * away_from_the_rim(part->hits.instance->mesh, &part->hits.hit[i]));
        s->traits = vi_select(lanes, (s->traits | TRAIT_LIT) & ~TRAIT_SKIN, s->traits);
    }
    batch->has_catchers = true;
}

LANE_FUNCTION vfloat3 light_in_the_open(const Frame *frame, const Tile *tile, const Surface *s)
{
    vfloat3 sum = sky_irradiance(&frame->sky, s->normal);
    for (int i = 0; i < tile->lights.count; i++) {
        const EyeLight *light = &frame->lights[tile->lights.numbers[i]];
        Arrival arrival = arrival_at(light, s->position);
        vfloat illuminance = v_max(arrival.strength * cosine_to_light(arrival, s->normal), 0.0f);
        sum = v3_step(sum, v3_splat(light->color), illuminance * (float)(1 / PI));
    }
    return v3_scale(sum, frame->pre_exposure);
}

/* A channel in which there is no light follows the luminance. A loss as small as rounding is none. */
LANE_FUNCTION vfloat3 share_lost(vfloat3 got, vfloat3 open)
{
    const float rounding = 1e-4f;
    got = v3_add(got, v3_grey(luminance(got) * 1e-4f));
    open = v3_add(open, v3_grey(luminance(open) * 1e-4f));
    vfloat lost[3] = {1.0f - got.x / open.x, 1.0f - got.y / open.y, 1.0f - got.z / open.z};
    UNROLLED
    for (int n = 0; n < 3; n++)
        lost[n] = v_select(v_greater(lost[n], rounding), v_min(lost[n], 1.0f), 0.0f);
    return as_float3(lost);
}

void catch_shadows(const Frame *frame, const Tile *tile, Batch *batch)
{
    for (int v = 0; v < batch->vector_count && batch->has_catchers; v++) {
        Surface *s = &batch->surfaces[v];
        vmask lanes = has_trait(s, TRAIT_SHADOW_CATCHER);
        if (!v_any(lanes))
            continue;
        vfloat3 lost = share_lost(batch->scene[v].color, light_in_the_open(frame, tile, s));
        SET3_WHERE(lanes, s->base_color, v3_scale(lost, s->material->opacity));
        TRACE(batch, v, lanes, TERM_CAUGHT, s->base_color);
        s->traits = vi_select(lanes, TRAIT_SHADOW_CATCHER, s->traits);
    }
}

void darken_background(const Frame *frame, const Batch *batch, Points *points, int first)
{
    if (!batch->has_catchers || frame->view != OMBRA_VIEW_COLOR)
        return;
    bool transparent = frame->pose->output.background == BACKGROUND_TRANSPARENT;
    for (int v = 0, i = first; v < batch->vector_count; v++, i += LANES) {
        const Surface *s = &batch->surfaces[v];
        vmask lanes = has_trait(s, TRAIT_SHADOW_CATCHER);
        vfloat3 color = v3_load(points->color, i), lost = s->base_color;
        v3_store(points->color, i, v3_select(lanes, v3_sub(color, v3_mul(color, lost)), color));
        if (transparent)
            v_store(points->weight + i, v_select(lanes, share_of_pixel(batch->samples[v]) * luminance(lost),
                                                 v_load(points->weight + i)));
    }
}
