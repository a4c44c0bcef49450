#include "fuzz.h"
#include "import/model_file.h"

/* What the renderer takes on trust. */
static void check_pose(const Model *model, const ModelPose *pose)
{
    for (const ModelPart *part = pose->parts; part < pose->parts + pose->part_count; part++) {
        const Mesh *mesh = part->mesh;
        fuzz_require(part->material < model->material_count && mesh->cluster_count > 0);
        Box bounds = affine_box(&part->to_model, mesh->bounds);
        fuzz_require(isfinite(vec3_length(box_half_size(bounds))));
        for (size_t i = 0; i < size_min((size_t)mesh->triangle_count * 3, 300); i++)
            fuzz_require(mesh->indices[i] < mesh->vertex_count);
    }
    for (uint32_t i = 0; i < pose->light_count; i++)
        fuzz_require(fabs(vec3_length(pose->lights[i].direction) - 1) < 1e-3);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena arena = fuzz_begin();
    Model model;
    bool ok = gltf_read(&(ModelSource){.arena = &arena, .path = "no-such-folder/input.glb"},
                        (Bytes){data, size}, &model);
    if (ok)
        check_pose(&model, &model.rest);
    for (size_t i = 0; ok && i < size_min(model.clip_count, 4); i++) {
        ModelPose pose;
        ok = model_pose(&model, &model.clips[i], model.clips[i].duration * 0.4, &arena, &pose);
        if (ok)
            check_pose(&model, &pose);
    }
    fuzz_end(&arena, ok);
    return 0;
}
