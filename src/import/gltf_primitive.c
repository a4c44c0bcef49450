/* One glTF primitive's accessors to a Deformable. */
#include <float.h>
#include <stdio.h>

#include "base/jobs.h"
#include "import/gltf.h"

enum { MAX_INFLUENCE_SETS = 16 };

static const char *const STREAM_KEYS[STREAM_COUNT] = {"POSITION",   "NORMAL",     "TANGENT",
                                                      "TEXCOORD_0", "TEXCOORD_1", "COLOR_0"};

typedef struct Converter {
    Gltf *gltf;
    GltfPrimitive *primitive;
    Mesh *mesh;
    Arena scratch;
    Selection vertices;       /* the accessors' element for each of the mesh's vertices */
    uint32_t lowest, highest; /* of the indices */
    Streams streams;
} Converter;

static uint32_t *read_corners(Converter *converter, Arena *arena)
{
    const GltfPrimitive *primitive = converter->primitive;
    size_t count = primitive->corner_count;
    uint32_t *corners = mesh_array(arena, count, sizeof *corners), lowest = UINT32_MAX, highest = 0;
    if (!corners)
        return NULL;
    if (primitive->indices)
        accessor_read_indices(primitive->indices, corners);
    else
        for (size_t i = 0; i < count; i++)
            corners[i] = (uint32_t)i;
    count -= primitive->mode == MODE_TRIANGLES ? count % 3 : 0;
    for (size_t i = 0; i < count; i++) {
        lowest = corners[i] < lowest ? corners[i] : lowest;
        highest = corners[i] > highest ? corners[i] : highest;
    }
    converter->lowest = lowest;
    converter->highest = highest;
    if (highest < primitive->positions->count)
        return corners;
    json_record_failure(arena->context, primitive->json,
                        "index %u is out of range: the primitive has %u vertices", highest,
                        primitive->positions->count);
    return NULL;
}

/* Primitives may share one large accessor, so each keeps only the vertices that it uses, in their order:
 * a vertex's new number is the count of used ones before it. */
static bool select_used_vertices(Converter *converter)
{
    uint32_t *indices = converter->mesh->indices, lowest = converter->lowest;
    size_t count = (size_t)converter->mesh->triangle_count * 3,
           span = (size_t)converter->highest - lowest + 1;
    size_t words = groups_of(64, span);
    uint64_t *used = ARENA_NEW(&converter->scratch, uint64_t, words);
    uint32_t *before = ARENA_RAW(&converter->scratch, uint32_t, words), total = 0;
    if (!used || !before)
        return false;
    for (size_t i = 0; i < count; i++) {
        uint32_t index = indices[i] -= lowest;
        if (!(used[index / 64] >> index % 64 & 1)) /* a store every time would make each wait for the last */
            used[index / 64] |= (uint64_t)1 << index % 64;
    }
    for (size_t i = 0; i < words; i++) {
        before[i] = total;
        total += (uint32_t)__builtin_popcountll(used[i]);
    }
    converter->vertices = (Selection){.first = lowest, .count = total};
    if (total == span)
        return true;
    uint32_t *list = ARENA_RAW(&converter->scratch, uint32_t, total);
    for (size_t i = 0; list && i < count; i++) {
        uint32_t index = indices[i];
        uint64_t lower_bits = used[index / 64] & (((uint64_t)1 << index % 64) - 1);
        indices[i] = before[index / 64] + (uint32_t)__builtin_popcountll(lower_bits);
        list[indices[i]] = index + lowest;
    }
    converter->vertices.list = list;
    return list != NULL;
}

