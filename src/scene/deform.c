#include "scene/deform.h"

#include <float.h>
#include <string.h>

#include "base/jobs.h"

enum { VERTICES_A_JOB = 1024 }; /* they stay in the cache from morphing to skinning */

typedef struct Deformer {
    Context *context;
    const Deformable *deformable;
    MorphWeights weights;
    const JointMatrix *joints;
    Streams rest, result; /* they share the streams that do not change */
    bool morphed[STREAM_COUNT];
} Deformer;

void mesh_set_streams(Mesh *mesh, const Streams *streams)
{
    mesh->positions = (Float3 *)streams->of[STREAM_POSITION];
    mesh->normals = (Float3 *)streams->of[STREAM_NORMAL];
    mesh->tangents = streams->of[STREAM_TANGENT];
    mesh->uvs[0] = streams->of[STREAM_UV0];
    mesh->uvs[1] = streams->of[STREAM_UV1];
    mesh->colors = streams->of[STREAM_COLOR];
}

static Streams mesh_streams(const Mesh *mesh)
{
    return (Streams){{(float *)mesh->positions, (float *)mesh->normals, mesh->tangents, mesh->uvs[0],
                      mesh->uvs[1], mesh->colors}};
}

bool morph_weights_are_zero(MorphWeights weights)
{
    for (uint32_t i = 0; i < weights.count; i++)
        if (weights.values[i] != 0)
            return false;
    return true;
}

static inline Quad load_quad(const float *from)
{
    Quad quad;
    memcpy(&quad, from, sizeof quad);
    return quad;
}

static inline void store_xyz(float *to, Quad quad)
{
    to[0] = quad[0];
    to[1] = quad[1];
    to[2] = quad[2];
}

static inline float dot_xyz(Quad a, Quad b)
{
    Quad products = a * b;
    return products[0] + products[1] + products[2];
}

static inline Quad rotate_xyz(Quad v)
{
    return __builtin_shufflevector(v, v, 1, 2, 0, 3);
}

static inline Quad cross_xyz(Quad a, Quad b)
{
    return rotate_xyz(a * rotate_xyz(b) - rotate_xyz(a) * b);
}

/* A direction that has collapsed or overflowed keeps its value at rest. */
static inline void store_unit(float *to, Quad v, const float *at_rest)
{
    float square = dot_xyz(v, v);
    store_xyz(to, square >= FLT_MIN && square <= FLT_MAX ? v / sqrtf(square) : load_quad(at_rest));
}

static inline Quad transform_vector(const JointMatrix *m, const float *v)
{
    return m->x * v[0] + m->y * v[1] + m->z * v[2];
}

/* result = rest + sum of weight x target. The last vector may reach into the room after the array. */
static void morph(const Deformer *deformer, int stream, size_t first, size_t end)
{
    size_t start = first * stream_width(stream), count = (end - first) * stream_width(stream);
    float *result = deformer->result.of[stream] + start;
    memset(result + count, 0, -count % 4 * sizeof(float));
    memcpy(result, deformer->rest.of[stream] + start, count * sizeof(float));
    for (uint32_t target = 0; target < deformer->weights.count; target++) {
        const float *change = deformer->deformable->targets[target].of[stream];
        float weight = (float)deformer->weights.values[target];
        for (size_t i = 0; change && weight != 0 && i < count; i += 4) {
            Quad sum = load_quad(result + i) + weight * load_quad(change + start + i);
            memcpy(result + i, &sum, sizeof sum);
        }
    }
}

static void normalize(const Deformer *deformer, int stream, size_t first, size_t end)
{
    for (size_t width = stream_width(stream), i = first * width; i < end * width; i += width) {
        float *v = deformer->result.of[stream] + i;
        store_unit(v, (Quad){v[0], v[1], v[2], 0}, deformer->rest.of[stream] + i);
    }
}

static inline JointMatrix blend_joints(const JointMatrix *joints, const Influence *influences, size_t count)
{
    JointMatrix sum = {0};
    for (size_t i = 0; i < count && influences[i].weight != 0; i++) {
        const JointMatrix *joint = &joints[influences[i].joint];
        sum.x += joint->x * influences[i].weight;
        sum.y += joint->y * influences[i].weight;
        sum.z += joint->z * influences[i].weight;
        sum.origin += joint->origin * influences[i].weight;
    }
    return sum;
}

