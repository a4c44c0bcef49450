/* Where a point falls in a shadow map, and the bias that keeps it from shadowing itself.
 *
 * Acne comes from comparing a point's depth with that of its own surface a texel or two away. Depth is linear
 * across a plane's texels, so the surface's own depth at each texel is known, and the filters compare with
 * that (Isidoro 2006). What is left to cover by a bias is small, and measured in texels: it suits every scale
 * of scene. */
#pragma once

#include "shading/surface.h"
#include "shadows/shadow.h"

/* The receiver's plane: its depth at (x + i, y + j) is depth + i slope_x + j slope_y. */
typedef struct Receiver {
    vfloat x, y; /* in texels */
    vfloat depth, slope_x, slope_y;
    vfloat texel_depth; /* the change of depth that is as long as a texel is wide */
    vmask in_front;     /* of the light */
} Receiver;

/* A map's view in floats, for a loop to keep at hand. */
typedef struct MapLens {
    Matrix from_camera;
    float scale, per_scale, centre_x, centre_y, far;
    bool orthographic;
} MapLens;

static inline MapLens map_lens_of(const PlacedMap *placed)
{
    const View *view = &placed->map->bins.view;
    return (MapLens){placed->from_camera,   (float)view->scale,    (float)(1 / view->scale),
                     (float)view->centre_x, (float)view->centre_y, (float)view->far,
                     view->orthographic};
}

LANE_FUNCTION Receiver receiver_through(const MapLens *view, vfloat3 position, vfloat3 face_normal)
{
    const float steepest = 2; /* the plane is followed up to this slope; beyond it, */
    const float grazing_lift = 2.25f,
                least_lift = 0.5f;                  /* the point is lifted off it by up to so many texels */
    const float depth_bias = 1, slope_bias = 0.25f; /* for surfaces that curve up from their plane */

    float scale = view->scale, per_scale = view->per_scale;
    vfloat3 p = v3_transform_point(&view->from_camera, position);
    vfloat3 n = v3_transform_vector(&view->from_camera, face_normal);

    /* `facing` is about the cosine between the normal and the light, times w. */
    vfloat w = view->orthographic ? v_splat(1.0f) : -p.z;
    vfloat facing = view->orthographic ? n.z : -v3_dot(n, p);
    vfloat grazing = v_clamp(v_fma(facing, -steepest, w), 0.0f, w);
    p = v3_step(p, n, v_fma(grazing, grazing_lift * per_scale, w * (least_lift * per_scale)));

    Receiver r;
    vfloat per_w = view->orthographic ? w : -1.0f / p.z;
    r.x = v_fma(p.x * per_w, scale, view->centre_x);
    r.y = v_fma(p.y * per_w, -scale, view->centre_y);
    r.texel_depth = per_w * per_scale;
    vfloat per_facing = v_flip_sign(per_scale / v_max(v_abs(facing), w * (1 / steepest)), facing);
    r.slope_x = n.x * -per_facing;
    r.slope_y = n.y * per_facing;
    r.depth = v_fma(r.texel_depth, depth_bias, view->orthographic ? p.z + view->far : per_w);
    r.depth = v_fma(v_abs(r.slope_x) + v_abs(r.slope_y), slope_bias, r.depth);
    r.in_front = v_less(p.z, 0.0f);
    return r;
}

/* From a point's place to that of its top left texel, in 256ths, so that the tent's weights sum exactly. */
LANE_FUNCTION vfloat to_top_left(vfloat x)
{
    return (x + (0x1.8p15f - 1.5f)) - 0x1.8p15f;
}

LANE_FUNCTION Receiver receiver_in(const PlacedMap *placed, vfloat3 position, vfloat3 face_normal)
{
    MapLens lens = map_lens_of(placed);
    return receiver_through(&lens, position, face_normal);
}
