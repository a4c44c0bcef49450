#include "scene/rig.h"

#include "base/jobs.h"

/* A node as a clip leaves it. */
typedef struct KeyedNode {
    Trs trs;
    MorphWeights weights;
    bool keyed, morphed;
    bool moved; /* it or an ancestor is keyed */
} KeyedNode;

/* Vertices are skinned into a frame at the first joint, so that floats suffice wherever the model goes. The
 * frame mirrors if that joint does, which keeps the triangles' fronts outside. */
typedef struct PosedSkin {
    Affine frame;
    JointMatrix *joints;
    bool moved;
} PosedSkin;

typedef struct Poser {
    const Rig *rig;
    Arena *arena;
    KeyedNode *keyed; /* NULL at rest */
    Affine *node_to_model;
    PosedSkin *skins;
    const Mesh **deformed; /* NULL for each that stays as it is */
} Poser;

static bool apply_channel(Poser *poser, const Channel *channel, double time)
{
    KeyedNode *node = &poser->keyed[channel->node];
    if (channel->path == PATH_WEIGHTS) {
        double *weights = ARENA_RAW(poser->arena, double, channel->width);
        if (!weights)
            return false;
        channel_sample(channel, time, weights);
        node->weights = (MorphWeights){weights, channel->width};
        node->morphed = true;
        return true;
    }
    if (!node->keyed)
        node->trs = poser->rig->nodes[channel->node].trs;
    node->keyed = true;
    double *const fields[] = {node->trs.translation, node->trs.rotation, node->trs.scale};
    channel_sample(channel, time, fields[channel->path]);
    return true;
}

static bool apply_clip(Poser *poser, const Clip *clip, double time)
{
    poser->keyed = ARENA_NEW(poser->arena, KeyedNode, poser->rig->node_count);
    bool ok = poser->keyed != NULL;
    for (uint32_t i = 0; ok && i < clip->channel_count; i++)
        ok = apply_channel(poser, &clip->channels[i], time);
    return ok;
}

static Affine *place_nodes(const Rig *rig, KeyedNode *keyed, Arena *arena)
{
    Affine *to_model = ARENA_RAW(arena, Affine, rig->node_count);
    for (uint32_t step = 0; to_model && step < rig->node_count; step++) {
        uint32_t i = rig->parents_first[step], parent = rig->nodes[i].parent;
        Affine to_parent = keyed && keyed[i].keyed ? trs_to_affine(&keyed[i].trs) : rig->nodes[i].to_parent;
        to_model[i] = parent == NO_INDEX ? to_parent : affine_compose(&to_model[parent], &to_parent);
        if (keyed)
            keyed[i].moved = keyed[i].keyed || (parent != NO_INDEX && keyed[parent].moved);
    }
    return to_model;
}

Affine *rig_rest_nodes(const Rig *rig, Arena *arena)
{
    return place_nodes(rig, NULL, arena);
}

/* Beyond this, squares and products overflow the floats that the renderer works in. */
static bool check_range(Context *context, const Affine *map, uint32_t node)
{
    double size = vec3_length(map->x) + vec3_length(map->y) + vec3_length(map->z) + vec3_length(map->origin);
    return size < 1e30 || fail(context, "node %u is moved or scaled by more than 1e30", node);
}

static Quad to_quad(Vec3 v, double mirror)
{
    return (Quad){(float)(v.x * mirror), (float)v.y, (float)v.z, 0};
}

static bool pose_skin(Poser *poser, const Skin *skin, PosedSkin *posed)
{
    posed->joints = ARENA_RAW(poser->arena, JointMatrix, skin->joint_count);
    if (!posed->joints)
        return false;
    posed->frame = affine_identity();
    posed->frame.origin = poser->node_to_model[skin->joints[0]].origin;
    posed->moved = false;
    for (uint32_t i = 0; i < skin->joint_count; i++) {
        uint32_t node = skin->joints[i];
        Affine m = affine_compose(&poser->node_to_model[node], &skin->inverse_binds[i]);
        if (!check_range(poser->arena->context, &m, node))
            return false;
        if (i == 0 && affine_determinant(&m) < 0)
            posed->frame.x.x = -1;
        double mirror = posed->frame.x.x;
        posed->joints[i] = (JointMatrix){to_quad(m.x, mirror), to_quad(m.y, mirror), to_quad(m.z, mirror),
                                         to_quad(vec3_sub(m.origin, posed->frame.origin), mirror)};
        posed->moved |= poser->keyed && poser->keyed[node].moved;
    }
    return true;
}

