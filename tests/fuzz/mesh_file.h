/* What the targets for OBJ, STL and PLY share. */
#pragma once

#include "fuzz.h"
#include "import/model_file.h"

/* Its folder cannot exist, so no input names a real file. */
#define FUZZ_MODEL_PATH "/dev/null/model"

static inline void fuzz_check_mesh(const Mesh *mesh)
{
    fuzz_require(mesh->triangle_count > 0 && mesh->cluster_count > 0);
    for (size_t i = 0; i < 3 * (size_t)mesh->triangle_count; i++)
        fuzz_require(mesh->indices[i] < mesh->vertex_count);
    for (uint32_t v = 0; v < mesh->vertex_count; v++) {
        fuzz_require(isfinite(vec3_length(to_vec3(mesh->positions[v]))));
        fuzz_require(!mesh->normals || fabs(vec3_length(to_vec3(mesh->normals[v])) - 1) < 1e-5);
    }
}

static inline int fuzz_mesh_file(bool (*read)(const ModelSource *, Stream *, Model *), Bytes bytes)
{
    Arena arena = fuzz_begin();
    Stream stream = stream_of_bytes(arena.context, FUZZ_MODEL_PATH, bytes);
    Model model;
    bool ok = read(&(ModelSource){.arena = &arena, .path = FUZZ_MODEL_PATH}, &stream, &model);
    for (uint32_t i = 0; ok && i < model.rest.part_count; i++) {
        fuzz_require(model.rest.parts[i].material < model.material_count);
        fuzz_check_mesh(model.rest.parts[i].mesh);
    }
    fuzz_end(&arena, ok);
    return 0;
}
