/* Fills a mesh's clusters and bounds them. */
#include "scene/mesh.h"

#include <string.h>

#include "base/jobs.h"
#include "scene/mesh_partition.h"
#include "scene/mesh_solid.h"

/* Of the vertices in use only: others may lie anywhere. */
static Box find_bounds(const Mesh *mesh)
{
    Box bounds = box_empty();
    for (size_t i = 0; i < 3 * (size_t)mesh->triangle_count; i++)
        bounds = box_with_point(bounds, to_vec3(mesh->positions[mesh->indices[i]]));
    return bounds;
}

static Vec3 cluster_vertex(const Cluster *cluster, int v)
{
    return (Vec3){cluster->x[v], cluster->y[v], cluster->z[v]};
}

/* False if corners that share a vertex are no longer at one position. */
static bool copy_positions(Cluster *cluster, const Mesh *mesh)
{
    const uint32_t *indices = &mesh->indices[3 * (size_t)cluster->first_triangle];
    uint32_t sources[CLUSTER_VERTICES];
    for (int v = 0; v < CLUSTER_VERTICES; v++)
        sources[v] = indices[0];
    for (int t = 0; t < cluster->triangle_count; t++)
        for (int corner = 0; corner < 3; corner++)
            sources[cluster->corners[corner][t]] = indices[3 * t + corner];
    for (int v = 0; v < CLUSTER_VERTICES; v++) {
        Float3 position = mesh->positions[sources[v]];
        cluster->x[v] = position.x;
        cluster->y[v] = position.y;
        cluster->z[v] = position.z;
    }
    bool whole = true;
    for (int t = 0; t < cluster->triangle_count; t++) {
        for (int corner = 0; corner < 3; corner++) {
            uint32_t own = indices[3 * t + corner], shared = sources[cluster->corners[corner][t]];
            whole &= own == shared || same_position(&mesh->positions[own], &mesh->positions[shared]);
        }
    }
    return whole;
}

static void bound_positions(const Cluster *cluster, ClusterBounds *bounds, size_t lane)
{
    const float *coordinates[3] = {cluster->x, cluster->y, cluster->z};
    for (int axis = 0; axis < 3; axis++) {
        double low = INFINITY, high = -INFINITY;
        for (int v = 0; v < cluster->vertex_count; v++) {
            low = real_min(low, coordinates[axis][v]);
            high = real_max(high, coordinates[axis][v]);
        }
        float centre = (float)((low + high) / 2);
        bounds->centre[axis][lane] = centre;
        bounds->half_size[axis][lane] = (float)(real_max(high - centre, centre - low) * (1 + 0x1p-23));
    }
}

/* The axis passes through the middle of the normals' box. A triangle a million times as long as it is wide
 * covers nothing, and its normal is noise. */
static void bound_normals(const Cluster *cluster, ClusterBounds *bounds, size_t lane)
{
    Vec3 normals[CLUSTER_TRIANGLES];
    Box box = box_empty();
    int count = 0;
    for (int t = 0; t < cluster->triangle_count; t++) {
        Vec3 origin = cluster_vertex(cluster, cluster->corners[0][t]);
        Vec3 a = vec3_sub(cluster_vertex(cluster, cluster->corners[1][t]), origin);
        Vec3 b = vec3_sub(cluster_vertex(cluster, cluster->corners[2][t]), origin), cross = vec3_cross(a, b);
        double area = vec3_length(cross);
        if (area > 1e-6 * real_max(vec3_dot(a, a), vec3_dot(b, b))) {
            normals[count] = vec3_scale(cross, 1 / area);
            box = box_with_point(box, normals[count++]);
        }
    }
    Vec3 axis = count ? vec3_normalize(box_centre(box)) : (Vec3){0, 0, 0};
    double cosine = count ? 1 : 0;
    for (int i = 0; i < count; i++)
        cosine = real_min(cosine, vec3_dot(axis, normals[i]));
    bounds->cone_axis[0][lane] = cosine > 0 ? (float)axis.x : 1;
    bounds->cone_axis[1][lane] = cosine > 0 ? (float)axis.y : 0;
    bounds->cone_axis[2][lane] = cosine > 0 ? (float)axis.z : 0;
    bounds->cone_sine[lane] = cosine > 0 ? (float)(sqrt(1 - cosine * cosine) + 1e-6) : 2;
}

typedef struct Fitting {
    Mesh *mesh;
    const Seat *seats;       /* for new clusters, whose first_triangle is set; or NULL, and */
    const Cluster *previous; /* these are copied */
    SurfaceSums *sums;       /* for each group; NULL if the mesh is known to be open */
    atomic_bool torn;
} Fitting;

