/* Drops the instances and clusters that a view cannot see, and finds the pixels of the rest. */
#include "raster/bins.h"
#include "simd/float3.h"

typedef struct Culler {
    const View *view;
    Affine to_screen; /* from positions relative to the eye */
    Vec3 planes[5];   /* a position p relative to the eye is outside where planes[n].p + offsets[n] < 0 */
    double offsets[5];
} Culler;

static Culler culler_for(const View *view)
{
    Culler culler = {.view = view, .to_screen = view_to_screen(view, view->to_world.origin)};
    /* On screen: (X, Y, distance).side + constant >= 0, with a pixel to spare. */
    double right = view->width + 1, bottom = view->height + 1, w = view->orthographic ? 0 : 1;
    const Vec3 sides[5] = {{0, 0, 1}, {1, 0, w}, {0, 1, w}, {-1, 0, right * w}, {0, -1, bottom * w}};
    const double constants[5] = {-view->near / 2, 1 - w, 1 - w, right * (1 - w), bottom * (1 - w)};
    for (int n = 0; n < 5; n++) {
        culler.planes[n] = affine_transposed_vector(&culler.to_screen, sides[n]);
        culler.offsets[n] = vec3_dot(sides[n], culler.to_screen.origin) + constants[n];
    }
    return culler;
}

static bool box_is_outside(const Culler *culler, Box box)
{
    Vec3 centre = vec3_sub(box_centre(box), culler->view->to_world.origin), half = box_half_size(box);
    for (int n = 0; n < 5; n++)
        if (vec3_dot(culler->planes[n], centre) + vec3_dot(vec3_abs(culler->planes[n]), half) +
                culler->offsets[n] <
            0)
            return true;
    return false;
}

static bool draws_both_sides(const Bins *bins, const Instance *instance)
{
    if (bins->sides != SIDES_THAT_CAST)
        return bins->sides == SIDES_BOTH || instance->material->double_sided;
    const View *view = &bins->view;
    bool from_outside =
        view->orthographic || box_distance(instance->bounds, view->to_world.origin) > 3 * view->near;
    return !(instance->mesh->closed && instance->material->alpha_mode != ALPHA_MASK && from_outside);
}

/* The eye's position in the mesh's own space, or the direction towards it if the view is orthographic. */
static Float3 eye_in_mesh(const View *view, const Affine *to_world)
{
    Affine cofactors = affine_cofactors(to_world);
    Vec3 eye = view->orthographic ? view->to_world.z : vec3_sub(view->to_world.origin, to_world->origin);
    eye = vec3_scale(affine_transposed_vector(&cofactors, eye), 1 / affine_determinant(to_world));
    return to_float3(view->orthographic ? vec3_normalize(eye) : eye);
}

/* Whether every face in the cone of normals is turned from the eye, wherever in the box it lies. */
LANE_FUNCTION vmask faces_away(const ClusterBounds *bounds, int at, bool orthographic, Float3 eye)
{
    vfloat3 axis = v3_load(bounds->cone_axis, at);
    vfloat sine = v_load(bounds->cone_sine + at) + 0.02f; /* snapping can turn a face that is edge-on */
    if (orthographic)
        return v_greater(-v3_dot(axis, v3_splat(eye)), sine);
    vfloat3 away = v3_sub(v3_load(bounds->centre, at), v3_splat(eye));
    vfloat radius = v3_length(v3_load(bounds->half_size, at));
    return v_greater(v3_dot(axis, away), v_fma(sine, v3_length(away) + radius, radius));
}

typedef struct Coverage {
    vint x0, y0, x1, y1;
    vfloat nearest;
    vmask in_view;
} Coverage;

LANE_FUNCTION vfloat3 corner_of(const Matrix *to_screen, vfloat3 centre, vfloat3 half, int corner)
{
    vfloat3 p = v3_step(centre, v3_splat(to_screen->x), corner & 1 ? half.x : -half.x);
    p = v3_step(p, v3_splat(to_screen->y), corner & 2 ? half.y : -half.y);
    return v3_step(p, v3_splat(to_screen->z), corner & 4 ? half.z : -half.z);
}

/* For the boxes that reach behind `near`: the bounds on screen of their corners in front of it, and of the
 * points where their edges cross it. Those are moved outwards by more than their rounding, which the division
 * magnifies. */
