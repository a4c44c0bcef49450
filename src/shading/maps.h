/* Reading a material's maps at the points of a hit. */
#pragma once

#include "shading/hit.h"
#include "shading/sampler.h"

/* Remembers the last footprint, which the next map usually shares. Begin with `last` NULL. */
typedef struct MapReader {
    const Instance *instance;
    const Hit *hit;
    const Map *last;
    Footprint footprint;
} MapReader;

LANE_FUNCTION void begin_reading(MapReader *reader, const Instance *instance, const Hit *hit)
{
    reader->instance = instance;
    reader->hit = hit;
    reader->last = NULL;
}

LANE_FUNCTION bool has_map(const MapReader *reader, MapKind kind)
{
    return reader->instance->material->maps[kind].texture != NULL;
}

#define read_map VARIANT(read_map)
Texel read_map(MapReader *reader, MapKind kind);

/* A factor times a channel of its map, if it has one. */
LANE_FUNCTION vfloat mapped_factor(MapReader *reader, MapKind kind, int channel, float factor)
{
    if (!has_map(reader, kind))
        return v_splat(factor);
    Texel t = read_map(reader, kind);
    return factor * (channel == 0 ? t.rgb.x : channel == 1 ? t.rgb.y : channel == 2 ? t.rgb.z : t.alpha);
}

LANE_FUNCTION vfloat3 mapped_color(MapReader *reader, MapKind kind, Float3 factor)
{
    return has_map(reader, kind) ? v3_mul(v3_splat(factor), read_map(reader, kind).rgb) : v3_splat(factor);
}

/* Factors, maps and vertex colours together. */
LANE_FUNCTION Texel base_color_and_opacity(MapReader *reader)
{
    const Material *material = reader->instance->material;
    const Mesh *mesh = reader->instance->mesh;
    Texel base = {v3_splat(material->base_color),
                  mapped_factor(reader, MAP_OPACITY, material->maps[MAP_OPACITY].channel, material->opacity)};
    if (has_map(reader, MAP_BASE_COLOR)) {
        Texel texel = read_map(reader, MAP_BASE_COLOR);
        base = (Texel){v3_mul(base.rgb, texel.rgb), base.alpha * texel.alpha};
    }
    if (mesh->colors) {
        Attribute color = attribute_of(mesh->colors, 4, &reader->hit->corners);
        base = (Texel){v3_mul(base.rgb, interpolate3(reader->hit, &color)),
                       base.alpha * interpolate(reader->hit, &color, 3)};
    }
    return base;
}

/* The unit normal of the triangle's front, bent by a normal map. */
#define mapped_normal VARIANT(mapped_normal)
vfloat3 mapped_normal(MapReader *reader, MapKind kind, const Placement *placement, const vfloat3 *normal);
