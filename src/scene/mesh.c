/* Fills a mesh's clusters and bounds them. */
#include "scene/mesh.h"

#include <string.h>

#include "base/jobs.h"
#include "scene/mesh_bounds.h"
#include "scene/mesh_partition.h"
#include "scene/mesh_solid.h"

static void find_sources(const Mesh *mesh, const Cluster *cluster, ClusterSources *sources)
{
    const uint32_t *indices = &mesh->indices[3 * (size_t)cluster->first_triangle];
    int count = cluster->triangle_count;
    for (int v = 0; v < CLUSTER_VERTICES; v++)
        sources->of[v] = indices[0];
    for (int t = 0; t < count; t++)
        for (int corner = 0; corner < 3; corner++)
            sources->of[cluster->corners[corner][t]] = indices[3 * t + corner];
    uint32_t unlike = 0;
    for (int t = 0; t < count; t++)
        for (int corner = 0; corner < 3; corner++)
            unlike |= sources->of[cluster->corners[corner][t]] ^ indices[3 * t + corner];
    sources->welded = unlike != 0;
}

static void copy_positions(const Mesh *mesh, const ClusterSources *sources, Cluster *cluster)
{
    for (int v = 0; v < CLUSTER_VERTICES; v++) {
        Float3 position = mesh->positions[sources->of[v]];
        cluster->x[v] = position.x;
        cluster->y[v] = position.y;
        cluster->z[v] = position.z;
    }
}

/* Whether corners that share a vertex are no longer at one position. */
static bool is_torn(const Mesh *mesh, const ClusterSources *sources, const Cluster *cluster)
{
    const uint32_t *indices = &mesh->indices[3 * (size_t)cluster->first_triangle];
    bool whole = true;
    for (int t = 0; t < cluster->triangle_count && sources->welded; t++) {
        for (int corner = 0; corner < 3; corner++) {
            uint32_t own = indices[3 * t + corner], shared = sources->of[cluster->corners[corner][t]];
            whole &= own == shared || same_position(&mesh->positions[own], &mesh->positions[shared]);
        }
    }
    return !whole;
}

/* What one group of clusters adds to the mesh. */
typedef struct GroupSums {
    Box box;
    SurfaceSums surface;
} GroupSums;

