/* From a material and its maps to what lighting needs to know of each point. */
#include "passes/part.h"
#include "shading/brdf.h"
#include "shading/trace.h"

/* 0 on a triangle's edges, rising to 1 a pixel away. */
static vfloat off_the_edges(const Hit *hit)
{
    vfloat weights[3] = {hit->b1, hit->b2, 1.0f - hit->b1 - hit->b2};
    vfloat dx[3] = {hit->b1_dx, hit->b2_dx, hit->b1_dx + hit->b2_dx},
           dy[3] = {hit->b1_dy, hit->b2_dy, hit->b1_dy + hit->b2_dy};
    vfloat pixels = v_splat(1.0f);
    for (int i = 0; i < 3; i++)
        pixels = v_min(weights[i] / v_sqrt(v_fma(dx[i], dx[i], dy[i] * dy[i])), pixels);
    return v_saturate(pixels);
}

static int traits_of(const Frame *frame, const Instance *instance)
{
    const Material *material = instance->material;
    bool movable = frame->pose->objects[instance->object].mobility == MOBILITY_MOVABLE;
    return TRAIT_SURFACE | (material->unlit ? 0 : TRAIT_LIT) | (movable ? TRAIT_MOVABLE : 0) |
           (material->subsurface.enabled && !material->unlit ? TRAIT_SKIN : 0) |
           (material->shadow_catcher ? TRAIT_SHADOW_CATCHER : 0);
}

/* The maps that MaterialTerms depend on, but for the base colour's. */
typedef struct TermMaps {
    Texels metal_rough, gloss, specular, tint, occlusion, emissive;
} TermMaps;

/* `color` is the one that the surface is lit with. */
LANE_FUNCTION MaterialTerms terms_at(const Material *m, const TermMaps *maps, int i, Texel color,
                                     vfloat metallic)
{
    vfloat roughness = m->roughness * texel_at(maps->metal_rough, i)->rgb.y;
    if (maps->gloss.step)
        roughness = v_mix(1.0f, roughness, texel_at(maps->gloss, i)->alpha);
    float head_on = (m->ior - 1) / (m->ior + 1);
    vfloat weight = m->specular * channel_of(texel_at(maps->specular, i), m->maps[MAP_SPECULAR].channel);
    vfloat3 f0 =
        v3_mul(v3_scale(v3_splat(m->specular_color), head_on * head_on), texel_at(maps->tint, i)->rgb);
    f0 = v3_scale(v3_min(f0, v3_grey(v_splat(1.0f))), weight);
    roughness = v_max(roughness, MIN_ROUGHNESS);
    return (MaterialTerms){
        .emissive = v3_mul(v3_splat(m->emissive), texel_at(maps->emissive, i)->rgb),
        .opacity = m->alpha_mode == ALPHA_BLEND ? v_saturate(color.alpha) : v_splat(1.0f),
        .occlusion = v_mix(1.0f, texel_at(maps->occlusion, i)->rgb.x, m->maps[MAP_OCCLUSION].strength),
        .roughness = roughness,
        .alpha2 = alpha2_of(roughness),
        .f0 = v3_mix(f0, color.rgb, metallic),
        .f90 = v_mix(weight, 1.0f, metallic),
        .dielectric_f0 = v3_largest(f0),
        .dielectric_f90 = weight};
}

LANE_FUNCTION void store_terms(MaterialTerms *to, vmask lanes, const MaterialTerms *terms, int instance)
{
    to->instance = vi_select(lanes, instance, to->instance);
    SET3_WHERE(lanes, to->emissive, terms->emissive);
    SET_WHERE(lanes, to->opacity, terms->opacity);
    SET_WHERE(lanes, to->occlusion, terms->occlusion);
    SET_WHERE(lanes, to->roughness, terms->roughness);
    SET_WHERE(lanes, to->alpha2, terms->alpha2);
    SET3_WHERE(lanes, to->f0, terms->f0);
    SET_WHERE(lanes, to->f90, terms->f90);
    SET_WHERE(lanes, to->dielectric_f0, terms->dielectric_f0);
    SET_WHERE(lanes, to->dielectric_f90, terms->dielectric_f90);
}

static bool terms_are_constant(const Material *m, const TermMaps *maps, Texels base)
{
    return !(maps->metal_rough.step | maps->gloss.step | maps->specular.step | maps->tint.step |
             maps->occlusion.step | maps->emissive.step) &&
           !(base.step && (m->metallic > 0 || m->alpha_mode == ALPHA_BLEND));
}

static bool has_tint(const Material *m, const TermMaps *maps)
{
    Float3 tint = m->specular_color;
    return m->metallic > 0 || maps->tint.step || tint.x != tint.y || tint.y != tint.z || lobes_of(m);
}