/* Linear blend skinning. Normals take the cofactors, which keeps them right under uneven scales. */
static void skin(const Deformer *deformer, size_t first, size_t end)
{
    const Streams rest = deformer->rest, to = deformer->result;
    Streams from;
    for (int stream = 0; stream < STREAM_COUNT; stream++)
        from.of[stream] = deformer->morphed[stream] ? to.of[stream] : rest.of[stream];
    size_t count = deformer->deformable->influence_count;
    for (size_t i = first; i < end; i++) {
        JointMatrix m = blend_joints(deformer->joints, deformer->deformable->influences + i * count, count);
        store_xyz(to.of[STREAM_POSITION] + 3 * i,
                  transform_vector(&m, from.of[STREAM_POSITION] + 3 * i) + m.origin);
        if (to.of[STREAM_NORMAL]) {
            JointMatrix cofactors = {
                .x = cross_xyz(m.y, m.z), .y = cross_xyz(m.z, m.x), .z = cross_xyz(m.x, m.y)};
            store_unit(to.of[STREAM_NORMAL] + 3 * i,
                       transform_vector(&cofactors, from.of[STREAM_NORMAL] + 3 * i),
                       rest.of[STREAM_NORMAL] + 3 * i);
        }
        if (to.of[STREAM_TANGENT]) {
            const float *tangent = from.of[STREAM_TANGENT] + 4 * i;
            to.of[STREAM_TANGENT][4 * i + 3] = tangent[3];
            store_unit(to.of[STREAM_TANGENT] + 4 * i, transform_vector(&m, tangent),
                       rest.of[STREAM_TANGENT] + 4 * i);
        }
    }
}

static void deform_job(void *data, size_t index, int worker)
{
    (void)worker;
    const Deformer *deformer = data;
    size_t first = index * VERTICES_A_JOB,
           end = size_min(first + VERTICES_A_JOB, deformer->deformable->mesh.vertex_count);
    for (int stream = 0; stream < STREAM_COUNT; stream++) {
        if (!deformer->morphed[stream])
            continue;
        morph(deformer, stream, first, end);
        if (!deformer->joints && (stream == STREAM_NORMAL || stream == STREAM_TANGENT))
            normalize(deformer, stream, first, end);
    }
    if (deformer->joints)
        skin(deformer, first, end);
    for (int stream = 0; stream < STREAM_COUNT; stream++) {
        size_t width = stream_width(stream);
        if ((stream == STREAM_POSITION || deformer->morphed[stream]) &&
            !floats_are_finite(deformer->result.of[stream] + first * width, (end - first) * width))
            record_failure(deformer->context, OMBRA_ERROR,
                           "a skin or a morph target moves a vertex to infinity");
    }
}

bool floats_are_finite(const float *values, size_t count)
{
    Quad zeros[2] = {0}; /* x times 0 is NaN unless x is finite */
    size_t i = 0;
    for (; i + 8 <= count; i += 8) {
        zeros[0] += load_quad(values + i) * 0;
        zeros[1] += load_quad(values + i + 4) * 0;
    }
    for (; i < count; i++)
        zeros[0] += values[i] * 0;
    zeros[0] += zeros[1];
    return zeros[0][0] + zeros[0][1] + zeros[0][2] + zeros[0][3] == 0;
}

const Mesh *deform_mesh(const Deformable *deformable, MorphWeights weights, const JointMatrix *joints,
                        Arena *arena)
{
    weights.count = (uint32_t)size_min(weights.count, deformable->target_count);
    if (!joints && morph_weights_are_zero(weights))
        return &deformable->mesh;
    Streams rest = mesh_streams(&deformable->mesh);
    Deformer deformer = {arena->context, deformable, weights, joints, rest, rest, {false}};
    for (int stream = 0; stream < STREAM_COUNT; stream++) {
        for (uint32_t target = 0; target < weights.count; target++)
            deformer.morphed[stream] |= weights.values[target] != 0 && deformable->targets[target].of[stream];
        if (deformer.morphed[stream] || (joints && stream <= STREAM_TANGENT && rest.of[stream])) {
            deformer.result.of[stream] =
                mesh_array(arena, deformable->mesh.vertex_count, stream_width(stream) * sizeof(float));
            if (!deformer.result.of[stream])
                return NULL;
        }
    }
    Mesh *mesh = arena_copy(arena, &deformable->mesh, sizeof *mesh);
    if (!mesh ||
        !parallel_for(arena->context, groups_of(VERTICES_A_JOB, mesh->vertex_count), deform_job, &deformer))
        return NULL;
    mesh_set_streams(mesh, &deformer.result);
    return mesh->positions == deformable->mesh.positions || mesh_refit(arena, mesh) ? mesh : NULL;
}
