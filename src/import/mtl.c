/* Phong materials, and the physically based extension of them, as metallic-roughness ones. */
#include "import/mtl.h"

typedef enum Factor { KD, KS, KE, NS, NI, DISSOLVE, TR, ILLUM, PR, PM, PS, PC, PCR, FACTOR_COUNT } Factor;

static const char *const FACTOR_KEYWORDS[FACTOR_COUNT] = {"Kd",    "Ks", "Ke", "Ns", "Ni", "d",  "Tr",
                                                          "illum", "Pr", "Pm", "Ps", "Pc", "Pcr"};

typedef enum Slot {
    SLOT_KD,
    SLOT_KS,
    SLOT_KE,
    SLOT_D,
    SLOT_PS,
    SLOT_NORM,
    SLOT_BUMP,
    SLOT_PR,
    SLOT_PM,
    SLOT_COUNT
} Slot;

static const char *const SLOT_KEYWORDS[SLOT_COUNT][2] = {
    {"map_Kd"},           {"map_Ks"},           {"map_Ke"}, {"map_d"}, {"map_Ps"},
    {"norm", "map_norm"}, {"bump", "map_bump"}, {"map_Pr"}, {"map_Pm"}};

/* A map statement. */
typedef struct MapLine {
    const char *path; /* NULL: there is none */
    double scale[3], offset[3], strength[1];
    bool clamp;
    int channel;
} MapLine;

/* What the file says of one material. */
typedef struct Definition {
    Material *material; /* NULL: one that is not used */
    bool has[FACTOR_COUNT];
    Vec3 factors[FACTOR_COUNT];
    MapLine maps[SLOT_COUNT];
} Definition;

/* ---- Reading ---- */

/* Up to `most` of them, but never the last word, which is the file's name. */
static void take_numbers(Span *text, double *values, int most)
{
    for (int i = 0; i < most; i++) {
        Span rest = *text;
        double value = span_number(span_take_word(&rest));
        if (!(fabs(value) < 1e30) || span_size(span_name(rest)) == 0)
            return;
        values[i] = value;
        *text = rest;
    }
}

/* False if `option` is none, but the start of the file's name. */
static bool take_option(Span option, Span *text, MapLine *map)
{
    static const char *const WITH_A_WORD[] = {"-blendu",     "-blendv", "-cc",   "-type",
                                              "-colorspace", "-texres", "-boost"};
    double unused[3];
    if (span_is(option, "-s") || span_is(option, "-o")) {
        take_numbers(text, span_is(option, "-s") ? map->scale : map->offset, 3);
    } else if (span_is(option, "-t") || span_is(option, "-mm")) {
        take_numbers(text, unused, span_is(option, "-t") ? 3 : 2);
    } else if (span_is(option, "-bm")) {
        take_numbers(text, map->strength, 1);
    } else if (span_is(option, "-clamp")) {
        map->clamp = span_is(span_take_word(text), "on");
    } else if (span_is(option, "-imfchan")) {
        Span channel = span_take_word(text);
        map->channel = span_is(channel, "m") ? 3 : span_is(channel, "b") ? 2 : span_is(channel, "g");
    } else {
        size_t i = 0;
        while (i < COUNT_OF(WITH_A_WORD) && !span_is(option, WITH_A_WORD[i]))
            i++;
        if (i == COUNT_OF(WITH_A_WORD))
            return false;
        span_take_word(text);
    }
    return true;
}

static bool read_map(const MaterialSet *set, const char *library, Span text, MapLine *map)
{
    *map = (MapLine){.scale = {1, 1, 1}, .strength = {1}};
    for (Span rest = text; take_option(span_take_word(&rest), &rest, map);)
        text = rest;
    Span name = span_name(text);
    if (span_size(name) == 0 || span_is(name, ".")) /* what exporters write for an image that has no file */
        return true;
    map->path = image_files_path(&set->images, library, name);
    return map->path != NULL;
}

