/* An instance as one view sees it, in the floats that kernels use. */
#pragma once

#include "raster/view.h"

typedef struct Lens {
    float centre_x, centre_y, per_scale;
    bool orthographic;
} Lens;

static inline Lens lens_of(const View *view)
{
    return (Lens){(float)view->centre_x, (float)view->centre_y, (float)(1 / view->scale), view->orthographic};
}

typedef struct Placement {
    Matrix to_eye;
    Matrix normal_to_eye; /* of no particular scale */
    float handedness;     /* -1 where it is mirrored */
} Placement;

static inline Placement placement_of(const Instance *instance, const View *view)
{
    Affine turn = view_to_eye(view, instance->to_world.origin), shape = instance->to_world;
    shape.origin = (Vec3){0, 0, 0};
    Affine to_eye = affine_compose(&turn, &shape), n = affine_cofactors(&to_eye);
    double handedness = affine_determinant(&shape) < 0 ? -1 : 1;
    double size = sqrt(vec3_dot(n.x, n.x) + vec3_dot(n.y, n.y) + vec3_dot(n.z, n.z));
    double scale = size > 0 ? handedness / size : 0;
    n = (Affine){vec3_scale(n.x, scale), vec3_scale(n.y, scale), vec3_scale(n.z, scale), n.origin};
    return (Placement){to_matrix(to_eye), to_matrix(n), (float)handedness};
}
