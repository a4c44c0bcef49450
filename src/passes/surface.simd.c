/* From triangle numbers to surfaces: positions and normals here, and materials in material.simd.c. */
#include "passes/part.h"
#include "passes/passes.h"

LANE_FUNCTION void prefetch_vertices(const Hits *hits)
{
    const Mesh *mesh = hits->instance->mesh;
    for (int i = hits->count - 1; i >= 0 && !hits->hit[i].corners.alike; i--) {
        vi_prefetch(mesh->positions, sizeof(Float3), &hits->hit[i].corners.vertex[0], 3);
        if (mesh->normals)
            vi_prefetch(mesh->normals, sizeof(Float3), &hits->hit[i].corners.vertex[0], 3);
    }
}

static bool needs_gradients(const Material *material)
{
    uintptr_t any = material->edges;
    UNROLLED
    for (int kind = 0; kind < MAP_COUNT; kind++)
        any |= (uintptr_t)material->maps[kind].texture;
    return any != 0;
}

/* A triangle that fills several vectors in a row is set up once for them all. */
static void find_positions(Lens lens, Part *part, Batch *batch)
{
    const Mesh *mesh = part->hits.instance->mesh;
    Matrix to_eye = part->hits.placement->to_eye;
    bool gradients = needs_gradients(part->hits.instance->material);
    for (int i = 0, count = part->hits.count; i < count;) {
        Face face = face_of(mesh, &part->hits.hit[i].corners, &to_eye, lens);
        do {
            int v = part->vector[i];
            vmask lanes = part->lanes[i];
            vfloat3 position =
                meet_face(&part->hits.hit[i], &face, lens, batch->x[v], batch->y[v], gradients);
            SET3_WHERE(lanes, batch->surfaces[v].position, position);
            SET3_WHERE(lanes, batch->surfaces[v].face_normal, face.normal);
        } while (++i < count && part->hits.hit[i].corners.again);
    }
}

ptrdiff_t read_front_normals(Part *part, const Batch *batch, MapKind kind, vfloat3 fronts[BATCH_VECTORS])
{
    Hits *hits = &part->hits;
    const Float3 *normals = hits->instance->mesh->normals;
    bool even = hits->on_one_triangle && normals && is_even(normals, 3, &hits->hit[0].corners);
    int count = even ? 1 : hits->count;
    Matrix to_eye = hits->placement->normal_to_eye;
    Attribute a = {0};
    for (int i = 0; i < count && normals; i++) {
        renew_attribute(&a, normals, 3, &hits->hit[i].corners);
        fronts[i] = v3_transform_vector(&to_eye, interpolate3(&hits->hit[i], &a));
    }
    for (int i = 0; i < count && !normals; i++)
        fronts[i] = turn_over_backs(batch->surfaces[part->vector[i]].face_normal, batch->id[part->vector[i]]);
    if (!has_map(hits, kind))
        return !even;
    bend_normals(hits, kind, even, fronts);
    return 1;
}

static void find_normals(Part *part, Batch *batch)
{
    vfloat3 fronts[BATCH_VECTORS];
    ptrdiff_t step = read_front_normals(part, batch, MAP_NORMAL, fronts);
    vfloat per_length = {0};
    for (int i = 0, count = part->hits.count; i < count; i++) {
        int v = part->vector[i];
        vfloat3 front = fronts[i * step];
        if (i == 0 || step)
            per_length = v3_per_length(front);
        SET3_WHERE(part->lanes[i], batch->surfaces[v].normal,
                   v3_scale(front, v_flip_sign(per_length, sign_of_side(batch->id[v]))));
    }
}

static void fill_in_part(const Frame *frame, Part *part, Batch *batch)
{
    const Material *material = part->hits.instance->material;
    prefetch_vertices(&part->hits);
    find_positions(frame->lens, part, batch);
    prefetch_maps(&part->hits);
    find_normals(part, batch);
    find_material(frame, part, batch);
    if (lobes_of(material))
        find_lobes(frame->lens, part, batch);
    if (material->shadow_catcher)
        find_catcher(part, batch);
    batch->has_surfaces = true;
}

