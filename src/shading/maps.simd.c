#include "shading/maps.h"

/* One coordinate after the material's scale and offset and the map's own transform, as an attribute. */
LANE_FUNCTION void transform_coordinate(Attribute *out, int n, const Attribute *uv, const Material *material,
                                        const Map *map)
{
    const float *row = map->transform[n];
    float per_u = row[0] * material->uv_scale[0], per_v = row[1] * material->uv_scale[1];
    float offset = row[0] * material->uv_offset[0] + row[1] * material->uv_offset[1] + row[2];
    out->at[n] = v_fma(uv->at[0], per_u, v_fma(uv->at[1], per_v, offset));
    out->first[n] = v_fma(uv->first[0], per_u, uv->first[1] * per_v);
    out->second[n] = v_fma(uv->second[0], per_u, uv->second[1] * per_v);
}

LANE_FUNCTION Attribute coordinates_of(const MapReader *reader, const Map *map)
{
    const float *uvs = reader->instance->mesh->uvs[map->uv_set];
    Attribute uv = uvs ? attribute_of(uvs, 2, &reader->hit->corners) : (Attribute){0}, transformed;
    transform_coordinate(&transformed, 0, &uv, reader->instance->material, map);
    transform_coordinate(&transformed, 1, &uv, reader->instance->material, map);
    return transformed;
}

static bool same_footprint(const Map *a, const Map *b)
{
    uint32_t transforms[2][6];
    memcpy(transforms[0], a->transform, sizeof a->transform);
    memcpy(transforms[1], b->transform, sizeof b->transform);
    return a->uv_set == b->uv_set && memcmp(transforms[0], transforms[1], sizeof transforms[0]) == 0 &&
           same_shape(a->texture, b->texture);
}

Texel read_map(MapReader *reader, MapKind kind)
{
    const Map *map = &reader->instance->material->maps[kind];
    if (!reader->last || !same_footprint(reader->last, map)) {
        const Hit *hit = reader->hit;
        Attribute a = coordinates_of(reader, map);
        Uv uv = {interpolate(hit, &a, 0),
                 interpolate(hit, &a, 1),
                 v_fma(a.first[0], hit->b1_dx, a.second[0] * hit->b2_dx),
                 v_fma(a.first[1], hit->b1_dx, a.second[1] * hit->b2_dx),
                 v_fma(a.first[0], hit->b1_dy, a.second[0] * hit->b2_dy),
                 v_fma(a.first[1], hit->b1_dy, a.second[1] * hit->b2_dy)};
        find_footprint(&reader->footprint, map->texture, &uv);
        reader->last = map;
    }
    return sample_texture(map->texture, &reader->footprint);
}

vfloat3 mapped_normal(MapReader *reader, MapKind kind, const Placement *placement, const vfloat3 *normal)
{
    const Hit *hit = reader->hit;
    const Map *map = &reader->instance->material->maps[kind];
    const float *tangents = reader->instance->mesh->tangents;
    vfloat3 tangent;
    vfloat handedness; /* only its sign counts */
    if (tangents) {
        Attribute a = attribute_of(tangents, 4, &hit->corners);
        tangent = v3_transform_vector(&placement->to_eye, interpolate3(hit, &a));
        handedness = a.at[3] * placement->handedness;
    } else { /* the way that u grows across this triangle, made square to the normal */
        Attribute uv = coordinates_of(reader, map);
        vfloat area = v_fma(uv.first[0], uv.second[1], -(uv.second[0] * uv.first[1]));
        tangent = v3_step(v3_scale(hit->side1, v_flip_sign(uv.second[1], area)), hit->side2,
                          v_flip_sign(-uv.first[1], area));
        tangent = v3_step(tangent, *normal, -v3_dot(tangent, *normal));
        handedness = area * -placement->handedness;
    }
    tangent = v3_normalize(tangent);
    vfloat3 texel = read_map(reader, kind).rgb;
    vfloat along = v_fma(texel.x, 2 * map->strength, -map->strength);
    vfloat across = v_flip_sign(v_fma(texel.y, 2 * map->strength, -map->strength), handedness);
    vfloat3 bent = v3_step(v3_scale(tangent, along), v3_cross(*normal, tangent), across);
    return v3_normalize(v3_step(bent, *normal, v_fma(texel.z, 2.0f, -1.0f)));
}
