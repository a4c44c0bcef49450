/* The part of an explanation that tells of lights and shadows. How far the kernels got with one shows why it
 * was passed over. */
#include <stdio.h>

#include "tools/explanation.h"

const char *name_of_map(const Shadow *shadow, int index)
{
    static const char *const CASCADES[MAX_CASCADES] = {"cascade 0", "cascade 1", "cascade 2", "cascade 3",
                                                       "cascade 4", "cascade 5", "cascade 6", "cascade 7"};
    static const char *const FACES[] = {"face +x", "face -x", "face +y", "face -y", "face +z", "face -z"};
    if (shadow->layout == LAYOUT_SINGLE)
        return "single";
    return shadow->layout == LAYOUT_CUBE ? FACES[index] : CASCADES[index];
}

static const char *status_of_shadow(const Section *section, const Shadow *shadow,
                                    const ombra_shadow_info *info)
{
    const Traced *lit = term_at(section, TERM_LIT_FRACTION, shadow);
    const Traced *falloff = term_at(section, TERM_SHADOW_FALLOFF, shadow);
    if (lit)
        return lit->values[0] > 0.9999f   ? "clear"
               : lit->values[0] < 0.0001f ? "in shadow"
                                          : "partly in shadow";
    if (falloff)
        return falloff->values[0] > 0 ? "spared" : "out of reach";
    if (!info->resolution)
        return "faded out";
    const Traced *passed = kind_modulates(shadow->kind) ? NULL : term_at(section, TERM_PASSED, shadow->light);
    return passed && passed->values[0] < 0.0001f ? "not needed" : "falls elsewhere";
}

/* Where two cascades blend, the one that counts most. */
static void add_map(Section *section, const Shadow *shadow)
{
    const Traced *most = NULL;
    int index = 0;
    for (int i = 0; i < shadow->map_count; i++) {
        const Traced *weight = term_at(section, TERM_MAP_WEIGHT, &shadow->maps[i]);
        if (weight && (!most || weight->values[0] > most->values[0])) {
            most = weight;
            index = i;
        }
    }
    if (most)
        add_text(section, "map", name_of_map(shadow, index), "");
    else if (shadow->volumes && term_at(section, TERM_LIT_FRACTION, shadow))
        add_text(section, "map", "none", "the stencil of shadow volumes stands for it");
    if (most && most->values[0] < 1)
        add_traced(section, "map_weight", most, "the rest is from its neighbour");
}

static void add_shadow(Section *list, uint32_t index)
{
    const Shadow *shadow = &list->pixel->base.frame.shadows.shadows[index];
    const ombra_shadow_info *info = &list->pixel->base.report.shadows[index];
    bool modulates = kind_modulates(shadow->kind);
    Section section = add_section(list, OMBRA_TERM_GROUP, NULL);
    const char *status = status_of_shadow(&section, shadow, info);
    const Traced *lit = term_at(&section, TERM_LIT_FRACTION, shadow);
    const char *light = modulates ? info->light : NULL;
    char numbers[96] = "";
    if (!lit && info->caster)
        snprintf(numbers, sizeof numbers, " (u %.5g, alpha %.4g, F %.4g)", info->requested_resolution,
                 info->alpha, info->time_fade);
    set_heading(&section, !lit, "%s shadow%s%s%s%s: %s%s", info->kind, info->caster ? " of " : "",
                info->caster ? info->caster : "", light ? " from " : "", light ? light : "", status, numbers);
    add_text(&section, "kind", info->kind, NULL);
    add_text(&section, "light", info->light, NULL);
    add_text(&section, "caster", info->caster, NULL);
    add_text(&section, "status", status, NULL);
    add_map(&section, shadow);
    add_number(&section, "requested_resolution", info->requested_resolution,
               info->caster ? "u, from the caster's size on screen" : NULL);
    add_number(&section, "resolution", info->resolution, "texels across the map");
    add_number(&section, "fade", info->fade, info->caster ? "fade(u)" : NULL);
    add_number(&section, "alpha", info->alpha, info->caster ? "fade x shadow_amount" : "shadow_amount");
    add_number(&section, "time_fade", info->time_fade, modulates ? "F" : NULL);
    add_traced(&section, "falloff", term_at(&section, TERM_SHADOW_FALLOFF, shadow),
               "with distance from the light, and its cone");
    add_traced(&section, "lit_fraction", lit, "s, from the filter");
    const Traced *factor = term_at(&section, TERM_SHADOW_FACTOR, shadow);
    if (!modulates) {
        add_traced(&section, "factor", factor, "mix(1, s, alpha)");
    } else if (lit) {
        add_vector(&section, "color", to_vec3(shadow->light->source->mod_shadow_color), "mod_shadow_color");
        add_vector(&section, "factor", factor ? traced_vector(factor) : (Vec3){1, 1, 1},
                   "mix(1, color, alpha x F x falloff x (1 - s))");
    }
}

