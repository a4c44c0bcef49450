/* A group's bounding sphere, from its vertices. Only least and greatest values cross lanes, so it is exact.
 */
#include "shadows/groups.h"
#include "simd/float3.h"

/* Where an instance's vertices lie, seen from some point. */
typedef struct Spread {
    Box box;
    double farthest;
} Spread;

static Spread spread_of(const Instance *instance, Vec3 from)
{
    Affine to_world = instance->to_world;
    to_world.origin = vec3_sub(to_world.origin, from);
    Matrix matrix = to_matrix(to_world);
    vfloat3 low = v3_grey(v_splat(INFINITY)), high = v3_grey(v_splat(-INFINITY));
    vfloat farthest2 = {0};
    const Mesh *mesh = instance->mesh;
    for (const Cluster *c = mesh->clusters; c < mesh->clusters + mesh->cluster_count; c++) {
        for (int i = 0; i < c->vertex_count; i += LANES) {
            vfloat3 p =
                v3_transform_point(&matrix, (vfloat3){v_load(c->x + i), v_load(c->y + i), v_load(c->z + i)});
            low = v3_min(low, p);
            high = v3_max(high, p);
            farthest2 = v_max(farthest2, v3_dot(p, p));
        }
    }
    return (Spread){{{v_lowest(low.x), v_lowest(low.y), v_lowest(low.z)},
                     {v_highest(high.x), v_highest(high.y), v_highest(high.z)}},
                    sqrt(fabs((double)v_highest(farthest2)))};
}

static Spread spread_of_all(const Instance *instances, Casters casters, Vec3 from)
{
    Spread all = {box_empty(), 0};
    for (uint32_t i = 0; i < casters.count; i++) {
        Spread one = spread_of(&instances[casters.indices[i]], from);
        all = (Spread){box_union(all.box, one.box), real_max(all.farthest, one.farthest)};
    }
    return all;
}

Sphere VARIANT(bounding_sphere)(const Instance *instances, Casters casters)
{
    Box rough = box_empty();
    for (uint32_t i = 0; i < casters.count; i++)
        rough = box_union(rough, instances[casters.indices[i]].bounds);
    /* The middle of the instances' boxes is often right already, which saves the second pass. */
    Vec3 centre = box_centre(rough);
    Spread spread = spread_of_all(instances, casters, centre);
    Vec3 error = box_centre(spread.box);
    if (vec3_length(error) > 1e-6 * spread.farthest) {
        centre = vec3_add(centre, error);
        spread = spread_of_all(instances, casters, centre);
    }
    return (Sphere){centre, spread.farthest};
}
