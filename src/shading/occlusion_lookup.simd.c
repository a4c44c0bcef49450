/* From the four cells around a point to the point, by joint bilateral upsampling (Kopf et al. 2007): a cell
 * counts only if it lies on the point's plane, so occlusion never spreads across a silhouette. */
#include "shading/occlusion.h"

typedef struct Quad {
    vfloat x, y;      /* of the top left cell */
    vint words[2][4]; /* two rows of two cells */
} Quad;

/* Unless the step is 2, a block of pixels lies between just four cells, and needs no gather. */
LANE_FUNCTION void fetch_quad(const Occlusion *occlusion, vfloat x, vfloat y, Quad *quad)
{
    Rect r = occlusion->rect;
    int width = r.x1 - r.x0;
    quad->x = v_clamp(v_floor(x), (float)r.x0, (float)(r.x1 - 2));
    quad->y = v_clamp(v_floor(y), (float)r.y0, (float)(r.y1 - 2));
    vint cell = v_to_int(v_fma(quad->y - (float)r.y0, (float)width, quad->x - (float)r.x0));
    if (!v_all(vi_equal(cell, cell[0]))) {
        vi_gather4(occlusion->cells, cell * (int)sizeof(OcclusionCell), quad->words[0]);
        vi_gather4(occlusion->cells + width, cell * (int)sizeof(OcclusionCell), quad->words[1]);
        return;
    }
    UNROLLED
    for (int corner = 0; corner < 4; corner++) {
        const OcclusionCell *from = &occlusion->cells[cell[0] + corner / 2 * width + corner % 2];
        quad->words[corner / 2][corner % 2 * 2] = (vint)v_splat(from->distance);
        quad->words[corner / 2][corner % 2 * 2 + 1] = vi_splat(from->hidden);
    }
}

LANE_FUNCTION Hidden interpolate_on_plane(const Occlusion *occlusion, const Surface *s, const Quad *quad,
                                          vfloat x, vfloat y)
{
    Lens lens = occlusion->lens;
    float step = (float)occlusion->step, cell_size = step * lens.per_scale;
    vfloat3 n = s->face_normal;
    vfloat right = v_fma(quad->x, step, -lens.centre_x), up = v_fma(quad->y, -step, lens.centre_y);
    vfloat sideways = v_fma(n.x, right, n.y * up) * lens.per_scale, plane = v3_dot(n, s->position);
    vfloat tolerance = lens.orthographic ? v_splat(1.5f * cell_size) : s->position.z * (-1.5f * cell_size);
    vfloat least = tolerance * 1e-3f; /* what is too thin to have a cell takes after its neighbours */

    Hidden sum = {0};
    vfloat total = {0}, across = v_saturate(x - quad->x), down = v_saturate(y - quad->y);
    UNROLLED
    for (int corner = 0; corner < 4; corner++) {
        int i = corner % 2, j = corner / 2;
        const vint *words = quad->words[j] + (i ? 2 : 0);
        vfloat distance = (vfloat)words[0], aside = i ? v_fma(n.x, cell_size, sideways) : sideways;
        aside = j ? v_fma(n.y, -cell_size, aside) : aside;
        vfloat height =
            lens.orthographic ? v_fma(-n.z, distance, aside - plane) : v_fma(aside - n.z, distance, -plane);
        vfloat match = v_fma(v_abs(distance + s->position.z), -0.03f, tolerance - v_abs(height));
        vfloat weight = v_max(match, least) * ((i ? across : 1.0f - across) * (j ? down : 1.0f - down));
        sum = add_hidden(sum, unpack_hidden(words[1]), weight);
        total += weight;
    }
    vfloat per_total = 1.0f / v_max(total, 0x1p-100f);
    return (Hidden){sum.share * (per_total * PACKED_SHARE_UNIT),
                    v3_scale(sum.moment, per_total * PACKED_MOMENT_UNIT)};
}

/* Written in terms of 1 - v, so that nothing hidden gives just wide_open(). */
LANE_FUNCTION Openness openness_of(vfloat3 normal, Hidden hidden, float min_occlusion)
{
    vfloat share = v_saturate(hidden.share);
    vfloat3 bent = v3_normalize(v3_sub(v3_scale(normal, (1.0f - share) * (2.0f / 3)), hidden.moment));
    vfloat visibility = v_fma(share, min_occlusion - 1, 1.0f);
    vfloat facing = v_fma(share, v_max(v3_dot(bent, normal), 0.0f) - 1.0f, 1.0f);
    return (Openness){visibility, visibility * facing, v3_mix(normal, bent, share)};
}

void look_up_occlusion(const Occlusion *occlusion, const Batch *batch, Openness *open)
{
    Hidden hidden[BATCH_VECTORS];
    int occluded[BATCH_VECTORS], count = 0;
    float per_step = 1.0f / (float)occlusion->step;
    for (int v = 0; v < batch->vector_count; v++) {
        const Surface *s = &batch->surfaces[v];
        if (!v_any(has_trait(s, TRAIT_LIT)))
            continue;
        vfloat x = batch->x[v] * per_step, y = batch->y[v] * per_step;
        Quad quad;
        fetch_quad(occlusion, x, y, &quad);
        if (v_all(vi_equal(quad.words[0][1] | quad.words[0][3] | quad.words[1][1] | quad.words[1][3], 0))) {
            open[v] = wide_open(s);
            continue;
        }
        hidden[count] = interpolate_on_plane(occlusion, s, &quad, x, y);
        occluded[count++] = v;
    }
    for (int i = 0; i < count; i++)
        open[occluded[i]] =
            openness_of(batch->surfaces[occluded[i]].normal, hidden[i], occlusion->min_occlusion);
}
