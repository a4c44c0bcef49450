/* Each triangle sweeps a prism away from the light. Where two prisms share a wall its two sides cancel, which
 * leaves the walls of the silhouette. Nothing in that needs the mesh to be closed or its winding consistent.
 * Most walls cancel within a cluster, and only the rest are looked up by their positions. */
#include "shadows/volume_mesh.h"

#include "shadows/volume.h"

/* The near cap lies this many pixels behind its surface, or the two would fight over each sample. */
static const double CAP_OFFSET_PX = 0.125;

/* How many more triangles run from `from` to `to` than the other way. */
typedef struct Edge {
    Float3 from, to; /* in the mesh */
    int32_t count;
} Edge;

typedef struct Swept {
    Float3 near, far;
} Swept;

static inline Swept sweep_point(const Sweep *sweep, Vec3 world)
{
    const View *camera = sweep->camera;
    Vec3 away = away_from_light(sweep->light, world), p = vec3_sub(world, sweep->origin);
    Vec3 from_eye = vec3_sub(world, camera->to_world.origin);
    double distance2 = camera->orthographic ? 1 : vec3_dot(from_eye, from_eye);
    double offset = CAP_OFFSET_PX / camera->scale * sqrt(distance2 / real_max(vec3_dot(away, away), 1e-200));
    return (Swept){to_float3(vec3_step(p, away, offset)), to_float3(vec3_step(p, away, sweep->length))};
}

static inline void set_vertex(Cluster *cluster, int vertex, Float3 p)
{
    cluster->x[vertex] = p.x;
    cluster->y[vertex] = p.y;
    cluster->z[vertex] = p.z;
}

static inline void set_triangle(Cluster *cluster, int triangle, int a, int b, int c)
{
    cluster->corners[0][triangle] = (uint8_t)a;
    cluster->corners[1][triangle] = (uint8_t)b;
    cluster->corners[2][triangle] = (uint8_t)c;
}

static void begin_cluster(Cluster *cluster, int weight)
{
    memset(cluster->corners, 0, sizeof cluster->corners);
    cluster->first_triangle = (uint32_t)FIRST_TRIANGLE_OF_WEIGHT(weight);
    cluster->vertex_count = cluster->triangle_count = 0;
}

static bool finish_cluster(Cluster *cluster, Buffer *clusters)
{
    for (int v = cluster->vertex_count; v < CLUSTER_VERTICES; v++)
        set_vertex(cluster, v, cluster_vertex(cluster, 0));
    return buffer_append(clusters, cluster, sizeof *cluster);
}

/* ---- Caps ---- */

/* The sign of the triangles that are left out, or 0. Of a closed mesh those that face the light are enough.
 */
static double sign_left_out(const Sweep *sweep)
{
    const Instance *instance = sweep->instance;
    bool outside =
        sweep->light->type == LIGHT_DIRECTIONAL || box_distance(instance->bounds, sweep->light->position) > 0;
    return !instance->mesh->closed || !outside ? 0 : affine_determinant(&instance->to_world) < 0 ? 1 : -1;
}

/* Lists the triangles that cast, each turned to face the light. */
static void choose_triangles(const Sweep *sweep, const Cluster *source, const Vec3 *world, Cluster *cap)
{
    double left_out = sign_left_out(sweep);
    int count = 0;
    for (int t = 0; t < source->triangle_count; t++) {
        int a = source->corners[0][t], b = source->corners[1][t], c = source->corners[2][t];
        Vec3 normal = vec3_cross(vec3_sub(world[b], world[a]), vec3_sub(world[c], world[a]));
        double facing = -vec3_dot(normal, away_from_light(sweep->light, world[a]));
        int turn = facing > 0 ? 0 : b ^ c;
        set_triangle(cap, count, a, b ^ turn, c ^ turn);
        count += (facing != 0) & (facing * left_out <= 0);
    }
    cap->triangle_count = count;
}

/* Appends the edges of a cap that do not cancel within it. */
static bool list_open_edges(const Cluster *cap, const Cluster *source, Buffer *edges)
{
    Edge *out = buffer_reserve(edges, 3 * sizeof *out * CLUSTER_TRIANGLES);
    if (!out)
        return false;
    uint8_t runs[CLUSTER_VERTICES][CLUSTER_VERTICES] = {0}, open[3 * CLUSTER_TRIANGLES][2];
    int count = 0;
    for (int corner = 0; corner < 3; corner++)
        for (int t = 0; t < cap->triangle_count; t++)
            runs[cap->corners[corner][t]][cap->corners[(corner + 1) % 3][t]]++;
    for (int corner = 0; corner < 3; corner++) {
        for (int t = 0; t < cap->triangle_count; t++) {
            uint8_t from = open[count][0] = cap->corners[corner][t];
            uint8_t to = open[count][1] = cap->corners[(corner + 1) % 3][t];
            bool is_open = runs[from][to] > runs[to][from];
            runs[from][to] = (uint8_t)(runs[from][to] - is_open);
            count += is_open;
        }
    }
    for (int i = 0; i < count; i++)
        out[i] = (Edge){cluster_vertex(source, open[i][0]), cluster_vertex(source, open[i][1]), 1};
    edges->size += (size_t)count * sizeof *out;
    return true;
}

