#include "shadows/volume_reach.h"

#include <float.h>

/* More than a cap's offset and the rounding of a volume's vertices. */
static const float MARGIN_PX = 2;

/* The least and the greatest depth of a patch's surfaces; the first is the greater if it has none. */
static void find_depth_range(const int32_t *depth, int sample_count, float *least, float *greatest)
{
    vfloat low = v_splat(FLT_MAX), high = v_splat(-FLT_MAX);
    for (ptrdiff_t sample = 0; sample < sample_count; sample++) {
        for (int i = 0; i < PATCH_PIXELS; i += LANES) {
            vint bits = vi_load(depth + sample * TILE_PIXELS + i);
            low = v_min(low, v_select(vi_equal(bits, NO_DEPTH), FLT_MAX, (vfloat)bits));
            high = v_max(high, (vfloat)bits);
        }
    }
    *least = v_lowest(low);
    *greatest = v_highest(high);
}

/* The box around a stretch of the ray through each patch's middle (x, y), grown by half of its width. */
static void box_in_patches(const View *view, vfloat x, vfloat y, vfloat near, vfloat far, int v,
                           PatchBoxes *boxes)
{
    Matrix axes = to_matrix(view->to_world);
    float per_scale = (float)(1 / view->scale);
    vfloat3 aside =
        v3_transform_vector(&axes, (vfloat3){(x - (float)view->centre_x) * per_scale,
                                             ((float)view->centre_y - y) * per_scale, v_splat(0.0f)});
    vfloat3 start = view->orthographic ? aside : (vfloat3){0};
    vfloat3 direction = v3_sub(v3_sub(aside, start), v3_splat(axes.z));
    vfloat pixel = per_scale * (view->orthographic ? v_splat(1.0f) : far);
    vfloat margin = v_fma(pixel, MARGIN_PX, far * 1e-5f);
    vfloat3 across = v3_add(v3_abs(v3_splat(axes.x)), v3_abs(v3_splat(axes.y)));
    boxes->centre[v] = v3_step(start, direction, 0.5f * (near + far));
    boxes->half_size[v] = v3_step(v3_step(v3_grey(margin), across, pixel * (0.5f * PATCH_SIZE)),
                                  v3_abs(direction), 0.5f * (far - near) + margin);
}

void bound_patches(const Bins *camera, int tile, const int32_t *depth, int sample_count, PatchBoxes *boxes)
{
    const View *view = &camera->view;
    Rect rect = bins_tile_rect(camera, tile);
    boxes->eye = view->to_world.origin;
    float least[PATCH_VECTORS * LANES], greatest[PATCH_VECTORS * LANES];
    for (int patch = 0, first = 0; first < TILE_PIXELS; patch++, first += PATCH_PIXELS) {
        bool in_view = rect.x0 + TILE_X(first) < rect.x1 && rect.y0 + TILE_Y(first) < rect.y1;
        find_depth_range(depth + first, in_view ? sample_count : 0, &least[patch], &greatest[patch]);
    }
    for (int v = 0, patch = 0; v < PATCH_VECTORS; v++, patch += LANES) {
        vint first = (vi_lane_numbers() + patch) * PATCH_PIXELS;
        vmask surface = boxes->has_surface[v] = v_at_most(v_load(least + patch), v_load(greatest + patch));
        vfloat low = v_select(surface, v_load(least + patch), 1.0f),
               high = v_select(surface, v_load(greatest + patch), 1.0f);
        box_in_patches(view, v_to_float(TILE_X(first) + (rect.x0 + PATCH_SIZE / 2)),
                       v_to_float(TILE_Y(first) + (rect.y0 + PATCH_SIZE / 2)),
                       view->orthographic ? (float)view->far - high : 1.0f / high,
                       view->orthographic ? (float)view->far - low : 1.0f / low, v, boxes);
    }
}

/* Narrows [enter, leave] to where a ray is within `reach` of a plane `ahead` of it (Kay and Kajiya 1986). */
LANE_FUNCTION void clip_to_slab(vfloat step, vfloat ahead, vfloat reach, vfloat *enter, vfloat *leave)
{
    vfloat per_step = 1.0f / v_max(v_abs(step), 1e-20f);
    ahead = v_flip_sign(ahead, step);
    *enter = v_max((ahead - reach) * per_step, *enter);
    *leave = v_min((ahead + reach) * per_step, *leave);
}

/* The rays from a box to the light stay within its size of the one from its centre. So that one is tested,
 * against the caster's box grown by as much. */
uint64_t patches_in_shadow(const PatchBoxes *boxes, const Light *light, Box caster)
{
    bool sun = light->type == LIGHT_DIRECTIONAL;
    Vec3 centre = vec3_sub(box_centre(caster), boxes->eye), half_size = box_half_size(caster);
    half_size = vec3_step(half_size, vec3_add(vec3_abs(centre), half_size), 1e-5); /* for rounding */
    vfloat3 to_light =
        v3_splat(to_float3(sun ? vec3_scale(light->direction, -1) : vec3_sub(light->position, boxes->eye)));
    uint64_t patches = 0;
    for (int v = 0; v < PATCH_VECTORS; v++) {
        vfloat3 step = sun ? to_light : v3_sub(to_light, boxes->centre[v]);
        vfloat3 ahead = v3_sub(v3_splat(to_float3(centre)), boxes->centre[v]);
        vfloat3 reach = v3_add(v3_splat(to_float3(half_size)), boxes->half_size[v]);
        vfloat enter = {0}, leave = v_splat(sun ? INFINITY : 1.0f);
        clip_to_slab(step.x, ahead.x, reach.x, &enter, &leave);
        clip_to_slab(step.y, ahead.y, reach.y, &enter, &leave);
        clip_to_slab(step.z, ahead.z, reach.z, &enter, &leave);
        patches |= (uint64_t)v_bits(boxes->has_surface[v] & v_at_most(enter, leave)) << v * LANES;
    }
    return patches;
}
