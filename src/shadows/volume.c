/* Cuts a shadow's casters into pieces, and gives each a volume of its own. A tile can then leave out the
 * volumes that hold none of its samples, and a large mesh is shared among the threads. */
#include "shadows/volume.h"

#include "base/jobs.h"
#include "scene/mesh_bounds.h"
#include "shadows/volume_mesh.h"

enum { CLUSTERS_A_PIECE = 64 };

/* In the world. */
static Box bounds_of_clusters(const Instance *instance, uint32_t first, uint32_t end)
{
    Box box = box_empty();
    for (uint32_t i = first; i < end; i++) {
        const ClusterBounds *b = &instance->mesh->cluster_bounds[i / CLUSTER_GROUP];
        size_t at = i % CLUSTER_GROUP;
        Vec3 centre = {b->centre[0][at], b->centre[1][at], b->centre[2][at]};
        Vec3 half = {b->half_size[0][at], b->half_size[1][at], b->half_size[2][at]};
        box = box_union(box, (Box){vec3_sub(centre, half), vec3_add(centre, half)});
    }
    return affine_box(&instance->to_world, box);
}

/* A point is no nearer than this to any triangle that is not edge-on to it. */
static double clearance_of(const Instance *instance, Vec3 point)
{
    double clearance = INFINITY;
    for (uint32_t i = 0; i < instance->mesh->cluster_count; i++) {
        const Cluster *cluster = &instance->mesh->clusters[i];
        if (box_distance(bounds_of_clusters(instance, i, i + 1), point) >= clearance)
            continue;
        for (int t = 0; t < cluster->triangle_count; t++) {
            Vec3 p[3];
            for (int n = 0; n < 3; n++)
                p[n] = affine_point(&instance->to_world,
                                    to_vec3(cluster_vertex(cluster, cluster->corners[n][t])));
            Vec3 normal = vec3_normalize(vec3_cross(vec3_sub(p[1], p[0]), vec3_sub(p[2], p[0])));
            double height = fabs(vec3_dot(normal, vec3_sub(point, p[0])));
            Box box = box_with_point((Box){vec3_min(p[0], p[1]), vec3_max(p[0], p[1])}, p[2]);
            if (height > 0)
                clearance = real_min(clearance, real_max(height, box_distance(box, point)));
        }
    }
    return clearance;
}

/* The least of direction.p over a box. */
static double least_along(Vec3 direction, Box box)
{
    return vec3_dot(direction, box_centre(box)) - vec3_dot(vec3_abs(direction), box_half_size(box));
}

/* How many times away_from_light() takes all of the caster out of the scene: past one side of its box, or out
 * of the sphere around a local light that holds it. The shorter the walls, the fewer pixels they cover. */
static double extrusion_length(const Pose *pose, const Light *light, const Instance *instance)
{
    static const Vec3 sides[6] = {{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}};
    Box scene = pose->bounds, caster = instance->bounds;
    Box away = {away_from_light(light, caster.low), away_from_light(light, caster.high)};
    double size = vec3_length(box_half_size(scene)), length = INFINITY;
    if (light->type != LIGHT_DIRECTIONAL) {
        double reach = vec3_length(vec3_sub(box_centre(scene), light->position)) + size;
        length = real_min(reach / clearance_of(instance, light->position), 1e5);
    }
    for (int i = 0; i < 6; i++) {
        double speed = least_along(sides[i], away);
        double gap = -least_along(vec3_scale(sides[i], -1), scene) - least_along(sides[i], caster);
        if (speed > 0)
            length = real_min(length, (gap + 2e-3 * size) / speed);
    }
    return length;
}

typedef struct Piece {
    const Sweep *sweep;
    uint32_t first, end; /* its clusters */
} Piece;

typedef struct Extruding {
    const ShadowStage *stage;
    const Shadow *shadow;
    Sweep *sweeps;          /* one for each caster */
    VolumeScratch *scratch; /* for each thread */
    Piece *pieces;
    Box *casters;      /* these two for each piece */
    Instance *volumes; /* without a mesh if there is nothing to draw */
} Extruding;

static void plan_sweep(void *data, size_t index, int worker)
{
    (void)worker;
    const Extruding *job = data;
    const Pose *pose = job->stage->pose;
    const Light *light = job->shadow->light->source;
    const Instance *instance = &pose->instances[job->shadow->casters.indices[index]];
    job->sweeps[index] = (Sweep){job->stage->camera, light, instance, box_centre(instance->bounds),
                                 extrusion_length(pose, light, instance)};
}

static bool is_in_view(const Sweep *sweep, Box caster)
{
    Vec3 corners[16];
    for (int i = 0; i < 8; i++) {
        corners[i] = box_corner(caster, i);
        corners[8 + i] = vec3_step(corners[i], away_from_light(sweep->light, corners[i]), sweep->length);
    }
    return !rect_is_empty(view_rect_of_points(sweep->camera, corners, 16));
}