/* glTF 2.0, section 3.7.2.1. */
static bool connect_triangles(Converter *converter)
{
    Mesh *mesh = converter->mesh;
    Arena *arena = converter->gltf->arena;
    PrimitiveMode mode = converter->primitive->mode;
    uint32_t *corners = read_corners(converter, mode == MODE_TRIANGLES ? arena : &converter->scratch);
    if (!corners)
        return false;
    mesh->indices = mode == MODE_TRIANGLES
                        ? corners
                        : mesh_array(arena, (size_t)mesh->triangle_count * 3, sizeof *corners);
    for (size_t i = 0; mesh->indices && mode != MODE_TRIANGLES && i < mesh->triangle_count; i++) {
        size_t turned = mode == MODE_TRIANGLE_STRIP ? i % 2 : 0;
        mesh->indices[3 * i] = corners[mode == MODE_TRIANGLE_FAN ? 0 : i];
        mesh->indices[3 * i + 1] = corners[i + 1 + turned];
        mesh->indices[3 * i + 2] = corners[i + 2 - turned];
    }
    return mesh->indices && select_used_vertices(converter);
}

/* Each point or line becomes an antiprism of no thickness yet: three vertices at each end. */
static bool connect_solids(Converter *converter)
{
    static const uint8_t FACES[SOLID_TRIANGLES * 3] = {0, 1, 3, 3, 1, 4, 1, 2, 4, 4, 2, 5,
                                                       2, 0, 5, 5, 0, 3, 3, 4, 5, 0, 2, 1};
    Mesh *mesh = converter->mesh;
    PrimitiveMode mode = converter->primitive->mode;
    size_t count = mesh->triangle_count / SOLID_TRIANGLES;
    const uint32_t *corners = read_corners(converter, &converter->scratch);
    uint32_t *list = ARENA_RAW(&converter->scratch, uint32_t, count * SOLID_VERTICES);
    mesh->indices = mesh_array(converter->gltf->arena, count * COUNT_OF(FACES), sizeof(uint32_t));
    if (!corners || !list || !mesh->indices)
        return false;
    for (size_t i = 0; i < count; i++) {
        size_t start = mode == MODE_LINES ? 2 * i : i;
        size_t end = mode == MODE_POINTS ? i : (start + 1) % converter->primitive->corner_count;
        for (size_t k = 0; k < SOLID_VERTICES; k++)
            list[i * SOLID_VERTICES + k] = corners[k < SOLID_VERTICES / 2 ? start : end];
        for (size_t k = 0; k < COUNT_OF(FACES); k++)
            mesh->indices[i * COUNT_OF(FACES) + k] = (uint32_t)(i * SOLID_VERTICES + FACES[k]);
    }
    converter->vertices = (Selection){.list = list, .count = (uint32_t)(count * SOLID_VERTICES)};
    return true;
}

/* NULL if the attribute is absent, or after a failure. Of four components, the last may be left out. */
static float *read_attribute(Converter *converter, const Json *attributes, const char *key, size_t width,
                             float padding, Arena *arena)
{
    Gltf *gltf = converter->gltf;
    const Accessor *accessor = gltf_accessor(gltf, attributes, key, (int)size_min(width, 3), (int)width);
    if (!accessor)
        return NULL;
    if (accessor->count <= converter->highest) {
        json_record_failure(gltf->context, attributes, "%s has %u elements, too few for vertex %u", key,
                            accessor->count, converter->highest);
        return NULL;
    }
    size_t count = converter->vertices.count;
    float *floats = mesh_array(arena, count, width * sizeof(float));
    if (!floats || !accessor_read(gltf->context, accessor, converter->vertices, width, padding, floats))
        return NULL;
    memset(floats + count * width, 0, 4 * sizeof(float));
    bool repairable = key == STREAM_KEYS[STREAM_NORMAL] || key == STREAM_KEYS[STREAM_TANGENT];
    return repairable || accessor_check_finite(gltf->context, accessor, floats, count * width) ? floats
                                                                                               : NULL;
}

/* Those that have no direction, being zero or NaN, become zero. Returns whether all had one. */
static bool normalize_directions(float *directions, size_t count, size_t width)
{
    bool all = true;
    for (float *v = directions; v < directions + count * width; v += width) {
        float square = v[0] * v[0] + v[1] * v[1] + v[2] * v[2];
        if (fabsf(square - 1) < 1e-6f)
            continue;
        bool usable = square >= FLT_MIN && square <= FLT_MAX;
        float scale = usable ? 1 / sqrtf(square) : 0;
        for (int k = 0; k < 3; k++)
            v[k] = usable ? v[k] * scale : 0;
        all &= usable;
    }
    return all;
}

