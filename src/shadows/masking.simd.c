#include "shadows/masking.h"

#include "shading/trace.h"
#include "shadows/lookup.h"

/* A light's opaque shadows combine by the darkest, so that where they overlap they never double. Its
 * translucent ones come after them, and multiply. */
bool mask_light(const ShadowSite *site, const Batch *batch, uint32_t light, const vmask *reached,
                vfloat *passed)
{
    const uint32_t *starts = &site->plan->light_starts[light];
    ShadowSearch search = search_shadows(site, batch, starts[0], starts[1]);
    vmask lit[BATCH_VECTORS], inside[BATCH_VECTORS];
    vfloat shadowed[BATCH_VECTORS];
    bool any = false;
    for (const Shadow *shadow; (shadow = next_shadow(&search, false));) {
        if (!points_in_shadow(shadow, batch, any ? lit : reached, inside))
            continue;
        if (!look_up_shadow(shadow, site, batch, inside, shadowed) && !TRACING)
            continue;
        for (int v = 0, count = batch->vector_count; v < count; v++) {
            vfloat now = v_fma(shadowed[v], -shadow->alpha, 1.0f), before = any ? passed[v] : v_splat(1.0f);
            TRACE_OF(shadow, batch, v, inside[v], TERM_LIT_FRACTION, 1.0f - shadowed[v]);
            TRACE_OF(shadow, batch, v, inside[v], TERM_SHADOW_FACTOR, now);
            passed[v] = shadow->kind == KIND_TRANSLUCENT ? now * before : v_min(now, before);
            lit[v] = reached[v] & v_greater(passed[v], NO_LIGHT);
        }
        any = true;
    }
    return any;
}
