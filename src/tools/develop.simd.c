#include "shading/tone_curve.h"
#include "tools/planes.h"

LANE_FUNCTION vint byte_of(const Developer *developer, vfloat x)
{
    x = v_saturate(x);
    return developer->srgb ? srgb_byte(x) : v_to_int(v_fma(x, 255.0f, 0.5f));
}

void VARIANT(develop_tile)(const Developer *developer, const PlaneTile *tile, Rect rect, const Image *image)
{
    for (int y = rect.y0; y < rect.y1; y++) {
        uint8_t row[3 * TILE_SIZE];
        for (int x = 0; x < rect.x1 - rect.x0; x += LANES) {
            vfloat3 value = tile ? v3_load(tile->channels, (y - rect.y0) * TILE_SIZE + x) : (vfloat3){0};
            value = v3_step(v3_splat(developer->offset), value, developer->scale);
            value =
                tone_curve(developer->tonemap, v3_min(v3_max(value, (vfloat3){0}), v3_grey(v_splat(1e18f))));
            vi_store_triples(row + (ptrdiff_t)3 * x, byte_of(developer, value.x) |
                                                         byte_of(developer, value.y) << 8 |
                                                         byte_of(developer, value.z) << 16);
        }
        memcpy((uint8_t *)image->pixels + (size_t)y * image_row_size(image) + 3 * (size_t)rect.x0, row,
               3 * (size_t)(rect.x1 - rect.x0));
    }
}
