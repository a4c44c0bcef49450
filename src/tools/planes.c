#include "tools/planes.h"

#include "base/names.h"

#define BIT(term) ((uint64_t)1 << (term))

static const uint64_t SHOWN_AS_THEY_ARE =
    BIT(TERM_BASE_COLOR) | BIT(TERM_ROUGHNESS) | BIT(TERM_SKY_VISIBILITY) | BIT(TERM_DIFFUSE_SHARE) |
    BIT(TERM_SKIN_DIFFUSE) | BIT(TERM_SKIN_SPECULAR) | BIT(TERM_SKIN_BLURRED) | BIT(TERM_AFTER_EMISSION) |
    BIT(TERM_AFTER_STATIONARY_SKY) | BIT(TERM_AFTER_LIGHTS) | BIT(TERM_AFTER_MOVABLE_SKY) |
    BIT(TERM_AFTER_MODULATED_SHADOWS) | BIT(TERM_FINISHED);

static const uint64_t SHOWN_OTHERWISE =
    BIT(TERM_TRAITS) | BIT(TERM_INSTANCE) | BIT(TERM_POSITION) | BIT(TERM_NORMAL) | BIT(TERM_LIGHT_DIFFUSE) |
    BIT(TERM_SKY_DIFFUSE) | BIT(TERM_LIGHT_SPECULAR) | BIT(TERM_LIGHT_LOBES) | BIT(TERM_SKY_SPECULAR) |
    BIT(TERM_LIT_FRACTION) | BIT(TERM_MAP_WEIGHT);

static void add(Planes *planes, int name, const Traced *at, float weight, Float3 value)
{
    if (value.x == 0 && value.y == 0 && value.z == 0)
        return;
    unsigned x = (unsigned)at->x, y = (unsigned)at->y, index = y % TILE_SIZE * TILE_SIZE + x % TILE_SIZE;
    PlaneTile **tile =
        &planes->all[name][y / TILE_SIZE * (unsigned)planes->base.frame.opaque.columns + x / TILE_SIZE];
    if (!*tile && !(*tile = ARENA_NEW(planes->arena, PlaneTile, 1)))
        return; /* the frame has failed */
    (*tile)->channels[0][index] += weight * value.x;
    (*tile)->channels[1][index] += weight * value.y;
    (*tile)->channels[2][index] += weight * value.z;
}

/* Neighbouring numbers get colours far apart. */
static Float3 color_of(uint32_t number)
{
    uint32_t n = number + 1; /* times the steps of Roberts' R3 sequence, in 32 bits */
    return (Float3){0.2f + 0.8f * 0x1p-32f * (float)(n * 0xd1b54a33),
                    0.2f + 0.8f * 0x1p-32f * (float)(n * 0xabc98389),
                    0.2f + 0.8f * 0x1p-32f * (float)(n * 0x8cb92ba7)};
}

static void take_shadow_term(Planes *planes, const Traced *traced, float share)
{
    static const Float3 CASCADE_COLORS[MAX_CASCADES] = {
        {0.9f, 0.3f, 0.25f}, {0.3f, 0.75f, 0.35f}, {0.3f, 0.45f, 0.95f}, {0.95f, 0.85f, 0.3f},
        {0.8f, 0.4f, 0.85f}, {0.3f, 0.85f, 0.85f}, {0.95f, 0.6f, 0.2f},  {0.9f, 0.9f, 0.9f}};
    float value = traced->values[0];
    if (traced->term == TERM_LIT_FRACTION) {
        int mask =
            planes->mask_of_shadow[(const Shadow *)traced->subject - planes->base.frame.shadows.shadows];
        if (mask)
            add(planes, mask, traced, share,
                (Float3){value - NOT_LOOKED_UP.x, value - NOT_LOOKED_UP.y, value - NOT_LOOKED_UP.z});
        return;
    }
    for (int i = 0; planes->cascaded && i < planes->cascaded->map_count; i++)
        if (traced->subject == &planes->cascaded->maps[i])
            add(planes, PLANE_CASCADES, traced, share * value, CASCADE_COLORS[i]);
}

