#include "shadows/views.h"

#include "shadows/filters.h"
#include "shadows/fit.h"

enum { FILTER_MARGIN = 4, USUAL_LEVELS = 4 };

/* Room for the filter around a map of this resolution. */
static int margin_of(const Pose *pose, int resolution)
{
    return FILTER_MARGIN + (pose->shadows.filter == FILTER_PCSS ? widest_penumbra(resolution) : 0);
}

static MapViews one_view(View view)
{
    return (MapViews){.layout = LAYOUT_SINGLE, .count = 1, .views = {view}};
}

static Box bounds_of(const Pose *pose, Casters casters)
{
    Box box = box_empty();
    for (uint32_t i = 0; i < casters.count; i++)
        box = box_union(box, pose->instances[casters.indices[i]].bounds);
    return box;
}

/* Cascades that do not follow the camera: each holds the whole box, at twice the resolution of the next. Only
 * the pages near the camera are ever drawn in the fine ones. */
static MapViews fit_levels(const Affine *axes, Box box, int wanted, MapSize size)
{
    MapViews levels = {.layout = LAYOUT_CASCADES, .count = 1};
    while (levels.count < (wanted ? wanted : USUAL_LEVELS) &&
           size.resolution << levels.count <= OMBRA_MAX_SIDE)
        levels.count++;
    for (int i = levels.count - 1; i >= 0; i--, size.resolution *= 2)
        levels.views[i] = fit_box(axes, box, size);
    return levels;
}

MapViews whole_scene_views(const Pose *pose, const Shadow *shadow)
{
    const Light *light = shadow->light->source;
    Casters casters = shadow->casters;
    MapSize size = {light->shadow_resolution, margin_of(pose, light->shadow_resolution)};
    bool moves = light->mobility == MOBILITY_MOVABLE;
    if (light->type != LIGHT_DIRECTIONAL)
        return fit_local_light(light, moves ? pose->bounds : bounds_of(pose, casters), size);
    Affine axes = sun_axes(light);
    if (moves && light->cascades == 1)
        casters = (Casters){NULL, pose->instance_count};
    Box box = box_along_axes(&axes, pose->instances, casters.indices, casters.count);
    return moves && light->cascades != 1 ? fit_cascades(pose, &axes, box, light->cascades, size)
                                         : fit_levels(&axes, box, light->cascades, size);
}

MapViews group_views(const Pose *pose, const Shadow *shadow)
{
    const Light *light = shadow->light->source;
    Sphere sphere = shadow->group->sphere;
    /* The filter's margin comes out of the resolution, so that a map of 128 is one page. */
    int resolution = shadow->group->resolution;
    MapSize size = {int_max(resolution - 2 * FILTER_MARGIN, (resolution + 1) / 2),
                    margin_of(pose, resolution)};
    if (light->type == LIGHT_DIRECTIONAL) {
        Affine axes = sun_axes(light);
        Box box = box_along_axes(&axes, pose->instances, shadow->casters.indices, shadow->casters.count);
        Vec3 centre = affine_transposed_vector(&axes, sphere.centre);
        Vec3 reach = {sphere.radius, sphere.radius, sphere.radius};
        box = (Box){vec3_max(box.low, vec3_sub(centre, reach)), vec3_min(box.high, vec3_add(centre, reach))};
        return one_view(fit_box(&axes, box, size));
    }
    Vec3 away = vec3_sub(sphere.centre, light->position);
    double near = real_max(1e-4 * sphere.radius, 1e-20), radius2 = sphere.radius * sphere.radius;
    double tangent2 = radius2 / (vec3_dot(away, away) - radius2);
    if (!(tangent2 >= 0 &&
          tangent2 <= 3)) /* the light is inside the sphere, or that is over 120 degrees across */
        return fit_cube(light->position, near, size);
    return one_view(fit_cone(light->position, away, sqrt(tangent2), near, size));
}

double group_start(const Group *group, const View *view)
{
    double distance = -view_to_eye(view, group->sphere.centre).origin.z;
    return real_max(distance - group->sphere.radius, view->near);
}

/* One edge of a view's frustum: the point at a distance along the view's axis is origin + distance x step. */
typedef struct Edge {
    Vec3 origin, step;
} Edge;

static Edge frustum_edge(const View *view, int corner)
{
    const Affine *axes = &view->to_world;
    Vec3 aside =
        affine_vector(axes, (Vec3){(corner & 1 ? view->centre_x : -view->centre_x) / view->scale,
                                   (corner & 2 ? view->centre_y : -view->centre_y) / view->scale, 0});
    return view->orthographic ? (Edge){vec3_add(axes->origin, aside), vec3_scale(axes->z, -1)}
                              : (Edge){axes->origin, vec3_sub(aside, axes->z)};
}

/* The distance from which all of the frustum is beyond the side of a box that faces `outward`. */
static double distance_out_of(Box box, Vec3 outward, const Edge edges[4])
{
    double side = vec3_dot(outward, box_centre(box)) + vec3_dot(vec3_abs(outward), box_half_size(box));
    double last = -INFINITY;
    for (int i = 0; i < 4; i++) {
        double speed = vec3_dot(outward, edges[i].step);
        last = real_max(last, speed > 0 ? (side - vec3_dot(outward, edges[i].origin)) / speed : INFINITY);
    }
    return last;
}

Rect shadow_on_screen(const ShadowStage *stage, const Light *light, const View *view, double start)
{
    const Vec3 sides[7] = {{1, 0, 0},
                           {-1, 0, 0},
                           {0, 1, 0},
                           {0, -1, 0},
                           {0, 0, 1},
                           {0, 0, -1},
                           vec3_scale(view->to_world.z, -1)};
    Edge edges[4];
    for (int i = 0; i < 4; i++)
        edges[i] = frustum_edge(view, i);
    double end = light->type != LIGHT_DIRECTIONAL && light->radius > 0 ? light->radius : INFINITY;
    for (size_t i = 0; i < COUNT_OF(sides); i++)
        end = real_min(end, distance_out_of(stage->pose->bounds, sides[i], edges));
    Vec3 corners[8];
    for (int i = 0; i < 8; i++)
        corners[i] = vec3_step(edges[i % 4].origin, edges[i % 4].step, i < 4 ? start : end);
    return view_rect_of_points(stage->camera, corners, 8);
}
