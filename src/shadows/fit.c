#include "shadows/fit.h"

Box box_along_axes(const Affine *axes, const Instance *instances, const uint32_t *chosen, uint32_t count)
{
    Affine to_axes = view_to_eye(&(View){.to_world = *axes}, (Vec3){0, 0, 0});
    Box box = box_empty();
    for (uint32_t i = 0; i < count; i++) {
        const Instance *instance = &instances[chosen ? chosen[i] : i];
        Affine from_mesh = affine_compose(&to_axes, &instance->to_world);
        box = box_union(box, affine_box(&from_mesh, instance->mesh->bounds));
    }
    return box;
}

View fit_box(const Affine *axes, Box box, MapSize size)
{
    Vec3 centre = box_centre(box), half = box_half_size(box);
    double gap = real_max(0.01 * vec3_length(half), 1e-20);
    View view = {.to_world = *axes,
                 .scale = size.resolution / (2 * real_max(real_max(half.x, half.y), gap / 100)),
                 .near = gap,
                 .far = 2 * half.z + 4 * gap,
                 .orthographic = true};
    view.to_world.origin = affine_point(axes, (Vec3){centre.x, centre.y, box.high.z + 2 * gap});
    view.width = (int)real_clamp(ceil(2 * half.x * view.scale), 1, size.resolution) + 2 * size.margin;
    view.height = (int)real_clamp(ceil(2 * half.y * view.scale), 1, size.resolution) + 2 * size.margin;
    view.centre_x = view.width / 2.0;
    view.centre_y = view.height / 2.0;
    return view;
}

View fit_cone(Vec3 position, Vec3 direction, double tangent, double near, MapSize size)
{
    int side = size.resolution + 2 * size.margin;
    return (View){.to_world = affine_look(position, direction, (Vec3){0, 1, 0}),
                  .scale = size.resolution / (2 * real_max(tangent, 1e-6)),
                  .centre_x = side / 2.0,
                  .centre_y = side / 2.0,
                  .near = near,
                  .width = side,
                  .height = side};
}

MapViews fit_cube(Vec3 position, double near, MapSize size)
{
    static const Vec3 faces[6] = {{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}};
    MapViews cube = {.layout = LAYOUT_CUBE, .count = 6};
    for (int face = 0; face < 6; face++)
        cube.views[face] = fit_cone(position, faces[face], 1, near, size);
    return cube;
}

MapViews fit_local_light(const Light *light, Box bounds, MapSize size)
{
    /* Depth is a float of 1 / distance, so a very close near plane costs no precision. */
    double extent = box_is_empty(bounds) ? 1 : vec3_length(box_half_size(bounds));
    double near = real_max(1e-5 * (light->radius > 0 ? real_min(light->radius, extent) : extent), 1e-20);
    if (light->type == LIGHT_POINT || light->outer_angle > 60) /* a wider map would blur its middle */
        return fit_cube(light->position, near, size);
    View view = fit_cone(light->position, light->direction, tan_degrees(light->outer_angle), near, size);
    return (MapViews){.count = 1, .views = {view}};
}

/* The least e with 2^e > x. */
static int octave_above(double x)
{
    int exponent;
    frexp(x, &exponent);
    return exponent;
}

/* A map for everything within `radius` of `centre`. It moves by whole texels, so edges do not crawl as the
 * camera moves (Valient 2008), and being a sphere's it does not change as the camera turns. */
static View fit_sphere_on_grid(const Affine *axes, Box casters, Vec3 centre, double radius, MapSize size)
{
    double texel = 2 * radius / size.resolution;
    double x = floor(centre.x / texel + 0.5) * texel, y = floor(centre.y / texel + 0.5) * texel;
    return fit_box(
        axes, (Box){{x - radius, y - radius, casters.low.z}, {x + radius, y + radius, casters.high.z}}, size);
}

/* An orthographic camera sees all at one scale, so one map serves: over the part of the scene that is in
 * view. */
static View fit_orthographic_view(const Pose *pose, const Affine *axes, Box casters, MapSize size)
{
    View camera = view_of_camera(pose, pose->output.height);
    Affine to_eye = view_to_eye(&camera, (Vec3){0, 0, 0}),
           to_axes = view_to_eye(&(View){.to_world = *axes}, (Vec3){0, 0, 0});
    Box scene = affine_box(&to_eye, pose->bounds);
    double x = camera.centre_x / camera.scale, y = camera.centre_y / camera.scale;
    Affine eye_to_axes = affine_compose(&to_axes, &camera.to_world);
    Box seen = affine_box(&eye_to_axes, (Box){{-x, -y, scene.low.z}, {x, y, real_min(scene.high.z, 0)}});
    Box both = {vec3_max(seen.low, casters.low), vec3_min(seen.high, casters.high)};
    both.low.z = casters.low.z;
    both.high.z = casters.high.z;
    return fit_box(axes, both.low.x < both.high.x && both.low.y < both.high.y ? both : casters, size);
}

static double distance_to_nearest(const Pose *pose, Vec3 eye)
{
    double nearest = INFINITY;
    for (uint32_t i = 0; i < pose->instance_count && nearest > 0; i++)
        nearest = real_min(nearest, box_distance(pose->instances[i].bounds, eye));
    return nearest;
}

/* Cascades are spheres around the camera, with radii that are powers of two, so that a texel stays about as
 * large as a pixel. Pages that the camera does not see are never drawn, which is why whole spheres are
 * affordable. */
MapViews fit_cascades(const Pose *pose, const Affine *axes, Box box, int count, MapSize size)
{
    if (pose->camera.ortho_height > 0)
        return (MapViews){
            .layout = LAYOUT_CASCADES, .count = 1, .views = {fit_orthographic_view(pose, axes, box, size)}};
    Vec3 eye = pose->camera.to_world.origin, half = box_half_size(box);
    double farthest =
        vec3_length(vec3_add(vec3_abs(vec3_sub(box_centre(pose->bounds), eye)), box_half_size(pose->bounds)));
    /* The last cascade holds every caster, and the ones before it are those that would be sharper than it. */
    double widest = real_max(half.x, half.y);
    int last = octave_above(real_min(farthest, widest / 1.5));
    double nearest = real_max(distance_to_nearest(pose, eye), real_min(widest / 8, 8 * pose->camera.near));
    int octaves = int_max(last - octave_above(nearest), 0);
    if (count == 0)
        count = int_min(octaves + 1, MAX_CASCADES);
    int step = count > 1 ? int_max((octaves + count - 2) / (count - 1), 1) : 1;

    MapViews cascades = {.layout = LAYOUT_CASCADES, .count = count};
    Vec3 centre = affine_transposed_vector(axes, eye);
    for (int i = 0; i < count - 1; i++) {
        cascades.ends[i] = ldexp(1, last - step * (count - 1 - i));
        cascades.views[i] = fit_sphere_on_grid(axes, box, centre, cascades.ends[i], size);
    }
    double all = ldexp(1, octave_above(farthest));
    cascades.views[count - 1] =
        all < widest ? fit_sphere_on_grid(axes, box, centre, all, size) : fit_box(axes, box, size);
    return cascades;
}