static bool read_factor(const Lines *lines, const Line *line, Definition *definition, Factor factor)
{
    Span rest = line_rest(line), form = span_take_word(&rest);
    if (span_is(form, "spectral") || line->count == 0)
        return true;
    size_t first = span_is(form, "xyz") || span_is(form, "-halo"), count = line->count - first;
    const double *given = &line->values[first];
    double values[3] = {NAN, NAN, NAN};
    for (size_t i = 0; i < 3 && count > 0; i++)
        values[i] = given[count > 1 && factor <= KE ? size_min(i, count - 1) : 0]; /* one number is a grey */
    if (!(fabs(values[0]) + fabs(values[1]) + fabs(values[2]) < 1e30))
        return line_fail(lines, line, "expected finite numbers");
    definition->has[factor] = true;
    definition->factors[factor] = vec3_max((Vec3){values[0], values[1], values[2]}, (Vec3){0, 0, 0});
    return true;
}

static bool read_statement(const MaterialSet *set, const char *library, const Lines *lines, const Line *line,
                           Definition *definition)
{
    for (Factor factor = 0; factor < FACTOR_COUNT; factor++)
        if (span_is(line->keyword, FACTOR_KEYWORDS[factor]))
            return read_factor(lines, line, definition, factor);
    for (Slot slot = 0; slot < SLOT_COUNT; slot++)
        for (int i = 0; i < 2 && SLOT_KEYWORDS[slot][i]; i++)
            if (span_is(line->keyword, SLOT_KEYWORDS[slot][i]))
                return read_map(set, library, line_rest(line), &definition->maps[slot]);
    return true;
}

/* ---- Converting ---- */

/* The file's v runs up the image and ours down, so v' = 1 - (scale x (1 - v) + offset). */
static void place_map(Map *map, const MapLine *line, bool srgb)
{
    if (!map->texture)
        return;
    map->texture->srgb = srgb;
    map->texture->wrap_u = map->texture->wrap_v = line->clamp ? WRAP_CLAMP : WRAP_REPEAT;
    map->channel = line->channel;
    map->strength = (float)line->strength[0];
    map->transform[0][0] = (float)line->scale[0];
    map->transform[0][2] = (float)line->offset[0];
    map->transform[1][1] = (float)line->scale[1];
    map->transform[1][2] = (float)(1 - line->scale[1] - line->offset[1]);
}

/* An opacity map that is the colour map means its alpha, which counts anyway. */
static bool opacity_is_in_colour(const MapLine *lines)
{
    return lines[SLOT_D].path && lines[SLOT_KD].path && strcmp(lines[SLOT_D].path, lines[SLOT_KD].path) == 0;
}

static bool convert_maps(ImageFiles *images, const MapLine *lines, Map *maps)
{
    static const MapKind PLAIN[] = {
        [SLOT_KD] = MAP_BASE_COLOR, [SLOT_KS] = MAP_SPECULAR_COLOR, [SLOT_KE] = MAP_EMISSIVE,
        [SLOT_D] = MAP_OPACITY,     [SLOT_PS] = MAP_SHEEN_COLOR,    [SLOT_NORM] = MAP_NORMAL};
    for (Slot slot = 0; slot < COUNT_OF(PLAIN); slot++) {
        if (!lines[slot].path || (slot == SLOT_D && opacity_is_in_colour(lines)))
            continue;
        if (!image_files_plain(images, lines[slot].path, &maps[PLAIN[slot]].texture))
            return false;
        place_map(&maps[PLAIN[slot]], &lines[slot], slot != SLOT_D && slot != SLOT_NORM);
    }
    if (lines[SLOT_BUMP].path && !maps[MAP_NORMAL].texture) {
        if (!image_files_bump(images, lines[SLOT_BUMP].path, &maps[MAP_NORMAL].texture))
            return false;
        place_map(&maps[MAP_NORMAL], &lines[SLOT_BUMP], false);
    }
    const MapLine *metallic = &lines[SLOT_PM], *roughness = &lines[SLOT_PR];
    Map *packed = &maps[MAP_METALLIC_ROUGHNESS];
    if ((metallic->path || roughness->path) &&
        !image_files_metallic_roughness(images, metallic->path, roughness->path, &packed->texture))
        return false;
    place_map(packed, roughness->path ? roughness : metallic, false);
    return true;
}

static double largest(Vec3 colour)
{
    return real_max(colour.x, real_max(colour.y, colour.z));
}

