/* From triangle numbers to surfaces: positions, normals and materials. */
#include "passes/part.h"
#include "passes/passes.h"
#include "shading/brdf.h"

static uint32_t instance_of(const Frame *frame, uint32_t triangle)
{
    const uint32_t *at = frame->first_triangles;
    for (uint32_t count = frame->pose->instance_count; count > 1; count -= count / 2)
        at = at[count / 2] <= triangle ? at + count / 2 : at;
    return (uint32_t)(at - frame->first_triangles);
}

/* 0 on a triangle's edges, rising to 1 a pixel away. */
static vfloat off_the_edges(const Hit *hit)
{
    vfloat weights[3] = {hit->b1, hit->b2, 1.0f - hit->b1 - hit->b2};
    vfloat dx[3] = {hit->b1_dx, hit->b2_dx, hit->b1_dx + hit->b2_dx},
           dy[3] = {hit->b1_dy, hit->b2_dy, hit->b1_dy + hit->b2_dy};
    vfloat pixels = v_splat(1.0f);
    for (int i = 0; i < 3; i++)
        pixels = v_min(weights[i] / v_sqrt(v_fma(dx[i], dx[i], dy[i] * dy[i])), pixels);
    return v_saturate(pixels);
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
    int count = 0;
    UNROLLED
    for (int mixed = 0; mixed < 2; mixed++) {
        for (uint64_t todo = present & (mixed ? ~alike : alike); todo; todo &= todo - 1, count++) {
            int v = part->vector[count] = __builtin_ctzll(todo);
            part->lanes[count] = lanes[v];
            part->triangle[count] = triangles[v][0];
            part->hits.hit[count].corners = corners_at(instance->mesh, triangles[v], !mixed);
        }
    }
    part->hits.count = count;
    part->alike_count = __builtin_popcountll(present & alike);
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

LANE_FUNCTION void place_on_face(Lens lens, const Face *face, bool gradients, Part *part, int i, Batch *batch)
{
    int v = part->vector[i];
    vfloat3 position = meet_face(&part->hits.hit[i], face, lens, batch->x[v], batch->y[v], gradients);
    SET3_WHERE(part->lanes[i], batch->surfaces[v].position, position);
    SET3_WHERE(part->lanes[i], batch->surfaces[v].face_normal, face->normal);
}

/* A triangle that fills several vectors in a row is set up once for them all. */
static void find_positions(Lens lens, Part *part, Batch *batch)
{
    const Mesh *mesh = part->hits.instance->mesh;
    Matrix to_eye = part->hits.placement->to_eye;
    bool gradients = needs_gradients(part->hits.instance->material);
    int i = 0;
    while (i < part->alike_count) {
        Face face = face_of(mesh, &part->hits.hit[i].corners, &to_eye, lens);
        do
            place_on_face(lens, &face, gradients, part, i++, batch);
        while (i < part->alike_count && part->triangle[i] == part->triangle[i - 1]);
    }
    for (; i < part->hits.count; i++) {
        Face face = face_of(mesh, &part->hits.hit[i].corners, &to_eye, lens);
        place_on_face(lens, &face, gradients, part, i, batch);
    }
}

/* The normals are left at any length, for finish_surfaces(). */
static void find_normals(Part *part, Batch *batch)
{
    vfloat3 fronts[BATCH_VECTORS];
    read_front_normals(part, batch, MAP_NORMAL, fronts);
    for (int i = 0; i < part->hits.count; i++) {
        int v = part->vector[i];
        SET3_WHERE(part->lanes[i], batch->surfaces[v].normal, turn_over_backs(fronts[i], batch->id[v]));
    }
}

static void find_base_color(Part *part, Batch *batch)
{
    Hits *hits = &part->hits;
    const Material *material = hits->instance->material;
    Texel base[BATCH_VECTORS];
    read_base_color(hits, base);
    for (int i = 0; i < hits->count && material->edges; i++)
        base[i].rgb = v3_scale(base[i].rgb, v_mix(0.05f, 1.0f, off_the_edges(&hits->hit[i])));
    bool blended = material->alpha_mode == ALPHA_BLEND;
    for (int i = 0; i < hits->count; i++) {
        Surface *s = &batch->surfaces[part->vector[i]];
        SET3_WHERE(part->lanes[i], s->base_color, base[i].rgb);
        SET_WHERE(part->lanes[i], s->opacity, blended ? v_saturate(base[i].alpha) : v_splat(1.0f));
    }
}

static void find_reflectance(Part *part, Batch *batch)
{
    Hits *hits = &part->hits;
    const Material *m = hits->instance->material;
    Texel room[4][BATCH_VECTORS];
    Texels metal_rough = read_map(hits, MAP_METALLIC_ROUGHNESS, room[0]),
           gloss = read_map(hits, MAP_GLOSSINESS, room[1]);
    Texels specular = read_map(hits, MAP_SPECULAR, room[2]),
           tint = read_map(hits, MAP_SPECULAR_COLOR, room[3]);
    float head_on = (m->ior - 1) / (m->ior + 1);
    vfloat3 plain_f0 = v3_scale(v3_splat(m->specular_color), head_on * head_on),
            white = v3_grey(v_splat(1.0f));
    bool varies = metal_rough.step | gloss.step | specular.step | tint.step,
         skin = m->subsurface.enabled && !m->unlit;
    vfloat metallic = {0}, roughness = {0}, weight = {0};
    vfloat3 f0 = {0};
    for (int i = 0, count = hits->count; i < count; i++) {
        Surface *s = &batch->surfaces[part->vector[i]];
        vmask lanes = part->lanes[i];
        if (i == 0 || varies) {
            metallic = m->metallic * texel_at(metal_rough, i)->rgb.z;
            roughness = m->roughness * texel_at(metal_rough, i)->rgb.y;
            if (gloss.step)
                roughness = v_mix(1.0f, roughness, texel_at(gloss, i)->alpha);
            weight = m->specular * channel_of(texel_at(specular, i), m->maps[MAP_SPECULAR].channel);
            f0 = v3_scale(v3_min(v3_mul(plain_f0, texel_at(tint, i)->rgb), white), weight);
        }
        /* Skin is lit as if it were white, and gets its colour after scattering. */
        vfloat3 color = skin ? white : s->base_color;
        SET_WHERE(lanes, s->roughness, v_max(roughness, MIN_ROUGHNESS));
        SET_WHERE(lanes, s->dielectric_f0, v3_largest(f0));
        SET_WHERE(lanes, s->dielectric_f90, weight);
        SET3_WHERE(lanes, s->f0, v3_mix(f0, color, metallic));
        SET_WHERE(lanes, s->f90, v_mix(weight, 1.0f, metallic));
        SET3_WHERE(lanes, s->diffuse_color, v3_scale(color, 1.0f - metallic));
    }
}

static int traits_of(const Frame *frame, const Instance *instance)
{
    const Material *material = instance->material;
    bool movable = frame->pose->objects[instance->object].mobility == MOBILITY_MOVABLE;
    return TRAIT_SURFACE | (material->unlit ? 0 : TRAIT_LIT) | (movable ? TRAIT_MOVABLE : 0) |
           (material->subsurface.enabled && !material->unlit ? TRAIT_SKIN : 0) |
           (material->shadow_catcher ? TRAIT_SHADOW_CATCHER : 0);
}

static void find_the_rest(const Frame *frame, Part *part, Batch *batch)
{
    Hits *hits = &part->hits;
    const Material *m = hits->instance->material;
    Texel room[2][BATCH_VECTORS];
    Texels occlusion = read_map(hits, MAP_OCCLUSION, room[0]),
           emissive = read_map(hits, MAP_EMISSIVE, room[1]);
    int traits = traits_of(frame, hits->instance), instance = (int)(hits->instance - frame->pose->instances);
    for (int i = 0; i < hits->count; i++) {
        Surface *s = &batch->surfaces[part->vector[i]];
        vmask lanes = part->lanes[i];
        SET_WHERE(lanes, s->occlusion,
                  v_mix(1.0f, texel_at(occlusion, i)->rgb.x, m->maps[MAP_OCCLUSION].strength));
        SET3_WHERE(lanes, s->emissive, v3_mul(v3_splat(m->emissive), texel_at(emissive, i)->rgb));
        s->traits = vi_select(lanes, traits, s->traits);
        s->instance = vi_select(lanes, instance, s->instance);
    }
}

/* What is the same for every material. */
static void finish_surfaces(const Frame *frame, Batch *batch)
{
    Lens lens = frame->lens;
    float pre_exposure = frame->pre_exposure;
    vfloat3 low = v3_grey(v_splat(INFINITY)), high = v3_grey(v_splat(-INFINITY));
    for (int v = 0; v < batch->vector_count; v++) {
        Surface *s = &batch->surfaces[v];
        vmask surface = has_trait(s, TRAIT_SURFACE);
        s->normal = v3_normalize(s->normal);
        s->face_normal = v3_normalize(s->face_normal);
        s->view = v3_normalize(v3_scale(ray_through(lens, batch->x[v], batch->y[v]).direction, -1.0f));
        batch->scene[v] = (SceneColor){
            .color = v3_select(has_trait(s, TRAIT_LIT), v3_scale(s->emissive, pre_exposure), s->base_color)};
        low = v3_select(surface, v3_min(s->position, low), low);
        high = v3_select(surface, v3_max(s->position, high), high);
    }
    batch->low = (Float3){v_lowest(low.x), v_lowest(low.y), v_lowest(low.z)};
    batch->high = (Float3){v_highest(high.x), v_highest(high.y), v_highest(high.z)};
}

void find_surfaces(const Frame *frame, Batch *batch)
{
    vmask left[BATCH_VECTORS];
    for (int v = 0; v < batch->vector_count; v++) {
        left[v] = vi_greater(batch->id[v], NO_SURFACE);
        batch->surfaces[v].traits = batch->surfaces[v].instance = vi_splat(0);
    }
    batch->has_surfaces = false;
    for (int v = 0; v < batch->vector_count; v++) {
        while (v_any(left[v])) {
            uint32_t index = instance_of(frame, (uint32_t)ID_TRIANGLE(batch->id[v][v_first(left[v])]));
            Part part;
            begin_hits(&part.hits, &frame->pose->instances[index], &frame->placements[index]);
            gather_part(batch, left, &part);
            prefetch_vertices(&part.hits);
            find_positions(frame->lens, &part, batch);
            prefetch_maps(&part.hits);
            find_normals(&part, batch);
            find_base_color(&part, batch);
            find_reflectance(&part, batch);
            find_the_rest(frame, &part, batch);
            if (lobes_of(part.hits.instance->material))
                find_lobes(frame->lens, &part, batch);
            if (part.hits.instance->material->shadow_catcher)
                find_catcher(&part, batch);
            batch->has_surfaces = true;
        }
    }
    if (batch->has_surfaces)
        finish_surfaces(frame, batch);
}
