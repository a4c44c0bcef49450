/* A glTF file's tree of nodes, the scene that is drawn from it, and its skins. */
#include "import/gltf.h"

static Affine affine_from_columns(const double m[16])
{
    return (Affine){{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}, {m[12], m[13], m[14]}};
}

MorphWeights gltf_morph_weights(Gltf *gltf, const Json *object)
{
    uint32_t count = gltf_list(gltf, object, "weights", JSON_NUMBER)->count;
    double *values = count ? ARENA_RAW(gltf->arena, double, count) : NULL;
    return values && gltf_numbers(gltf, object, "weights", values, count) ? (MorphWeights){values, count}
                                                                          : (MorphWeights){0};
}

static void read_transform(Gltf *gltf, const Json *json, Node *node)
{
    double matrix[16];
    if (gltf_numbers(gltf, json, "matrix", matrix, 16)) {
        node->to_parent = affine_from_columns(matrix);
        node->trs = trs_from_affine(&node->to_parent);
        return;
    }
    node->trs = trs_identity();
    gltf_numbers(gltf, json, "translation", node->trs.translation, 3);
    gltf_numbers(gltf, json, "rotation", node->trs.rotation, 4);
    gltf_numbers(gltf, json, "scale", node->trs.scale, 3);
    node->to_parent = trs_to_affine(&node->trs);
}

static void read_instancing(Gltf *gltf, GltfNode *node)
{
    static const char *const KEYS[] = {"TRANSLATION", "ROTATION", "SCALE"};
    const Json *attributes = gltf_member(gltf, gltf_extension(gltf, node->json, "EXT_mesh_gpu_instancing"),
                                         "attributes", JSON_OBJECT);
    for (int path = 0; attributes && path < PATH_WEIGHTS; path++) {
        int width = path == PATH_ROTATION ? 4 : 3;
        Accessor *accessor = node->instances[path] =
            gltf_accessor(gltf, attributes, KEYS[path], width, width);
        if (!accessor)
            continue;
        if (accessor->count == 0 || (node->instance_count && accessor->count != node->instance_count))
            json_record_failure(gltf->context, attributes,
                                "the instances' attributes are empty or differ in count");
        node->instance_count = accessor->count;
    }
}

static bool adopt_children(Gltf *gltf, uint32_t parent)
{
    const Json *children = gltf_list(gltf, gltf->nodes[parent].json, "children", JSON_NUMBER);
    for (uint32_t i = 0; i < children->count; i++) {
        uint32_t child = gltf_as_index(gltf, &children->items[i], "node", gltf->rig->node_count);
        if (child == NO_INDEX)
            return false;
        uint32_t *link = &gltf->rig->nodes[child].parent;
        if (*link != NO_INDEX && *link != parent)
            return json_fail(gltf->context, &children->items[i],
                             "node %u has two parents, %u and %u: the nodes must form a tree, without cycles",
                             child, *link, parent);
        *link = parent;
    }
    return gltf_ok(gltf);
}

/* From each node, climbs to one already in the order, and adds those passed from the top down. */
static bool order_nodes(Gltf *gltf)
{
    Rig *rig = gltf->rig;
    uint32_t *climb = ARENA_RAW(gltf->scratch, uint32_t, rig->node_count); /* the climb that first met each */
    rig->parents_first = ARENA_RAW(gltf->arena, uint32_t, rig->node_count);
    if (!climb || !rig->parents_first)
        return false;
    memset(climb, 0xff, rig->node_count * sizeof *climb);
    for (uint32_t start = 0, ordered = 0; start < rig->node_count; start++) {
        uint32_t top = start;
        for (; top != NO_INDEX && climb[top] == NO_INDEX; top = rig->nodes[top].parent, ordered++)
            climb[top] = start;
        if (top != NO_INDEX && climb[top] == start)
            return json_fail(gltf->context, gltf->nodes[top].json,
                             "node %u is its own ancestor: the nodes form a cycle", top);
        for (uint32_t node = start, slot = ordered; node != top; node = rig->nodes[node].parent)
            rig->parents_first[--slot] = node;
    }
    return true;
}

