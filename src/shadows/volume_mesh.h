/* The caps and walls of one shadow volume, made straight into clusters. */
#pragma once

#include "raster/view.h"
#include "scene/pose.h"

/* How one instance is swept away from a light. */
typedef struct Sweep {
    const View *camera;
    const Light *light;
    const Instance *instance;
    Vec3 origin;   /* of the volume's positions, in the world */
    double length; /* times away_from_light() */
} Sweep;

static inline Vec3 away_from_light(const Light *light, Vec3 point)
{
    return light->type == LIGHT_DIRECTIONAL ? light->direction : vec3_sub(point, light->position);
}

static inline Float3 cluster_vertex(const Cluster *cluster, int vertex)
{
    return (Float3){cluster->x[vertex], cluster->y[vertex], cluster->z[vertex]};
}

/* A thread's memory, from volume to volume. */
typedef struct VolumeScratch {
    _Alignas(CACHE_LINE) Buffer clusters;
    Buffer edges, table;
} VolumeScratch;

/* Fills scratch->clusters with the closed volume of some of the instance's clusters. */
bool sweep_clusters(const Sweep *sweep, const Cluster *first, const Cluster *end, VolumeScratch *scratch);
