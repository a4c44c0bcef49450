/* Whether a mesh bounds a solid. Positions within about 1e-5 of the mesh's size count as one, since the two
 * sides of a seam often differ by rounding. */
#pragma once

#include "scene/mesh.h"

/* Sums over triangles. The mesh has no holes if `edges` is 0. */
typedef struct SurfaceSums {
    uint64_t edges;
    double volume; /* six times the signed volume */
} SurfaceSums;

void surface_add_cluster(SurfaceSums *sums, const Cluster *cluster, Box mesh_bounds);

/* Clears `closed` if any one connected shell is inside out, as a mirrored copy often is. */
bool mesh_check_shells(Context *context, Mesh *mesh);
