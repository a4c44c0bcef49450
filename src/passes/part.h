/* The part of a batch that lies on one instance: most batches have one or two. It is worked on in short
 * loops, each with one material, so that the processor overlaps many vectors and their cache misses. */
#pragma once

#include "passes/frame_state.h"
#include "shading/maps.h"

typedef struct Part {
    Hits hits;
    int vector[BATCH_VECTORS]; /* of the batch, for each hit */
    vmask lanes[BATCH_VECTORS];
} Part;

/* What no part has yet taken of a batch. */
typedef struct Remains {
    uint64_t uniform, mixed;         /* a bit for each vector that lies on one triangle, and for each other */
    int32_t triangle[BATCH_VECTORS]; /* of the first kind */
    vmask lanes[BATCH_VECTORS];      /* of the second */
} Remains;

/* False if some point has no surface. */
#define begin_parts VARIANT(begin_parts)
bool begin_parts(const Batch *batch, Remains *remains);

/* False if nothing remains. */
#define take_part VARIANT(take_part)
bool take_part(const Frame *frame, const Batch *batch, Remains *remains, Part *part);

/* For a batch that lies all on one triangle, as on a floor or a wall. */
#define take_whole_batch VARIANT(take_whole_batch)
void take_whole_batch(const Frame *frame, const Batch *batch, Part *part);

#define SET_WHERE(lanes, field, value) v_store_where(&(field), lanes, v_splat(value))
#define SET3_WHERE(lanes, field, value) v3_store_where(&(field), lanes, value)

/* Its sign bit is set on a triangle's back. */
LANE_FUNCTION vfloat sign_of_side(vint id)
{
    return (vfloat)((vuint)id << 31);
}

LANE_FUNCTION vfloat3 turn_over_backs(vfloat3 v, vint id)
{
    return v3_flip_sign(v, sign_of_side(id));
}

/* The normals of the triangles' fronts, at any length, bent by this map if there is one. Returns the step
 * from one hit's to the next, which is 0 if the first stands for all. */
#define read_front_normals VARIANT(read_front_normals)
ptrdiff_t read_front_normals(Part *part, const Batch *batch, MapKind kind, vfloat3 fronts[BATCH_VECTORS]);

/* Sets the traits and all that comes from the material, but for its lobes. */
#define find_material VARIANT(find_material)
void find_material(const Frame *frame, Part *part, Batch *batch);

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