static const Mesh *mesh_of_clusters(Arena *arena, const Buffer *clusters)
{
    size_t count = clusters->size / sizeof(Cluster);
    Mesh mesh = {.bounds = box_empty(),
                 .cluster_count = (uint32_t)count,
                 .clusters = arena_copy(arena, clusters->data, clusters->size),
                 .cluster_bounds = ARENA_NEW(arena, ClusterBounds, groups_of(CLUSTER_GROUP, count))};
    if (!mesh.clusters || !mesh.cluster_bounds)
        return NULL;
    BoundCluster *bound = PICK_VARIANT(arena->context->desc.isa, box_cluster);
    for (size_t i = 0; i < count; i++)
        mesh.bounds = box_union(mesh.bounds, bound(&mesh.clusters[i], &mesh.cluster_bounds[i / CLUSTER_GROUP],
                                                   i % CLUSTER_GROUP));
    return arena_copy(arena, &mesh, sizeof mesh);
}

static void extrude_piece(void *data, size_t index, int worker)
{
    const Extruding *job = data;
    Piece piece = job->pieces[index];
    const Instance *caster = piece.sweep->instance;
    const Cluster *clusters = caster->mesh->clusters;
    VolumeScratch *scratch = &job->scratch[worker];
    Instance *volume = &job->volumes[index];
    *volume = (Instance){.material = caster->material, .to_world = affine_identity()};
    volume->to_world.origin = piece.sweep->origin;
    job->casters[index] = bounds_of_clusters(caster, piece.first, piece.end);
    if (is_in_view(piece.sweep, job->casters[index]) &&
        sweep_clusters(piece.sweep, clusters + piece.first, clusters + piece.end, scratch) &&
        scratch->clusters.size && (volume->mesh = mesh_of_clusters(job->stage->arena, &scratch->clusters)))
        volume->bounds = affine_box(&volume->to_world, volume->mesh->bounds);
}

static bool cut_into_pieces(const Sweep *sweep, Buffer *pieces)
{
    size_t clusters = sweep->instance->mesh->cluster_count, count = groups_of(CLUSTERS_A_PIECE, clusters);
    Piece *out = buffer_extend(pieces, count * sizeof *out);
    for (size_t i = 0; out && i < count; i++)
        out[i] = (Piece){sweep, (uint32_t)(clusters * i / count), (uint32_t)(clusters * (i + 1) / count)};
    return out != NULL;
}

static bool extrude_pieces(Extruding *job, size_t count)
{
    Arena *arena = job->stage->arena;
    size_t threads = (size_t)arena->context->desc.threads;
    job->scratch = ARENA_RAW(arena, VolumeScratch, threads);
    job->casters = ARENA_RAW(arena, Box, count);
    job->volumes = ARENA_RAW(arena, Instance, count);
    if (!job->scratch || !job->casters || !job->volumes)
        return false;
    Buffer empty = {.context = arena->context};
    for (size_t i = 0; i < threads; i++)
        job->scratch[i] = (VolumeScratch){empty, empty, empty};
    bool ok = parallel_for(arena->context, count, extrude_piece, job);
    for (size_t i = 0; i < threads; i++) {
        buffer_free(&job->scratch[i].clusters);
        buffer_free(&job->scratch[i].edges);
        buffer_free(&job->scratch[i].table);
    }
    return ok;
}

static Volumes *list_volumes(const Extruding *job, size_t count)
{
    uint32_t *drawn = ARENA_RAW(job->stage->arena, uint32_t, count);
    Volumes volumes = {{*job->stage->camera, job->volumes, drawn, 0, SIDES_BOTH, .tile_size = TILE_SIZE},
                       job->casters};
    for (uint32_t i = 0; drawn && i < count; i++)
        if (job->volumes[i].mesh)
            drawn[volumes.bins.drawn_count++] = i;
    return drawn ? arena_copy(job->stage->arena, &volumes, sizeof volumes) : NULL;
}

Volumes *extrude_volumes(const ShadowStage *stage, const Shadow *shadow)
{
    Extruding job = {stage, shadow, .sweeps = ARENA_RAW(stage->arena, Sweep, shadow->casters.count)};
    Buffer pieces = {.context = stage->arena->context};
    bool ok = job.sweeps && parallel_for(pieces.context, shadow->casters.count, plan_sweep, &job);
    for (uint32_t i = 0; ok && i < shadow->casters.count; i++)
        ok = cut_into_pieces(&job.sweeps[i], &pieces);
    job.pieces = pieces.data;
    size_t count = pieces.size / sizeof(Piece);
    ok = ok && extrude_pieces(&job, count);
    buffer_free(&pieces);
    return ok ? list_volumes(&job, count) : NULL;
}