typedef struct Fitting {
    Mesh *mesh;
    const Seat *seats;       /* for new clusters, whose first_triangle is set; or NULL, and */
    const Cluster *previous; /* these are copied */
    BoundCluster *bound_cluster;
    GroupSums *groups;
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

static void copy_triangles(Cluster *cluster, const Cluster *previous)
{
    memcpy(cluster->corners[0], previous->corners[0], sizeof cluster->corners[0]);
    memcpy(cluster->corners[1], previous->corners[1], sizeof cluster->corners[1]);
    memcpy(cluster->corners[2], previous->corners[2], sizeof cluster->corners[2]);
    cluster->first_triangle = previous->first_triangle;
    cluster->vertex_count = previous->vertex_count;
    cluster->triangle_count = previous->triangle_count;
}

/* A refit reads and writes each cluster once, so it mostly waits for memory. */
static void prefetch_for_refit(const Fitting *fitting, size_t i)
{
    const Mesh *mesh = fitting->mesh;
    if (!mesh->cluster_sources || i + 1 >= mesh->cluster_count)
        return;
    for (size_t at = 0; at < sizeof(ClusterSources); at += CACHE_LINE)
        __builtin_prefetch((const char *)&mesh->cluster_sources[i + 1] + at);
    for (int v = 0; v < CLUSTER_VERTICES; v += 2)
        __builtin_prefetch(&mesh->positions[mesh->cluster_sources[i].of[v]]);
    for (size_t at = offsetof(Cluster, corners); at < sizeof(Cluster); at += CACHE_LINE)
        __builtin_prefetch((const char *)&fitting->previous[i] + at);
    for (size_t at = 0; at < sizeof(Cluster); at += CACHE_LINE)
        __builtin_prefetch((const char *)&mesh->clusters[i] + at, 1);
}

static size_t group_end(const Mesh *mesh, size_t group)
{
    return size_min((group + 1) * CLUSTER_GROUP, mesh->cluster_count);
}

static void fit_group(void *data, size_t group, int worker)
{
    (void)worker;
    Fitting *fitting = data;
    const Mesh *mesh = fitting->mesh;
    ClusterBounds *bounds = memset(&mesh->cluster_bounds[group], 0, sizeof *bounds);
    Box box = box_empty();
    for (size_t i = group * CLUSTER_GROUP; i < group_end(mesh, group); i++) {
        Cluster *cluster = &mesh->clusters[i];
        prefetch_for_refit(fitting, i + 1);
        if (fitting->seats)
            copy_seats(cluster, &fitting->seats[cluster->first_triangle]);
        else
            copy_triangles(cluster, &fitting->previous[i]);
        ClusterSources found;
        const ClusterSources *sources = mesh->cluster_sources ? &mesh->cluster_sources[i] : &found;
        if (!mesh->cluster_sources)
            find_sources(mesh, cluster, &found);
        copy_positions(mesh, sources, cluster);
        if (!fitting->seats && is_torn(mesh, sources, cluster))
            fitting->torn = true;
        box = box_union(box, fitting->bound_cluster(cluster, bounds, i % CLUSTER_GROUP));
    }
    fitting->groups[group] = (GroupSums){.box = box};
}

static void sum_group(void *data, size_t group, int worker)
{
    (void)worker;
    const Fitting *fitting = data;
    const Mesh *mesh = fitting->mesh;
    for (size_t i = group * CLUSTER_GROUP; i < group_end(mesh, group); i++)
        surface_add_cluster(&fitting->groups[group].surface, &mesh->clusters[i], mesh->bounds);
}

/* Fills the allocated clusters, and the mesh's bounds. `closed` can only turn false. */
static bool fit_clusters(Arena *arena, Fitting *fitting)
{
    Context *context = arena->context;
    Mesh *mesh = fitting->mesh;
    size_t groups = groups_of(CLUSTER_GROUP, mesh->cluster_count);
    mesh->cluster_bounds = ARENA_RAW(arena, ClusterBounds, groups);
    fitting->groups = ARENA_RAW(arena, GroupSums, groups);
    fitting->bound_cluster = PICK_VARIANT(context->desc.isa, bound_cluster);
    if (!mesh->clusters || !mesh->cluster_bounds || !fitting->groups ||
        !parallel_for(context, groups, fit_group, fitting))
        return false;
    mesh->bounds = box_empty();
    for (size_t group = 0; group < groups; group++)
        mesh->bounds = box_union(mesh->bounds, fitting->groups[group].box);
    if (mesh->closed && !parallel_for(context, groups, sum_group, fitting))
        return false;
    SurfaceSums total = {0};
    for (size_t group = 0; group < groups; group++) {
        total.edges += fitting->groups[group].surface.edges;
        total.volume += fitting->groups[group].surface.volume;
    }
    mesh->closed = total.edges == 0 && total.volume > 0;
    return true;
}

static bool build_clusters(Arena *arena, Mesh *mesh, const Seat *seats)
{
    mesh->cluster_sources = NULL;
    mesh->cluster_count = 0;
    for (uint32_t t = 0; t < mesh->triangle_count; t += seats[t].cluster_size)
        mesh->cluster_count++;
    mesh->clusters = ARENA_RAW(arena, Cluster, mesh->cluster_count);
    prefault(arena->context, mesh->clusters, mesh->cluster_count * sizeof(Cluster));
    for (uint32_t t = 0, i = 0; mesh->clusters && t < mesh->triangle_count; t += seats[t].cluster_size)
        mesh->clusters[i++].first_triangle = t;
    return fit_clusters(arena, &(Fitting){.mesh = mesh, .seats = seats});
}

bool mesh_prepare(Arena *arena, Mesh *mesh)
{
    mesh->closed = true;
    Seat *seats = memory_allocate(arena->context, mesh->triangle_count * sizeof *seats);
    bool ok = seats && mesh_partition(arena->context, mesh, seats) && build_clusters(arena, mesh, seats);
    memory_free(arena->context, seats);
    return ok && (!mesh->closed || mesh_check_shells(arena->context, mesh));
}

bool mesh_prepare_to_move(Arena *arena, Mesh *mesh)
{
    ClusterSources *sources = ARENA_RAW(arena, ClusterSources, mesh->cluster_count);
    for (uint32_t i = 0; sources && i < mesh->cluster_count; i++)
        find_sources(mesh, &mesh->clusters[i], &sources[i]);
    mesh->cluster_sources = sources;
    return sources != NULL;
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
    mesh->clusters = ARENA_RAW(arena, Cluster, mesh->cluster_count);
    return fit_clusters(arena, &fitting) && (!fitting.torn || reseat(arena, mesh));
}
