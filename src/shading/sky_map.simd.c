#include "shading/sky_map.h"

#include "base/jobs.h"
#include "shading/brdf.h"
#include "shading/packed_color.h"
#include "shading/panorama.h"

enum { TEXEL_BYTES = 8, ROWS_PER_JOB = 16, IRRADIANCE_STAGE = 2 };

typedef struct Packing {
    const Panorama *from;
    int32_t *texels;
} Packing;

static void pack_row(const float *rgb, ptrdiff_t width, int32_t *out)
{
    for (ptrdiff_t first = 0; first < width; first += LANES) {
        ptrdiff_t count = width - first < LANES ? width - first : LANES;
        float planes[3][LANES] = {0};
        for (ptrdiff_t i = 0; i < count; i++)
            for (int channel = 0; channel < 3; channel++)
                planes[channel][i] = rgb[3 * (first + i) + channel];
        vint words[2];
        pack_color(v3_load(planes, 0), words);
        for (ptrdiff_t i = 0; i < count; i++) {
            out[2 * (1 + first + i)] = words[0][i];
            out[2 * (1 + first + i) + 1] = words[1][i];
        }
    }
    memcpy(out, out + 2 * width, TEXEL_BYTES);
    memcpy(out + 2 * (width + 1), out + 2, TEXEL_BYTES);
}

static void pack_rows(void *data, size_t job, int worker)
{
    (void)worker;
    const Packing *packing = data;
    const Panorama *from = packing->from;
    for (int y = (int)job * ROWS_PER_JOB; y < int_min(((int)job + 1) * ROWS_PER_JOB, from->height + 2); y++)
        pack_row(panorama_row(from, int_clamp(y - 1, 0, from->height - 1)), from->width,
                 packing->texels + (ptrdiff_t)2 * y * (from->width + 2));
}

static bool pack_levels(Arena *arena, const Panorama *levels, SkyMap *map)
{
    for (int n = 0; n < SKY_LEVELS; n++) {
        map->widths[n] = levels[n].width;
        map->heights[n] = levels[n].height;
        map->starts[n + 1] =
            map->starts[n] + (uint32_t)(levels[n].width + 2) * (uint32_t)(levels[n].height + 2) * TEXEL_BYTES;
    }
    int32_t *texels = arena_allocate(arena, map->starts[SKY_LEVELS], 1);
    map->texels = (const uint8_t *)texels;
    for (int n = 0; texels && n < SKY_LEVELS; n++)
        if (!parallel_for(arena->context, groups_of(ROWS_PER_JOB, (size_t)levels[n].height + 2), pack_rows,
                          &(Packing){&levels[n], texels + map->starts[n] / sizeof *texels}))
            return false;
    return texels != NULL;
}

static bool fill_map(Arena *arena, Arena *scratch, const Image *image, SkyMap *map)
{
    /* The stage of the pyramid whose texels are small beside each level's lobe. */
    static const int stages[SKY_LEVELS] = {0, 0, 1, 2, 2, 3, 3, 3, 3};
    Panorama levels[SKY_LEVELS] = {{image->pixels, image->width, image->height, 3 * (size_t)image->width}};
    Pyramid pyramid;
    if (!build_pyramid(scratch, &levels[0], &pyramid))
        return false;
    for (int n = 1; n < SKY_LEVELS; n++) {
        float roughness = (float)real_mix(MIN_ROUGHNESS, 1, n / (SKY_LEVELS - 1.0));
        if (!blur_by_lobe(scratch, &pyramid, int_max(stages[n], pyramid.first), roughness, &levels[n]))
            return false;
    }
    map->irradiance = irradiance_of_panorama(&pyramid.stages[int_max(IRRADIANCE_STAGE, pyramid.first)]);
    return pack_levels(arena, levels, map);
}

const SkyMap *VARIANT(prepare_sky_map)(Arena *arena, const Image *image)
{
    Arena scratch = {.context = arena->context};
    SkyMap *map = ARENA_NEW(arena, SkyMap, 1);
    bool ok = map && fill_map(arena, &scratch, image, map);
    arena_free(&scratch);
    return ok ? map : NULL;
}
