/* The box and the normal cone of one cluster. */
#pragma once

#include "scene/mesh.h"
#include "simd/dispatch.h"

/* Fills one lane of `bounds`, and returns the exact box. */
typedef Box BoundCluster(const Cluster *cluster, ClusterBounds *bounds, size_t lane);
DECLARE_VARIANTS(BoundCluster, bound_cluster);
DECLARE_VARIANTS(BoundCluster, box_cluster); /* with a cone that holds every normal */
