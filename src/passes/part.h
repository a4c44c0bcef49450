/* The part of a batch that lies on one instance: most batches have one or two. It is worked on in short
 * loops, each with one material, so that the processor overlaps many vectors and their cache misses. */
#pragma once

#include "shading/maps.h"

typedef struct Part {
    Hits hits;
    int vector[BATCH_VECTORS]; /* of the batch, for each hit */
    vmask lanes[BATCH_VECTORS];
    int32_t triangle[BATCH_VECTORS]; /* where its corners are alike */
    int alike_count;                 /* those come first */
} Part;

#define SET_WHERE(lanes, field, value) v_store_where(&(field), lanes, v_splat(value))
#define SET3_WHERE(lanes, field, value) v3_store_where(&(field), lanes, value)

LANE_FUNCTION vfloat3 turn_over_backs(vfloat3 v, vint id)
{
    return v3_flip_sign(v, (vfloat)((vuint)id << 31));
}

/* The normals of the triangles' fronts, at any length, bent by this map if there is one. */
LANE_FUNCTION void read_front_normals(Part *part, const Batch *batch, MapKind kind,
                                      vfloat3 fronts[BATCH_VECTORS])
{
    Hits *hits = &part->hits;
    const Mesh *mesh = hits->instance->mesh;
    Matrix to_eye = hits->placement->normal_to_eye;
    for (int i = 0; i < hits->count && mesh->normals; i++) {
        Attribute normals = attribute_of(mesh->normals, 3, &hits->hit[i].corners);
        fronts[i] = v3_transform_vector(&to_eye, interpolate3(&hits->hit[i], &normals));
    }
    for (int i = 0; i < hits->count && !mesh->normals; i++)
        fronts[i] = turn_over_backs(batch->surfaces[part->vector[i]].face_normal, batch->id[part->vector[i]]);
    if (has_map(hits, kind))
        bend_normals(hits, kind, fronts);
}

/* ---- Last steps that few materials take ---- */

/* The traits of a material's lobes. */
static inline int lobes_of(const Material *material)
{
    Float3 sheen = material->sheen_color;
    if (material->unlit || material->shadow_catcher)
        return 0;
    return (material->clearcoat > 0 ? TRAIT_COAT : 0) | (sheen.x + sheen.y + sheen.z > 0 ? TRAIT_SHEEN : 0) |
           (material->transmission > 0 ? TRAIT_GLASS : 0);
}

/* Sets the lobes, and takes from the surfaces the light that they keep from them. */
#define find_lobes VARIANT(find_lobes)
void find_lobes(Lens lens, Part *part, Batch *batch);

/* Makes a shadow catcher white and matte. */
#define find_catcher VARIANT(find_catcher)
void find_catcher(Part *part, Batch *batch);
