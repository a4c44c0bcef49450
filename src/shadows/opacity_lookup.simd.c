/* How much light an opacity map lets through: a quadratic B-spline over what each of 3x3 texels says. */
#include "shadows/opacity_map.h"
#include "shadows/receiver.h"
#include "shadows/texels.h"

/* A vector of points in a map. */
typedef struct Probe {
    TexelQuad quad;
    vfloat across[3], down[3];     /* the spline's weights */
    vfloat span, span_dx, span_dy; /* z of the receiver's biased plane at the first texel, in 16 bits */
    vfloat z;
    vfloat own_opacity; /* of the face that it lies on */
} Probe;

/* The point lies `f` of the way across the middle texel. */
LANE_FUNCTION void spline_weights(vfloat f, vfloat weights[3])
{
    weights[0] = 0.5f * (1.0f - f) * (1.0f - f);
    weights[1] = v_fma(f, 1.0f - f, 0.5f);
    weights[2] = 0.5f * f * f;
}

/* The shadow of the texels whose span the point lies in. At a step a Fourier series is half way up, so it has
 * counted half of the point's own face. */
static vfloat shadow_among_faces(const Probe *probe, const float *planes, ptrdiff_t plane_size, vmask lanes,
                                 vmask among[3][3], vfloat totals[3][4])
{
    vfloat own = optical_depth(probe->own_opacity), integrals[2 * HARMONICS], shadowed = {0};
    find_harmonics(probe->z, integrals);
    UNROLLED
    for (int n = 0; n < 2 * HARMONICS; n += 2) {
        float per_pi_k = (float)(2 / (PI * (n + 2)) / ONE_IN_10_BITS / (1 << 22));
        vfloat cosine = integrals[n];
        integrals[n] = integrals[n + 1] * per_pi_k;
        integrals[n + 1] = (1.0f - cosine) * per_pi_k;
    }
    for (int j = 0; j < 3; j++) {
        vfloat terms[2][4];
        fetch_texel_row(planes + PLANE_COSINES * plane_size, &probe->quad, lanes, j, terms[0]);
        fetch_texel_row(planes + PLANE_SINES * plane_size, &probe->quad, lanes, j, terms[1]);
        UNROLLED
        for (int i = 0; i < 3; i++) {
            vfloat share = probe->z, total = (vfloat)((vint)totals[j][i] & ~0xffff);
            UNROLLED
            for (int n = 0; n < 2 * HARMONICS; n++) /* the bits below a term are less than its rounding */
                share =
                    v_fma(v_to_float((vint)((vuint)terms[n % 2][i] << (n / 2 * 10))), integrals[n], share);
            vfloat depth = v_max(v_min(v_fma(total, share, -0.5f * own), total - own), 0.0f);
            shadowed +=
                v_select(among[j][i], shadow_of_depth(depth) * probe->across[i] * probe->down[j], 0.0f);
        }
    }
    return shadowed;
}

LANE_FUNCTION vfloat shadow_in_page(const Probe *probe, const float *planes, ptrdiff_t plane_size,
                                    vmask lanes)
{
    vfloat totals[3][4], behind_all = {0};
    vmask among[3][3];
    unsigned any_among = 0;
    UNROLLED
    for (int j = 0; j < 3; j++) {
        vfloat spans[4], row = {0};
        fetch_texel_row(planes + PLANE_SPAN * plane_size, &probe->quad, lanes, j, spans);
        fetch_texel_row(planes + PLANE_TOTAL * plane_size, &probe->quad, lanes, j, totals[j]);
        UNROLLED
        for (int i = 0; i < 3; i++) {
            vfloat span = v_fma(probe->span_dx, (float)i, v_fma(probe->span_dy, (float)j, probe->span));
            vmask behind = v_greater(span, v_to_float((vint)((vuint)spans[i] >> 16)));
            among[j][i] = lanes & v_not(behind) & v_greater(span, v_to_float((vint)spans[i] & 0xffff));
            any_among |= v_bits(among[j][i]);
            row =
                v_select(behind, v_fma(v_to_float((vint)totals[j][i] & 0xffff), probe->across[i], row), row);
        }
        behind_all = v_fma(row, probe->down[j], behind_all);
    }
    behind_all *= 1.0f / ONE_IN_16_BITS;
    return any_among ? behind_all + shadow_among_faces(probe, planes, plane_size, lanes, among, totals)
                     : behind_all;
}

/* A receiver among a map's faces is taken to be one of them. */
LANE_FUNCTION vfloat own_opacity(const Batch *batch, int v)
{
    const Surface *s = &batch->surfaces[v];
    return v_select(has_trait(s, TRAIT_GLASS), batch->glass[v].stops,
                    batch->of_layers ? s->material->opacity : v_splat(0.0f));
}

LANE_FUNCTION void place_probe(const PlacedMap *placed, const Surface *s, Probe *probe)
{
    const ShadowMap *map = placed->map;
    const View *view = &map->bins.view;
    vfloat3 p = v3_transform_point(&placed->from_camera, s->position);
    vfloat3 n = v3_transform_vector(&placed->from_camera, s->face_normal);
    /* Glass may be lit from behind, and the bias must be towards the light. */
    vfloat facing = view->orthographic ? n.z : -v3_dot(n, p);
    Receiver r = receiver_in(placed, s->position, v3_flip_sign(s->face_normal, facing));

    vfloat fx = r.x - v_floor(r.x), fy = r.y - v_floor(r.y), distance = distance_at_depth(view, r.depth);
    probe->quad = locate_texels(map, v_floor(r.x) - 1.0f, v_floor(r.y) - 1.0f);
    probe->quad.inside &= r.in_front;
    spline_weights(fx, probe->across);
    spline_weights(fy, probe->down);
    vfloat per_depth = -(float)ONE_IN_16_BITS * map->z_per_metre *
                       (view->orthographic ? v_splat(1.0f) : distance * distance);
    probe->span_dx = r.slope_x * per_depth;
    probe->span_dy = r.slope_y * per_depth;
    vfloat span = v_fma(z_at_distance(map, distance), (float)ONE_IN_16_BITS, -1.0f); /* less its rounding */
    probe->span = v_fma(probe->span_dx, -0.5f - fx, v_fma(probe->span_dy, -0.5f - fy, span));
    probe->z = z_at_distance(map, -p.z);
}

void add_translucent_shadow(const PlacedMap *placed, PageDrawer *drawer, const Batch *batch,
                            const vfloat *weights, vfloat *shadowed)
{
    ptrdiff_t plane_size = page_plane_size(placed->map);
    Probe probes[BATCH_VECTORS];
    vmask wanted[BATCH_VECTORS];
    for (int v = 0; v < batch->vector_count; v++) {
        wanted[v] = v_greater(weights[v], 0.0f);
        if (!v_any(wanted[v]))
            continue;
        place_probe(placed, &batch->surfaces[v], &probes[v]);
        probes[v].own_opacity = own_opacity(batch, v);
        wanted[v] &= probes[v].quad.inside;
    }
    for (int v = 0; v < batch->vector_count; v++) {
        for (vmask lanes; v_any(wanted[v]);) {
            const float *planes = next_page(placed->map, drawer, &probes[v].quad, &wanted[v], &lanes);
            if (planes)
                shadowed[v] = v_select(
                    lanes,
                    v_fma(shadow_in_page(&probes[v], planes, plane_size, lanes), weights[v], shadowed[v]),
                    shadowed[v]);
        }
    }
}