static bool is_zero(Float3 v)
{
    return v.x == 0 && v.y == 0 && v.z == 0;
}

/* A vertex without a normal takes that of its first face with an area. */
static void repair_normals(Mesh *mesh)
{
    for (size_t i = 0; i < (size_t)mesh->triangle_count * 3; i++) {
        const uint32_t *face = &mesh->indices[i / 3 * 3];
        if (!is_zero(mesh->normals[mesh->indices[i]]))
            continue;
        Vec3 a = to_vec3(mesh->positions[face[0]]), b = to_vec3(mesh->positions[face[1]]),
             c = to_vec3(mesh->positions[face[2]]);
        mesh->normals[mesh->indices[i]] =
            to_float3(vec3_normalize(vec3_cross(vec3_sub(b, a), vec3_sub(c, a))));
    }
    for (size_t i = 0; i < mesh->vertex_count; i++)
        if (is_zero(mesh->normals[i]))
            mesh->normals[i].y = 1;
}

static bool read_streams(Converter *converter, const Json *attributes)
{
    Mesh *mesh = converter->mesh;
    float **streams = converter->streams.of;
    mesh->vertex_count = converter->vertices.count;
    for (int stream = 0; stream < STREAM_COUNT; stream++)
        if (stream != STREAM_TANGENT || streams[STREAM_NORMAL])
            streams[stream] = read_attribute(converter, attributes, STREAM_KEYS[stream], stream_width(stream),
                                             1, converter->gltf->arena);
    if (!gltf_ok(converter->gltf))
        return false;
    float *tangents = streams[STREAM_TANGENT];
    for (size_t i = 0; tangents && i < mesh->vertex_count; i++)
        tangents[4 * i + 3] = tangents[4 * i + 3] < 0 ? -1.0f : 1.0f;
    if (tangents && !normalize_directions(tangents, mesh->vertex_count, 4))
        streams[STREAM_TANGENT] = NULL; /* they follow from the UVs */
    mesh_set_streams(mesh, &converter->streams);
    if (mesh->normals && !normalize_directions(streams[STREAM_NORMAL], mesh->vertex_count, 3))
        repair_normals(mesh);
    return true;
}

static bool read_targets(Converter *converter)
{
    Gltf *gltf = converter->gltf;
    const Json *list = gltf_list(gltf, converter->primitive->json, "targets", JSON_OBJECT);
    if (!list->count || !converter->primitive->morphs)
        return gltf_ok(gltf);
    Streams *targets = ARENA_NEW(gltf->arena, Streams, list->count);
    for (uint32_t i = 0; gltf_ok(gltf) && i < list->count; i++)
        for (int stream = 0; stream < STREAM_COUNT; stream++)
            if (converter->streams.of[stream])
                targets[i].of[stream] = read_attribute(converter, &list->items[i], STREAM_KEYS[stream],
                                                       stream_width(stream), 0, gltf->arena);
    converter->primitive->deformable->targets = targets;
    converter->primitive->deformable->target_count = list->count;
    return gltf_ok(gltf);
}

/* Each set holds four joints and weights a vertex. */
typedef struct InfluenceSets {
    const float *joints[MAX_INFLUENCE_SETS], *weights[MAX_INFLUENCE_SETS];
    size_t count;
} InfluenceSets;

/* A vertex without any weight follows the first joint. Returns the highest joint used. */
static uint32_t gather_influences(const InfluenceSets *sets, size_t vertex, Influence *influences)
{
    size_t count = 0;
    uint32_t highest = 0;
    double sum = 0;
    for (size_t i = 0; i < 4 * sets->count; i++) {
        float joint = sets->joints[i / 4][4 * vertex + i % 4],
              weight = sets->weights[i / 4][4 * vertex + i % 4];
        if (weight <= 0)
            continue;
        uint32_t index = joint >= 0 && joint < 1e9f ? (uint32_t)joint : INT32_MAX;
        influences[count++] = (Influence){index, weight};
        highest = index > highest ? index : highest;
        sum += weight;
    }
    for (size_t i = 0; i < count; i++)
        influences[i].weight = (float)real_max(influences[i].weight / sum, 1e-12);
    influences[0].weight = count ? influences[0].weight : 1;
    return highest;
}

