/* A glTF scene's parts: each primitive of each node's mesh, once for each instance. */
#include "import/gltf.h"

static const Affine *read_instances(Gltf *gltf, const GltfNode *node)
{
    const float *floats[PATH_WEIGHTS];
    for (int path = 0; path < PATH_WEIGHTS; path++)
        floats[path] = node->instances[path] ? accessor_floats(gltf->arena, node->instances[path]) : NULL;
    Affine *instances = ARENA_RAW(gltf->arena, Affine, node->instance_count);
    for (size_t i = 0; instances && i < node->instance_count; i++) {
        Trs trs = trs_identity();
        double *const fields[] = {trs.translation, trs.rotation, trs.scale};
        for (int path = 0; path < PATH_WEIGHTS; path++)
            for (size_t k = 0, width = path == PATH_ROTATION ? 4 : 3; floats[path] && k < width; k++)
                fields[path][k] = floats[path][i * width + k];
        instances[i] = trs_to_affine(&trs);
    }
    return instances;
}

/* NO_INDEX if the primitive stays rigid under this node. */
static uint32_t add_deformation(Gltf *gltf, uint32_t node, const GltfPrimitive *primitive)
{
    Rig *rig = gltf->rig;
    uint32_t skin = primitive->deformable->influences ? gltf->nodes[node].skin : NO_INDEX;
    if (skin == NO_INDEX && primitive->deformable->target_count == 0)
        return NO_INDEX;
    if (skin != NO_INDEX && primitive->deformable->highest_joint >= rig->skins[skin].joint_count)
        json_record_failure(gltf->context, primitive->json, "joint %u is out of range: skin %u has %u",
                            primitive->deformable->highest_joint, skin, rig->skins[skin].joint_count);
    rig->deformations[rig->deformation_count] = (Deformation){primitive->deformable, node, skin};
    return rig->deformation_count++;
}

/* Returns the number of parts after them. `choices` holds a row of materials for each variant. */
static size_t add_parts(Gltf *gltf, uint32_t index, const GltfMesh *mesh, size_t part, uint32_t *choices)
{
    const GltfNode *node = &gltf->nodes[index];
    Model *model = gltf->model;
    const Affine *instances = node->instance_count ? read_instances(gltf, node) : NULL;
    if (gltf->rig->nodes[index].weights.count == 0)
        gltf->rig->nodes[index].weights = mesh->weights;
    for (const GltfPrimitive *primitive = mesh->primitives;
         primitive < mesh->primitives + mesh->primitive_count; primitive++) {
        uint32_t deformation = add_deformation(gltf, index, primitive);
        for (size_t copy = 0; copy < (instances ? node->instance_count : 1); copy++, part++) {
            gltf->rig->parts[part] =
                (RigPart){primitive->deformable, instances ? &instances[copy] : NULL, index, deformation};
            model->rest.parts[part] = (ModelPart){.material = primitive->material};
            for (size_t variant = 0; variant < model->variant_count; variant++)
                choices[variant * model->rest.part_count + part] = primitive->variant_materials
                                                                       ? primitive->variant_materials[variant]
                                                                       : primitive->material;
        }
    }
    return part;
}

bool gltf_make_parts(Gltf *gltf)
{
    Model *model = gltf->model;
    size_t most_deformations = 0;
    for (uint32_t i = 0; i < gltf->rig->node_count; i++) {
        const GltfMesh *mesh = gltf_shown_mesh(gltf, i);
        if (mesh && (mesh->target_count || gltf->nodes[i].skin != NO_INDEX))
            most_deformations += mesh->primitive_count;
    }
    gltf->rig->deformations = ARENA_RAW(gltf->arena, Deformation, most_deformations);
    uint32_t *choices =
        ARENA_RAW(gltf->arena, uint32_t, (size_t)model->variant_count * model->rest.part_count);
    for (size_t i = 0; choices && i < model->variant_count; i++)
        model->variants[i].materials = choices + i * model->rest.part_count;
    size_t part = 0;
    for (uint32_t i = 0; gltf_ok(gltf) && i < gltf->rig->node_count; i++) {
        const GltfMesh *mesh = gltf_shown_mesh(gltf, i);
        if (mesh && mesh->primitive_count)
            part = add_parts(gltf, i, mesh, part, choices);
    }
    return gltf_ok(gltf);
}
