#include "shading/light.h"

/* The box around a sphere, or the pyramid around a narrow cone. */
static Rect reach_on_screen(const Light *light, const View *camera)
{
    Rect all = {0, 0, camera->width, camera->height};
    if (light->type == LIGHT_DIRECTIONAL || light->radius <= 0)
        return all;
    Affine frame = camera->to_world;
    frame.origin = light->position;
    double r = light->radius;
    Vec3 corners[8];
    for (int i = 0; i < 8; i++)
        corners[i] = affine_point(&frame, box_corner((Box){{-r, -r, -r}, {r, r, r}}, i));
    Rect rect = view_rect_of_points(camera, corners, 8);
    if (light->type != LIGHT_SPOT || light->outer_angle > 75)
        return rect;
    frame = affine_look(light->position, light->direction, (Vec3){0, 1, 0});
    double side = r * tan_degrees(light->outer_angle);
    for (int i = 0; i < 4; i++)
        corners[i] = affine_point(&frame, box_corner((Box){{-side, -side, -r}, {side, side, -r}}, i));
    corners[4] = light->position;
    return rect_intersection(rect, view_rect_of_points(camera, corners, 5));
}

EyeLight eye_light_of(const Light *light, const View *camera)
{
    Affine to_eye = view_to_eye(camera, light->position);
    bool bounded = light->type != LIGHT_DIRECTIONAL && light->radius > 0;
    double inner = cos_degrees(light->inner_angle), outer = cos_degrees(light->outer_angle);
    double cone_scale = 1 / real_max(inner - outer, 1e-6);
    return (EyeLight){.source = light,
                      .type = light->type,
                      .position = to_float3(to_eye.origin),
                      .direction = to_float3(affine_vector(&to_eye, light->direction)),
                      .color = to_float3(vec3_scale(to_vec3(light->color), light->intensity)),
                      .per_radius2 = bounded ? (float)(1 / (light->radius * light->radius)) : 0,
                      .cone_scale = (float)cone_scale,
                      .cone_offset = (float)(-outer * cone_scale),
                      .outer_cosine = (float)outer,
                      .outer_sine = (float)sin_degrees(light->outer_angle),
                      .on_screen = reach_on_screen(light, camera)};
}
