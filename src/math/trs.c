#include "math/trs.h"

static double quaternion_dot(const double a[4], const double b[4])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3];
}

Affine trs_to_affine(const Trs *trs)
{
    double x = trs->rotation[0], y = trs->rotation[1], z = trs->rotation[2], w = trs->rotation[3];
    double norm = quaternion_dot(trs->rotation, trs->rotation), s = norm > 0 ? 2 / norm : 0;
    Vec3 x_axis = {1 - s * (y * y + z * z), s * (x * y + w * z), s * (x * z - w * y)};
    Vec3 y_axis = {s * (x * y - w * z), 1 - s * (x * x + z * z), s * (y * z + w * x)};
    Vec3 z_axis = {s * (x * z + w * y), s * (y * z - w * x), 1 - s * (x * x + y * y)};
    return (Affine){vec3_scale(x_axis, trs->scale[0]),
                    vec3_scale(y_axis, trs->scale[1]),
                    vec3_scale(z_axis, trs->scale[2]),
                    {trs->translation[0], trs->translation[1], trs->translation[2]}};
}

Trs trs_from_affine(const Affine *map)
{
    double sign = affine_determinant(map) < 0 ? -1 : 1;
    Vec3 x = vec3_scale(vec3_normalize(map->x), sign), y = vec3_normalize(map->y), z = vec3_normalize(map->z);
    /* Row i is 4 q[i] q. The one with the largest q[i] loses the least to rounding (Shepperd 1978). */
    const double rows[4][4] = {{1 + x.x - y.y - z.z, x.y + y.x, x.z + z.x, y.z - z.y},
                               {x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, z.x - x.z},
                               {x.z + z.x, y.z + z.y, 1 - x.x - y.y + z.z, x.y - y.x},
                               {y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z}};
    int best = 0;
    for (int i = 1; i < 4; i++)
        best = rows[i][i] > rows[best][best] ? i : best;
    return (Trs){{map->origin.x, map->origin.y, map->origin.z},
                 {rows[best][0], rows[best][1], rows[best][2], rows[best][3]},
                 {sign * vec3_length(map->x), vec3_length(map->y), vec3_length(map->z)}};
}

void quaternion_slerp(const double a[4], const double b[4], double t, double result[4])
{
    double length_a = sqrt(quaternion_dot(a, a)), length_b = sqrt(quaternion_dot(b, b));
    double cosine = length_a * length_b > 0 ? quaternion_dot(a, b) / (length_a * length_b) : 1;
    double share_a = 1 - t, share_b = t;
    if (fabs(cosine) < 1 - 1e-9) { /* the result's length is free, so nothing is divided by sin(angle) */
        double angle = acos_degrees(fabs(cosine));
        share_a = sin_degrees(share_a * angle) / length_a;
        share_b = sin_degrees(share_b * angle) / length_b;
    }
    for (int i = 0; i < 4; i++)
        result[i] = share_a * a[i] + (cosine < 0 ? -share_b : share_b) * b[i];
}
