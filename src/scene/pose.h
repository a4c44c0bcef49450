/* A scene at one instant: everything that the renderer reads, as plain data in world space. */
#pragma once

#include "math/affine.h"
#include "scene/material.h"
#include "scene/mesh.h"

typedef enum Antialias { ANTIALIAS_EDGES, ANTIALIAS_NONE, ANTIALIAS_FULL } Antialias;
typedef enum Tonemap { TONEMAP_NEUTRAL, TONEMAP_ACES, TONEMAP_NONE } Tonemap;
typedef enum Background { BACKGROUND_SKY, BACKGROUND_TRANSPARENT, BACKGROUND_COLOR } Background;
typedef enum Mobility { MOBILITY_MOVABLE, MOBILITY_STATIONARY, MOBILITY_STATIC } Mobility;

typedef struct Output {
    int width, height;
    Antialias antialias;
    Tonemap tonemap;
    Background background;
    Float3 background_color;
} Output;

typedef struct Camera {
    Affine to_world;     /* orthonormal; it looks along -z */
    double fov;          /* vertical, in degrees */
    double ortho_height; /* 0: perspective */
    double near;         /* positive; there is no far plane */
} Camera;

typedef struct Exposure {
    bool automatic;
    float value;
    float pre_exposure; /* 0: the same as the value */
    bool double_pre_exposure_bug;
} Exposure;

typedef struct Sky {
    bool present;
    Float3 zenith, ground; /* equal for a plain colour */
    const Image *image;    /* equirectangular, linear RGB floats; NULL for a gradient */
    float intensity;
    double rotation; /* degrees about +y */
    Mobility mobility;
    bool ambient_occlusion;
    double occlusion_radius; /* positive */
    Float3 occlusion_tint;
    float min_occlusion;
} Sky;

typedef enum ShadowFilter { FILTER_PCF, FILTER_HARD, FILTER_VSM, FILTER_PCSS } ShadowFilter;

typedef struct ShadowSettings {
    bool per_object;
    int min_resolution, fade_resolution, max_resolution;
    double fade_exponent, texels_per_pixel;
    ShadowFilter filter;
} ShadowSettings;

typedef enum LightType { LIGHT_DIRECTIONAL, LIGHT_POINT, LIGHT_SPOT } LightType;
typedef enum ShadowMode { SHADOW_NORMAL, SHADOW_MODULATE, SHADOW_MODULATE_BETTER } ShadowMode;
typedef enum ShadowTechnique { TECHNIQUE_MAP, TECHNIQUE_VOLUME } ShadowTechnique;

enum { MAX_CASCADES = 8 };

typedef struct Light {
    const char *name;
    LightType type;
    Float3 color;
    float intensity;
    Vec3 position, direction;        /* the direction is a unit vector: the way the light travels */
    double radius;                   /* 0: unbounded */
    double inner_angle, outer_angle; /* degrees from the axis; inner <= outer <= 90 */
    Mobility mobility;
    bool cast_shadows, translucent_shadows;
    float shadow_amount;
    int shadow_resolution;
    int cascades; /* 0: chosen from the view */
    double source_size;
    ShadowMode shadow_mode;
    ShadowTechnique shadow_technique;
    Float3 mod_shadow_color;
    float shadow_falloff_exponent;
    double mod_shadow_fadeout_time, mod_shadow_fadeout_exponent;
} Light;

/* One mesh, drawn once. */
typedef struct Instance {
    const Mesh *mesh; /* has triangles */
    const Material *material;
    Affine to_world; /* may mirror or flatten */
    Box bounds;      /* around the mesh's own, in the world */
    uint32_t object;
    uint32_t first_triangle; /* the triangles of all instances before it: triangle numbers are scene-wide */
} Instance;

typedef struct Object {
    const char *name;
    Mobility mobility; /* movable or static */
    bool cast_shadows, inset_shadow, translucent_shadow, light_environment;
    uint32_t group; /* the object at the end of its chain of shadow parents, which may be itself */
    uint32_t first_instance, instance_count;
} Object;

/* Every pose of one revision of a scene has the same objects, instances and lights, in the same order. */
typedef struct Pose {
    double time;
    Output output;
    Camera camera;
    Exposure exposure;
    Sky sky;
    ShadowSettings shadows;
    const Light *lights;
    const Object *objects;
    const Instance *instances;
    uint32_t light_count, object_count, instance_count, triangle_count;
    Box bounds; /* of every instance; empty if there is none */
} Pose;

typedef struct Scene Scene;

/* A pure function of the time. The pose lives in `arena` and in the scene. */
bool scene_pose(const Scene *scene, double time, Arena *arena, Pose *pose);

/* Changes whenever a setting, a shot or a file does: what a renderer has kept is then void. */
uint64_t scene_revision(const Scene *scene);
