/* glTF 2.0's metallic-roughness material, with the extensions that we shade. Colours are linear. */
#pragma once

#include "math/vector.h"
#include "scene/texture.h"

typedef enum AlphaMode { ALPHA_OPAQUE, ALPHA_MASK, ALPHA_BLEND } AlphaMode;

/* Each multiplies its factor, from the channels named. */
typedef enum MapKind {
    MAP_BASE_COLOR,          /* sRGB; a is opacity */
    MAP_NORMAL,              /* tangent space, +y up the image */
    MAP_METALLIC_ROUGHNESS,  /* b, g */
    MAP_OCCLUSION,           /* r */
    MAP_EMISSIVE,            /* sRGB */
    MAP_SPECULAR,            /* the channel in Map.channel */
    MAP_SPECULAR_COLOR,      /* sRGB */
    MAP_OPACITY,             /* the channel in Map.channel */
    MAP_GLOSSINESS,          /* a; roughness = 1 - (1 - roughness factor) x a */
    MAP_CLEARCOAT,           /* r */
    MAP_CLEARCOAT_ROUGHNESS, /* g */
    MAP_CLEARCOAT_NORMAL,
    MAP_SHEEN_COLOR,     /* sRGB */
    MAP_SHEEN_ROUGHNESS, /* a */
    MAP_TRANSMISSION,    /* r */
    MAP_THICKNESS,       /* g */
    MAP_COUNT
} MapKind;

typedef struct Map {
    Texture *texture; /* NULL: the factor alone */
    int uv_set, channel;
    float strength;        /* a normal map's scale, or an occlusion map's strength */
    float transform[2][3]; /* (u, v, 1) to where it is read, after the material's own scale and offset */
} Map;

typedef struct Subsurface {
    bool enabled;
    float radius; /* metres */
    Float3 color, falloff;
} Subsurface;

typedef struct Material {
    const char *name;
    Float3 base_color, emissive;
    float metallic, roughness, opacity, alpha_cutoff;
    float specular, ior;   /* a dielectric reflects ((ior - 1) / (ior + 1))^2 x specular_color head-on, and */
    Float3 specular_color; /* all at a grazing angle; `specular` weights both. An ior of 0 reflects 1. */
    float clearcoat, clearcoat_roughness;
    Float3 sheen_color;
    float sheen_roughness;
    float transmission, thickness,
        attenuation_distance; /* thickness in the mesh's units; distance 0: clear */
    Float3 attenuation_color;
    Subsurface subsurface;
    AlphaMode alpha_mode;
    bool double_sided, unlit;
    bool edges;          /* draws the triangles' edges */
    bool shadow_catcher; /* shows the background, darkened by the shadows that fall on it */
    float uv_scale[2], uv_offset[2];
    Map maps[MAP_COUNT];
} Material;

static inline bool material_is_glass(const Material *material)
{
    return material->transmission > 0 && !material->unlit && !material->shadow_catcher;
}

/* What lies behind it shows, so it is drawn as a layer over the opaque surfaces. */
static inline bool material_is_layered(const Material *material)
{
    return (material->alpha_mode == ALPHA_BLEND && !material->shadow_catcher) || material_is_glass(material);
}

/* A scene file's defaults: grey, a dielectric, no maps. */
static inline Material material_default(void)
{
    Material material = {.name = "default",
                         .base_color = {0.8f, 0.8f, 0.8f},
                         .roughness = 0.5f,
                         .opacity = 1,
                         .alpha_cutoff = 0.5f,
                         .specular = 1,
                         .ior = 1.5f,
                         .specular_color = {1, 1, 1},
                         .attenuation_color = {1, 1, 1},
                         .subsurface = {false, 0.012f, {0.48f, 0.41f, 0.28f}, {1, 0.37f, 0.3f}},
                         .uv_scale = {1, 1}};
    for (int kind = 0; kind < MAP_COUNT; kind++)
        material.maps[kind] = (Map){.strength = 1, .transform = {{1, 0, 0}, {0, 1, 0}}};
    return material;
}
