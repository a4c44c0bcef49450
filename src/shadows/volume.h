/* Shadow volumes (Crow 1977): closed meshes around all that a light's casters hide from it. */
#pragma once

#include "shadows/plan.h"

/* The volumes of a shadow as the camera sees them. Each is an instance, whose mesh has only clusters. */
typedef struct Volumes {
    Bins bins;
    const Box *casters; /* for each, around the triangles that it is the shadow of */
} Volumes;

/* A wall may stand for two, or for one that faces the other way. So the triangles of a volume are not
 * numbered: the clusters' first_triangle tells how often they count. */
enum { MOST_WEIGHT = 2 };
#define FIRST_TRIANGLE_OF_WEIGHT(weight) (((weight) + MOST_WEIGHT) * CLUSTER_TRIANGLES)
#define WEIGHT_OF_ID(id) (((id) >> 8) - MOST_WEIGHT)
_Static_assert(2 * CLUSTER_TRIANGLES == 1 << 8, "an id has twice the triangle's number");

/* Ready for bins_fill(). */
Volumes *extrude_volumes(const ShadowStage *stage, const Shadow *shadow);
