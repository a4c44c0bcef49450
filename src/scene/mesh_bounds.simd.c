#include "scene/mesh_bounds.h"

#include "simd/float3.h"

/* Adding zero makes -0 into +0, whichever lane it came from. */
LANE_FUNCTION Box box_of_lanes(vfloat3 low, vfloat3 high)
{
    return (Box){{v_lowest(low.x) + 0.0f, v_lowest(low.y) + 0.0f, v_lowest(low.z) + 0.0f},
                 {v_highest(high.x) + 0.0f, v_highest(high.y) + 0.0f, v_highest(high.z) + 0.0f}};
}

static Box bound_positions(const Cluster *cluster)
{
    vfloat3 low = v3_grey(v_splat(INFINITY)), high = v3_grey(v_splat(-INFINITY));
    for (int v = 0; v < cluster->vertex_count; v += LANES) {
        vfloat3 position = {v_load(cluster->x + v), v_load(cluster->y + v), v_load(cluster->z + v)};
        low = v3_min(low, position);
        high = v3_max(high, position);
    }
    return box_of_lanes(low, high);
}

LANE_FUNCTION vfloat3 load_corner(const Cluster *cluster, int corner, int first)
{
    vint v = vi_load_bytes(&cluster->corners[corner][first]);
    return (vfloat3){v_lookup64(cluster->x, v), v_lookup64(cluster->y, v), v_lookup64(cluster->z, v)};
}

/* Returns the cosine of the cone's angle. Its axis passes through the middle of the normals' box. A triangle
 * 100,000 times as long as it is wide covers nothing, and its normal is noise. `scale` keeps products in
 * range. */
static double bound_normals(const Cluster *cluster, float scale, Float3 *axis)
{
    vfloat3 normals[CLUSTER_TRIANGLES / LANES], low = v3_grey(v_splat(2.0f)), high = v3_grey(v_splat(-2.0f));
    vmask counts[CLUSTER_TRIANGLES / LANES];
    int vectors = (int)groups_of(LANES, (size_t)cluster->triangle_count);
    for (int i = 0; i < vectors; i++) {
        vfloat3 origin = load_corner(cluster, 0, i * LANES);
        vfloat3 a = v3_scale(v3_sub(load_corner(cluster, 1, i * LANES), origin), scale);
        vfloat3 b = v3_scale(v3_sub(load_corner(cluster, 2, i * LANES), origin), scale),
                cross = v3_cross(a, b);
        vfloat area = v3_length(cross);
        counts[i] = v_greater(area, v_max(1e-5f * v_max(v3_dot(a, a), v3_dot(b, b)), 1e-18f));
        normals[i] = v3_scale(cross, 1.0f / v_max(area, 1e-18f));
        low = v3_select(counts[i], v3_min(low, normals[i]), low);
        high = v3_select(counts[i], v3_max(high, normals[i]), high);
    }
    Box box = box_of_lanes(low, high);
    *axis = to_float3(vec3_normalize(box_centre(box)));
    vfloat cosine = v_splat(1.0f);
    for (int i = 0; i < vectors; i++)
        cosine = v_select(counts[i], v_min(cosine, v3_dot(normals[i], v3_splat(*axis))), cosine);
    return box_is_empty(box) ? 0 : v_lowest(cosine) - 4e-7; /* for rounding */
}

static void set_cone(ClusterBounds *bounds, size_t lane, Float3 axis, float sine)
{
    bounds->cone_axis[0][lane] = axis.x;
    bounds->cone_axis[1][lane] = axis.y;
    bounds->cone_axis[2][lane] = axis.z;
    bounds->cone_sine[lane] = sine;
}

Box VARIANT(box_cluster)(const Cluster *cluster, ClusterBounds *bounds, size_t lane)
{
    Box box = bound_positions(cluster);
    double low[3] = {box.low.x, box.low.y, box.low.z}, high[3] = {box.high.x, box.high.y, box.high.z};
    for (int i = 0; i < 3; i++) {
        float centre = (float)((low[i] + high[i]) / 2);
        bounds->centre[i][lane] = centre;
        bounds->half_size[i][lane] = (float)(real_max(high[i] - centre, centre - low[i]) * (1 + 0x1p-23));
    }
    set_cone(bounds, lane, (Float3){1, 0, 0}, 2);
    return box;
}

Box VARIANT(bound_cluster)(const Cluster *cluster, ClusterBounds *bounds, size_t lane)
{
    Box box = VARIANT(box_cluster)(cluster, bounds, lane);
    double side = box_longest_side(box);
    Float3 axis;
    double cosine = side > 1e-30 && side < 1e30 ? bound_normals(cluster, (float)(1 / side), &axis) : 0;
    if (cosine > 0)
        set_cone(bounds, lane, axis, (float)(sqrt(1 - cosine * cosine) + 1e-6));
    return box;
}
