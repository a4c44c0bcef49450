/* How a pixel got its colour, in the order of the passes. Every number is one that the kernels used. */
#include "shading/packed_color.h"
#include "tools/explanation.h"
#include "tools/takes.h"
#include "tools/warning_log.h"

static void add_samples(Section *section, int samples)
{
    double numbers[MAX_SAMPLES];
    int count = 0;
    for (int sample = 0; sample < section->pixel->base.frame.sample_count; sample++)
        if (samples >> sample & 1)
            numbers[count++] = sample;
    add_numbers(section, "samples", numbers, count, "of the pixel's, that it stands for");
}

/* Without the digits that are only rounding, in a vector of that length. */
static Vec3 tidy(Vec3 v, double length)
{
    double per_unit = 1e6;
    while (per_unit * length > 1e7)
        per_unit /= 10;
    while (length > 0 && per_unit * length < 1e5)
        per_unit *= 10;
    return (Vec3){round(v.x * per_unit) / per_unit, round(v.y * per_unit) / per_unit,
                  round(v.z * per_unit) / per_unit};
}

static void add_normal(Section *section, Term term, const char *meaning)
{
    Vec3 normal = traced_vector(term_at(section, term, NULL));
    add_vector(section, "normal", tidy(affine_vector(&section->pixel->base.frame.camera.to_world, normal), 1),
               meaning);
}

static void add_surface(Section *point, const Instance *instance)
{
    static const TermRow MATERIAL[] = {
        {TERM_BASE_COLOR, "base_color", "with its maps"},
        {TERM_DIFFUSE_COLOR, "diffuse_color", "base_color x (1 - metallic); skin is lit as white"},
        {TERM_F0, "f0", "the specular reflectance head-on"},
        {TERM_ROUGHNESS, "roughness", ""},
        {TERM_EMISSIVE, "emissive", ""},
        {0}};
    const Affine *to_world = &point->pixel->base.frame.camera.to_world;
    int32_t id = point->point->id;
    add_text(point, "object", point->pixel->base.pose.objects[instance->object].name, NULL);
    add_text(point, "material", instance->material->name, "");
    add_number(point, "triangle", (uint32_t)ID_TRIANGLE(id) - instance->first_triangle, "in its mesh");
    add_text(point, "side", ID_IS_BACK(id) ? "back" : "front", "");
    Vec3 position = traced_vector(term_at(point, TERM_POSITION, NULL));
    add_number(point, "depth", -position.z, "metres along the view axis");
    add_vector(point, "position", tidy(affine_point(to_world, position), 10 * vec3_length(position)),
               "in the world");
    add_normal(point, TERM_NORMAL, "in the world, for shading");
    add_rows(point, NULL, MATERIAL);
    add_traced(point, "opacity", term_at(point, TERM_OPACITY, NULL), point->point->layer ? "" : NULL);
}

static void add_sky_luminance(Section *sky, double luminance, double added)
{
    double ratio = luminance > 0 ? added / luminance : 1;
    add_number(sky, "diffuse_luminance", luminance, "Y(diffuse)");
    add_number(sky, "added_luminance", added, "what A gains: it should be the same");
    if (fabs(ratio - 1) < 1e-5)
        return;
    add_number(sky, "luminance_factor", ratio,
               ratio < 1 ? "SHORT by a factor of P: the double pre-exposure bug"
                         : "OVER by a factor of P: the double pre-exposure bug");
}

static void add_sky(Section *point, bool movable)
{
    static const TermRow LIGHT[] = {
        {TERM_SKY_IRRADIANCE, "irradiance", "over pi, with occlusion and its tint"},
        {TERM_SKY_DIFFUSE, "diffuse", "diffuse_color x (1 - specular albedo) x irradiance"},
        {TERM_SKY_SPECULAR, "specular", "specular albedo x the mirrored sky x visibility"},
        {0}};
    const Frame *frame = &point->pixel->base.frame;
    const Traced *luminance = term_at(point, TERM_SKY_LUMINANCE, NULL);
    if (!luminance || (frame->pose->sky.mobility == MOBILITY_MOVABLE) != movable)
        return;
    const char *mobility = movable ? "movable" : "stationary";
    Section sky = add_section(point, OMBRA_TERM_GROUP, "sky");
    set_heading(&sky, false, "%s sky", mobility);
    add_text(&sky, "mobility", mobility, NULL);
    add_traced(&sky, "visibility", term_at(point, TERM_SKY_VISIBILITY, NULL), "v', from ambient occlusion");
    add_normal(&sky, TERM_SKY_NORMAL, "bent towards the open sky");
    add_rows(&sky, NULL, LIGHT);
    /* A stationary sky is the first to add to A. */
    add_sky_luminance(&sky, luminance->values[0],
                      movable ? term_at(point, TERM_SKY_ADDED_LUMINANCE, NULL)->values[0]
                              : term_at(point, TERM_AFTER_STATIONARY_SKY, NULL)->values[3]);
}

