/* What a surface does with the sky's light. The stationary and the movable sky both use this. */
#pragma once

#include "shading/occlusion.h"
#include "shading/sky.h"
#include "shading/split_sum.h"
#include "shading/trace.h"

/* Not pre-exposed. */
typedef struct SkyLight {
    vfloat3 diffuse, specular;
} SkyLight;

/* What a coat and a sheen reflect of the whole sky. */
#define lobes_under_sky VARIANT(lobes_under_sky)
vfloat3 lobes_under_sky(const EyeSky *sky, const Batch *batch, int vector);

/* Fills in `lights` for each vector that has a lit point. `occlusion` may be NULL, and `fill` is the
 * irradiance over pi that comes from where the sky is hidden. */
#define find_sky_light VARIANT(find_sky_light)
void find_sky_light(const EyeSky *sky, const Occlusion *occlusion, Float3 fill, const Batch *batch,
                    SkyLight *lights);
