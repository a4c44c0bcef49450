#include "raster/view.h"

View view_of_camera(const Pose *pose, int height)
{
    const Camera *camera = &pose->camera;
    double width = (double)pose->output.width * height / pose->output.height;
    View view = {.to_world = camera->to_world,
                 .centre_x = width / 2,
                 .centre_y = height / 2.0,
                 .near = camera->near,
                 .width = (int)ceil(width),
                 .height = height,
                 .orthographic = camera->ortho_height > 0};
    view.scale =
        view.orthographic ? height / camera->ortho_height : height / (2 * tan_degrees(camera->fov / 2));
    if (view.orthographic && !box_is_empty(pose->bounds)) {
        Affine to_eye = view_to_eye(&view, (Vec3){0, 0, 0});
        view.far = 1.01 * real_max(-affine_box(&to_eye, pose->bounds).low.z, view.near);
    }
    return view;
}

Affine view_to_eye(const View *view, Vec3 origin)
{
    const Affine *m = &view->to_world;
    return (Affine){{m->x.x, m->y.x, m->z.x},
                    {m->x.y, m->y.y, m->z.y},
                    {m->x.z, m->y.z, m->z.z},
                    affine_transposed_vector(m, vec3_sub(origin, m->origin))};
}

Affine view_to_screen(const View *view, Vec3 origin)
{
    Affine to_eye = view_to_eye(view, origin);
    Affine lens = {{view->scale, 0, 0}, {0, -view->scale, 0}, {0, 0, -1}, {0, 0, 0}};
    if (view->orthographic)
        lens.origin = (Vec3){view->centre_x, view->centre_y, 0};
    else
        lens.z = (Vec3){-view->centre_x, -view->centre_y, -1};
    return affine_compose(&lens, &to_eye);
}

static Box with_pixel_of(Box pixels, const View *view, Vec3 screen)
{
    return box_with_point(pixels, vec3_scale(screen, view->orthographic ? 1 : 1 / screen.z));
}

Rect view_rect_of_points(const View *view, const Vec3 *points, int count)
{
    Vec3 eye = view->to_world.origin;
    Affine to_screen = view_to_screen(view, eye);
    double near = view->near / 2;
    Box pixels = box_empty();
    for (int i = 0; i < count; i++) {
        Vec3 a = affine_point(&to_screen, vec3_sub(points[i], eye));
        if (a.z >= near) {
            pixels = with_pixel_of(pixels, view, a);
            continue;
        }
        /* In place of a point behind the eye, take where its lines to the others come into view. */
        for (int j = 0; j < count; j++) {
            Vec3 b = affine_point(&to_screen, vec3_sub(points[j], eye));
            if (b.z >= near)
                pixels =
                    with_pixel_of(pixels, view, vec3_step(a, vec3_sub(b, a), (near - a.z) / (b.z - a.z)));
        }
    }
    return (Rect){(int)real_clamp(pixels.low.x - 1, 0, view->width),
                  (int)real_clamp(pixels.low.y - 1, 0, view->height),
                  (int)real_clamp(pixels.high.x + 2, 0, view->width),
                  (int)real_clamp(pixels.high.y + 2, 0, view->height)};
}

Rect view_rect_of_box(const View *view, Box box)
{
    Vec3 corners[8];
    for (int i = 0; i < 8; i++)
        corners[i] = box_corner(box, i);
    return view_rect_of_points(view, corners, box_is_empty(box) ? 0 : 8);
}
