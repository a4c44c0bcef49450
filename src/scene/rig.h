/* What a model's clips move: a tree of nodes, and the skins and morph targets that follow it. */
#pragma once

#include "scene/channel.h"
#include "scene/deform.h"
#include "scene/model.h"

typedef struct Node {
    uint32_t parent;  /* or NO_INDEX */
    Trs trs;          /* what channels change */
    Affine to_parent; /* at rest */
    MorphWeights weights;
} Node;

typedef struct Skin {
    const uint32_t *joints;      /* nodes; at least one */
    const Affine *inverse_binds; /* from the mesh to each joint */
    uint32_t joint_count;
} Skin;

/* A deformable under one node's morph weights and skin. */
typedef struct Deformation {
    const Deformable *deformable;
    uint32_t node, skin; /* the skin may be NO_INDEX */
} Deformation;

typedef struct RigPart {
    const Deformable *deformable;
    const Affine *instance;     /* applied before the node; may be NULL */
    uint32_t node, deformation; /* NO_INDEX for a rigid part */
} RigPart;

typedef struct Rig {
    Node *nodes;
    uint32_t *parents_first; /* every node */
    Skin *skins;
    Deformation *deformations;
    uint32_t node_count, skin_count, deformation_count;
    /* One for each part, camera and light of a pose. */
    RigPart *parts;
    uint32_t *camera_nodes, *light_nodes;
} Rig;

/* Each node's map to the model's space, at rest. */
Affine *rig_rest_nodes(const Rig *rig, Arena *arena);

/* Where a part's mesh lies, given each node's map, if it is not skinned. */
Affine rig_place_part(const RigPart *part, const Affine *node_to_model);

/* Sets the meshes and places in `pose`. Without a clip that makes the rest pose; with one, `pose` must hold
 * the rest pose, and what the clip leaves alone is kept. */
bool rig_pose(const Rig *rig, const Clip *clip, double time, Arena *arena, ModelPose *pose);