static bool add_caps(const Sweep *sweep, const Cluster *source, VolumeScratch *scratch)
{
    Vec3 world[CLUSTER_VERTICES];
    for (int v = 0; v < source->vertex_count; v++)
        world[v] = affine_point(&sweep->instance->to_world, to_vec3(cluster_vertex(source, v)));
    Cluster near, far;
    begin_cluster(&near, 1);
    choose_triangles(sweep, source, world, &near);
    if (near.triangle_count == 0)
        return true;
    near.vertex_count = source->vertex_count;
    far = near;
    far.first_triangle = FIRST_TRIANGLE_OF_WEIGHT(-1);
    for (int v = 0; v < source->vertex_count; v++) {
        Swept swept = sweep_point(sweep, world[v]);
        set_vertex(&near, v, swept.near);
        set_vertex(&far, v, swept.far);
    }
    return finish_cluster(&near, &scratch->clusters) && finish_cluster(&far, &scratch->clusters) &&
           list_open_edges(&near, source, &scratch->edges);
}

/* ---- Walls ---- */

/* Two volumes that meet at an edge must give it the very same triangles, for those to cancel at each sample.
 */
static Edge in_fixed_order(Edge edge)
{
    Float3 a = edge.from, b = edge.to;
    bool in_order = a.x != b.x ? a.x < b.x : a.y != b.y ? a.y < b.y : a.z < b.z;
    return in_order ? edge : (Edge){b, a, -edge.count};
}

/* Moves the count of each edge to the first that has its ends. */
static bool merge_edges(Edge *edges, size_t count, Buffer *memory)
{
    int bits = 1;
    while (((size_t)1 << bits) < 2 * count)
        bits++;
    size_t size = (size_t)1 << bits;
    uint32_t *table = buffer_reserve(memory, size * sizeof *table); /* an edge plus 1 */
    if (!table)
        return false;
    memset(table, 0, size * sizeof *table);
    for (uint32_t i = 0; i < count; i++) {
        Edge edge = edges[i] = in_fixed_order(edges[i]);
        size_t slot = (size_t)((position_hash(&edge.from) + position_hash(&edge.to)) >> (64 - bits));
        while (table[slot] && !(same_position(&edges[table[slot] - 1].from, &edge.from) &&
                                same_position(&edges[table[slot] - 1].to, &edge.to)))
            slot = (slot + 1) & (size - 1);
        if (!table[slot])
            table[slot] = i + 1;
        edges[i].count = 0;
        edges[table[slot] - 1].count += edge.count;
    }
    return true;
}

/* A wall narrows to a sliver on screen, whose depth plane is only accurate from a corner at that end. */
static void add_wall(const Sweep *sweep, const Edge *edge, Cluster *walls)
{
    int a = walls->vertex_count, b = a + 2;
    for (int end = 0; end < 2; end++) {
        Vec3 world = affine_point(&sweep->instance->to_world, to_vec3(end ? edge->to : edge->from));
        Swept swept = sweep_point(sweep, world);
        set_vertex(walls, walls->vertex_count++, swept.near);
        set_vertex(walls, walls->vertex_count++, swept.far);
    }
    set_triangle(walls, walls->triangle_count++, a + 1, b, a);
    set_triangle(walls, walls->triangle_count++, a + 1, b + 1, b);
}

/* Takes `weight` from the count of each edge as often as it goes. */
static bool add_walls(const Sweep *sweep, Edge *edges, size_t count, int weight, Buffer *clusters)
{
    Cluster walls;
    begin_cluster(&walls, weight);
    for (Edge *edge = edges; edge < edges + count; edge++) {
        for (; edge->count * weight >= weight * weight; edge->count -= weight) {
            add_wall(sweep, edge, &walls);
            if (walls.vertex_count < CLUSTER_VERTICES)
                continue;
            if (!finish_cluster(&walls, clusters))
                return false;
            begin_cluster(&walls, weight);
        }
    }
    return walls.triangle_count == 0 || finish_cluster(&walls, clusters);
}

bool sweep_clusters(const Sweep *sweep, const Cluster *first, const Cluster *end, VolumeScratch *scratch)
{
    scratch->clusters.size = scratch->edges.size = 0;
    for (const Cluster *cluster = first; cluster < end; cluster++)
        if (!add_caps(sweep, cluster, scratch))
            return false;
    Edge *edges = scratch->edges.data;
    size_t count = scratch->edges.size / sizeof *edges;
    bool ok = merge_edges(edges, count, &scratch->table);
    for (int weight = MOST_WEIGHT; ok && count && weight > 0; weight--)
        ok = add_walls(sweep, edges, count, weight, &scratch->clusters) &&
             add_walls(sweep, edges, count, -weight, &scratch->clusters);
    return ok;
}
