#include "scene/framing.h"

#include <stdlib.h>

/* With more instances than this, each is small beside the whole, and its box stands for it. */
enum { MOST_INSTANCES_BY_VERTEX = 1024 };

#define MARGIN 1.12

static bool is_axis_aligned(const Affine *m)
{
    const Vec3 axes[] = {m->x, m->y, m->z};
    for (int i = 0; i < 3; i++)
        if ((axes[i].x != 0) + (axes[i].y != 0) + (axes[i].z != 0) > 1)
            return false;
    return true;
}

static Vec3 cluster_point(const Instance *instance, const Cluster *cluster, int vertex)
{
    return affine_point(&instance->to_world,
                        (Vec3){cluster->x[vertex], cluster->y[vertex], cluster->z[vertex]});
}

Box pose_tight_bounds(const Pose *pose)
{
    Box bounds = box_empty();
    for (uint32_t i = 0; i < pose->instance_count; i++) {
        const Instance *instance = &pose->instances[i];
        const Mesh *mesh = instance->mesh;
        if (instance->material->shadow_catcher || (box_distance(bounds, instance->bounds.low) == 0 &&
                                                   box_distance(bounds, instance->bounds.high) == 0))
            continue;
        if (is_axis_aligned(&instance->to_world)) {
            bounds = box_union(bounds, instance->bounds);
            continue;
        }
        for (const Cluster *cluster = mesh->clusters; cluster < mesh->clusters + mesh->cluster_count;
             cluster++)
            for (int vertex = 0; vertex < cluster->vertex_count; vertex++)
                bounds = box_with_point(bounds, cluster_point(instance, cluster, vertex));
    }
    return bounds;
}