static Texels read_base(Hits *hits, Texel room[BATCH_VECTORS])
{
    const Material *m = hits->instance->material;
    bool varies = base_color_varies(hits) || m->edges;
    if (varies)
        read_base_color(hits, room);
    else
        room[0] = (Texel){v3_splat(m->base_color), v_splat(m->opacity)};
    for (int i = 0; i < hits->count && m->edges; i++)
        room[i].rgb = v3_scale(room[i].rgb, v_mix(0.05f, 1.0f, off_the_edges(&hits->hit[i])));
    return (Texels){room, varies};
}

static TermMaps read_term_maps(Hits *hits, Texel room[6][BATCH_VECTORS])
{
    TermMaps maps;
    maps.metal_rough = read_map(hits, MAP_METALLIC_ROUGHNESS, room[0]);
    maps.gloss = read_map(hits, MAP_GLOSSINESS, room[1]);
    maps.specular = read_map(hits, MAP_SPECULAR, room[2]);
    maps.tint = read_map(hits, MAP_SPECULAR_COLOR, room[3]);
    maps.occlusion = read_map(hits, MAP_OCCLUSION, room[4]);
    maps.emissive = read_map(hits, MAP_EMISSIVE, room[5]);
    return maps;
}

/* `metals` is a constant: whether the diffuse colour differs from the one that it is lit with. */
LANE_FUNCTION void set_colors(const Part *part, int traits, Texels colors, Texels metal_rough, bool metals,
                              Batch *batch)
{
    float metallic = part->hits.instance->material->metallic;
    for (int i = 0, count = part->hits.count; i < count; i++) {
        Surface *s = &batch->surfaces[part->vector[i]];
        vmask lanes = part->lanes[i];
        vfloat3 color = texel_at(colors, i)->rgb;
        if (metals)
            color = v3_scale(color, v_fma(texel_at(metal_rough, i)->rgb.z, -metallic, 1.0f));
        s->traits = vi_select(lanes, traits, s->traits);
        SET3_WHERE(lanes, s->diffuse_color, color);
    }
}

/* The vectors that lie wholly within the part share one copy of terms that do not vary. */
static void set_terms(const Part *part, const TermMaps *maps, Texels colors, Texels base, int instance,
                      Batch *batch)
{
    const Material *m = part->hits.instance->material;
    bool constant = terms_are_constant(m, maps, base), stay = !lobes_of(m) && !m->shadow_catcher;
    uint64_t own = 0;
    int count = part->hits.count, first_whole = 0;
    while (first_whole < count - 1 && !v_all(part->lanes[first_whole]))
        first_whole++;
    MaterialTerms *shared = &batch->terms[part->vector[first_whole]];
    for (int i = 0; i < count; i++) {
        int v = part->vector[i];
        bool shares = constant & stay & (i > first_whole) & v_all(part->lanes[i]);
        batch->surfaces[v].material = shares ? shared : &batch->terms[v];
        own |= (uint64_t)!shares << i;
    }
    MaterialTerms terms = {0};
    for (; own; own &= own - 1) {
        int i = __builtin_ctzll(own);
        if (i == 0 || !constant)
            terms = terms_at(m, maps, i, (Texel){texel_at(colors, i)->rgb, texel_at(base, i)->alpha},
                             m->metallic * texel_at(maps->metal_rough, i)->rgb.z);
        store_terms(&batch->terms[part->vector[i]], part->lanes[i], &terms, instance);
    }
}

void find_material(const Frame *frame, Part *part, Batch *batch)
{
    const Instance *instance = part->hits.instance;
    const Material *m = instance->material;
    Texel base_room[BATCH_VECTORS], room[6][BATCH_VECTORS];
    int traits = traits_of(frame, instance);
    /* Skin is lit as if it were white, and gets its colour after scattering. */
    Texels base = read_base(&part->hits, base_room), colors = traits & TRAIT_SKIN ? white_texels() : base;
    TermMaps maps = read_term_maps(&part->hits, room);
    batch->has_skin |= (traits & TRAIT_SKIN) || TRACING;
    batch->has_tints |= has_tint(m, &maps);
    batch->has_unlit |= m->unlit && !m->shadow_catcher;
    if (m->metallic > 0)
        set_colors(part, traits, colors, maps.metal_rough, true, batch);
    else
        set_colors(part, traits, colors, maps.metal_rough, false, batch);
    bool keeps_base = m->unlit || (traits & TRAIT_SKIN) || frame->view != OMBRA_VIEW_COLOR || TRACING;
    for (int i = 0; i < part->hits.count && keeps_base; i++)
        SET3_WHERE(part->lanes[i], batch->surfaces[part->vector[i]].base_color, texel_at(base, i)->rgb);
    set_terms(part, &maps, colors, base, (int)(instance - frame->pose->instances), batch);
}
