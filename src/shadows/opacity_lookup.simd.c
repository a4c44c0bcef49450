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
    vfloat own_depth; /* the optical depth of the face that it lies on */
} Probe;

/* The point lies `f` of the way across the middle texel. */
LANE_FUNCTION void spline_weights(vfloat f, vfloat weights[3])
{
    weights[0] = 0.5f * (1.0f - f) * (1.0f - f);
    weights[1] = v_fma(f, 1.0f - f, 0.5f);
    weights[2] = 0.5f * f * f;
}

/* Where a vector's squares of 3x3 texels are in a page. */
typedef struct Squares {
    const float *planes;
    ptrdiff_t plane_size;
    const vint *offsets; /* as in a TexelQuad */
    /* If they are `close`, they start in these few rows, and all lie in the 16 columns from `left` on. */
    bool close;
    int left, first_row, last_row;
    vint column, row; /* the first from `left` */
} Squares;

LANE_FUNCTION Squares squares_of(const float *planes, ptrdiff_t plane_size, const TexelQuad *quad,
                                 vmask lanes)
{
    vint texel = (vint)((vuint)quad->offset / sizeof(float));
    texel = vi_select(lanes, texel, texel[v_first(lanes)]);
    Squares s = {planes, plane_size, &quad->offset, .left = int_max(texel[0] % PAGE_SIZE - 7, 0),
                 .row = (vint)((vuint)texel / PAGE_SIZE)};
    s.column = (texel & (PAGE_SIZE - 1)) - s.left;
    s.first_row = (int)v_lowest(v_to_float(s.row));
    s.last_row = (int)v_highest(v_to_float(s.row));
    s.close =
        s.last_row - s.first_row < LANES / 4 && v_all(vi_greater(s.column, -1) & vi_less(s.column, 16 - 2));
    return s;
}

/* The words of one plane, row by row. A few permutes of whole rows are faster than gathers. */
LANE_FUNCTION void read_squares(const Squares *s, OpacityPlane plane, vint words[9])
{
    const float *texels = s->planes + plane * s->plane_size;
    if (!s->close) {
        vint rows[3][4];
        vi_gather_rows(texels, 1, s->offsets, PAGE_SIZE * sizeof *texels, 3, 4, rows);
        UNROLLED
        for (int n = 0; n < 9; n++)
            words[n] = rows[n / 3][n % 3];
        return;
    }
    texels += s->first_row * PAGE_SIZE + s->left;
    UNROLLED
    for (int n = 0; n < 9; n++)
        words[n] = vi_lookup16(&texels[n / 3 * PAGE_SIZE], s->column + n % 3);
    for (int row = s->first_row + 1; row <= s->last_row; row++) {
        vmask here = vi_equal(s->row, row);
        texels += PAGE_SIZE;
        UNROLLED
        for (int n = 0; n < 9; n++)
            words[n] = vi_select(here, vi_lookup16(&texels[n / 3 * PAGE_SIZE], s->column + n % 3), words[n]);
    }
}

/* Adds a_k / total or b_k / total times its integral, for each k. The bits below a term are less than its
 * rounding. */
LANE_FUNCTION vfloat add_terms(vint cosines, vint sines, const vfloat integrals[2 * HARMONICS], vfloat share)
{
    UNROLLED
    for (int n = 0; n < 2 * HARMONICS; n++)
        share =
            v_fma(v_to_float((vint)((vuint)(n % 2 ? sines : cosines) << (n / 2 * 10))), integrals[n], share);
    return share;
}

/* The shadow of the texels whose span the point lies in. At a step a Fourier series is half way up, so it has
 * counted half of the point's own face. */
LANE_FUNCTION vfloat shadow_among_faces(const Probe *probe, const Squares *squares, const vmask among[9],
                                        const vint totals[9])
{
    vfloat own = probe->own_depth, integrals[2 * HARMONICS], depths[9], shadowed = {0};
    find_harmonics(probe->z, integrals);
    UNROLLED
    for (int n = 0; n < 2 * HARMONICS; n += 2) {
        float per_pi_k = (float)(2 / (PI * (n + 2)) / ONE_IN_10_BITS / (1 << 22));
        vfloat cosine = integrals[n];
        integrals[n] = integrals[n + 1] * per_pi_k;
        integrals[n + 1] = (1.0f - cosine) * per_pi_k;
    }
    vint cosines[9], sines[9];
    read_squares(squares, PLANE_COSINES, cosines);
    read_squares(squares, PLANE_SINES, sines);
    UNROLLED
    for (int n = 0; n < 9; n++) {
        vfloat share = add_terms(cosines[n], sines[n], integrals, probe->z),
               total = (vfloat)(totals[n] & ~0xffff);
        depths[n] = v_max(v_min(v_fma(total, share, -0.5f * own), total - own), 0.0f);
    }
    UNROLLED
    for (int n = 0; n < 9; n++)
        shadowed +=
            v_select(among[n], shadow_of_depth(depths[n]) * probe->across[n % 3] * probe->down[n / 3], 0.0f);
    return shadowed;
}

LANE_FUNCTION vfloat shadow_in_page(const Probe *probe, const float *planes, ptrdiff_t plane_size,
                                    vmask lanes)
{
    Squares squares = squares_of(planes, plane_size, &probe->quad, lanes);
    vint spans[9], totals[9];
    read_squares(&squares, PLANE_SPAN, spans);
    read_squares(&squares, PLANE_TOTAL, totals);
    vfloat behind_all = {0};
    vmask among[9], any_among = NO_LANE;
    UNROLLED
    for (int j = 0; j < 3; j++) {
        vfloat row = {0};
        UNROLLED
        for (int i = 0, n = 3 * j; i < 3; i++, n++) {
            vfloat span = v_fma(probe->span_dx, (float)i, v_fma(probe->span_dy, (float)j, probe->span));
            vmask behind = v_greater(span, v_to_float((vint)((vuint)spans[n] >> 16)));
            any_among |= among[n] = lanes & v_not(behind) & v_greater(span, v_to_float(spans[n] & 0xffff));
            row = v_select(behind, v_fma(v_to_float(totals[n] & 0xffff), probe->across[i], row), row);
        }
        behind_all = v_fma(row, probe->down[j], behind_all);
    }
    behind_all *= 1.0f / ONE_IN_16_BITS;
    return v_any(any_among) ? behind_all + shadow_among_faces(probe, &squares, among, totals) : behind_all;
}

/* A receiver among a map's faces is taken to be one of them. */
LANE_FUNCTION vfloat own_opacity(const Batch *batch, int v)
{
    const Surface *s = &batch->surfaces[v];
    vfloat opacity = batch->of_layers ? s->material->opacity : v_splat(0.0f);
    return batch->has_lobes ? v_select(has_trait(s, TRAIT_GLASS), batch->glass[v].stops, opacity) : opacity;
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
        probes[v].own_depth = optical_depth(own_opacity(batch, v));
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
