/* A scene, ready to be posed: names are resolved, and all that does not change with time is worked out. */
#pragma once

#include "scene/framing.h"
#include "scene/model.h"
#include "scene/settings.h"

#define NO_OBJECT UINT32_MAX

typedef struct SceneObject {
    ObjectSettings settings;
    const Track *tracks;
    const Model *model; /* a shape is a model of one part, and a bare parent one of none */
    const Clip *clip;   /* NULL: the rest pose */
    double form_height; /* of a shape's mesh; 0 for any other model */
    bool z_up, moves;
    uint32_t parent;
    uint32_t rank; /* its place in Scene.order */
} SceneObject;

/* An object at one instant. */
typedef struct PlacedObject {
    Affine to_world; /* for its children */
    Affine model_to_world;
    ModelPose content;
} PlacedObject;

typedef struct SceneLight {
    Light settings;
    const Track *tracks;
    uint32_t object, index;                   /* if it is one of a file's lights */
    bool follows_position, follows_direction; /* the file's, where no setting gives one */
    bool changes;
} SceneLight;

typedef struct AnimatedMaterial {
    const Material *settings;
    const Track *tracks;
} AnimatedMaterial;

/* An instance whose material is animated. */
typedef struct Repaint {
    uint32_t instance, material;
} Repaint;

typedef struct SceneCamera {
    CameraSettings settings;
    const Track *tracks;
    bool has_position, has_target, has_up, has_lens, orthographic;
    uint32_t object, index; /* if it is one of a file's cameras */
} SceneCamera;

struct Scene {
    uint64_t revision;
    Pose start; /* at time 0 */
    const Track *output_tracks, *exposure_tracks, *shadow_tracks, *sky_tracks;
    SkySettings sky;
    bool uniform_sky;
    SceneCamera camera;
    Outline outline; /* over all time; only if the camera needs it */
    bool has_outline;
    double typical_size;

    SceneObject *objects;
    uint32_t *order; /* those that stand still, then those that move; parents before their children */
    uint32_t still_count;
    const PlacedObject *placed; /* at time 0, in that order */
    Box still_bounds;

    SceneLight *lights;
    bool lights_change;
    const AnimatedMaterial *animated_materials;
    const Repaint *repaints;
    size_t animated_material_count, repaint_count;
};

/* Places every object at time 0, which completes `instances` and makes them the start's. */
bool scene_place_objects(Scene *scene, Arena *arena, Instance *instances);

/* Once the objects are placed, these give the camera and a light at time 0. */
Camera scene_start_camera(const Scene *scene);
Light scene_start_light(const Scene *scene, const SceneLight *light);

/* The outline of all that the scene's objects sweep through. */
bool scene_outline(const Scene *scene, Context *context, Outline *outline);