static int compare_sizes(const void *a, const void *b)
{
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

bool pose_typical_size(const Pose *pose, Context *context, double *size)
{
    double *sizes = memory_allocate(context, (pose->object_count + (size_t)1) * sizeof(double));
    if (!sizes)
        return false;
    size_t count = 0;
    for (uint32_t i = 0; i < pose->object_count; i++) {
        const Object *object = &pose->objects[i];
        Box bounds = box_empty();
        for (uint32_t part = object->first_instance; part < object->first_instance + object->instance_count;
             part++)
            if (!pose->instances[part].material->shadow_catcher)
                bounds = box_union(bounds, pose->instances[part].bounds);
        double diagonal = box_is_empty(bounds) ? 0 : 2 * vec3_length(box_half_size(bounds));
        if (diagonal > 0)
            sizes[count++] = diagonal;
    }
    qsort(sizes, count, sizeof *sizes, compare_sizes);
    *size = count ? sizes[(count - 1) / 3] : 1;
    memory_free(context, sizes);
    return true;
}

static inline void widen(Outline *outline, Vec3 centre, double slabs_per_metre, Vec3 point)
{
    int slab = (int)real_clamp((point.y - outline->bounds.low.y) * slabs_per_metre, 0, OUTLINE_SLABS - 1);
    double x = point.x - centre.x, z = point.z - centre.z;
    outline->radius_squared[slab] = real_max(outline->radius_squared[slab], x * x + z * z);
    outline->filled[slab] = true;
}

void outline_add(Outline *outline, const Pose *pose)
{
    Box bounds = outline->bounds;
    Vec3 centre = box_centre(bounds);
    double slabs_per_metre =
        bounds.high.y > bounds.low.y ? OUTLINE_SLABS / (bounds.high.y - bounds.low.y) : 0;
    for (uint32_t i = 0; i < pose->instance_count; i++) {
        const Instance *instance = &pose->instances[i];
        const Mesh *mesh = instance->mesh;
        if (instance->material->shadow_catcher)
            continue;
        if (pose->instance_count > MOST_INSTANCES_BY_VERTEX) {
            for (int corner = 0; corner < 8; corner++)
                widen(outline, centre, slabs_per_metre, box_corner(instance->bounds, corner));
            continue;
        }
        for (const Cluster *cluster = mesh->clusters; cluster < mesh->clusters + mesh->cluster_count;
             cluster++)
            for (int vertex = 0; vertex < cluster->vertex_count; vertex++)
                widen(outline, centre, slabs_per_metre, cluster_point(instance, cluster, vertex));
    }
}

void outline_finish(Outline *outline)
{
    bool empty = box_is_empty(outline->bounds);
    if (!empty && vec3_length(box_half_size(outline->bounds)) > 0)
        return;
    Vec3 centre = empty ? (Vec3){0, 0, 0} : outline->bounds.low, half = {0.5, 0.5, 0.5};
    outline->bounds = (Box){vec3_sub(centre, half), vec3_add(centre, half)};
    for (int slab = 0; slab < OUTLINE_SLABS; slab++) {
        outline->radius_squared[slab] = 0.5;
        outline->filled[slab] = true;
    }
}

/* The greatest dot product of `direction` with a point of the outline, taken from `origin`. */
static double outline_reach(const Outline *outline, Vec3 origin, Vec3 direction)
{
    Vec3 base = box_centre(outline->bounds);
    base.y = outline->bounds.low.y;
    double thickness = (outline->bounds.high.y - base.y) / OUTLINE_SLABS, reach = -INFINITY;
    double level = direction.x * direction.x + direction.z * direction.z;
    for (int slab = 0; slab < OUTLINE_SLABS; slab++)
        if (outline->filled[slab])
            reach = real_max(reach, sqrt(outline->radius_squared[slab] * level) +
                                        (slab + (direction.y > 0)) * thickness * direction.y);
    return reach + vec3_dot(vec3_sub(base, origin), direction);
}

/* With the eye a distance d back from the origin, a point p is inside the side of the frustum that faces
 * `side` when p.side <= slope (d - p.back), that is, when p.(side + slope back) <= slope d. */
void outline_frame(const Outline *outline, const Orbit *orbit, const Vec3 *target, Camera *camera)
{
    double sine = sin_degrees(orbit->azimuth), cosine = cos_degrees(orbit->azimuth);
    double level = cos_degrees(orbit->elevation);
    Vec3 back = {sine * level, sin_degrees(orbit->elevation), cosine * level};
    Vec3 right = {cosine, 0, -sine}, up = vec3_cross(back, right);
    Vec3 origin = target ? *target : box_centre(outline->bounds);

    double slope = orbit->orthographic ? 0 : tan_degrees(camera->fov / 2) / MARGIN;
    Vec3 lean = vec3_scale(back, slope), side_lean = vec3_scale(lean, orbit->aspect);
    double top = outline_reach(outline, origin, vec3_add(lean, up));
    double bottom = outline_reach(outline, origin, vec3_sub(lean, up));
    double side = real_max(outline_reach(outline, origin, vec3_add(side_lean, right)),
                           outline_reach(outline, origin, vec3_sub(side_lean, right)));
    /* A round model is centred where the outline's margins are even, and a long one at no rise: go halfway.
     */
    double rise = target ? 0 : (top - bottom) / 4;
    double size = vec3_length(box_half_size(outline->bounds));
    double half_height =
        real_max(real_max(real_max(top - rise, bottom + rise), side / orbit->aspect), size / 1000);

    double nearest = real_max(outline_reach(outline, origin, back), 0);
    double distance =
        orbit->orthographic ? nearest + 2 * size : real_max(half_height / slope, nearest + size / 4);
    if (orbit->orthographic)
        camera->ortho_height =
            (camera->ortho_height > 0 ? camera->ortho_height : 2 * half_height * MARGIN) / orbit->zoom;
    else if (orbit->zoom > 1) /* a longer lens, so that the eye stays outside */
        camera->fov = 2 * atan2_degrees(tan_degrees(camera->fov / 2), orbit->zoom);
    else
        distance /= orbit->zoom;
    rise /= real_max(orbit->zoom, 1); /* close in on the middle */
    camera->to_world = (Affine){right, up, back, vec3_step(vec3_step(origin, up, rise), back, distance)};
}
