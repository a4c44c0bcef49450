/* What a model file holds, whatever its format. */
#pragma once

#include "scene/pose.h"

#define NO_INDEX UINT32_MAX

/* A mesh with its material, where a node puts it. */
typedef struct ModelPart {
    const Mesh *mesh; /* prepared, and has triangles */
    uint32_t material;
    Affine to_model;
} ModelPart;

typedef struct ModelCamera {
    const char *name, *node_name;
    Camera camera; /* in the model's space; `near` may be 0 */
} ModelCamera;

/* A model at one instant. Every pose of a model has the same parts, cameras and lights. */
typedef struct ModelPose {
    ModelPart *parts;
    ModelCamera *cameras;
    Light *lights; /* only name, type, colour, intensity, position, direction, radius and angles are set */
    uint32_t part_count, camera_count, light_count;
} ModelPose;

typedef struct Clip {
    const char *name;
    double duration;
    const struct Channel *channels;
    uint32_t channel_count;
} Clip;

/* A choice of materials (KHR_materials_variants). */
typedef struct Variant {
    const char *name;
    const uint32_t *materials; /* one for each part */
} Variant;

typedef struct Model {
    ModelPose rest;
    Material *materials; /* each has a name; textures are not yet prepared */
    Clip *clips;
    Variant *variants;
    uint32_t material_count, clip_count, variant_count;
    const struct Rig *rig; /* the nodes, skins and morph targets that clips move; NULL without clips */
    bool z_up;             /* its format's convention */
} Model;

/* The model `time` seconds into one of its clips, held at both ends. Deformed meshes live in `arena`. */
bool model_pose(const Model *model, const Clip *clip, double time, Arena *arena, ModelPose *pose);
