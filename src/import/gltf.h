/* What the parts of the glTF 2.0 reader share. gltf.c runs them in order.
 *
 * Each list in the file is read once, into an array, so that no object is searched again for every use. */
#pragma once

#include "import/gltf_accessor.h"
#include "import/gltf_fields.h"
#include "import/model_file.h"
#include "scene/rig.h"

typedef struct GltfView {
    Bytes bytes;
    size_t stride;       /* 0: packed */
    const uint8_t *kept; /* a copy in the model's arena, once an image needs one */
    uint32_t *waiting;   /* for that copy, as in Texture */
} GltfView;

typedef enum PrimitiveMode {
    MODE_POINTS,
    MODE_LINES,
    MODE_LINE_LOOP,
    MODE_LINE_STRIP,
    MODE_TRIANGLES,
    MODE_TRIANGLE_STRIP,
    MODE_TRIANGLE_FAN
} PrimitiveMode;

/* A point or a line is drawn as a solid of this size. */
enum { SOLID_VERTICES = 6, SOLID_TRIANGLES = 8 };

typedef struct GltfPrimitive {
    const Json *json;
    PrimitiveMode mode;
    const Accessor *positions, *indices; /* the indices may be NULL */
    uint32_t corner_count;               /* indices, or else vertices */
    size_t triangle_count;               /* not 0 */
    bool unlit, morphs;
    uint32_t material;           /* in the model */
    uint32_t *variant_materials; /* one for each variant; NULL if none changes it */
    Deformable *deformable;
    bool repeat; /* its deformable is an earlier primitive's */
} GltfPrimitive;

typedef struct GltfMesh {
    bool used, morphs;
    GltfPrimitive *primitives;
    uint32_t primitive_count, target_count;
    size_t triangle_count;
    MorphWeights weights;
} GltfMesh;

typedef struct GltfNode {
    const Json *json;
    uint32_t mesh, skin;     /* or NO_INDEX */
    bool shown;              /* in the scene that is drawn */
    Accessor *instances[3];  /* by ChannelPath; any may be NULL */
    uint32_t instance_count; /* 0: not instanced */
} GltfNode;

typedef struct Gltf {
    const ModelSource *source;
    Context *context;
    Arena *arena, *scratch; /* the model's, and one that ends with the reading */
    Model *model;
    Rig *rig;
    const Json *root;
    Bytes binary_chunk;
    size_t stored_bytes; /* in all the buffers and decompressed views */
    GltfView *views;
    Accessor *accessors;
    GltfNode *nodes;
    GltfMesh *meshes;
    GltfPrimitive *primitives; /* of the meshes in use */
    Deformable *deformables;   /* room for one for each */
    uint32_t view_count, accessor_count, mesh_count, primitive_count;
} Gltf;

/* gltf_buffers.c. `uri` holds data or names a file; an optional one that is missing gives NULL data. */
bool gltf_read_uri(Gltf *gltf, const Json *uri, Need need, Arena *arena, Bytes *bytes);
bool gltf_read_views(Gltf *gltf);

/* gltf_accessor.c */
bool gltf_read_accessors(Gltf *gltf);

/* The accessor that a member names, which must have `fewest` to `most` components. NULL if there is none. */
Accessor *gltf_accessor(Gltf *gltf, const Json *object, const char *key, int fewest, int most);

/* gltf_nodes.c */
bool gltf_read_nodes(Gltf *gltf);
bool gltf_read_skins(Gltf *gltf);
MorphWeights gltf_morph_weights(Gltf *gltf, const Json *object);

/* gltf_cameras_lights.c */
bool gltf_read_cameras(Gltf *gltf);
bool gltf_read_lights(Gltf *gltf);

/* gltf_meshes.c: counts everything first, so that too much is refused before any is converted. */
bool gltf_plan_meshes(Gltf *gltf);

/* NULL if the node has no mesh or is not in the scene. */
GltfMesh *gltf_shown_mesh(const Gltf *gltf, uint32_t node);

/* gltf_materials.c */
bool gltf_read_materials(Gltf *gltf);

/* gltf_primitive.c: fills in the deformables, and prepares those made of triangles. */
bool gltf_convert_primitives(Gltf *gltf);

/* gltf_parts.c */
bool gltf_make_parts(Gltf *gltf);

/* gltf_solids.c: gives points and lines their thickness, once the model's size is known. */
bool gltf_thicken_solids(Gltf *gltf);

/* gltf_clips.c */
bool gltf_read_clips(Gltf *gltf);
