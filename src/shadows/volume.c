/* Each triangle sweeps a prism away from the light. Where two prisms share a wall its two sides cancel, which
 * leaves the walls of the silhouette. Nothing in that needs the mesh to be closed or its winding consistent.
 */
#include "shadows/volume.h"

#include "base/jobs.h"

/* The near cap lies this many pixels behind its surface, or the two would fight over each sample. */
static const double CAP_OFFSET_PX = 0.125;

/* How many more triangles run from `from` to `to` than the other way. */
typedef struct Edge {
    uint32_t from, to;
    int32_t count;
    bool used;
} Edge;

/* One instance's volume in the making. Mesh vertex n is the volume's vertex 2n, and 2n + 1 on its far cap. */
typedef struct Extrusion {
    const ShadowStage *stage;
    const Light *light;
    const Instance *instance;
    Vec3 *world; /* the mesh's vertices */
    Buffer indices;
    double clearance; /* a local light is no nearer than this to any triangle */
} Extrusion;

static Vec3 away_from_light(const Light *light, Vec3 point)
{
    return light->type == LIGHT_DIRECTIONAL ? light->direction : vec3_sub(point, light->position);
}

/* Lists the triangles that cast, each turned to face the light. Of a closed mesh, those that already do are
 * enough. */
static bool add_near_cap(Extrusion *e)
{
    const Mesh *mesh = e->instance->mesh;
    const Light *light = e->light;
    bool local = light->type != LIGHT_DIRECTIONAL, mirrored = affine_determinant(&e->instance->to_world) < 0;
    bool one_side = mesh->closed && (!local || box_distance(e->instance->bounds, light->position) > 0);
    for (const uint32_t *t = mesh->indices; t < mesh->indices + 3 * (size_t)mesh->triangle_count; t += 3) {
        Vec3 a = e->world[t[0]], b = e->world[t[1]], c = e->world[t[2]];
        Vec3 normal = vec3_normalize(vec3_cross(vec3_sub(b, a), vec3_sub(c, a)));
        double height = -vec3_dot(normal, away_from_light(light, a));
        if (height == 0 || (one_side && (height < 0) != mirrored))
            continue;
        uint32_t corners[3] = {2 * t[0], 2 * t[height > 0 ? 1 : 2], 2 * t[height > 0 ? 2 : 1]};
        if (!buffer_append(&e->indices, corners, sizeof corners))
            return false;
        Box box = box_with_point((Box){vec3_min(a, b), vec3_max(a, b)}, c);
        if (local)
            e->clearance = real_min(e->clearance, real_max(fabs(height), box_distance(box, light->position)));
    }
    return true;
}

/* By position, since a mesh repeats its vertices along creases and seams. */
static void count_edge(Edge *table, int bits, const Float3 *positions, uint32_t from, uint32_t to)
{
    const Float3 *a = &positions[from / 2], *b = &positions[to / 2];
    size_t slot = (size_t)((position_hash(a) + position_hash(b)) >> (64 - bits));
    for (; table[slot].used; slot = (slot + 1) & (((size_t)1 << bits) - 1)) {
        const Float3 *c = &positions[table[slot].from / 2], *d = &positions[table[slot].to / 2];
        bool along = same_position(a, c) && same_position(b, d);
        if (along || (same_position(a, d) && same_position(b, c))) {
            table[slot].count += along ? 1 : -1;
            return;
        }
    }
    table[slot] = (Edge){from, to, 1, true};
}

static bool add_walls(Buffer *indices, Edge edge)
{
    uint32_t a = edge.count > 0 ? edge.from : edge.to, b = edge.count > 0 ? edge.to : edge.from;
    /* A wall narrows to a sliver on screen, whose depth plane is only accurate from a corner at that end. */
    uint32_t wall[6] = {a + 1, b, a, a + 1, b + 1, b};
    for (int i = 0; i < int_max(edge.count, -edge.count); i++)
        if (!buffer_append(indices, wall, sizeof wall))
            return false;
    return true;
}

static bool close_volume(Extrusion *e, Arena *scratch)
{
    size_t count = e->indices.size / sizeof(uint32_t);
    int bits = 1;
    while (((size_t)1 << bits) < count + count / 2)
        bits++;
    Edge *table = ARENA_NEW(scratch, Edge, (size_t)1 << bits);
    uint32_t *far_cap = table ? buffer_extend(&e->indices, count * sizeof(uint32_t)) : NULL;
    if (!far_cap)
        return false;
    const uint32_t *near_cap = e->indices.data;
    for (size_t i = 0; i < count; i++) {
        count_edge(table, bits, e->instance->mesh->positions, near_cap[i],
                   near_cap[i % 3 == 2 ? i - 2 : i + 1]);
        far_cap[count - 1 - i] = near_cap[i] + 1;
    }
    for (size_t slot = 0; slot < (size_t)1 << bits; slot++)
        if (!add_walls(&e->indices, table[slot]))
            return false;
    return true;
}

