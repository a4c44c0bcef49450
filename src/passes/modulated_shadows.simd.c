/* Modulated shadows: each multiplies the colour that the lights and the sky have left. */
#include "passes/passes.h"
#include "shading/modulated_shadow.h"
#include "shadows/lookup.h"

static void apply_shadow(const ShadowSite *site, const Shadow *shadow, vmask *inside, Batch *batch)
{
    const EyeLight *light = shadow->light;
    vfloat falloff[BATCH_VECTORS], shadowed[BATCH_VECTORS];
    for (int v = 0; v < batch->vector_count; v++) {
        if (!v_any(inside[v]))
            continue;
        falloff[v] = modulated_falloff(light, batch->surfaces[v].position);
        TRACE_OF(shadow, batch, v, inside[v], TERM_SHADOW_FALLOFF, falloff[v]);
        inside[v] &= receives_modulated_shadow(light, &batch->surfaces[v]) & v_greater(falloff[v], 0.0f);
    }
    if (!look_up_shadow(shadow, site, batch, inside, shadowed) && !TRACING)
        return;
    for (int v = 0; v < batch->vector_count; v++) {
        TRACE_OF(shadow, batch, v, inside[v], TERM_LIT_FRACTION, 1.0f - shadowed[v]);
        vmask darkened = v_greater(shadowed[v], 0.0f);
        if (!v_any(darkened))
            continue;
        vfloat3 factor = modulated_factor(light->source->mod_shadow_color,
                                          shadow_strength(shadow) * falloff[v] * v_min(shadowed[v], 1.0f));
        TRACE_OF(shadow, batch, v, darkened, TERM_SHADOW_FACTOR, factor);
        modulate(batch, v, darkened, factor);
    }
}

void apply_modulated_shadows(const Frame *frame, Tile *tile, Batch *batch)
{
    if (!frame->shadows.has_modulated)
        return;
    ShadowSite site = shadow_site(frame, tile);
    ShadowSearch search = search_shadows(&site, batch, 0, frame->shadows.shadow_count);
    vmask surfaces[BATCH_VECTORS], inside[BATCH_VECTORS];
    for (int v = 0; v < batch->vector_count; v++)
        surfaces[v] = has_trait(&batch->surfaces[v], TRAIT_SURFACE);
    for (const Shadow *shadow; (shadow = next_shadow(&search, true));)
        if (light_reaches_box(shadow->light, batch->low, batch->high) &&
            points_in_shadow(shadow, batch, surfaces, inside))
            apply_shadow(&site, shadow, inside, batch);
}
