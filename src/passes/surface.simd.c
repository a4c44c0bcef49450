/* From triangle numbers to surfaces: positions and normals here, and materials in material.simd.c. */
#include "passes/part.h"
#include "passes/passes.h"

static uint32_t instance_of(const Frame *frame, uint32_t triangle)
{
    const uint32_t *at = frame->first_triangles;
    for (uint32_t count = frame->pose->instance_count; count > 1; count -= count / 2)
        at = at[count / 2] <= triangle ? at + count / 2 : at;
    return (uint32_t)(at - frame->first_triangles);
}

/* Takes the instance's lanes out of `left`. Vectors within one triangle come first, so that branches on that
 * are easy to predict. */
static void gather_part(const Batch *batch, vmask *left, Part *part)
{
    const Instance *instance = part->hits.instance;
    int32_t start = (int32_t)instance->first_triangle, end = start + (int32_t)instance->mesh->triangle_count;
    vmask lanes[BATCH_VECTORS];
    vint triangles[BATCH_VECTORS];
    uint64_t present = 0, alike = 0;
    for (int v = 0; v < batch->vector_count; v++) {
        vint triangle = ID_TRIANGLE(batch->id[v]);
        lanes[v] = vi_greater(triangle, start - 1) & vi_less(triangle, end);
        left[v] &= v_not(lanes[v]);
        /* The other lanes follow the first, so that whatever they read exists. */
        int32_t leader = ID_TRIANGLE(batch->id[v][__builtin_ctz(v_bits(lanes[v]) | 1u << (LANES - 1))]);
        triangles[v] = vi_select(lanes[v], triangle, leader) - start;
        present |= (uint64_t)v_any(lanes[v]) << v;
        alike |= (uint64_t)!v_any(lanes[v] & v_not(vi_equal(triangle, leader))) << v;
    }
    for (uint64_t todo = present & ~alike; todo; todo &= todo - 1)
        vi_prefetch(instance->mesh->indices, 3 * sizeof(uint32_t), &triangles[__builtin_ctzll(todo)], 5);
    int count = 0, last = -1, runs = 0;
    UNROLLED
    for (int mixed = 0; mixed < 2; mixed++) {
        for (uint64_t todo = present & (mixed ? ~alike : alike); todo; todo &= todo - 1, count++) {
            int v = part->vector[count] = __builtin_ctzll(todo);
            Corners *corners = &part->hits.hit[count].corners;
            part->lanes[count] = lanes[v];
            *corners = corners_at(instance->mesh, triangles[v], !mixed);
            corners->again = !mixed && triangles[v][0] == last;
            runs += !corners->again;
            last = triangles[v][0];
        }
    }
    part->hits.count = count;
    part->hits.on_one_triangle = runs == 1 && present == (present & alike);
}

/* The same for a batch that lies all on one triangle, as on a floor or a wall. */
static void take_whole_batch(const Batch *batch, Part *part)
{
    const Instance *instance = part->hits.instance;
    int32_t triangle = ID_TRIANGLE(batch->id[0][0]) - (int32_t)instance->first_triangle;
    Corners corners = corners_at(instance->mesh, vi_splat(triangle), true);
    int count = part->hits.count = batch->vector_count;
    for (int v = 0; v < count; v++, corners.again = true) {
        part->vector[v] = v;
        part->lanes[v] = EVERY_LANE;
        part->hits.hit[v].corners = corners;
    }
    part->hits.on_one_triangle = true;
}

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
    bool any = material->edges;
    for (int kind = 0; kind < MAP_COUNT; kind++)
        any |= material->maps[kind].texture != NULL;
    return any;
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

static void normalize_all(vfloat3 *vectors, int count)
{
    for (int i = 0; i < count; i++)
        vectors[i] = v3_normalize(vectors[i]);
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
    if (normals)
        normalize_all(fronts, count);
    for (int i = 0; i < count && !normals; i++)
        fronts[i] = turn_over_backs(batch->surfaces[part->vector[i]].face_normal, batch->id[part->vector[i]]);
    if (!has_map(hits, kind))
        return !even;
    bend_normals(hits, kind, even, fronts);
    normalize_all(fronts, hits->count);
    return 1;
}