static bool read_influences(Converter *converter, const Json *attributes)
{
    InfluenceSets sets = {.count = 0};
    for (; sets.count < MAX_INFLUENCE_SETS; sets.count++) {
        char joints[32], weights[32];
        snprintf(joints, sizeof joints, "JOINTS_%zu", sets.count);
        snprintf(weights, sizeof weights, "WEIGHTS_%zu", sets.count);
        sets.joints[sets.count] = read_attribute(converter, attributes, joints, 4, 0, &converter->scratch);
        sets.weights[sets.count] = read_attribute(converter, attributes, weights, 4, 0, &converter->scratch);
        if (!sets.joints[sets.count] || !sets.weights[sets.count])
            break;
    }
    if (sets.count == 0)
        return gltf_ok(converter->gltf);
    Deformable *deformable = converter->primitive->deformable;
    size_t width = 4 * sets.count;
    Influence *influences = ARENA_NEW(converter->gltf->arena, Influence, converter->vertices.count * width);
    for (size_t i = 0; influences && i < converter->vertices.count; i++) {
        uint32_t highest = gather_influences(&sets, i, influences + i * width);
        deformable->highest_joint = highest > deformable->highest_joint ? highest : deformable->highest_joint;
    }
    deformable->influences = influences;
    deformable->influence_count = (uint32_t)width;
    return gltf_ok(converter->gltf);
}

/* Far from its origin, a mesh would lose its shape to rounding when floats transform it. Taking off a
 * nearby float is exact (Sterbenz 1974), and the part's map adds it again in doubles. */
static void recentre(Deformable *deformable)
{
    const double far_in_sizes = 1024;
    Mesh *mesh = &deformable->mesh;
    Float3 origin = mesh->positions[0];
    double reach = vec3_length(to_vec3(origin)) / far_in_sizes;
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        Vec3 offset = vec3_sub(to_vec3(mesh->positions[i]), to_vec3(origin));
        if (vec3_dot(offset, offset) >= reach * reach)
            return;
    }
    deformable->origin = to_vec3(origin);
    for (Float3 *p = mesh->positions; p < mesh->positions + mesh->vertex_count; p++)
        *p = (Float3){p->x - origin.x, p->y - origin.y, p->z - origin.z};
}

static size_t primitive_size(const void *data, size_t index)
{
    const GltfPrimitive *primitive = &((const Gltf *)data)->primitives[index];
    return primitive->repeat ? 0 : primitive->triangle_count;
}

static void convert_job(void *data, size_t index, int worker)
{
    (void)worker;
    Gltf *gltf = data;
    GltfPrimitive *primitive = &gltf->primitives[index];
    if (primitive->repeat)
        return;
    Deformable *deformable = primitive->deformable;
    Converter converter = {.gltf = gltf,
                           .primitive = primitive,
                           .mesh = &deformable->mesh,
                           .scratch = {.context = gltf->context}};
    const Json *attributes = json_member(primitive->json, "attributes");
    bool triangles = primitive->mode >= MODE_TRIANGLES;
    deformable->mesh.triangle_count = (uint32_t)primitive->triangle_count;
    bool ok = (triangles ? connect_triangles(&converter) : connect_solids(&converter)) &&
              read_streams(&converter, attributes) && read_targets(&converter) &&
              (!gltf->rig->skin_count || read_influences(&converter, attributes));
    arena_free(&converter.scratch);
    if (ok && !deformable->influences)
        recentre(deformable);
    if (ok && triangles && mesh_prepare(gltf->arena, &deformable->mesh) &&
        (deformable->influences || deformable->target_count))
        mesh_prepare_to_move(gltf->arena, &deformable->mesh);
}

bool gltf_convert_primitives(Gltf *gltf)
{
    return parallel_for_uneven(gltf->context, gltf->primitive_count, primitive_size, convert_job, gltf);
}
