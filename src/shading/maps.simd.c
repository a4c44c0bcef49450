#include "shading/maps.h"

/* The material's scale and offset, and then the map's own transform. */
typedef struct UvTransform {
    float per_u[2], per_v[2], offset[2];
    bool identity;
} UvTransform;

static UvTransform uv_transform_of(const Material *material, const Map *map)
{
    UvTransform t;
    for (int n = 0; n < 2; n++) {
        const float *row = map->transform[n];
        t.per_u[n] = row[0] * material->uv_scale[0];
        t.per_v[n] = row[1] * material->uv_scale[1];
        t.offset[n] = row[0] * material->uv_offset[0] + row[1] * material->uv_offset[1] + row[2];
    }
    t.identity = t.per_u[0] == 1 && t.per_v[0] == 0 && t.offset[0] == 0 && t.per_u[1] == 0 &&
                 t.per_v[1] == 1 && t.offset[1] == 0;
    return t;
}

LANE_FUNCTION Attribute coordinates_of(const float *uvs, const UvTransform *t, const Hit *hit)
{
    Attribute uv, out;
    if (uvs)
        uv = attribute_of(uvs, 2, &hit->corners);
    else
        uv.at[0] = uv.at[1] = uv.first[0] = uv.first[1] = uv.second[0] = uv.second[1] = v_splat(0.0f);
    UNROLLED
    for (int n = 0; n < 2; n++) {
        out.at[n] =
            t->identity ? uv.at[n] : v_fma(uv.at[0], t->per_u[n], v_fma(uv.at[1], t->per_v[n], t->offset[n]));
        out.first[n] = t->identity ? uv.first[n] : v_fma(uv.first[0], t->per_u[n], uv.first[1] * t->per_v[n]);
        out.second[n] =
            t->identity ? uv.second[n] : v_fma(uv.second[0], t->per_u[n], uv.second[1] * t->per_v[n]);
    }
    return out;
}

static bool same_footprint(const Map *a, const Map *b)
{
    if (a == b)
        return true;
    uint32_t transforms[2][6];
    memcpy(transforms[0], a->transform, sizeof a->transform);
    memcpy(transforms[1], b->transform, sizeof b->transform);
    return a->uv_set == b->uv_set && memcmp(transforms[0], transforms[1], sizeof transforms[0]) == 0 &&
           same_shape(a->texture, b->texture);
}

static void find_lookups(const Hits *hits, const Map *map, Lookup *restrict at)
{
    const float *uvs = hits->instance->mesh->uvs[map->uv_set];
    UvTransform transform = uv_transform_of(hits->instance->material, map);
    Attribute a = {0};
    int count = hits->count;
    for (int i = 0; i < count; i++) {
        const Hit *hit = &hits->hit[i];
        if (!hit->corners.again)
            a = coordinates_of(uvs, &transform, hit);
        Uv uv = {interpolate(hit, &a, 0),
                 interpolate(hit, &a, 1),
                 v_fma(a.first[0], hit->b1_dx, a.second[0] * hit->b2_dx),
                 v_fma(a.first[1], hit->b1_dx, a.second[1] * hit->b2_dx),
                 v_fma(a.first[0], hit->b1_dy, a.second[0] * hit->b2_dy),
                 v_fma(a.first[1], hit->b1_dy, a.second[1] * hit->b2_dy)};
        at[i] = lookup_of(map->texture, &uv);
    }
}

static void place_lookups(const Texture *restrict texture, const Lookup *at, int count,
                          Footprint *restrict footprints)
{
    bool any_nearest = texture->magnify_nearest || texture->minify_nearest;
    for (int i = 0; i < count && any_nearest; i++)
        footprints[i] = footprint_of(texture, true, at[i]);
    for (int i = 0; i < count && !any_nearest; i++)
        footprints[i] = footprint_of(texture, false, at[i]);
}

static void find_footprints(Hits *hits, const Map *map)
{
    Lookup at[BATCH_VECTORS];
    find_lookups(hits, map, at);
    place_lookups(map->texture, at, hits->count, hits->footprints);
    hits->last_read = map;
}

LANE_FUNCTION void filter_footprints(const Hits *hits, const uint8_t *texels, bool wide, Float3 factor,
                                     Texel *out)
{
    vfloat3 per_unit = v3_scale(v3_splat(factor), 1.0f / TEXEL_ONE);
    for (int i = 0, count = hits->count; i < count; i++)
        out[i] = unpack_texel(filter_texels(texels, wide, &hits->footprints[i]), per_unit);
}

void prefetch_maps(Hits *hits)
{
    for (int kind = MAP_NORMAL; kind >= MAP_BASE_COLOR; kind--) {
        const Map *map = &hits->instance->material->maps[kind];
        if (map->texture && !hits->last_read)
            find_footprints(hits, map);
        if (!map->texture || !same_footprint(hits->last_read, map))
            continue;
        const uint8_t *texels = map->texture->texels;
        size_t size = map->texture->wide ? 8 : 4;
        for (int i = 0; i < hits->count; i++) {
            vi_prefetch(texels, size, &hits->footprints[i].top_left[0], 1);
            vi_prefetch(texels + STRIP_WIDTH * size, size, &hits->footprints[i].top_left[1], 3);
        }
    }
}

