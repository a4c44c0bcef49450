/* Builds small GLB files for tests. JSON is written with ' in place of ". */
#pragma once

#include "import/gltf_accessor.h"
#include "import/model_file.h"
#include "support/test.h"

typedef struct Sample {
    uint8_t *binary;
    const char *views, *accessors;
    size_t size;
    int view_count;
} Sample;

/* Views and accessors are numbered in the order they are added. `members` continues the object. */
void sample_view(Sample *sample, const void *bytes, size_t size, const char *members);
void sample_accessor(Sample *sample, const char *members);

/* A view, and an accessor for all of it. */
void sample_array(Sample *sample, ComponentType type, int width, const void *bytes, size_t size);

#define SAMPLE_ARRAY(sample, type, Item, width, ...) \
    sample_array(sample, type, width, (const Item[]){__VA_ARGS__}, sizeof((const Item[]){__VA_ARGS__}))
#define SAMPLE_FLOATS(sample, width, ...) SAMPLE_ARRAY(sample, COMPONENT_F32, float, width, __VA_ARGS__)
#define SAMPLE_BYTES(sample, width, ...) SAMPLE_ARRAY(sample, COMPONENT_U8, uint8_t, width, __VA_ARGS__)

/* Accessor 0 holds (0, 0, 0), (1, 0, 0) and (0, 1, 0). */
Sample sample_triangle(void);

#define ONE_NODE "'nodes': [{'mesh': 0}]"
#define TRIANGLE_MESH "'meshes': [{'primitives': [{'attributes': {'POSITION': 0}}]}]"

char *double_quoted(const char *json);

/* `members` are the document's, besides its asset, buffer, views and accessors. */
Bytes sample_glb(const Sample *sample, const char *members);

/* Reads a model as if from sample.glb in the scratch folder. */
bool sample_try(Bytes file, Model *model);
Model sample_read(const Sample *sample, const char *members);
const char *sample_failure(const Sample *sample, const char *members);

/* A vertex in the model's space. */
Vec3 part_vertex(const ModelPart *part, uint32_t vertex);

/* Half the sum of the triangles' cross products, in the mesh's space. */
Vec3 mesh_area_vector(const Mesh *mesh);

#define CHECK_VECTOR(actual, wanted_x, wanted_y, wanted_z)                           \
    (CHECK_NEAR((actual).x, wanted_x, 1e-5), CHECK_NEAR((actual).y, wanted_y, 1e-5), \
     CHECK_NEAR((actual).z, wanted_z, 1e-5))