static void find_normals(Part *part, Batch *batch)
{
    vfloat3 fronts[BATCH_VECTORS];
    ptrdiff_t step = read_front_normals(part, batch, MAP_NORMAL, fronts);
    for (int i = 0, count = part->hits.count; i < count; i++) {
        int v = part->vector[i];
        SET3_WHERE(part->lanes[i], batch->surfaces[v].normal,
                   turn_over_backs(fronts[i * step], batch->id[v]));
    }
}

static void begin_part(const Frame *frame, int32_t id, Part *part)
{
    uint32_t index = instance_of(frame, (uint32_t)ID_TRIANGLE(id));
    begin_hits(&part->hits, &frame->pose->instances[index], &frame->placements[index]);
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

static void fill_in_parts(const Frame *frame, Batch *batch)
{
    vmask left[BATCH_VECTORS], everywhere = EVERY_LANE;
    for (int v = 0, count = batch->vector_count; v < count; v++) {
        everywhere &= left[v] = vi_greater(batch->id[v], NO_SURFACE);
        batch->surfaces[v].traits = vi_splat(0);
        batch->surfaces[v].material = &batch->terms[v];
    }
    batch->all_lit = v_all(everywhere);
    for (int v = 0; v < batch->vector_count; v++) {
        while (v_any(left[v])) {
            Part part;
            begin_part(frame, batch->id[v][v_first(left[v])], &part);
            gather_part(batch, left, &part);
            fill_in_part(frame, &part, batch);
        }
    }
}

static void find_views(Lens lens, Batch *batch)
{
    for (int v = 0, count = batch->vector_count; v < count; v++) {
        Surface *s = &batch->surfaces[v];
        s->view = view_through(lens, batch->x[v], batch->y[v]);
        s->n_v = v3_dot(s->normal, s->view);
    }
}

static void start_scene_color(float pre_exposure, Batch *batch)
{
    bool all_lit = batch->all_lit, has_skin = batch->has_skin;
    for (int v = 0, count = batch->vector_count; v < count; v++) {
        const Surface *s = &batch->surfaces[v];
        vfloat3 emitted = v3_scale(s->material->emissive, pre_exposure);
        vmask lit = batch->lit[v] = has_trait(s, TRAIT_LIT);
        batch->scene[v].color = all_lit ? emitted : v3_select(lit, emitted, s->base_color);
        if (has_skin)
            batch->scene[v].diffuse_luminance = v_splat(0.0f);
    }
}

/* A flat patch lies between its corners. */
static void find_box(Batch *batch)
{
    vfloat3 low = v3_grey(v_splat(INFINITY)), high = v3_grey(v_splat(-INFINITY));
    for (int i = 0, count = batch->is_flat ? 4 : batch->vector_count; i < count; i++) {
        const Surface *s = &batch->surfaces[batch->is_flat ? PATCH_CORNERS[i] / LANES : i];
        vmask surface = has_trait(s, TRAIT_SURFACE);
        low = v3_select(surface, v3_min(s->position, low), low);
        high = v3_select(surface, v3_max(s->position, high), high);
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
    bool one_triangle = first != NO_SURFACE && v_all(vi_equal(unlike, 0));
    batch->has_surfaces = batch->has_skin = batch->has_tints = false;
    batch->all_lit = true;
    batch->is_flat = one_triangle && batch->is_patch;
    if (one_triangle) {
        Part part;
        begin_part(frame, first, &part);
        take_whole_batch(batch, &part);
        fill_in_part(frame, &part, batch);
    } else {
        fill_in_parts(frame, batch);
    }
    if (!batch->has_surfaces)
        return;
    find_views(frame->lens, batch);
    start_scene_color(frame->pre_exposure, batch);
    find_box(batch);
}