/* The file's default scene, or its first; without scenes, every node. */
static bool choose_scene(Gltf *gltf)
{
    const Rig *rig = gltf->rig;
    const Json *scenes = gltf_list(gltf, gltf->root, "scenes", JSON_OBJECT);
    if (scenes->count) {
        uint32_t scene = gltf_index(gltf, gltf->root, "scene", scenes->count);
        const Json *roots =
            gltf_list(gltf, &scenes->items[scene == NO_INDEX ? 0 : scene], "nodes", JSON_NUMBER);
        for (uint32_t i = 0; i < roots->count; i++) {
            uint32_t root = gltf_as_index(gltf, &roots->items[i], "node", rig->node_count);
            if (root != NO_INDEX)
                gltf->nodes[root].shown = true;
        }
    }
    for (uint32_t step = 0; step < rig->node_count; step++) {
        uint32_t i = rig->parents_first[step], parent = rig->nodes[i].parent;
        gltf->nodes[i].shown |= !scenes->count || (parent != NO_INDEX && gltf->nodes[parent].shown);
    }
    return gltf_ok(gltf);
}

bool gltf_read_nodes(Gltf *gltf)
{
    Rig *rig = gltf->rig;
    const Json *list = gltf_list(gltf, gltf->root, "nodes", JSON_OBJECT);
    gltf->mesh_count = gltf_list(gltf, gltf->root, "meshes", JSON_OBJECT)->count;
    rig->skin_count = gltf_list(gltf, gltf->root, "skins", JSON_OBJECT)->count;
    rig->node_count = list->count;
    rig->nodes = ARENA_RAW(gltf->arena, Node, list->count);
    gltf->nodes = ARENA_RAW(gltf->scratch, GltfNode, list->count);
    for (uint32_t i = 0; gltf_ok(gltf) && i < list->count; i++) {
        const Json *json = &list->items[i];
        gltf->nodes[i] = (GltfNode){.json = json,
                                    .mesh = gltf_index(gltf, json, "mesh", gltf->mesh_count),
                                    .skin = gltf_index(gltf, json, "skin", rig->skin_count)};
        rig->nodes[i] = (Node){.parent = NO_INDEX, .weights = gltf_morph_weights(gltf, json)};
        read_transform(gltf, json, &rig->nodes[i]);
        read_instancing(gltf, &gltf->nodes[i]);
    }
    bool ok = gltf_ok(gltf);
    for (uint32_t i = 0; ok && i < list->count; i++)
        ok = adopt_children(gltf, i);
    return ok && order_nodes(gltf) && choose_scene(gltf);
}

static bool read_skin(Gltf *gltf, const Json *json, Skin *skin)
{
    const Json *list = gltf_list(gltf, json, "joints", JSON_NUMBER);
    Accessor *matrices = gltf_accessor(gltf, json, "inverseBindMatrices", 16, 16);
    if (list->count == 0)
        return json_fail(gltf->context, json, "the skin has no joints");
    if (matrices && matrices->count < list->count)
        return json_fail(gltf->context, json, "the skin has %u joints, but %u inverse bind matrices",
                         list->count, matrices->count);
    uint32_t *joints = ARENA_RAW(gltf->arena, uint32_t, list->count);
    Affine *inverse_binds = ARENA_RAW(gltf->arena, Affine, list->count);
    const float *floats = matrices ? accessor_floats(gltf->arena, matrices) : NULL;
    for (size_t i = 0; gltf_ok(gltf) && i < list->count; i++) {
        joints[i] = gltf_as_index(gltf, &list->items[i], "node", gltf->rig->node_count);
        double matrix[16] = {[0] = 1, [5] = 1, [10] = 1};
        for (size_t k = 0; floats && k < 16; k++)
            matrix[k] = floats[16 * i + k];
        inverse_binds[i] = affine_from_columns(matrix);
    }
    *skin = (Skin){joints, inverse_binds, list->count};
    return gltf_ok(gltf);
}

bool gltf_read_skins(Gltf *gltf)
{
    const Json *list = gltf_list(gltf, gltf->root, "skins", JSON_OBJECT);
    gltf->rig->skins = ARENA_RAW(gltf->arena, Skin, list->count);
    bool ok = gltf_ok(gltf);
    for (uint32_t i = 0; ok && i < list->count; i++)
        ok = read_skin(gltf, &list->items[i], &gltf->rig->skins[i]);
    return ok;
}
