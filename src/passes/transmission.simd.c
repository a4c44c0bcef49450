/* The light that comes through glass: the backdrop where the refracted ray leaves it, blurred by its
 * roughness. Only the nearest glass of a pixel counts. */
#include "passes/passes.h"
#include "shading/sampler.h"
#include "shading/split_sum.h"
#include "simd/functions.h"

LANE_FUNCTION Texel mix_backdrop(Texel a, Texel b, vfloat t)
{
    return (Texel){v3_mix(a.rgb, b.rgb, t), v_mix(a.alpha, b.alpha, t)};
}

LANE_FUNCTION Texel backdrop_texel(const Backdrop *backdrop, vint index)
{
    vint w[4];
    vi_gather4(backdrop->texels, (vint)((vuint)index * 16), w);
    return (Texel){{(vfloat)w[0], (vfloat)w[1], (vfloat)w[2]}, (vfloat)w[3]};
}

/* Bilinear. `x` and `y` are in pixels from the backdrop's corner. */
static Texel filter_backdrop(const Backdrop *backdrop, vint level, vfloat x, vfloat y)
{
    vint width = vi_lookup16(backdrop->widths, level), height = vi_lookup16(backdrop->heights, level);
    vfloat scale = (vfloat)((127 - level) << 23);
    x = v_clamp(v_fma(x, scale, -0.5f), 0.0f, v_to_float(width - 1));
    y = v_clamp(v_fma(y, scale, -0.5f), 0.0f, v_to_float(height - 1));
    vint column = v_to_int(x), row = v_to_int(y);
    vint at = vi_lookup16(backdrop->starts, level) + row * width + column;
    vint right = vi_select(vi_less(column, width - 1), 1, 0),
         down = vi_select(vi_less(row, height - 1), width, 0);
    vfloat rightwards = x - v_to_float(column), downwards = y - v_to_float(row);
    Texel first = backdrop_texel(backdrop, at);
    if (!v_any(v_greater(rightwards + downwards, 0.0f)))
        return first;
    Texel above = mix_backdrop(first, backdrop_texel(backdrop, at + right), rightwards);
    Texel below = mix_backdrop(backdrop_texel(backdrop, at + down),
                               backdrop_texel(backdrop, at + down + right), rightwards);
    return mix_backdrop(above, below, downwards);
}

LANE_FUNCTION vfloat3 on_screen(const View *camera, vfloat3 p)
{
    vfloat w = camera->orthographic ? v_splat(1.0f) : v_max(-p.z, (float)camera->near);
    return v3_scale(p, (float)camera->scale / w);
}

/* From the pixel's centre, wherever in it the point is, so that thin, smooth glass blurs nothing. */
static Texel seen_through(const Frame *frame, const Batch *batch, int v, vmask lanes)
{
    const Backdrop *backdrop = &frame->backdrop;
    const View *camera = &frame->camera;
    const Glass *glass = &batch->glass[v];
    vfloat3 entry = batch->surfaces[v].position;
    vfloat3 shift = v3_sub(on_screen(camera, v3_add(entry, glass->path)), on_screen(camera, entry));
    vfloat x = v_floor(batch->x[v]) + (0.5f - (float)backdrop->area.x0) + v_select(lanes, shift.x, 0.0f);
    vfloat y = v_floor(batch->y[v]) + (0.5f - (float)backdrop->area.y0) - v_select(lanes, shift.y, 0.0f);

    vfloat blur_px = v_max(v_select(lanes, glass->blur, 0.0f) * (float)camera->height, 1.0f);
    vfloat detail = v_clamp(v_log2(blur_px), 0.0f, (float)(backdrop->level_count - 1));
    vfloat coarser = detail - v_floor(detail);
    Texel fine = filter_backdrop(backdrop, v_to_int(detail), x, y);
    vmask between = v_greater(coarser, 0.0f);
    if (!v_any(between))
        return fine;
    return mix_backdrop(fine, filter_backdrop(backdrop, v_to_int(detail) + vi_select(between, 1, 0), x, y),
                        coarser);
}

void add_transmitted_light(const Frame *frame, Batch *batch)
{
    for (int v = 0; v < batch->vector_count && batch->has_lobes; v++) {
        const Surface *s = &batch->surfaces[v];
        vmask lanes = has_trait(s, TRAIT_GLASS);
        if (!v_any(lanes) || !frame->backdrop.texels)
            continue;
        Glass *glass = &batch->glass[v];
        vfloat3 reflected = specular_albedo(v3_grey(s->material->dielectric_f0), s->material->dielectric_f90,
                                            v3_dot(s->normal, s->view), s->material->roughness);
        vfloat3 passed = v3_scale(glass->tint, 1.0f - reflected.x);
        Texel behind = seen_through(frame, batch, v, lanes);
        TRACE(batch, v, lanes, TERM_TRANSMITTED, v3_scale(v3_mul(passed, behind.rgb), 1 / frame->exposure));
        accumulate(batch, v, lanes, (vfloat3){0}, v3_mul(passed, behind.rgb),
                   frame->pre_exposure / frame->exposure);
        glass->background = v3_scale(passed, 1.0f - behind.alpha);
    }
}
