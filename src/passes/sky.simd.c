/* The sky: as a light, and as the background. */
#include "passes/passes.h"
#include "shading/hit.h"
#include "simd/functions.h"

/* The gradient's radiance where the direction's height is y. */
LANE_FUNCTION vfloat3 gradient(const Sky *sky, vfloat y)
{
    return v3_scale(v3_mix(v3_splat(sky->ground), v3_splat(sky->zenith), v_fma(y, 0.5f, 0.5f)),
                    sky->intensity);
}

static Float3 up_in_eye_space(const Frame *frame)
{
    return to_float3(affine_transposed_vector(&frame->camera.to_world, (Vec3){0, 1, 0}));
}

void add_sky_light(const Frame *frame, Batch *batch)
{
    const Sky *sky = &frame->pose->sky;
    vfloat3 up = v3_splat(up_in_eye_space(frame));
    for (int v = 0; v < batch->vector_count && sky->present; v++) {
        const Surface *s = &batch->surfaces[v];
        if (!v_any(has_trait(s, TRAIT_LIT)))
            continue;
        /* Karis's 2014 fit to the split-sum integral. */
        vfloat n_v = v3_dot(s->normal, s->view), smooth = 1.0f - s->roughness;
        vfloat grazing = v_fma(v_min(smooth * smooth, v_exp2(-9.28f * v_max(n_v, 0.0f))), smooth,
                               v_fma(s->roughness, -0.0275f, 0.0425f));
        vfloat of_f0 = v_fma(s->roughness, -0.572f, 1.04f) - 1.04f * grazing,
               of_f90 = v_fma(s->roughness, 0.022f, -0.04f) + 1.04f * grazing;
        vfloat3 albedo = v3_step(v3_grey(s->f90 * of_f90), s->f0, of_f0);
        vfloat normal_y = v3_dot(s->normal, up), mirror_y = v_fma(n_v + n_v, normal_y, -v3_dot(s->view, up));
        vfloat3 diffuse = v3_mul(v3_mul(s->diffuse_color, v3_sub(v3_grey(v_splat(1.0f)), albedo)),
                                 gradient(sky, normal_y * (2.0f / 3)));
        accumulate(&batch->scene[v], has_trait(s, TRAIT_LIT), v3_scale(diffuse, s->occlusion),
                   v3_scale(v3_mul(albedo, gradient(sky, mirror_y)), s->occlusion), frame->pre_exposure);
    }
}

void add_background(const Frame *frame, Batch *batch)
{
    const Output *output = &frame->pose->output;
    const Sky *sky = &frame->pose->sky;
    for (int v = 0; v < batch->vector_count; v++) {
        vmask surface = has_trait(&batch->surfaces[v], TRAIT_SURFACE);
        if (v_all(surface))
            continue;
        vfloat3 color = {0};
        if (output->background == BACKGROUND_COLOR) {
            color = v3_splat(output->background_color);
        } else if (output->background == BACKGROUND_SKY && sky->present) {
            vfloat3 direction = v3_normalize(ray_through(frame->lens, batch->x[v], batch->y[v]).direction);
            color = v3_scale(gradient(sky, v3_dot(direction, v3_splat(up_in_eye_space(frame)))),
                             frame->pre_exposure);
        }
        batch->scene[v].color = v3_select(surface, batch->scene[v].color, color);
    }
}