/* Returns C. A stage that changed nothing is left out. */
static const Traced *add_accumulator(Section *point)
{
    static const TermRow STAGES[] = {
        {TERM_AFTER_STATIONARY_SKY, "after_sky", "+ P x (diffuse + specular)"},
        {TERM_AFTER_LIGHTS, "after_lights", "+ P x each light's (diffuse + specular)"},
        {TERM_AFTER_MOVABLE_SKY, "after_sky", "+ P x (diffuse + specular)"},
        {TERM_AFTER_MODULATED_SHADOWS, "after_modulated_shadows", "x each factor"},
        {TERM_AFTER_TRANSMISSION, "after_transmission", "+ P x transmitted"}};
    Section section = add_section(point, OMBRA_TERM_GROUP, "accumulator");
    const Traced *last = term_at(point, TERM_AFTER_EMISSION, NULL);
    add_traced(&section, "at_first", last,
               (int)point->point->values[0] & TRAIT_LIT ? "P x emissive" : "base_color: it is unlit");
    for (const TermRow *stage = STAGES; stage < STAGES + COUNT_OF(STAGES); stage++) {
        const Traced *after = term_at(point, stage->term, NULL);
        if (after && vec3_length(vec3_sub(traced_vector(after), traced_vector(last))) != 0)
            add_traced(&section, stage->name, after, stage->meaning);
        last = after ? after : last;
    }
    add_traced(&section, "color", last, "C, pre-exposed");
    add_number(&section, "luminance", (float)vec3_dot(traced_vector(last), (Vec3){0.2126, 0.7152, 0.0722}),
               "Y(C)");
    add_number(&section, "diffuse_luminance", last->values[3], "A, not pre-exposed");
    return last;
}

/* What packing rounds off the diffuse light stays at its point, and so is part of the blur there. */
static Traced with_remainder(Traced blurred, const Traced *diffuse)
{
    for (int channel = 0; channel < 3; channel++) {
        float light = diffuse->values[channel];
        blurred.values[channel] += light - ((vfloat)rounded_for_packing(v_splat(light)))[0];
    }
    return blurred;
}

static void add_skin(Section *point, const Material *material)
{
    static const TermRow SPLIT[] = {
        {TERM_DIFFUSE_SHARE, "diffuse_share", "f = sat(A x P / Y(C))"},
        {TERM_SKIN_DIFFUSE, "diffuse", "f C"},
        {TERM_SKIN_SPECULAR, "specular", "(1 - f) C, which never gets base_color"},
        {0}};
    const Traced *diffuse = term_at(point, TERM_SKIN_DIFFUSE, NULL);
    const Traced *blurred = term_at(point, TERM_SKIN_BLURRED, NULL);
    if (!diffuse)
        return;
    Section skin = add_section(point, OMBRA_TERM_GROUP, "skin");
    add_rows(&skin, NULL, SPLIT);
    Traced light = blurred ? with_remainder(*blurred, diffuse) : *diffuse;
    add_traced(&skin, "blurred", &light, blurred ? "blur(f C)" : "f C: nothing scatters here");
    add_vector(&skin, "strength", to_vec3(material->subsurface.color), "subsurface.color");
}

static const char *meaning_of_color(const Section *point)
{
    if (!term_at(point, TERM_INSTANCE, NULL))
        return point->pixel->base.pose.output.background == BACKGROUND_SKY ? "P x the sky's radiance" : "";
    if (term_at(point, TERM_CAUGHT, NULL))
        return "the background x (1 - caught)";
    return term_at(point, TERM_SKIN_DIFFUSE, NULL) ? "base_color x mix(diffuse, blurred, strength) + specular"
                                                   : "what the point ends with";
}

static void add_point(Section *list, const Traced *traits)
{
    static const TermRow GLASS[] = {
        {TERM_TRANSMITTED, "transmitted", "what lies behind the glass, refracted and tinted"},
        {TERM_BACKGROUND_THROUGH, "background_through", "a background colour, which stays as it is"},
        {0}};
    const Pose *pose = &list->pixel->base.pose;
    Section point = add_section(list, OMBRA_TERM_GROUP, NULL);
    point.point = traits;
    const Traced *index = term_at(&point, TERM_INSTANCE, NULL), *color = NULL;
    const char *kind = !index ? "background" : traits->layer ? "layer" : "surface";
    add_text(&point, "kind", kind, NULL);
    add_samples(&point, traits->samples);
    if (index) {
        const Instance *instance = &pose->instances[(uint32_t)index->values[0]];
        set_heading(&point, false, "%s of %s", kind, pose->objects[instance->object].name);
        add_surface(&point, instance);
        add_sky(&point, false);
        if ((int)traits->values[0] & TRAIT_LIT)
            explain_lights(&point);
        add_sky(&point, true);
        if (!traits->layer)
            explain_modulated_shadows(&point);
        add_rows(&point, NULL, GLASS);
        color = add_accumulator(&point);
        add_skin(&point, instance->material);
        add_traced(&point, "caught", term_at(&point, TERM_CAUGHT, NULL),
                   "the share of its light that is lost");
    } else {
        set_heading(&point, false, "%s", kind);
    }
    add_traced(&point, "color", traits->layer ? color : term_at(&point, TERM_FINISHED, NULL),
               meaning_of_color(&point));
}

