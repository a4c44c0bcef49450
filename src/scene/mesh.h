/* Triangle meshes, and the clusters that the rasterizer draws them in. */
#pragma once

#include <string.h>

#include "base/arena.h"
#include "math/vector.h"

enum { CLUSTER_VERTICES = 64, CLUSTER_TRIANGLES = 128, CLUSTER_GROUP = 16 };

/* A compact patch of a mesh with its own copy of the positions, laid out to fill vectors.
 * Unused vertices repeat vertex 0, and unused corners are 0. */
typedef struct Cluster {
    _Alignas(CACHE_LINE) float x[CLUSTER_VERTICES], y[CLUSTER_VERTICES], z[CLUSTER_VERTICES];
    uint8_t corners[3][CLUSTER_TRIANGLES];
    uint32_t first_triangle; /* its triangles are the mesh's from here on, with corners in the same order */
    int vertex_count, triangle_count;
} Cluster;

/* The bounds of CLUSTER_GROUP consecutive clusters, so that a vector of them is culled at once. */
typedef struct ClusterBounds {
    _Alignas(CACHE_LINE) float centre[3][CLUSTER_GROUP], half_size[3][CLUSTER_GROUP];
    /* Every face's normal is within an angle of this unit axis, whose sine this is; 2 from 90 degrees up. */
    float cone_axis[3][CLUSTER_GROUP], cone_sine[CLUSTER_GROUP];
} ClusterBounds;

/* Where a cluster's vertices are in the mesh. */
typedef struct ClusterSources {
    uint32_t of[CLUSTER_VERTICES];
    bool welded; /* some stand for several that are at one position */
} ClusterSources;

/* Kernels read 16 bytes at a time, so each array comes from mesh_array(), which leaves room after it. */
typedef struct Mesh {
    uint32_t vertex_count, triangle_count;
    uint32_t *indices; /* three a triangle, anticlockwise seen from the front */
    Float3 *positions; /* finite */
    Float3 *normals;   /* unit; NULL: flat shading */
    float *tangents;   /* x, y, z and the bitangent's sign; NULL: worked out from the UVs */
    float *uvs[2];     /* u, v with v = 0 at the top of the image; NULL: zero */
    float *colors;     /* linear r, g, b, a that multiply the base colour; NULL: white */

    /* Filled in by mesh_prepare(). */
    Box bounds;
    bool closed; /* it bounds a solid and faces outwards, so its back is never the first thing a ray meets */
    uint32_t cluster_count;
    Cluster *clusters;
    ClusterBounds *cluster_bounds;
    const ClusterSources *cluster_sources; /* NULL without mesh_prepare_to_move() */
} Mesh;

/* Room for `count` items of a mesh, not cleared. */
static inline void *mesh_array(Arena *arena, size_t count, size_t item_size)
{
    return arena_allocate(arena, count + 4, item_size);
}

static inline bool same_position(const Float3 *a, const Float3 *b)
{
    return (a->x == b->x) & (a->y == b->y) & (a->z == b->z);
}

/* Its high bits are the best. */
static inline uint64_t position_hash(const Float3 *position)
{
    float signed_zeros_alike[3] = {position->x + 0.0f, position->y + 0.0f, position->z + 0.0f};
    uint32_t bits[3];
    memcpy(bits, signed_zeros_alike, sizeof bits);
    uint64_t sum = bits[0] * 0x9e3779b97f4a7c15 + bits[1] * 0xbf58476d1ce4e5b9 + bits[2] * 0x94d049bb133111eb;
    return (sum ^ sum >> 32) * 0x9e3779b97f4a7c15;
}

/* Reorders the triangles into clusters, in place. Vertices keep their order. */
bool mesh_prepare(Arena *arena, Mesh *mesh);

/* After that, for a mesh that will be refitted often: keeps what each refit would work out again. */
bool mesh_prepare_to_move(Arena *arena, Mesh *mesh);

/* For a copy of a prepared mesh that has been given new positions: new clusters and bounds, the same
 * triangles. */
bool mesh_refit(Arena *arena, Mesh *mesh);
