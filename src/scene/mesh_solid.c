#include "scene/mesh_solid.h"

#include <string.h>

/* Cells of the welding grid in a unit. It is a power of two, so that round numbers lie inside their cells. */
static double weld_scale(Box bounds)
{
    int exponent;
    frexp(box_longest_side(bounds), &exponent);
    return ldexp(1, 17 - exponent);
}

/* The finaliser of SplitMix64 (Steele et al. 2014). */
static uint64_t scramble(uint64_t x)
{
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return x ^ x >> 31;
}

/* Adding 1.5 x 2^52 leaves the nearest integer in a double's low bits. */
static uint64_t weld_step(float coordinate, double scale)
{
    double shifted = (coordinate * scale + 0.0371) + 0x1.8p52;
    uint64_t bits;
    memcpy(&bits, &shifted, sizeof bits);
    return bits & 0x1fffff;
}

static uint64_t weld_cell(Float3 p, double scale)
{
    return weld_step(p.x, scale) | weld_step(p.y, scale) << 21 | weld_step(p.z, scale) << 42 | 1ULL << 63;
}

/* With two hashes f and g of a vertex, the edge from a to b adds f(a) g(b) - f(b) g(a), and its opposite
 * takes that away again. Over a triangle this is the shoelace formula, in integers that wrap. */
void surface_add_cluster(SurfaceSums *sums, const Cluster *cluster, Box mesh_bounds)
{
    double scale = weld_scale(mesh_bounds);
    Vec3 centre = box_centre(mesh_bounds), p[CLUSTER_VERTICES];
    uint64_t f[CLUSTER_VERTICES], g[CLUSTER_VERTICES];
    for (int v = 0; v < cluster->vertex_count; v++) {
        Float3 position = {cluster->x[v], cluster->y[v], cluster->z[v]};
        f[v] = scramble(weld_cell(position, scale));
        g[v] = scramble(f[v]);
        p[v] = vec3_sub(to_vec3(position), centre);
    }
    SurfaceSums sum = *sums;
    for (int t = 0; t < cluster->triangle_count; t++) {
        int a = cluster->corners[0][t], b = cluster->corners[1][t], c = cluster->corners[2][t];
        sum.edges += (f[b] - f[a]) * (g[c] - g[a]) - (f[c] - f[a]) * (g[b] - g[a]);
        sum.volume += vec3_dot(p[a], vec3_cross(p[b], p[c]));
    }
    *sums = sum;
}

/* Union-find with path halving. A vertex's parent is never a later one. */
static uint32_t find_root(uint32_t *parents, uint32_t v)
{
    while (parents[v] != v)
        v = parents[v] = parents[parents[v]];
    return v;
}

static inline void join(uint32_t *parents, uint32_t a, uint32_t b)
{
    if (parents[a] == parents[b])
        return;
    a = find_root(parents, a);
    b = find_root(parents, b);
    parents[a > b ? a : b] = a > b ? b : a;
}

/* Points every vertex at its root, and counts the roots. */
static uint32_t flatten(uint32_t *parents, uint32_t count)
{
    uint32_t roots = 0;
    for (uint32_t v = 0; v < count; v++) {
        parents[v] = parents[parents[v]];
        roots += parents[v] == v;
    }
    return roots;
}

static bool join_across_seams(Arena *scratch, const Mesh *mesh, uint32_t *parents)
{
    size_t size = 2 * (size_t)mesh->vertex_count;
    uint32_t *table = ARENA_NEW(scratch, uint32_t, size); /* a vertex plus 1 */
    double scale = weld_scale(mesh->bounds);
    for (uint32_t v = 0; table && v < mesh->vertex_count; v++) {
        uint64_t cell = weld_cell(mesh->positions[v], scale);
        size_t at = (scramble(cell) >> 33) * size >> 31;
        while (table[at] && weld_cell(mesh->positions[table[at] - 1], scale) != cell)
            at = at + 1 < size ? at + 1 : 0;
        if (table[at])
            join(parents, table[at] - 1, v);
        table[at] = v + 1;
    }
    return table != NULL;
}

static bool check_volumes(Arena *scratch, Mesh *mesh, const uint32_t *roots)
{
    double *volumes = ARENA_NEW(scratch, double, mesh->vertex_count);
    for (size_t t = 0; volumes && t < mesh->triangle_count; t++) {
        const uint32_t *index = &mesh->indices[3 * t];
        Vec3 apex = to_vec3(mesh->positions[roots[index[0]]]), p[3];
        for (int corner = 0; corner < 3; corner++)
            p[corner] = vec3_sub(to_vec3(mesh->positions[index[corner]]), apex);
        volumes[roots[index[0]]] += vec3_dot(p[0], vec3_cross(p[1], p[2]));
    }
    for (uint32_t v = 0; volumes && v < mesh->vertex_count; v++)
        mesh->closed &= volumes[v] >= 0;
    return volumes != NULL;
}

bool mesh_check_shells(Context *context, Mesh *mesh)
{
    Arena scratch = {.context = context};
    uint32_t *parents = ARENA_RAW(&scratch, uint32_t, mesh->vertex_count);
    if (!parents)
        return false;
    for (uint32_t v = 0; v < mesh->vertex_count; v++)
        parents[v] = v;
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        join(parents, mesh->indices[3 * t], mesh->indices[3 * t + 1]);
        join(parents, mesh->indices[3 * t], mesh->indices[3 * t + 2]);
    }
    bool ok = flatten(parents, mesh->vertex_count) == 1 ||
              (join_across_seams(&scratch, mesh, parents) &&
               (flatten(parents, mesh->vertex_count) == 1 || check_volumes(&scratch, mesh, parents)));
    arena_free(&scratch);
    return ok;
}