/* The least of direction.p over a box. */
static double least_along(Vec3 direction, Box box)
{
    return vec3_dot(direction, box_centre(box)) - vec3_dot(vec3_abs(direction), box_half_size(box));
}

/* How many times away_from_light() takes all of the caster out of the scene: past one side of its box, or out
 * of the sphere around a local light that holds it. The shorter the walls, the fewer pixels they cover. */
static double extrusion_length(const Extrusion *e)
{
    static const Vec3 sides[6] = {{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}};
    Box scene = e->stage->pose->bounds, caster = e->instance->bounds;
    Box away = {away_from_light(e->light, caster.low), away_from_light(e->light, caster.high)};
    double size = vec3_length(box_half_size(scene)), length = INFINITY;
    if (e->light->type != LIGHT_DIRECTIONAL) {
        double reach = vec3_length(vec3_sub(box_centre(scene), e->light->position)) + size;
        length = real_min(reach / e->clearance, 1e5);
    }
    for (int i = 0; i < 6; i++) {
        double speed = least_along(sides[i], away);
        double gap = -least_along(vec3_scale(sides[i], -1), scene) - least_along(sides[i], caster);
        if (speed > 0)
            length = real_min(length, (gap + 2e-3 * size) / speed);
    }
    return length;
}

static void place_vertices(const Extrusion *e, Vec3 origin, Float3 *positions)
{
    const View *camera = e->stage->camera;
    double length = extrusion_length(e);
    for (size_t i = 0; i < e->instance->mesh->vertex_count; i++) {
        Vec3 p = e->world[i], away = away_from_light(e->light, p);
        double distance = camera->orthographic ? 1 : vec3_length(vec3_sub(p, camera->to_world.origin));
        p = vec3_sub(p, origin);
        positions[2 * i] =
            to_float3(vec3_step(p, vec3_normalize(away), CAP_OFFSET_PX * distance / camera->scale));
        positions[2 * i + 1] = to_float3(vec3_step(p, away, length));
    }
}

static bool make_instance(const Extrusion *e, Instance *volume)
{
    Arena *arena = e->stage->arena;
    size_t index_count = e->indices.size / sizeof(uint32_t);
    Mesh *mesh = ARENA_NEW(arena, Mesh, 1);
    if (!mesh)
        return false;
    mesh->vertex_count = 2 * e->instance->mesh->vertex_count;
    mesh->triangle_count = (uint32_t)(index_count / 3);
    mesh->indices = mesh_array(arena, index_count, sizeof(uint32_t));
    mesh->positions = mesh_array(arena, mesh->vertex_count, sizeof(Float3));
    if (!mesh->indices || !mesh->positions)
        return false;
    memcpy(mesh->indices, e->indices.data, e->indices.size);
    *volume = (Instance){mesh, e->instance->material, .to_world = affine_identity()};
    volume->to_world.origin = box_centre(e->instance->bounds);
    place_vertices(e, volume->to_world.origin, mesh->positions);
    if (!mesh_prepare(arena, mesh))
        return false;
    volume->bounds = affine_box(&volume->to_world, mesh->bounds);
    return true;
}

typedef struct Extruding {
    const ShadowStage *stage;
    const Shadow *shadow;
    Instance *volumes; /* one for each caster; without a mesh if that is edge-on to the light */
} Extruding;

static void extrude_caster(void *data, size_t index, int worker)
{
    (void)worker;
    const Extruding *job = data;
    const Instance *instance = &job->stage->pose->instances[job->shadow->casters.indices[index]];
    Arena scratch = {.context = job->stage->arena->context};
    Extrusion e = {job->stage,
                   job->shadow->light->source,
                   instance,
                   ARENA_RAW(&scratch, Vec3, instance->mesh->vertex_count),
                   {.context = scratch.context},
                   INFINITY};
    for (uint32_t i = 0; e.world && i < instance->mesh->vertex_count; i++)
        e.world[i] = affine_point(&instance->to_world, to_vec3(instance->mesh->positions[i]));
    if (e.world && add_near_cap(&e) && e.indices.size && close_volume(&e, &scratch))
        make_instance(&e, &job->volumes[index]);
    buffer_free(&e.indices);
    arena_free(&scratch);
}

Bins *extrude_volumes(const ShadowStage *stage, const Shadow *shadow)
{
    uint32_t count = shadow->casters.count, *drawn = ARENA_RAW(stage->arena, uint32_t, count);
    Extruding job = {stage, shadow, ARENA_NEW(stage->arena, Instance, count)};
    Bins *bins = ARENA_RAW(stage->arena, Bins, 1);
    if (!drawn || !job.volumes || !bins || !parallel_for(stage->arena->context, count, extrude_caster, &job))
        return NULL;
    *bins = (Bins){*stage->camera, job.volumes, drawn, 0, SIDES_BOTH, .tile_size = TILE_SIZE};
    for (uint32_t i = 0; i < count; i++)
        if (job.volumes[i].mesh)
            drawn[bins->drawn_count++] = i;
    return bins;
}
