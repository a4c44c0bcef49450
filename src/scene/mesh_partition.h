/* Deciding which triangles of a mesh share a cluster. */
#pragma once

#include "scene/mesh.h"

/* A triangle's place in its cluster. */
typedef struct Seat {
    uint8_t corners[3];
    uint8_t cluster_size; /* set for a cluster's first triangle only */
} Seat;

/* Reorders the triangles, and gives each a seat. */
bool mesh_partition(Context *context, Mesh *mesh, Seat *seats);

/* Seats as many of the first `count` <= CLUSTER_TRIANGLES triangles as fit one cluster, and returns how many.
 * Corners at one position share a vertex. */
uint32_t seat_triangles(const Float3 *positions, const uint32_t *indices, uint32_t count, Seat *seats);