static void add_shadows(Section *parent, const char *name, uint32_t first, uint32_t end, bool modulated)
{
    Section list = add_section(parent, OMBRA_TERM_LIST, name);
    for (uint32_t i = first; i < end; i++)
        if (kind_modulates(parent->pixel->base.frame.shadows.shadows[i].kind) == modulated)
            add_shadow(&list, i);
}

void explain_modulated_shadows(Section *point)
{
    add_shadows(point, "modulated_shadows", 0, point->pixel->base.frame.shadows.shadow_count, true);
}

static void add_light(Section *list, uint32_t index)
{
    static const char *const TYPES[] = {
        [LIGHT_DIRECTIONAL] = "directional", [LIGHT_POINT] = "point", [LIGHT_SPOT] = "spot"};
    static const TermRow ARRIVAL[] = {{TERM_ATTENUATION, "attenuation", "with distance, and a spot's cone"},
                                      {TERM_N_DOT_L, "n_dot_l", "the cosine of its angle to the normal"},
                                      {0}};
    static const TermRow REFLECTION[] = {
        {TERM_PASSED, "passed", "the least opaque factor x the translucent ones"},
        {TERM_ILLUMINANCE, "illuminance", "color x attenuation x n_dot_l x passed"},
        {TERM_LIGHT_DIFFUSE, "diffuse", "illuminance x the diffuse BRDF"},
        {TERM_LIGHT_SPECULAR, "specular", "illuminance x the specular BRDF"},
        {TERM_LIGHT_LOBES, "lobes", "clearcoat, sheen, and what glass lets through"},
        {0}};
    const Frame *frame = &list->pixel->base.frame;
    const EyeLight *light = &frame->lights[index];
    Section section = add_section(list, OMBRA_TERM_GROUP, NULL);
    const Traced *attenuation = term_at(&section, TERM_ATTENUATION, light);
    bool reaches = attenuation && attenuation->values[0] > 0, masked = term_at(&section, TERM_PASSED, light);
    bool lit = term_at(&section, TERM_ILLUMINANCE, light) || term_at(&section, TERM_LIGHT_LOBES, light);
    const char *status = lit ? "lit" : masked ? "fully shadowed" : reaches ? "facing away" : "out of reach";
    set_heading(&section, !lit && !masked, "%s light %s: %s", TYPES[light->type], light->source->name,
                status);
    add_text(&section, "name", light->source->name, NULL);
    add_text(&section, "type", TYPES[light->type], NULL);
    add_text(&section, "status", status, NULL);
    add_vector(&section, "color", to_vec3(light->color), "times its intensity");
    if (reaches)
        add_rows(&section, light, ARRIVAL);
    const uint32_t *starts = &frame->shadows.light_starts[index];
    add_shadows(&section, "shadows", starts[0], starts[lit || masked], false);
    add_rows(&section, light, REFLECTION);
}

void explain_lights(Section *point)
{
    Section list = add_section(point, OMBRA_TERM_LIST, "lights");
    for (uint32_t i = 0; i < point->pixel->base.pose.light_count; i++)
        add_light(&list, i);
}
