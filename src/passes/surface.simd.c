/* From triangle numbers to surfaces: positions, normals and materials. */
#include "passes/passes.h"
#include "shading/brdf.h"
#include "shading/maps.h"

/* The lanes of one vector that lie on one instance. Most vectors have one such part. */
typedef struct Part {
    Hit hit;
    vmask lanes;
    int vector;
    uint32_t instance;
    bool first; /* of its vector */
} Part;

static uint32_t instance_of(const Frame *frame, uint32_t triangle)
{
    const uint32_t *at = frame->first_triangles;
    for (uint32_t count = frame->pose->instance_count; count > 1; count -= count / 2)
        at = at[count / 2] <= triangle ? at + count / 2 : at;
    return (uint32_t)(at - frame->first_triangles);
}

LANE_FUNCTION vfloat3 turn_over(vfloat3 v, vfloat sign)
{
    return (vfloat3){v_flip_sign(v.x, sign), v_flip_sign(v.y, sign), v_flip_sign(v.z, sign)};
}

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

LANE_FUNCTION void find_normals(MapReader *reader, const Placement *placement, vint id, Surface *s)
{
    const Hit *hit = reader->hit;
    const Mesh *mesh = reader->instance->mesh;
    vfloat back = (vfloat)((vuint)id << 31);
    s->face_normal = v3_normalize(hit->face_normal);
    vfloat3 front;
    if (mesh->normals) {
        Attribute normals = attribute_of(mesh->normals, 3, &hit->corners);
        front = v3_normalize(v3_transform_vector(&placement->normal_to_eye, interpolate3(hit, &normals)));
    } else {
        front = turn_over(s->face_normal, back);
    }
    s->normal = turn_over(
        has_map(reader, MAP_NORMAL) ? mapped_normal(reader, MAP_NORMAL, placement, &front) : front, back);
}

LANE_FUNCTION void find_reflectance(MapReader *reader, Surface *s)
{
    const Material *material = reader->instance->material;
    vfloat metallic = v_splat(material->metallic), roughness = v_splat(material->roughness);
    if (has_map(reader, MAP_METALLIC_ROUGHNESS)) {
        vfloat3 texel = read_map(reader, MAP_METALLIC_ROUGHNESS).rgb;
        metallic *= texel.z;
        roughness *= texel.y;
    }
    if (has_map(reader, MAP_GLOSSINESS))
        roughness = v_mix(1.0f, roughness, read_map(reader, MAP_GLOSSINESS).alpha);
    s->roughness = v_max(roughness, MIN_ROUGHNESS);

    /* Skin is lit as if it were white, and gets its colour after scattering. */
    vfloat3 color = material->subsurface.enabled ? v3_grey(v_splat(1.0f)) : s->base_color;
    float head_on = (material->ior - 1) / (material->ior + 1);
    vfloat weight =
        mapped_factor(reader, MAP_SPECULAR, material->maps[MAP_SPECULAR].channel, material->specular);
    vfloat3 f0 =
        v3_scale(mapped_color(reader, MAP_SPECULAR_COLOR, material->specular_color), head_on * head_on);
    f0 = v3_scale(v3_min(f0, v3_grey(v_splat(1.0f))), weight);
    s->dielectric_f0 = v3_largest(f0);
    s->dielectric_f90 = weight;
    s->f0 = v3_mix(f0, color, metallic);
    s->f90 = v_mix(weight, 1.0f, metallic);
    s->diffuse_color = v3_scale(color, 1.0f - metallic);
}

static int traits_of(const Frame *frame, const Instance *instance)
{
    const Material *material = instance->material;
    bool movable = frame->pose->objects[instance->object].mobility == MOBILITY_MOVABLE;
    return TRAIT_SURFACE | (material->unlit ? 0 : TRAIT_LIT) | (movable ? TRAIT_MOVABLE : 0) |
           (material->subsurface.enabled && !material->unlit ? TRAIT_SKIN : 0) |
           (material->shadow_catcher ? TRAIT_SHADOW_CATCHER : 0);
}

