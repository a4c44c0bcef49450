/* Trilinear texture filtering, in linear light and in 16-bit integers. */
#pragma once

#include "scene/texture.h"
#include "simd/float3.h"

/* Texture coordinates, and their change from one pixel to the next. */
typedef struct Uv {
    vfloat u, v, u_dx, v_dx, u_dy, v_dy;
} Uv;

typedef struct Texel {
    vfloat3 rgb;
    vfloat alpha;
} Texel;

/* The 2x2 texels that a lookup reads in each of two levels. Textures of one shape share it. */
typedef struct Footprint {
    vint top_left[2];                            /* as texel_index() counts */
    vshort rightwards[2], downwards[2], coarser; /* weights */
} Footprint;

static inline bool same_shape(const Texture *a, const Texture *b)
{
    return a->width == b->width && a->height == b->height && a->level_count == b->level_count &&
           a->wrap_u == b->wrap_u && a->wrap_v == b->wrap_v && a->magnify_nearest == b->magnify_nearest &&
           a->minify_nearest == b->minify_nearest;
}

/* Into [0, 1], whatever comes in. */
LANE_FUNCTION vfloat wrap_coordinate(vfloat x, Wrap wrap)
{
    if (wrap == WRAP_REPEAT)
        return v_max(x - v_floor(x), 0.0f);
    if (wrap == WRAP_MIRROR)
        x = 1.0f - v_abs(v_fma(v_floor(x * 0.5f), -2.0f, x) - 1.0f);
    return v_saturate(x);
}

/* The low 15 bits, in both halves of the lane. */
LANE_FUNCTION vshort weight_of(vint fixed)
{
    vint fraction = fixed & 32767;
    return (vshort)(fraction | fraction << 16);
}

/* log2 of the texels that a pixel spans, in 32768ths. A float's bits are its logarithm to within 0.09, and so
 * the level is right to 0.04. */
LANE_FUNCTION vint level_of_detail(const Texture *texture, const Uv *uv)
{
    float width2 = (float)texture->width * (float)texture->width,
          height2 = (float)texture->height * (float)texture->height;
    vfloat across2 = v_fma(uv->u_dx * uv->u_dx, width2, uv->v_dx * uv->v_dx * height2);
    vfloat down2 = v_fma(uv->u_dy * uv->u_dy, width2, uv->v_dy * uv->v_dy * height2);
    return ((vint)v_max(v_max(across2, down2), 1.0f) - 0x3f800000) >> 9;
}

typedef struct Lookup {
    vfloat u, v; /* within [0, 1] */
    vint detail;
} Lookup;

LANE_FUNCTION Lookup lookup_of(const Texture *texture, const Uv *uv)
{
    return (Lookup){wrap_coordinate(uv->u, texture->wrap_u), wrap_coordinate(uv->v, texture->wrap_v),
                    level_of_detail(texture, uv)};
}

/* Where a coordinate falls among a level's texels, border included, in 32768ths of one. */
LANE_FUNCTION vint texel_position(vfloat coordinate, int size, vint level, bool any_nearest, vmask nearest)
{
    vint texels = vi_max(vi_splat(size) >> level, 1), extent = texels << 15;
    vint position = v_to_int(v_fma(coordinate * 32768.0f, v_to_float(texels), 16384.0f));
    return any_nearest ? vi_select(nearest, vi_min((position + 16384) & ~32767, extent), position) : position;
}

/* `any_nearest` is a constant: whether either of the texture's filters is. */
LANE_FUNCTION Footprint footprint_of(const Texture *texture, bool any_nearest, Lookup at)
{
    vint detail = at.detail;
    vmask nearest = vi_equal(
        vi_select(vi_greater(detail, 0), (int)texture->minify_nearest, (int)texture->magnify_nearest), 1);
    detail = vi_min(detail, (texture->level_count - 1) << 15);
    Footprint f;
    f.coarser = weight_of(detail);
    UNROLLED
    for (int i = 0; i < 2; i++) {
        vint level = (detail + i * 32767) >> 15;
        vint x = texel_position(at.u, texture->width, level, any_nearest, nearest);
        vint y = texel_position(at.v, texture->height, level, any_nearest, nearest);
        vint column = x >> 15, strip = (column * ((1 << 18) / STRIP_STEP + 1)) >> 18;
        f.top_left[i] = vi_lookup16(texture->level_start, level) + (y >> 15) * STRIP_WIDTH + column +
                        strip * (vi_lookup16(texture->strip_size, level) - STRIP_STEP);
        f.rightwards[i] = weight_of(x);
        f.downwards[i] = weight_of(y);
    }
    return f;
}

/* Two channels in each lane. */
typedef struct PackedTexel {
    vshort red_blue, green_alpha;
} PackedTexel;

LANE_FUNCTION PackedTexel mix_texels(PackedTexel a, PackedTexel b, vshort t)
{
    return (PackedTexel){vs_mix(a.red_blue, b.red_blue, t), vs_mix(a.green_alpha, b.green_alpha, t)};
}

LANE_FUNCTION PackedTexel widen_texel(vint bytes)
{
    return (PackedTexel){(vshort)((bytes & 0x00ff00ff) << 7), (vshort)((bytes >> 1) & 0x7f807f80)};
}

/* Neighbours in a row are neighbours in memory: one load fetches both. */
LANE_FUNCTION PackedTexel filter_level(const uint8_t *texels, bool wide, const Footprint *f, int i)
{
    const size_t size = wide ? 8 : 4;
    vint words[2][4];
    vi_gather_rows(texels, size, &f->top_left[i], STRIP_WIDTH * size, 2, wide ? 4 : 2, words);
    PackedTexel rows[2];
    UNROLLED
    for (int j = 0; j < 2; j++) {
        PackedTexel left =
            wide ? (PackedTexel){(vshort)words[j][0], (vshort)words[j][1]} : widen_texel(words[j][0]);
        PackedTexel right =
            wide ? (PackedTexel){(vshort)words[j][2], (vshort)words[j][3]} : widen_texel(words[j][1]);
        rows[j] = mix_texels(left, right, f->rightwards[i]);
    }
    return mix_texels(rows[0], rows[1], f->downwards[i]);
}

LANE_FUNCTION PackedTexel filter_texels(const uint8_t *texels, bool wide, const Footprint *f)
{
    PackedTexel finer = filter_level(texels, wide, f, 0);
    bool magnified = v_all(vi_equal((vint)f->coarser, 0));
    return magnified ? finer : mix_texels(finer, filter_level(texels, wide, f, 1), f->coarser);
}

LANE_FUNCTION Texel unpack_texel(PackedTexel packed, vfloat3 per_unit)
{
    vint red_blue = (vint)packed.red_blue, green_alpha = (vint)packed.green_alpha;
    vfloat3 rgb = {v_to_float(red_blue & 0xffff), v_to_float(green_alpha & 0xffff),
                   v_to_float(red_blue >> 16)};
    return (Texel){v3_mul(rgb, per_unit), v_to_float(green_alpha >> 16) * (1.0f / TEXEL_ONE)};
}