static void add_points(Section *root)
{
    const Buffer *buffer = &root->pixel->points;
    const Traced *points = buffer->data;
    Section list = add_section(root, OMBRA_TERM_LIST, "points");
    for (int layers = 1; layers >= 0; layers--)
        for (size_t i = 0; i < buffer->size / sizeof *points; i++)
            if (points[i].layer == layers)
                add_point(&list, &points[i]);
}

static void add_resolved_point(Section *list, int n, const Traced *weight)
{
    const PixelTrace *pixel = list->pixel;
    const Traced *exposure = find_resolved_term(pixel, n, TERM_EXPOSURE);
    bool as_is = exposure->values[0] == 0;
    Section point = add_section(list, OMBRA_TERM_GROUP, NULL);
    set_heading(&point, false, "resolve");
    add_samples(&point, weight->samples);
    add_traced(&point, "color", find_resolved_term(pixel, n, TERM_RESOLVED_COLOR),
               pixel->counts[TERM_AFTER_TRANSMISSION] ? "the points above, blended by opacity" : "");
    add_number(&point, "exposure", as_is ? 1 : exposure->values[0],
               as_is ? "it bypasses exposure and the tone curve" : "value / P");
    add_traced(&point, "exposed", find_resolved_term(pixel, n, TERM_EXPOSED), "color x exposure");
    add_traced(&point, "tone_mapped", find_resolved_term(pixel, n, TERM_TONE_MAPPED),
               as_is ? "at most 1" : "after the tone curve");
    add_traced(&point, "weight", weight, "its share of the pixel");
}

static void add_resolve(Section *root, const float *linear)
{
    const Image *image = &root->pixel->base.image;
    Section list = add_section(root, OMBRA_TERM_LIST, "resolve");
    for (int n = 0; n < root->pixel->counts[TERM_RESOLVED_WEIGHT]; n++) {
        const Traced *weight = find_resolved_term(root->pixel, n, TERM_RESOLVED_WEIGHT);
        if (weight->values[0] > 0)
            add_resolved_point(&list, n, weight);
    }
    double floats[4], bytes[4];
    for (int channel = 0; channel < image->channels; channel++) {
        floats[channel] = linear[channel];
        bytes[channel] = ((const uint8_t *)image->pixels)[channel];
    }
    add_numbers(root, "linear", floats, image->channels, "the weighted mean of exposed, as in a .pfm");
    add_numbers(root, "bytes", bytes, image->channels, "the weighted mean of tone_mapped, in sRGB");
}

static const ombra_term *build(const PixelTrace *pixel, const float *linear)
{
    static const char *const CURVES[] = {
        [TONEMAP_NEUTRAL] = "neutral", [TONEMAP_ACES] = "aces", [TONEMAP_NONE] = "none"};
    const Frame *frame = &pixel->base.frame;
    const Pose *pose = frame->pose;
    Section root = {pixel, .term = ARENA_NEW(frame->arena, ombra_term, 1)};
    if (!root.term)
        return NULL;
    root.term->type = OMBRA_TERM_GROUP;
    add_numbers(&root, "pixel", (double[]){frame->region.x0, frame->region.y0}, 2, "from the top left");
    add_numbers(&root, "size", (double[]){pose->output.width, pose->output.height}, 2, "of the image");
    add_number(&root, "time", pose->time, "seconds");
    add_number(&root, "exposure", frame->exposure, pose->exposure.automatic ? "value, metered" : "value");
    add_number(&root, "pre_exposure", frame->pre_exposure, "P");
    add_text(&root, "tone_curve", CURVES[pose->output.tonemap], "");
    add_points(&root);
    add_resolve(&root, linear);
    return root.term;
}

static bool render_linear(ombra_scene *scene, double time, int x, int y, Image *image)
{
    WarningLog log; /* the traced frame gives the same warnings */
    warning_log_mute(&log, scene->context);
    bool ok = scene_render(scene, &(ombra_frame_desc){time, {x, y, 1, 1}, .linear = true}, NULL, image, NULL);
    warning_log_end(&log);
    return ok;
}

const ombra_term *ombra_explain(ombra_scene *scene, double time, int x, int y, ombra_error *error)
{
    const ombra_term *root = NULL;
    float linear[4];
    if (require_pixel(scene->context, scene, x, y) &&
        render_linear(scene, time, x, y, &(Image){1, 1, 4, OMBRA_F32, linear})) {
        PixelTrace pixel;
        if (trace_pixel(scene, time, x, y, &pixel))
            root = build(&pixel, linear);
        pixel_trace_free(&pixel);
    }
    return context_finish(scene->context, error) ? root : NULL;
}