static void take_term(Trace *trace, const Traced *traced)
{
    static const float SHARES[16] = {0,     0.25f, 0.25f, 0.5f,  0.25f, 0.5f,  0.5f,  0.75f,
                                     0.25f, 0.5f,  0.5f,  0.75f, 0.5f,  0.75f, 0.75f, 1};
    Planes *planes = (Planes *)trace;
    const float *v = traced->values;
    float share = SHARES[traced->samples];
    Float3 value = traced->count == 1 ? (Float3){v[0], v[0], v[0]} : (Float3){v[0], v[1], v[2]};
    Term term = traced->term;
    if (term == TERM_TRAITS)
        add(planes, traced->layer ? PLANE_LAYERS : PLANE_POINTS, traced, traced->layer ? share : 1,
            (Float3){1, 1, 1});
    if (traced->layer || term == TERM_TRAITS)
        return;
    if (SHOWN_AS_THEY_ARE & BIT(term)) {
        add(planes, (int)term, traced, share, value);
    } else if (term == TERM_INSTANCE) {
        add(planes, PLANE_TRIANGLES, traced, share, color_of((uint32_t)ID_TRIANGLE(traced->id)));
        add(planes, PLANE_MATERIALS, traced, share, color_of(planes->material_numbers[(uint32_t)v[0]]));
    } else if (term == TERM_POSITION) {
        add(planes, PLANE_DEPTH, traced, (float)(traced->samples & 1), (Float3){-v[2], -v[2], -v[2]});
    } else if (term == TERM_NORMAL) {
        Vec3 normal = affine_vector(&planes->base.frame.camera.to_world, to_vec3(value));
        add(planes, TERM_NORMAL, traced, share / 2, to_float3(vec3_add(normal, (Vec3){1, 1, 1})));
    } else if (term == TERM_LIT_FRACTION || term == TERM_MAP_WEIGHT) {
        take_shadow_term(planes, traced, share);
    } else {
        add(planes, term == TERM_LIGHT_DIFFUSE || term == TERM_SKY_DIFFUSE ? PLANE_DIFFUSE : PLANE_SPECULAR,
            traced, share, value);
    }
}

static bool number_materials(Planes *planes)
{
    const Pose *pose = &planes->base.pose;
    NameTable seen = {.arena = planes->arena};
    planes->material_numbers = ARENA_RAW(planes->arena, uint32_t, pose->instance_count);
    for (uint32_t i = 0, count = 0; planes->material_numbers && i < pose->instance_count; i++) {
        const char *name = pose->instances[i].material->name ? pose->instances[i].material->name : "";
        const uint32_t *first = name_table_find(&seen, NULL, name);
        planes->material_numbers[i] = first ? *first : count++;
        if (!first && !name_table_put(&seen, NULL, name, &planes->material_numbers[i]))
            return false;
    }
    return planes->material_numbers != NULL;
}

static bool begin(Trace *trace, const Frame *frame)
{
    Planes *planes = (Planes *)trace;
    keep_frame(trace, frame);
    trace->area = frame->region;
    planes->mask_of_shadow = ARENA_NEW(planes->arena, int, frame->shadows.shadow_count);
    for (uint32_t i = 0; planes->mask_of_shadow && i < frame->shadows.shadow_count; i++) {
        const Shadow *shadow = &frame->shadows.shadows[i];
        if (shadow->map_count && planes->mask_count < MOST_MASKS)
            planes->mask_of_shadow[i] = PLANE_MASKS + planes->mask_count++;
        if (!planes->cascaded && shadow->layout == LAYOUT_CASCADES && shadow->map_count > 1)
            planes->cascaded = shadow;
    }
    for (size_t i = 0; i < COUNT_OF(planes->all); i++)
        planes->all[i] = ARENA_NEW(planes->arena, PlaneTile *, plane_size(planes));
    const Sky *sky = &frame->pose->sky;
    trace->terms = SHOWN_AS_THEY_ARE | SHOWN_OTHERWISE;
    if (!sky->present || sky->mobility == MOBILITY_MOVABLE)
        trace->terms &= ~BIT(TERM_AFTER_STATIONARY_SKY);
    if (!sky->present || sky->mobility != MOBILITY_MOVABLE)
        trace->terms &= ~BIT(TERM_AFTER_MOVABLE_SKY);
    if (!sky->ambient_occlusion)
        trace->terms &= ~BIT(TERM_SKY_VISIBILITY);
    if (!frame->pose->light_count)
        trace->terms &= ~BIT(TERM_AFTER_LIGHTS);
    if (!frame->shadows.has_modulated)
        trace->terms &= ~BIT(TERM_AFTER_MODULATED_SHADOWS);
    return context_alive(frame->context) && number_materials(planes);
}

bool trace_planes(Arena *arena, ombra_scene *scene, double time, Planes *planes)
{
    *planes = (Planes){.base.trace = {.begin = begin, .take = take_term}, .arena = arena};
    FrameTrace *base = &planes->base;
    return scene_render(scene, &(ombra_frame_desc){.time = time}, &base->trace, &base->image,
                        &base->report) &&
           context_alive(scene->context);
}

bool plane_is_empty(const Planes *planes, int name)
{
    for (size_t tile = 0; tile < plane_size(planes); tile++)
        if (planes->all[name][tile])
            return false;
    return true;
}
