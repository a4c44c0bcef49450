/* How large a per-object shadow map is, and how its shadow fades: with size on screen, and with time. */
#pragma once

#include "scene/pose.h"

/* At or below this alpha a shadow gets no map. */
#define FAINTEST_SHADOW (1.0 / 256)

/* u: the sphere's radius in pixels of the whole output, times texels_per_pixel. */
static inline double requested_resolution(const Pose *pose, Sphere sphere)
{
    const Camera *camera = &pose->camera;
    double distance = real_max(vec3_length(vec3_sub(sphere.centre, camera->to_world.origin)), 1e-20);
    double view_height =
        camera->ortho_height > 0 ? camera->ortho_height : 2 * tan_degrees(camera->fov / 2) * distance;
    return pose->shadows.texels_per_pixel * sphere.radius * pose->output.height / view_height;
}

/* The next power of two up, within the limits. */
static inline int map_resolution(const ShadowSettings *settings, double requested)
{
    int resolution = 1;
    while (resolution < requested && resolution < settings->max_resolution)
        resolution *= 2;
    return int_clamp(resolution, settings->min_resolution, settings->max_resolution);
}

/* Unreal Engine 4's curve. A small exponent rises steeply from `low`, so the curve is shifted by k, its
 * height one texel up, and stretched to reach 1 again at `high`. */
static inline double shadow_fade(const ShadowSettings *settings, double requested)
{
    double low = settings->min_resolution, high = settings->fade_resolution, e = settings->fade_exponent;
    if (requested > high)
        return 1;
    if (requested <= low || high - low <= 1)
        return 0;
    double k = real_pow(1 / (high - low), e);
    return real_clamp((real_pow((requested - low) / (high - low), e) - k) / (1 - k), 0, 1);
}

/* F as a function of an earlier F0: F = kept F0 + gained. */
typedef struct FadeStep {
    double kept, gained;
} FadeStep;

/* Unreal Engine 3's fade, `seconds` after a caster has come into view or been hidden:
 * mix(F0, 1, x^(1/e)) or F0 (1 - x^e). Both start by favouring the shadow. */
static inline FadeStep time_fade_step(const Light *light, bool visible, double seconds)
{
    double x = seconds / light->mod_shadow_fadeout_time, e = light->mod_shadow_fadeout_exponent;
    double progress = x >= 1 ? 1 : real_pow(x, visible ? 1 / e : e);
    return (FadeStep){1 - progress, visible ? progress : 0};
}
