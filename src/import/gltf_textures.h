/* A glTF file's images, samplers and textures. An image is read when a material in use first needs it. */
#pragma once

#include "import/gltf.h"

typedef struct GltfTextures {
    Gltf *gltf;
    struct GltfImage *images;
    struct GltfTexture *textures;
    uint32_t texture_count;
} GltfTextures;

bool gltf_read_textures(Gltf *gltf, GltfTextures *textures);

/* Sets one of a material's maps from a textureInfo object, if that is not NULL and its image exists. */
void gltf_read_map(GltfTextures *textures, const Json *info, MapKind kind, Material *material);