static size_t deformation_size(const void *data, size_t index)
{
    return ((const Poser *)data)->rig->deformations[index].deformable->mesh.vertex_count;
}

static void deform_job(void *data, size_t index, int worker)
{
    (void)worker;
    const Poser *poser = data;
    const Deformation *deformation = &poser->rig->deformations[index];
    const PosedSkin *skin = deformation->skin == NO_INDEX ? NULL : &poser->skins[deformation->skin];
    const KeyedNode *keyed = poser->keyed ? &poser->keyed[deformation->node] : NULL;
    if (keyed && !keyed->morphed && !(skin && skin->moved))
        return;
    MorphWeights weights =
        keyed && keyed->morphed ? keyed->weights : poser->rig->nodes[deformation->node].weights;
    poser->deformed[index] =
        deform_mesh(deformation->deformable, weights, skin ? skin->joints : NULL, poser->arena);
}

static bool deform_meshes(Poser *poser)
{
    const Rig *rig = poser->rig;
    poser->skins = ARENA_RAW(poser->arena, PosedSkin, rig->skin_count);
    poser->deformed = ARENA_NEW(poser->arena, const Mesh *, rig->deformation_count);
    bool ok = poser->skins && poser->deformed;
    for (uint32_t i = 0; ok && i < rig->skin_count; i++)
        ok = pose_skin(poser, &rig->skins[i], &poser->skins[i]);
    return ok && parallel_for_uneven(poser->arena->context, rig->deformation_count, deformation_size,
                                     deform_job, poser);
}

Affine rig_place_part(const RigPart *part, const Affine *node_to_model)
{
    Affine map = node_to_model[part->node];
    if (part->instance)
        map = affine_compose(&map, part->instance);
    map.origin = affine_point(&map, part->deformable->origin);
    return map;
}

static bool place_part(const Poser *poser, const RigPart *from, ModelPart *part)
{
    uint32_t skin = NO_INDEX;
    if (from->deformation == NO_INDEX) {
        part->mesh = &from->deformable->mesh;
    } else {
        skin = poser->rig->deformations[from->deformation].skin;
        if (poser->deformed[from->deformation])
            part->mesh = poser->deformed[from->deformation];
    }
    part->to_model = skin == NO_INDEX ? rig_place_part(from, poser->node_to_model) : poser->skins[skin].frame;
    return check_range(poser->arena->context, &part->to_model, from->node);
}

/* Cameras and lights look along their node's -z, and ignore its scale. */
static bool place_eye(const Poser *poser, uint32_t node, Affine *eye)
{
    const Affine *map = &poser->node_to_model[node];
    *eye =
        affine_look(map->origin, vec3_length(map->z) > 0 ? vec3_scale(map->z, -1) : (Vec3){0, 0, -1}, map->y);
    return check_range(poser->arena->context, map, node);
}

bool rig_pose(const Rig *rig, const Clip *clip, double time, Arena *arena, ModelPose *pose)
{
    Poser poser = {.rig = rig, .arena = arena};
    if (clip && !apply_clip(&poser, clip, time))
        return false;
    poser.node_to_model = place_nodes(rig, poser.keyed, arena);
    bool ok = poser.node_to_model && deform_meshes(&poser);
    for (uint32_t i = 0; ok && i < pose->part_count; i++)
        ok = place_part(&poser, &rig->parts[i], &pose->parts[i]);
    for (uint32_t i = 0; ok && i < pose->camera_count; i++)
        ok = place_eye(&poser, rig->camera_nodes[i], &pose->cameras[i].camera.to_world);
    for (uint32_t i = 0; ok && i < pose->light_count; i++) {
        Affine eye;
        ok = place_eye(&poser, rig->light_nodes[i], &eye);
        pose->lights[i].position = eye.origin;
        pose->lights[i].direction = vec3_scale(eye.z, -1);
    }
    return ok;
}

bool model_pose(const Model *model, const Clip *clip, double time, Arena *arena, ModelPose *pose)
{
    *pose = model->rest;
    if (!clip)
        return true;
    pose->parts = arena_copy(arena, pose->parts, pose->part_count * sizeof *pose->parts);
    pose->cameras = arena_copy(arena, pose->cameras, pose->camera_count * sizeof *pose->cameras);
    pose->lights = arena_copy(arena, pose->lights, pose->light_count * sizeof *pose->lights);
    return pose->parts && pose->cameras && pose->lights && rig_pose(model->rig, clip, time, arena, pose);
}