LANE_FUNCTION void describe_surface(const Frame *frame, const Batch *batch, const Part *part, Surface *s)
{
    const Instance *instance = &frame->pose->instances[part->instance];
    const Material *material = instance->material;
    MapReader reader;
    begin_reading(&reader, instance, &part->hit);
    s->position = part->hit.position;
    s->view = v3_normalize(
        v3_scale(ray_through(frame->lens, batch->x[part->vector], batch->y[part->vector]).direction, -1.0f));
    s->instance = vi_splat((int32_t)part->instance);
    s->traits = vi_select(part->lanes, traits_of(frame, instance), 0);

    Texel base = base_color_and_opacity(&reader);
    s->base_color =
        material->edges ? v3_scale(base.rgb, v_mix(0.05f, 1.0f, off_the_edges(&part->hit))) : base.rgb;
    s->opacity = material->alpha_mode == ALPHA_BLEND ? v_saturate(base.alpha) : v_splat(1.0f);
    find_normals(&reader, &frame->placements[part->instance], batch->id[part->vector], s);
    find_reflectance(&reader, s);
    s->occlusion =
        v_mix(1.0f, mapped_factor(&reader, MAP_OCCLUSION, 0, 1), material->maps[MAP_OCCLUSION].strength);
    s->emissive = mapped_color(&reader, MAP_EMISSIVE, material->emissive);
}

/* A Surface is nothing but vectors. */
static void merge_surfaces(Surface *into, const Surface *from, vmask lanes)
{
    UNROLLED
    for (size_t at = 0; at < sizeof(Surface); at += sizeof(vint)) {
        vint a, b;
        memcpy(&a, (const char *)from + at, sizeof a);
        memcpy(&b, (char *)into + at, sizeof b);
        b = vi_select(lanes, a, b);
        memcpy((char *)into + at, &b, sizeof b);
    }
}

/* Each step runs over all the parts before the next begins, so that one part's loads wait behind another's
 * sums. */
static void shade_parts(const Frame *frame, Batch *batch, Part *parts, int count)
{
    for (Part *part = parts; part < parts + count; part++)
        meet_triangle(&part->hit, frame->pose->instances[part->instance].mesh,
                      &frame->placements[part->instance], frame->lens,
                      ray_through(frame->lens, batch->x[part->vector], batch->y[part->vector]));
    for (const Part *part = parts; part < parts + count; part++) {
        Surface other, *surface = &batch->surfaces[part->vector];
        describe_surface(frame, batch, part, part->first ? surface : &other);
        if (!part->first)
            merge_surfaces(surface, &other, part->lanes);
    }
}

static void start_scene_color(const Frame *frame, Batch *batch)
{
    vfloat3 low = v3_grey(v_splat(INFINITY)), high = v3_grey(v_splat(-INFINITY));
    for (int v = 0; v < batch->vector_count; v++) {
        const Surface *s = &batch->surfaces[v];
        vmask surface = has_trait(s, TRAIT_SURFACE);
        batch->scene[v] = (SceneColor){0};
        if (!v_any(surface))
            continue;
        batch->scene[v].color =
            v3_select(has_trait(s, TRAIT_LIT), v3_scale(s->emissive, frame->pre_exposure), s->base_color);
        low = v3_select(surface, v3_min(s->position, low), low);
        high = v3_select(surface, v3_max(s->position, high), high);
    }
    batch->low = (Float3){v_lowest(low.x), v_lowest(low.y), v_lowest(low.z)};
    batch->high = (Float3){v_highest(high.x), v_highest(high.y), v_highest(high.z)};
}

void find_surfaces(const Frame *frame, Batch *batch)
{
    enum { PARTS_AT_ONCE = 8 };
    Part parts[PARTS_AT_ONCE];
    int count = 0;
    uint32_t index = 0;
    batch->has_surfaces = false;
    for (int v = 0; v < batch->vector_count; v++) {
        vint triangle = ID_TRIANGLE(batch->id[v]);
        vmask left = vi_greater(triangle, -1);
        batch->surfaces[v].traits = vi_splat(0);
        for (bool first = true; v_any(left); first = false) {
            int32_t leader = ID_TRIANGLE(batch->id[v][v_first(left)]);
            if ((uint32_t)leader < frame->first_triangles[index] ||
                (uint32_t)leader >= frame->first_triangles[index + 1])
                index = instance_of(frame, (uint32_t)leader);
            int32_t start = (int32_t)frame->first_triangles[index],
                    end = (int32_t)frame->first_triangles[index + 1];
            Part *part = &parts[count++];
            part->lanes = vi_greater(triangle, start - 1) & vi_less(triangle, end);
            part->vector = v;
            part->instance = index;
            part->first = first;
            /* The other lanes follow the leader, so that whatever they read exists. */
            part->hit.corners = corners_of(frame->pose->instances[index].mesh,
                                           vi_select(part->lanes, triangle, leader) - start);
            left &= v_not(part->lanes);
            batch->has_surfaces = true;
            if (count == PARTS_AT_ONCE) {
                shade_parts(frame, batch, parts, count);
                count = 0;
            }
        }
    }
    shade_parts(frame, batch, parts, count);
    start_scene_color(frame, batch);
}
