/* Morphing and skinning a mesh's vertices. */
#pragma once

#include "scene/mesh.h"

typedef enum VertexStream {
    STREAM_POSITION,
    STREAM_NORMAL,
    STREAM_TANGENT,
    STREAM_UV0,
    STREAM_UV1,
    STREAM_COLOR,
    STREAM_COUNT
} VertexStream;

/* A mesh's vertex arrays, or a morph target's changes to them, as plain floats. Any may be NULL. */
typedef struct Streams {
    float *of[STREAM_COUNT];
} Streams;

/* Floats a vertex. */
static inline size_t stream_width(int stream)
{
    static const uint8_t WIDTHS[STREAM_COUNT] = {3, 3, 4, 2, 2, 4};
    return WIDTHS[stream];
}

void mesh_set_streams(Mesh *mesh, const Streams *streams);

bool floats_are_finite(const float *values, size_t count);

typedef struct Influence {
    uint32_t joint;
    float weight;
} Influence;

/* A mesh, and the ways in which it can deform. */
typedef struct Deformable {
    Mesh mesh;
    Vec3 origin;            /* taken off the positions to keep them small; zero if it has influences */
    const Streams *targets; /* they change only streams that the mesh has */
    uint32_t target_count;
    const Influence *influences; /* `influence_count` a vertex: weights sum to 1, and zeros come last */
    uint32_t influence_count;
    uint32_t highest_joint;
} Deformable;

/* One for each morph target; those past the end are 0. */
typedef struct MorphWeights {
    const double *values;
    uint32_t count;
} MorphWeights;

bool morph_weights_are_zero(MorphWeights weights);

/* A vertex fills one vector of four floats on every instruction set. Across vertices, each of a matrix's
 * twelve numbers would take a gather. */
typedef float Quad __attribute__((vector_size(16)));

typedef struct JointMatrix {
    Quad x, y, z, origin;
} JointMatrix;

/* The deformable morphed and then, unless `joints` is NULL, skinned; ready to draw. */
const Mesh *deform_mesh(const Deformable *deformable, MorphWeights weights, const JointMatrix *joints,
                        Arena *arena);
