/* How much light an opacity map lets through: a quadratic B-spline over what each of 3x3 texels says. */
#include "shadows/opacity_map.h"
#include "shadows/receiver.h"
#include "shadows/texels.h"

typedef struct Probe {
    vfloat span, span_dx, span_dy; /* the receiver's biased plane at the top left texel, in a texel's units */
    vfloat z;
    vfloat own; /* the optical depth of the face that it lies on */
    bool has_integrals;
    vfloat integrals[2 * HARMONICS]; /* what each term is multiplied by */
} Probe;

static void find_integrals(Probe *probe)
{
    vfloat waves[2 * HARMONICS];
    find_harmonics(probe->z, waves);
    UNROLLED
    for (int n = 0; n < 2 * HARMONICS; n += 2) {
        float per_pi_k = (float)(2 / (PI * (n + 2)));
        probe->integrals[n] = waves[n + 1] * per_pi_k;
        probe->integrals[n + 1] = (1.0f - waves[n]) * per_pi_k;
    }
    probe->has_integrals = true;
}

/* At a step a Fourier series is half way up, so it counts half of the receiver's own face. */
static vfloat depth_among_faces(Probe *probe, const OpacityTexel *texels, vint offsets, vfloat total)
{
    if (!probe->has_integrals)
        find_integrals(probe);
    vint terms[2 * HARMONICS];
    vi_gather2(texels->terms, offsets, terms);
    vi_gather4(texels->terms + 2, offsets, terms + 2);
    vfloat sum = v_fma(total, probe->z, -0.5f * probe->own);
    UNROLLED
    for (int n = 0; n < 2 * HARMONICS; n++)
        sum = v_fma(v_to_float(terms[n]), probe->integrals[n], sum);
    return v_max(v_min(sum, total - probe->own), 0.0f);
}

LANE_FUNCTION vfloat texel_shadow(Probe *probe, const OpacityTexel *texels, vint offsets, vmask lanes,
                                  vfloat span)
{
    vint words[2];
    vi_gather2(texels, offsets, words);
    vmask reached =
        lanes & vi_greater(words[1], 0) & v_greater(span, v_to_float(SPAN_ONE + 1 - (words[0] & 0xffff)));
    if (!v_any(reached))
        return v_splat(0.0f);
    vfloat depth = v_to_float(words[1]);
    vmask among = reached & v_at_most(span, v_to_float((vint)((vuint)words[0] >> 16) + 1));
    if (v_any(among))
        depth = v_select(among, depth_among_faces(probe, texels, offsets, depth), depth);
    return v_select(reached, 1.0f - v_exp2(depth * (-1.44269504f / OPTICAL_DEPTH_ONE)), 0.0f);
}

/* For texel i of 3, where the point lies `f` of the way across the middle one. */
LANE_FUNCTION vfloat spline_weight(int i, vfloat f)
{
    vfloat towards = i == 0 ? 1.0f - f : f;
    return i == 1 ? v_fma(f, 1.0f - f, 0.5f) : 0.5f * towards * towards;
}

static vfloat filter_opacity(ShadowMap *map, PageDrawer *drawer, const Receiver *r, Probe *probe,
                             vmask wanted)
{
    vfloat left = v_floor(r->x) - 1.0f, top = v_floor(r->y) - 1.0f, fx = r->x - v_floor(r->x),
           fy = r->y - v_floor(r->y);
    vfloat corner = v_fma(probe->span_dx, -0.5f - fx, v_fma(probe->span_dy, -0.5f - fy, probe->span));
    TexelQuad quad = locate_texels(map, left, top);
    int pitch = opacity_pitch(map);
    vint texel = quad.offset / (int)sizeof(float);
    vint offsets = (texel / PAGE_SIZE * pitch + texel % PAGE_SIZE) * (int)sizeof(OpacityTexel);
    vfloat shadowed = {0};
    for (vmask lanes, todo = wanted & r->in_front & quad.inside; v_any(todo);) {
        const OpacityTexel *texels = (const void *)next_page(map, drawer, &quad, &todo, &lanes);
        for (int j = 0; j < 3 && texels; j++) {
            UNROLLED
            for (int i = 0; i < 3; i++) {
                vfloat span = v_fma(probe->span_dx, (float)i, v_fma(probe->span_dy, (float)j, corner));
                vfloat one =
                    texel_shadow(probe, &texels[j * pitch + i], vi_select(lanes, offsets, 0), lanes, span);
                shadowed = v_select(lanes, v_fma(one, spline_weight(i, fx) * spline_weight(j, fy), shadowed),
                                    shadowed);
            }
        }
    }
    return shadowed;
}

/* A receiver among a map's faces is taken to be one of them. */
LANE_FUNCTION vfloat own_opacity(const Batch *batch, int v)
{
    const Surface *s = &batch->surfaces[v];
    return v_select(has_trait(s, TRAIT_GLASS), batch->glass[v].stops,
                    batch->of_layers ? s->opacity : v_splat(0.0f));
}

void add_translucent_shadow(const PlacedMap *placed, PageDrawer *drawer, const Batch *batch,
                            const vfloat *weights, vfloat *shadowed)
{
    ShadowMap *map = placed->map;
    const View *view = &map->bins.view;
    for (int v = 0; v < batch->vector_count; v++) {
        vmask wanted = v_greater(weights[v], 0.0f);
        if (!v_any(wanted))
            continue;
        const Surface *s = &batch->surfaces[v];
        vfloat3 p = v3_transform_point(&placed->from_camera, s->position);
        vfloat3 n = v3_transform_vector(&placed->from_camera, s->face_normal);
        /* Glass may be lit from behind, and the bias must be towards the light. */
        Receiver r = receiver_in(placed, s->position,
                                 v3_flip_sign(s->face_normal, view->orthographic ? n.z : -v3_dot(n, p)));
        vfloat distance = distance_at_depth(view, r.depth);
        vfloat per_depth =
            -(float)SPAN_ONE * map->z_per_metre * (view->orthographic ? v_splat(1.0f) : distance * distance);
        Probe probe = {z_at_distance(map, distance) * (float)SPAN_ONE, r.slope_x * per_depth,
                       r.slope_y * per_depth, .z = z_at_distance(map, -p.z),
                       .own = optical_depth(own_opacity(batch, v)) * (float)OPTICAL_DEPTH_ONE};
        shadowed[v] = v_fma(filter_opacity(map, drawer, &r, &probe, wanted), weights[v], shadowed[v]);
    }
}