static void copy_seats(Cluster *cluster, const Seat *seats)
{
    memset(cluster->corners, 0, sizeof cluster->corners);
    int last_vertex = 0;
    for (int t = 0; t < seats->cluster_size; t++) {
        for (int corner = 0; corner < 3; corner++) {
            cluster->corners[corner][t] = seats[t].corners[corner];
            last_vertex = int_max(last_vertex, seats[t].corners[corner]);
        }
    }
    cluster->triangle_count = seats->cluster_size;
    cluster->vertex_count = last_vertex + 1;
}

static void fit_group(void *data, size_t group, int worker)
{
    (void)worker;
    Fitting *fitting = data;
    const Mesh *mesh = fitting->mesh;
    ClusterBounds *bounds = memset(&mesh->cluster_bounds[group], 0, sizeof *bounds);
    for (size_t i = group * CLUSTER_GROUP; i < size_min((group + 1) * CLUSTER_GROUP, mesh->cluster_count);
         i++) {
        Cluster *cluster = &mesh->clusters[i];
        if (fitting->seats)
            copy_seats(cluster, &fitting->seats[cluster->first_triangle]);
        else
            *cluster = fitting->previous[i];
        if (!copy_positions(cluster, mesh))
            fitting->torn = true;
        bound_positions(cluster, bounds, i % CLUSTER_GROUP);
        bound_normals(cluster, bounds, i % CLUSTER_GROUP);
        if (fitting->sums)
            surface_add_cluster(&fitting->sums[group], cluster, mesh->bounds);
    }
}

/* Fills the allocated clusters. `closed` can only turn false. */
static bool fit_clusters(Arena *arena, Fitting *fitting)
{
    Mesh *mesh = fitting->mesh;
    size_t groups = groups_of(CLUSTER_GROUP, mesh->cluster_count);
    mesh->cluster_bounds = ARENA_RAW(arena, ClusterBounds, groups);
    fitting->sums = mesh->closed ? ARENA_NEW(arena, SurfaceSums, groups) : NULL;
    if (!mesh->clusters || !mesh->cluster_bounds || (mesh->closed && !fitting->sums) ||
        !parallel_for(arena->context, groups, fit_group, fitting))
        return false;
    SurfaceSums total = {0};
    for (size_t group = 0; mesh->closed && group < groups; group++) {
        total.edges += fitting->sums[group].edges;
        total.volume += fitting->sums[group].volume;
    }
    mesh->closed = total.edges == 0 && total.volume > 0;
    return true;
}

static bool build_clusters(Arena *arena, Mesh *mesh, const Seat *seats)
{
    mesh->cluster_count = 0;
    for (uint32_t t = 0; t < mesh->triangle_count; t += seats[t].cluster_size)
        mesh->cluster_count++;
    mesh->clusters = ARENA_RAW(arena, Cluster, mesh->cluster_count);
    for (uint32_t t = 0, i = 0; mesh->clusters && t < mesh->triangle_count; t += seats[t].cluster_size)
        mesh->clusters[i++].first_triangle = t;
    return fit_clusters(arena, &(Fitting){.mesh = mesh, .seats = seats});
}

bool mesh_prepare(Arena *arena, Mesh *mesh)
{
    mesh->bounds = find_bounds(mesh);
    mesh->closed = true;
    Seat *seats = memory_allocate(arena->context, mesh->triangle_count * sizeof *seats);
    bool ok = seats && mesh_partition(arena->context, mesh, seats) && build_clusters(arena, mesh, seats);
    memory_free(arena->context, seats);
    return ok && (!mesh->closed || mesh_check_shells(arena->context, mesh));
}

/* Vertices that were at one position have moved apart, so a cluster may need to become several. */
static bool reseat(Arena *arena, Mesh *mesh)
{
    Seat *seats = memory_allocate(arena->context, mesh->triangle_count * sizeof *seats);
    for (uint32_t i = 0, t = 0; seats && i < mesh->cluster_count; i++) {
        uint32_t end = t + (uint32_t)mesh->clusters[i].triangle_count;
        while (t < end)
            t += seat_triangles(mesh->positions, &mesh->indices[3 * (size_t)t], end - t, &seats[t]);
    }
    bool ok = seats && build_clusters(arena, mesh, seats);
    memory_free(arena->context, seats);
    return ok;
}

bool mesh_refit(Arena *arena, Mesh *mesh)
{
    Fitting fitting = {.mesh = mesh, .previous = mesh->clusters};
    mesh->bounds = find_bounds(mesh);
    mesh->clusters = ARENA_RAW(arena, Cluster, mesh->cluster_count);
    return fit_clusters(arena, &fitting) && (!fitting.torn || reseat(arena, mesh));
}
