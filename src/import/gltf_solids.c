/* Points and lines as thin solids, so that they are drawn, shadowed and skinned as any mesh is. Each is a
 * triangular antiprism; a point's is a regular octahedron. */
#include "base/jobs.h"
#include "import/gltf.h"

/* Radii, as shares of the diagonal of the model's box. A framed model's line is about two pixels wide at
 * 720p. */
static const double LINE_RADIUS = 1.0 / 500, SMALLEST_POINT = 1.0 / 800, LARGEST_POINT = 1.0 / 200;

typedef struct Solids {
    Gltf *gltf;
    double diagonal, point_radius;
    double *scales; /* for each primitive, the largest from its mesh to the model */
} Solids;

static bool is_solid(const GltfPrimitive *primitive)
{
    return primitive->mode < MODE_TRIANGLES;
}

/* A skinned part is taken to follow its first joint. */
static Affine place_roughly(const Rig *rig, const RigPart *part, const Affine *node_to_model)
{
    uint32_t skin = part->deformation == NO_INDEX ? NO_INDEX : rig->deformations[part->deformation].skin;
    if (skin == NO_INDEX)
        return rig_place_part(part, node_to_model);
    return affine_compose(&node_to_model[rig->skins[skin].joints[0]], &rig->skins[skin].inverse_binds[0]);
}

static bool measure_model(Solids *solids)
{
    Gltf *gltf = solids->gltf;
    const Affine *node_to_model = rig_rest_nodes(gltf->rig, gltf->scratch);
    solids->scales = ARENA_NEW(gltf->scratch, double, gltf->primitive_count);
    if (!node_to_model || !solids->scales)
        return false;
    Box bounds = box_empty();
    for (uint32_t i = 0; i < gltf->model->rest.part_count; i++) {
        const RigPart *part = &gltf->rig->parts[i];
        Affine map = place_roughly(gltf->rig, part, node_to_model);
        double *scale = &solids->scales[part->deformable - gltf->deformables];
        *scale =
            real_max(real_max(vec3_length(map.x), vec3_length(map.y)), real_max(vec3_length(map.z), *scale));
        bounds = box_union(bounds, affine_box(&map, part->deformable->mesh.bounds));
    }
    double diagonal = 2 * vec3_length(box_half_size(bounds));
    solids->diagonal = diagonal > 0 ? diagonal : 1;
    return true;
}

static void thicken(Float3 vertices[SOLID_VERTICES], double radius)
{
    /* The second end's triangle is the first's, turned by 60 degrees. */
    static const double SINE = 0.8660254037844386, HALF_HEIGHT = 0.7071067811865476;
    static const double AROUND[SOLID_VERTICES][2] = {{1, 0},      {-0.5, SINE}, {-0.5, -SINE},
                                                     {0.5, SINE}, {-1, 0},      {0.5, -SINE}};
    Vec3 start = to_vec3(vertices[0]), back = vec3_sub(start, to_vec3(vertices[SOLID_VERTICES - 1]));
    Affine frame = affine_look(start, vec3_length(back) > 0 ? back : (Vec3){0, 0, -1}, (Vec3){0, 1, 0});
    for (int i = 0; i < SOLID_VERTICES; i++) {
        Vec3 offset = {AROUND[i][0], AROUND[i][1], i < SOLID_VERTICES / 2 ? -HALF_HEIGHT : HALF_HEIGHT};
        vertices[i] = to_float3(vec3_step(to_vec3(vertices[i]), affine_vector(&frame, offset), radius));
    }
}

static size_t solid_size(const void *data, size_t index)
{
    const GltfPrimitive *primitive = &((const Solids *)data)->gltf->primitives[index];
    return is_solid(primitive) ? primitive->triangle_count : 0;
}

static void thicken_job(void *data, size_t index, int worker)
{
    (void)worker;
    const Solids *solids = data;
    const GltfPrimitive *primitive = &solids->gltf->primitives[index];
    if (!is_solid(primitive))
        return;
    Mesh *mesh = &primitive->deformable->mesh;
    double share = primitive->mode == MODE_POINTS ? solids->point_radius : LINE_RADIUS,
           scale = solids->scales[index];
    double radius = real_clamp(solids->diagonal * share / (scale > 0 ? scale : 1), 0, 1e30);
    for (size_t i = 0; i < mesh->vertex_count; i += SOLID_VERTICES)
        thicken(mesh->positions + i, radius);
    mesh_prepare(solids->gltf->arena, mesh);
}

bool gltf_thicken_solids(Gltf *gltf)
{
    bool any = false;
    double points = 1;
    for (const GltfPrimitive *primitive = gltf->primitives;
         primitive < gltf->primitives + gltf->primitive_count; primitive++) {
        if (!is_solid(primitive))
            continue;
        Mesh *mesh = &primitive->deformable->mesh;
        mesh->bounds = box_empty();
        for (size_t i = 0; i < mesh->vertex_count; i += SOLID_VERTICES / 2)
            mesh->bounds = box_with_point(mesh->bounds, to_vec3(mesh->positions[i]));
        points += primitive->mode == MODE_POINTS ? primitive->corner_count : 0;
        any = true;
    }
    /* n points on a surface lie about 1 / sqrt(n) of its size apart. */
    Solids solids = {.gltf = gltf,
                     .point_radius = real_clamp(1 / sqrt(points), SMALLEST_POINT, LARGEST_POINT)};
    return !any || (measure_model(&solids) && parallel_for_uneven(gltf->context, gltf->primitive_count,
                                                                  solid_size, thicken_job, &solids));
}