static void bound_what_is_in_front(const Matrix *to_screen, vfloat3 centre, vfloat3 half, float near,
                                   vfloat3 *low, vfloat3 *high)
{
    vmask cut = v_not(v_greater(low->z, near));
    *low = v3_select(cut, (vfloat3){v_splat(INFINITY), v_splat(INFINITY), low->z}, *low);
    *high = v3_select(cut, (vfloat3){v_splat(-INFINITY), v_splat(-INFINITY), high->z}, *high);
    for (int corner = 0; corner < 8; corner++) {
        vfloat3 a = corner_of(to_screen, centre, half, corner);
        for (int axis = 0; axis < 3; axis++) {
            vfloat3 b = corner_of(to_screen, centre, half, corner ^ 1 << axis);
            vmask in_front = v_greater(a.z, near), counts = cut & (in_front | v_greater(b.z, near));
            vfloat3 p = v3_select(in_front, a, v3_mix(a, b, (near - a.z) / (b.z - a.z)));
            vfloat per_w = 1.0f / v_select(in_front, a.z, near);
            vfloat slack = 1e-4f * (v_abs(a.x) + v_abs(b.x) + v_abs(a.y) + v_abs(b.y));
            *low = v3_select(
                counts, v3_min(*low, (vfloat3){(p.x - slack) * per_w, (p.y - slack) * per_w, low->z}), *low);
            *high = v3_select(counts,
                              v3_max(*high, (vfloat3){(p.x + slack) * per_w, (p.y + slack) * per_w, high->z}),
                              *high);
        }
    }
}

/* Projects the eight corners of each cluster's box. */
LANE_FUNCTION Coverage coverage_of(const View *view, const Matrix *to_screen, const ClusterBounds *bounds,
                                   int at)
{
    vfloat3 centre = v3_transform_point(to_screen, v3_load(bounds->centre, at));
    vfloat3 half = v3_scale(v3_load(bounds->half_size, at), 1.00001f);
    vfloat3 low = v3_grey(v_splat(INFINITY)), high = v3_grey(v_splat(-INFINITY));
    float width = (float)view->width, height = (float)view->height, near = (float)view->near;
    UNROLLED
    for (int corner = 0; corner < 8; corner++) {
        vfloat3 p = corner_of(to_screen, centre, half, corner);
        if (!view->orthographic) {
            vfloat w = 1.0f / p.z;
            p = (vfloat3){p.x * w, p.y * w, p.z};
        }
        low = v3_min(low, p);
        high = v3_max(high, p);
    }
    if (!view->orthographic && !v_all(v_greater(low.z, near / 2)))
        bound_what_is_in_front(to_screen, centre, half, near / 2, &low, &high);
    Coverage f = {.x0 = v_to_int(v_clamp(low.x - 0.25f, 0.0f, width)),
                  .y0 = v_to_int(v_clamp(low.y - 0.25f, 0.0f, height)),
                  .x1 = v_to_int(v_clamp(high.x + 1.25f, 0.0f, width)),
                  .y1 = v_to_int(v_clamp(high.y + 1.25f, 0.0f, height))};
    vfloat distance = v_max(low.z, near) * 0.99999f;
    f.nearest = view->orthographic ? (float)view->far * 1.00001f - distance : 1.0f / distance;
    f.in_view = vi_less(f.x0, f.x1) & vi_less(f.y0, f.y1) & v_at_least(high.z, near / 2);
    return f;
}

static bool cull_instance(const Bins *bins, const Culler *culler, uint32_t index, Buffer *found)
{
    const View *view = &bins->view;
    const Instance *instance = &bins->instances[index];
    const Mesh *mesh = instance->mesh;
    if (box_is_outside(culler, instance->bounds) ||
        (bins->reach > 0 && box_distance(instance->bounds, view->to_world.origin) > bins->reach))
        return true;
    BinnedCluster *first = buffer_reserve(found, mesh->cluster_count * sizeof *first), *out = first;
    if (!first)
        return false;
    Affine from_eye = instance->to_world;
    from_eye.origin = vec3_sub(from_eye.origin, view->to_world.origin);
    Matrix to_screen = to_matrix(affine_compose(&culler->to_screen, &from_eye));
    bool both_sides = draws_both_sides(bins, instance);
    bool use_cones = !both_sides && affine_determinant(&from_eye) != 0;
    Float3 eye = use_cones ? eye_in_mesh(view, &instance->to_world) : (Float3){0, 0, 0};

    for (uint32_t cluster = 0; cluster < mesh->cluster_count; cluster += LANES) {
        const ClusterBounds *bounds = &mesh->cluster_bounds[cluster / CLUSTER_GROUP];
        int at = (int)(cluster % CLUSTER_GROUP);
        Coverage f = coverage_of(view, &to_screen, bounds, at);
        vmask kept = f.in_view & vi_less(vi_lane_numbers(), (int)(mesh->cluster_count - cluster));
        if (use_cones)
            kept &= v_not(faces_away(bounds, at, view->orthographic, eye));
        FOR_EACH_BIT (lane, v_bits(kept))
            *out++ = (BinnedCluster){index,
                                     (cluster + lane) & INT32_MAX,
                                     both_sides,
                                     f.nearest[lane],
                                     (int16_t)f.x0[lane],
                                     (int16_t)f.y0[lane],
                                     (int16_t)f.x1[lane],
                                     (int16_t)f.y1[lane]};
    }
    found->size += (size_t)(out - first) * sizeof *first;
    return true;
}

bool VARIANT(cull_clusters)(const Bins *bins, size_t first, size_t end, Buffer *found)
{
    Culler culler = culler_for(&bins->view);
    for (size_t i = first; i < end; i++)
        if (!cull_instance(bins, &culler, bins->drawn[i], found))
            return false;
    return true;
}