/* What is the same for every material. The scene colour starts with what the surfaces emit. */
static void finish_surfaces(Lens lens, float pre_exposure, Batch *batch)
{
    int count = batch->vector_count;
    for (int v = 0; v < count; v++) {
        Surface *s = &batch->surfaces[v];
        s->view = view_through(lens, batch->x[v], batch->y[v]);
        s->n_v = v3_dot(s->normal, s->view);
        batch->lit[v] = has_trait(s, TRAIT_LIT);
        batch->scene[v].color = v3_scale(s->material->emissive, pre_exposure);
    }
    for (int v = 0; v < count && batch->has_unlit; v++)
        v3_store_where(&batch->scene[v].color, v_not(batch->lit[v]), batch->surfaces[v].base_color);
    for (int v = 0; v < count && batch->has_skin; v++)
        batch->scene[v].diffuse_luminance = v_splat(0.0f);
}

/* Whether the points of a patch of surfaces lie in the plane of the first, but for rounding. */
static bool is_coplanar(const Batch *batch)
{
    const Surface *first = batch->surfaces;
    vfloat3 origin = v3_first(first->position), normal = v3_first(first->face_normal);
    vfloat rounding = 2e-6f * v3_largest(v3_abs(origin));
    for (const Surface *s = first + BATCH_VECTORS - 1; s >= first; s--)
        if (!v_all(v_at_most(v_abs(v3_dot(v3_sub(s->position, origin), normal)), rounding) &
                   v_at_least(v3_dot(s->face_normal, normal), 1 - 1e-6f)))
            return false;
    return true;
}

/* A flat patch lies between its corners. */
static void find_box(Batch *batch)
{
    vfloat3 low = v3_grey(v_splat(INFINITY)), high = v3_grey(v_splat(-INFINITY));
    if (batch->is_flat)
        low = high = corner_positions(batch);
    for (int v = 0, count = batch->is_flat ? 0 : batch->vector_count; v < count; v++) {
        const Surface *s = &batch->surfaces[v];
        vfloat3 position = s->position;
        if (!batch->all_lit) /* the bounds pass over NaN */
            position = v3_select(has_trait(s, TRAIT_SURFACE), position, v3_grey(v_splat(NAN)));
        low = v3_min(position, low);
        high = v3_max(position, high);
    }
    batch->low = (Float3){v_lowest(low.x), v_lowest(low.y), v_lowest(low.z)};
    batch->high = (Float3){v_highest(high.x), v_highest(high.y), v_highest(high.z)};
}

void find_surfaces(const Frame *frame, Batch *batch)
{
    int32_t first = batch->id[0][0];
    vint unlike = {0};
    for (int v = 0; v < batch->vector_count; v++)
        unlike |= batch->id[v] ^ first;
    bool all_alike = v_all(vi_equal(unlike, 0)), one_triangle = all_alike && first != NO_SURFACE;
    batch->has_surfaces = batch->has_unlit = batch->has_skin = batch->has_tints = false;
    for (int v = 0, count = one_triangle ? 0 : batch->vector_count; v < count; v++) {
        batch->surfaces[v].traits = vi_splat(0);
        batch->surfaces[v].material = &batch->terms[v];
    }
    Part part;
    bool no_background = one_triangle;
    if (one_triangle) {
        take_whole_batch(frame, batch, &part);
        fill_in_part(frame, &part, batch);
    } else if (!all_alike) {
        Remains remains;
        no_background = begin_parts(batch, &remains);
        while (take_part(frame, batch, &remains, &part))
            fill_in_part(frame, &part, batch);
    }
    batch->all_lit = no_background && !batch->has_unlit;
    if (!batch->has_surfaces)
        return;
    batch->is_flat = batch->is_patch && no_background && (one_triangle || is_coplanar(batch));
    finish_surfaces(frame->lens, frame->pre_exposure, batch);
    find_box(batch);
}
