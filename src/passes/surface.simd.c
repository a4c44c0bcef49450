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

/* The same for a batch that lies all on one triangle, as on a floor or a wall. */
static void take_whole_batch(const Batch *batch, vmask *left, Part *part)
{
    const Instance *instance = part->hits.instance;
    int32_t triangle = ID_TRIANGLE(batch->id[0][0]) - (int32_t)instance->first_triangle;
    Corners corners = corners_at(instance->mesh, vi_splat(triangle), true);
    int count = part->hits.count = part->alike_count = batch->vector_count;
    for (int v = 0; v < count; v++) {
        part->vector[v] = v;
        part->lanes[v] = left[v];
        part->triangle[v] = triangle;
        part->hits.hit[v].corners = corners;
        left[v] &= v_not(left[v]);
    }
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

static int traits_of(const Frame *frame, const Instance *instance)
{
    const Material *material = instance->material;
    bool movable = frame->pose->objects[instance->object].mobility == MOBILITY_MOVABLE;
    return TRAIT_SURFACE | (material->unlit ? 0 : TRAIT_LIT) | (movable ? TRAIT_MOVABLE : 0) |
           (material->subsurface.enabled && !material->unlit ? TRAIT_SKIN : 0) |
           (material->shadow_catcher ? TRAIT_SHADOW_CATCHER : 0);
}

/* The maps that MaterialTerms depend on, but for the base colour's. */
typedef struct TermMaps {
    Texels metal_rough, gloss, specular, tint, occlusion, emissive;
} TermMaps;

/* `color` is the one that the surface is lit with. */
LANE_FUNCTION void set_terms(const Material *m, const TermMaps *maps, int i, Texel color, vfloat metallic,
                             vmask lanes, MaterialTerms *terms)
{
    vfloat roughness = m->roughness * texel_at(maps->metal_rough, i)->rgb.y;
    if (maps->gloss.step)
        roughness = v_mix(1.0f, roughness, texel_at(maps->gloss, i)->alpha);
    float head_on = (m->ior - 1) / (m->ior + 1);
    vfloat weight = m->specular * channel_of(texel_at(maps->specular, i), m->maps[MAP_SPECULAR].channel);
    vfloat3 f0 =
        v3_mul(v3_scale(v3_splat(m->specular_color), head_on * head_on), texel_at(maps->tint, i)->rgb);
    f0 = v3_scale(v3_min(f0, v3_grey(v_splat(1.0f))), weight);
    SET_WHERE(lanes, terms->roughness, v_max(roughness, MIN_ROUGHNESS));
    SET_WHERE(lanes, terms->dielectric_f0, v3_largest(f0));
    SET_WHERE(lanes, terms->dielectric_f90, weight);
    SET3_WHERE(lanes, terms->f0, v3_mix(f0, color.rgb, metallic));
    SET_WHERE(lanes, terms->f90, v_mix(weight, 1.0f, metallic));
    SET_WHERE(lanes, terms->opacity, m->alpha_mode == ALPHA_BLEND ? v_saturate(color.alpha) : v_splat(1.0f));
    SET_WHERE(lanes, terms->occlusion,
              v_mix(1.0f, texel_at(maps->occlusion, i)->rgb.x, m->maps[MAP_OCCLUSION].strength));
    SET3_WHERE(lanes, terms->emissive, v3_mul(v3_splat(m->emissive), texel_at(maps->emissive, i)->rgb));
}

/* Whether they are the same at every point, and no later step changes them. */
static bool terms_are_constant(const Hits *hits, const TermMaps *maps)
{
    const Material *m = hits->instance->material;
    bool base_varies = has_map(hits, MAP_BASE_COLOR) || has_map(hits, MAP_OPACITY) ||
                       hits->instance->mesh->colors || m->edges;
    return !(maps->metal_rough.step | maps->gloss.step | maps->specular.step | maps->tint.step |
             maps->occlusion.step | maps->emissive.step) &&
           !(base_varies && (m->metallic > 0 || m->alpha_mode == ALPHA_BLEND)) && !lobes_of(m) &&
           !m->shadow_catcher;
}

static void find_material(const Frame *frame, Part *part, Batch *batch)
{
    Hits *hits = &part->hits;
    const Material *m = hits->instance->material;
    Texel base[BATCH_VECTORS], room[6][BATCH_VECTORS];
    read_base_color(hits, base);
    for (int i = 0; i < hits->count && m->edges; i++)
        base[i].rgb = v3_scale(base[i].rgb, v_mix(0.05f, 1.0f, off_the_edges(&hits->hit[i])));
    TermMaps maps;
    maps.metal_rough = read_map(hits, MAP_METALLIC_ROUGHNESS, room[0]);
    maps.gloss = read_map(hits, MAP_GLOSSINESS, room[1]);
    maps.specular = read_map(hits, MAP_SPECULAR, room[2]);
    maps.tint = read_map(hits, MAP_SPECULAR_COLOR, room[3]);
    maps.occlusion = read_map(hits, MAP_OCCLUSION, room[4]);
    maps.emissive = read_map(hits, MAP_EMISSIVE, room[5]);

    int traits = traits_of(frame, hits->instance), instance = (int)(hits->instance - frame->pose->instances);
    bool constant = terms_are_constant(hits, &maps);
    MaterialTerms *shared = NULL;
    for (int i = 0, count = hits->count; i < count; i++) {
        Surface *s = &batch->surfaces[part->vector[i]];
        vmask lanes = part->lanes[i];
        vfloat metallic = m->metallic * texel_at(maps.metal_rough, i)->rgb.z;
        /* Skin is lit as if it were white, and gets its colour after scattering. */
        Texel color = {traits & TRAIT_SKIN ? v3_grey(v_splat(1.0f)) : base[i].rgb, base[i].alpha};
        s->traits = vi_select(lanes, traits, s->traits);
        SET3_WHERE(lanes, s->base_color, base[i].rgb);
        SET3_WHERE(lanes, s->diffuse_color, v3_scale(color.rgb, 1.0f - metallic));
        if (shared && v_all(lanes)) {
            s->material = shared;
            continue;
        }
        set_terms(m, &maps, i, color, metallic, lanes, s->material);
        s->material->instance = vi_select(lanes, instance, s->material->instance);
        shared = constant && v_all(lanes) ? s->material : shared;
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
        s->view = v3_normalize(v3_scale(ray_through(lens, batch->x[v], batch->y[v]).direction, -1.0f));
        batch->scene[v] =
            (SceneColor){.color = v3_select(has_trait(s, TRAIT_LIT),
                                            v3_scale(s->material->emissive, pre_exposure), s->base_color)};
        low = v3_select(surface, v3_min(s->position, low), low);
        high = v3_select(surface, v3_max(s->position, high), high);
    }
    batch->low = (Float3){v_lowest(low.x), v_lowest(low.y), v_lowest(low.z)};
    batch->high = (Float3){v_highest(high.x), v_highest(high.y), v_highest(high.z)};
}

void find_surfaces(const Frame *frame, Batch *batch)
{
    vmask left[BATCH_VECTORS];
    vint unlike = {0};
    for (int v = 0; v < batch->vector_count; v++) {
        left[v] = vi_greater(batch->id[v], NO_SURFACE);
        unlike |= batch->id[v] ^ batch->id[0][0];
        batch->surfaces[v].traits = vi_splat(0);
        batch->surfaces[v].material = &batch->terms[v];
    }
    batch->has_surfaces = false;
    for (int v = 0; v < batch->vector_count; v++) {
        while (v_any(left[v])) {
            uint32_t index = instance_of(frame, (uint32_t)ID_TRIANGLE(batch->id[v][v_first(left[v])]));
            Part part;
            begin_hits(&part.hits, &frame->pose->instances[index], &frame->placements[index]);
            (v_all(vi_equal(unlike, 0)) ? take_whole_batch : gather_part)(batch, left, &part);
            prefetch_vertices(&part.hits);
            find_positions(frame->lens, &part, batch);
            prefetch_maps(&part.hits);
            find_normals(&part, batch);
            find_material(frame, &part, batch);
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