void sample_map(Hits *hits, MapKind kind, Float3 factor, Texel texels[BATCH_VECTORS])
{
    const Map *map = &hits->instance->material->maps[kind];
    if (!hits->last_read || !same_footprint(hits->last_read, map))
        find_footprints(hits, map);
    if (map->texture->wide) /* a constant, so that each case gets its own code */
        filter_footprints(hits, map->texture->texels, true, factor, texels);
    else
        filter_footprints(hits, map->texture->texels, false, factor, texels);
}

void read_base_color(Hits *hits, Texel base[BATCH_VECTORS])
{
    const Material *material = hits->instance->material;
    const float *vertex_colors = hits->instance->mesh->colors;
    bool has_colors = has_map(hits, MAP_BASE_COLOR);
    if (has_colors)
        sample_map(hits, MAP_BASE_COLOR, material->base_color, base);
    for (int i = 0; i < hits->count && !has_colors; i++)
        base[i] = (Texel){v3_splat(material->base_color), v_splat(1.0f)};
    Texel room[BATCH_VECTORS];
    Texels opacities = read_map(hits, MAP_OPACITY, room);
    for (int i = 0; i < hits->count && (opacities.step || material->opacity != 1); i++)
        base[i].alpha *=
            material->opacity * channel_of(texel_at(opacities, i), material->maps[MAP_OPACITY].channel);
    for (int i = 0; i < hits->count && vertex_colors; i++) {
        const Hit *hit = &hits->hit[i];
        Attribute color = attribute_of(vertex_colors, 4, &hit->corners);
        base[i] = (Texel){v3_mul(base[i].rgb, interpolate3(hit, &color)),
                          base[i].alpha * interpolate(hit, &color, 3)};
    }
}

typedef struct Tangent {
    vfloat3 direction;
    vfloat handedness; /* only its sign counts */
} Tangent;

/* For a mesh without tangents: the way that u grows across each triangle, made square to the normal. */
static void derive_tangents(const Hits *hits, int count, const Map *map, const vfloat3 *normals,
                            Tangent *tangents)
{
    const Mesh *mesh = hits->instance->mesh;
    UvTransform transform = uv_transform_of(hits->instance->material, map);
    for (int i = 0; i < count; i++) {
        Attribute uv = coordinates_of(mesh->uvs[map->uv_set], &transform, &hits->hit[i]);
        Attribute p = attribute_of(mesh->positions, 3, &hits->hit[i].corners);
        vfloat area = v_fma(uv.first[0], uv.second[1], -(uv.second[0] * uv.first[1]));
        vfloat3 along =
            v3_step(v3_scale(as_float3(p.first), uv.second[1]), as_float3(p.second), -uv.first[1]);
        along = v3_transform_vector(&hits->placement->to_eye, v3_flip_sign(along, area));
        vfloat3 normal = v3_normalize(normals[i]);
        tangents[i] =
            (Tangent){v3_step(along, normal, -v3_dot(along, normal)), area * -hits->placement->handedness};
    }
}

/* The axes that a normal map's red, green and blue lie along. Times these weights they have one length, which
 * need not be 1, and so nothing is divided. */
typedef struct Basis {
    vfloat3 tangent, bitangent, normal;
    vfloat of_tangent, of_normal;
} Basis;

LANE_FUNCTION Basis basis_of(vfloat3 normal, Tangent tangent)
{
    vfloat3 t = tangent.direction;
    return (Basis){t, v3_flip_sign(v3_cross(normal, t), tangent.handedness), normal, v3_length(normal),
                   v_sqrt(v_max(v3_dot(t, t), 1e-34f))};
}

void bend_normals(Hits *hits, MapKind kind, bool even, vfloat3 normals[BATCH_VECTORS])
{
    const Map *map = &hits->instance->material->maps[kind];
    const float *given = hits->instance->mesh->tangents;
    bool one_basis = even && (!given || is_even(given, 4, &hits->hit[0].corners));
    int count = hits->count;
    Tangent derived[BATCH_VECTORS];
    if (!given)
        derive_tangents(hits, even ? 1 : count, map, normals, derived);
    for (int i = 1; i < count && even && !one_basis; i++)
        normals[i] = normals[0];
    Texel texels[BATCH_VECTORS];
    float strength = map->strength, handedness = hits->placement->handedness;
    sample_map(hits, kind, (Float3){2 * strength, 2 * strength, 2}, texels);
    Matrix to_eye = hits->placement->to_eye;
    for (int i = 0; i < count;) {
        Tangent tangent;
        if (given) {
            Attribute a = attribute_of(given, 4, &hits->hit[i].corners);
            tangent = (Tangent){v3_transform_vector(&to_eye, interpolate3(&hits->hit[i], &a)),
                                a.at[3] * handedness};
        } else {
            tangent = derived[i];
        }
        Basis b = basis_of(normals[i], tangent);
        do {
            vfloat3 t = v3_sub(texels[i].rgb, v3_splat((Float3){strength, strength, 1}));
            normals[i] = v3_step(v3_step(v3_scale(b.bitangent, t.y), b.tangent, t.x * b.of_tangent), b.normal,
                                 t.z * b.of_normal);
        } while (++i < count && one_basis);
    }
}