static float share(const Definition *definition, Factor factor, double otherwise)
{
    return (float)real_min(definition->has[factor] ? definition->factors[factor].x : otherwise, 1);
}

/* A factor multiplies its map, but exporters write black, or nothing, for a colour that a map replaces. */
static Vec3 colour(const Definition *definition, Factor factor, MapKind kind, Float3 otherwise)
{
    if (definition->material->maps[kind].texture && largest(definition->factors[factor]) == 0)
        return (Vec3){1, 1, 1};
    return definition->has[factor] ? definition->factors[factor] : to_vec3(otherwise);
}

/* Ks 0.5 is what exporters write for an ordinary dielectric. A Blinn-Phong exponent matches a microfacet
 * distribution of alpha = sqrt(2 / (Ns + 2)) (Walter et al. 2007), and alpha is the roughness squared. */
static void convert_highlight(const Definition *definition, Material *material)
{
    Vec3 specular = colour(definition, KS, MAP_SPECULAR_COLOR, material->specular_color);
    bool matte = definition->has[ILLUM] && definition->factors[ILLUM].x < 2;
    material->specular = matte ? 0 : (float)real_min(2 * largest(specular), 1);
    if (largest(specular) > 1e-6)
        material->specular_color = to_float3(vec3_scale(specular, 1 / largest(specular)));
    if (definition->factors[NI].x > 1) /* 1 is filler */
        material->ior = (float)real_min(definition->factors[NI].x, 10);
    double roughness =
        definition->has[NS] ? sqrt(sqrt(2 / (definition->factors[NS].x + 2))) : material->roughness;
    bool mapped = material->maps[MAP_METALLIC_ROUGHNESS].texture != NULL;
    material->roughness = mapped && definition->maps[SLOT_PR].path ? 1 : share(definition, PR, roughness);
    material->metallic = mapped && definition->maps[SLOT_PM].path ? 1 : share(definition, PM, 0);
    material->clearcoat = share(definition, PC, 0);
    material->clearcoat_roughness = share(definition, PCR, 0);
}

static bool convert(MaterialSet *set, const Definition *definition)
{
    Material *material = definition->material;
    if (!convert_maps(&set->images, definition->maps, material->maps))
        return false;
    Vec3 white = {1, 1, 1};
    material->base_color =
        to_float3(vec3_min(colour(definition, KD, MAP_BASE_COLOR, material->base_color), white));
    material->emissive = to_float3(colour(definition, KE, MAP_EMISSIVE, material->emissive));
    material->sheen_color =
        to_float3(vec3_min(colour(definition, PS, MAP_SHEEN_COLOR, material->sheen_color), white));
    convert_highlight(definition, material);
    material->sheen_roughness = material->roughness;
    /* Tr is 1 - d, but MeshLab writes Tr 1 for opaque, and nobody means an invisible material. */
    float transparency = share(definition, TR, 0);
    material->opacity = share(definition, DISSOLVE, transparency < 1 ? 1 - transparency : 1);
    bool mapped = material->maps[MAP_OPACITY].texture ||
                  (opacity_is_in_colour(definition->maps) && material->maps[MAP_BASE_COLOR].texture);
    material->opacity = mapped && material->opacity == 0 ? 1 : material->opacity;
    material->alpha_mode = mapped || material->opacity < 1 ? ALPHA_BLEND : ALPHA_OPAQUE;
    return true;
}

/* A name's first definition counts. */
bool mtl_read(MaterialSet *set, const char *name, Stream *stream)
{
    Lines lines = {.stream = stream};
    Definition definition = {0};
    bool ok = true;
    for (const Line *line; ok && (line = lines_next(&lines));) {
        if (span_is(line->keyword, "newmtl")) {
            ok = !definition.material || convert(set, &definition);
            uint32_t index = numbering_find(set->names, span_name(line_rest(line)));
            bool wanted = index < set->names->count && !set->defined[index];
            definition = (Definition){.material = wanted ? &set->materials[index] : NULL};
            if (wanted)
                set->defined[index] = true;
        } else if (definition.material) {
            ok = read_statement(set, name, &lines, line, &definition);
        }
    }
    return lines_finish(&lines) && (!definition.material || convert(set, &definition));
}
