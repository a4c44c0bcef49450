/* Which of a glTF file's meshes are drawn, and how large they are. No vertex is read yet. */
#include "import/gltf.h"

static size_t count_triangles(PrimitiveMode mode, size_t corners)
{
    switch (mode) {
    case MODE_POINTS:
        return corners * SOLID_TRIANGLES;
    case MODE_LINES:
        return corners / 2 * SOLID_TRIANGLES;
    case MODE_LINE_LOOP:
        return corners < 2 ? 0 : corners * SOLID_TRIANGLES;
    case MODE_LINE_STRIP:
        return corners < 2 ? 0 : (corners - 1) * SOLID_TRIANGLES;
    case MODE_TRIANGLES:
        return corners / 3;
    default:
        return corners < 3 ? 0 : corners - 2;
    }
}

/* False if it draws nothing. */
static bool plan_primitive(Gltf *gltf, const Json *json, GltfPrimitive *primitive)
{
    const Json *attributes = gltf_member(gltf, json, "attributes", JSON_OBJECT);
    *primitive = (GltfPrimitive){
        .json = json,
        .mode = (PrimitiveMode)gltf_whole(gltf, json, "mode", MODE_TRIANGLES, MODE_TRIANGLE_FAN),
        .positions = gltf_accessor(gltf, attributes, "POSITION", 3, 3),
        .indices = gltf_accessor(gltf, json, "indices", 1, 1)};
    if (!primitive->positions)
        return false;
    if (primitive->indices && !component_is_unsigned(primitive->indices->type))
        return json_fail(gltf->context, primitive->indices->place, "indices must be unsigned integers");
    const Json *draco = gltf_extension(gltf, json, "KHR_draco_mesh_compression");
    if (draco && primitive->positions->stride == 0)
        return json_fail(gltf->context, draco, "requires the extension %s, which is not supported",
                         draco->key);
    primitive->corner_count = (primitive->indices ? primitive->indices : primitive->positions)->count;
    primitive->triangle_count = count_triangles(primitive->mode, primitive->corner_count);
    primitive->unlit = primitive->mode < MODE_TRIANGLES && !json_member(attributes, "NORMAL");
    return primitive->triangle_count > 0;
}

static void plan_mesh(Gltf *gltf, const Json *json, GltfMesh *mesh)
{
    const Json *list = gltf_list(gltf, json, "primitives", JSON_OBJECT);
    mesh->primitives = gltf->primitives + gltf->primitive_count;
    mesh->weights = gltf_morph_weights(gltf, json);
    mesh->morphs |= !morph_weights_are_zero(mesh->weights);
    for (uint32_t i = 0; i < list->count; i++) {
        uint32_t targets = gltf_list(gltf, &list->items[i], "targets", JSON_OBJECT)->count;
        mesh->target_count = targets > mesh->target_count ? targets : mesh->target_count;
        GltfPrimitive *primitive = &mesh->primitives[mesh->primitive_count];
        if (plan_primitive(gltf, &list->items[i], primitive)) {
            primitive->morphs = mesh->morphs;
            mesh->triangle_count += primitive->triangle_count;
            mesh->primitive_count++;
        }
    }
    gltf->primitive_count += mesh->primitive_count;
}

GltfMesh *gltf_shown_mesh(const Gltf *gltf, uint32_t node)
{
    return gltf->nodes[node].shown && gltf->nodes[node].mesh != NO_INDEX
               ? &gltf->meshes[gltf->nodes[node].mesh]
               : NULL;
}

static bool count_parts(Gltf *gltf)
{
    double triangles = 0, parts = 0; /* which cannot overflow */
    for (uint32_t i = 0; i < gltf->rig->node_count; i++) {
        const GltfMesh *mesh = gltf_shown_mesh(gltf, i);
        double copies = real_max(gltf->nodes[i].instance_count, 1);
        triangles += mesh ? copies * (double)mesh->triangle_count : 0;
        parts += mesh ? copies * mesh->primitive_count : 0;
    }
    if (triangles > OMBRA_MAX_TRIANGLES)
        return fail(gltf->context, "%s: %.0f triangles after instancing are more than the limit of %d",
                    gltf->source->path, triangles, OMBRA_MAX_TRIANGLES);
    ModelPose *rest = &gltf->model->rest;
    rest->part_count = (uint32_t)parts;
    rest->parts = ARENA_RAW(gltf->arena, ModelPart, rest->part_count);
    gltf->rig->parts = ARENA_RAW(gltf->arena, RigPart, rest->part_count);
    return gltf_ok(gltf);
}

static bool same_geometry(const GltfPrimitive *a, const GltfPrimitive *b)
{
    const Json *of_a = json_member(a->json, "attributes"), *of_b = json_member(b->json, "attributes");
    bool same = a->mode == b->mode && a->indices == b->indices && of_a->count == of_b->count;
    for (const Json *x = of_a->items, *y = of_b->items; same && x < of_a->items + of_a->count; x++, y++)
        same = x->type == JSON_NUMBER && y->type == JSON_NUMBER && x->number == y->number &&
               strcmp(x->key, y->key) == 0;
    return same;
}

/* To change only a material, a file must repeat the mesh. Such repeats share one deformable. */
static bool assign_deformables(Gltf *gltf)
{
    const GltfPrimitive **last_users = ARENA_NEW(gltf->scratch, const GltfPrimitive *, gltf->accessor_count);
    gltf->deformables = ARENA_NEW(gltf->arena, Deformable, gltf->primitive_count);
    for (uint32_t i = 0; last_users && gltf->deformables && i < gltf->primitive_count; i++) {
        GltfPrimitive *primitive = &gltf->primitives[i];
        primitive->deformable = &gltf->deformables[i];
        if (primitive->mode < MODE_TRIANGLES || json_member(primitive->json, "targets"))
            continue;
        const GltfPrimitive **last =
            &last_users[(primitive->indices ? primitive->indices : primitive->positions) - gltf->accessors];
        primitive->repeat = *last && same_geometry(*last, primitive);
        if (primitive->repeat)
            primitive->deformable = (*last)->deformable;
        *last = primitive;
    }
    return gltf_ok(gltf);
}

bool gltf_plan_meshes(Gltf *gltf)
{
    const Json *list = gltf_list(gltf, gltf->root, "meshes", JSON_OBJECT);
    bool animated = gltf_list(gltf, gltf->root, "animations", JSON_OBJECT)->count > 0;
    size_t most_primitives = 0;
    for (uint32_t i = 0; i < list->count; i++)
        most_primitives += gltf_list(gltf, &list->items[i], "primitives", JSON_OBJECT)->count;
    gltf->meshes = ARENA_NEW(gltf->scratch, GltfMesh, list->count);
    gltf->primitives = ARENA_RAW(gltf->scratch, GltfPrimitive, most_primitives);
    for (uint32_t i = 0; gltf_ok(gltf) && i < gltf->rig->node_count; i++) {
        GltfMesh *mesh = gltf_shown_mesh(gltf, i);
        if (mesh) {
            mesh->used = true;
            mesh->morphs |= animated || !morph_weights_are_zero(gltf->rig->nodes[i].weights);
        }
    }
    for (uint32_t i = 0; gltf_ok(gltf) && i < list->count; i++)
        if (gltf->meshes[i].used)
            plan_mesh(gltf, &list->items[i], &gltf->meshes[i]);
    return gltf_ok(gltf) && count_parts(gltf) && assign_deformables(gltf);
}
