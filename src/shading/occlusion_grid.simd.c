#include "shading/occlusion_grid.h"

LANE_FUNCTION vfloat cell_size(const Grid *grid, vfloat distance)
{
    return grid->lens.orthographic ? v_splat(grid->lens.per_scale) : distance * grid->lens.per_scale;
}

/* The change of distance over one cell, from the side that runs straight into this one (Wu 2019). */
typedef struct Slope {
    vfloat change;
    vmask forwards, unknown; /* if both sides are other surfaces, the change is taken to be 0 */
} Slope;

LANE_FUNCTION Slope slope_at(const Grid *grid, const vfloat distances[5], vfloat size)
{
    vfloat back = distances[2] - distances[1], on = distances[3] - distances[2];
    vfloat bend_back = v_abs(distances[1] - distances[0] - back),
           bend_on = v_abs(distances[4] - distances[3] - on);
    vmask forwards = v_less(v_fma(v_abs(on), 0.125f, bend_on), v_fma(v_abs(back), 0.125f, bend_back));
    vfloat change = v_select(forwards, on, back), bend = v_select(forwards, bend_on, bend_back);
    vfloat steepness = v_abs(change);
    if (!grid->lens.orthographic) { /* on a plane it is the reciprocal of the distance that runs straight */
        vfloat next = v_select(forwards, distances[3], distances[1]),
               last = v_select(forwards, distances[4], distances[0]);
        bend = v_abs(v_fma(distances[2] + distances[2], last, -next * (distances[2] + last)));
        steepness *= last;
    }
    vmask unknown = v_greater(v_abs(change), 8.0f * size) & v_greater(bend + bend, steepness);
    return (Slope){v_select(unknown, 0.0f, change), forwards, unknown};
}

/* Along the surface, to the next cell in x or in y. */
LANE_FUNCTION vfloat3 tangent_along(const Grid *grid, Cells *cells, int x, int y)
{
    vfloat distances[5];
    UNROLLED
    for (int k = -2; k <= 2; k++)
        distances[k + 2] = distance_beside(grid, cells, k * x, k * y);
    Slope slope = slope_at(grid, distances, cells->size);
    cells->sure &= v_not(slope.unknown);
    vfloat width = cell_size(grid, distances[2] + v_select(slope.forwards, slope.change, -slope.change));
    vfloat outwards = grid->lens.orthographic ? v_splat(0.0f) : slope.change;
    return (vfloat3){v_fma(cells->right, outwards, width * (float)x),
                     v_fma(cells->up, outwards, width * (float)-y), -slope.change};
}

bool load_cells(const Grid *grid, int x, int y, Cells *cells)
{
    static const int bayer[PATTERN][PATTERN] = {{0, 8, 2, 10}, {12, 4, 14, 6}, {3, 11, 1, 9}, {15, 7, 13, 5}};
    cells->column = x & (PATTERN - 1);
    cells->phase = bayer[y & (PATTERN - 1)][cells->column];
    cells->run_start =
        grid->distances + grid_offset(grid, x - cells->column - grid->rect.x0, y - grid->rect.y0);
    vfloat distance = distance_beside(grid, cells, 0, 0);
    cells->sure = cells->present = v_less(distance, NOTHING_THERE);
    if (!v_any(cells->present))
        return false;
    Ray ray =
        ray_through(grid->lens, v_to_float(vi_lane_numbers() * PATTERN + x) + 0.5f, v_splat((float)y + 0.5f));
    cells->right = ray.start.x + ray.direction.x;
    cells->up = ray.start.y + ray.direction.y;
    cells->size = cell_size(grid, distance);
    cells->position = v3_step(ray.start, ray.direction, distance);
    vfloat per_size = 1.0f / cells->size; /* keeps the product within range at any scale */
    vfloat3 down = v3_scale(tangent_along(grid, cells, 0, 1), per_size);
    cells->normal = v3_normalize(v3_cross(down, v3_scale(tangent_along(grid, cells, 1, 0), per_size)));
    return true;
}

/* A tent over seven cells, which gives each of the pattern's four the same weight. Where a cell lies on
 * another surface, the one four away that looked in the same directions takes its weight, so the pattern does
 * not show along silhouettes either. */
Hidden blur_hidden(const Grid *grid, Taps taps)
{
    vfloat along[2 * BLUR_REACH + 1];
    UNROLLED
    for (int k = 0; k <= 2 * BLUR_REACH; k++)
        along[k] = v_load(taps.distances + taps.offsets[k]);
    if (!v_any(v_less(along[BLUR_REACH], NOTHING_THERE)))
        return (Hidden){0};
    vfloat size = cell_size(grid, along[BLUR_REACH]),
           slope = slope_at(grid, along + BLUR_REACH - 2, size).change;
    vfloat per_tolerance = 1.0f / v_fma(v_abs(slope), 0.25f, size), total = v_splat(1.0f);
    Hidden sum = load_hidden(taps.planes, grid->pitch);
    UNROLLED
    for (int on = 1; on < PATTERN; on++) {
        const int pair[2] = {on, on - PATTERN};
        vfloat weights[2], best = {0};
        UNROLLED
        for (int i = 0; i < 2; i++) {
            float cells = (float)(i ? -pair[i] : pair[i]);
            vfloat off = v_abs(along[BLUR_REACH + pair[i]] - v_fma(slope, (float)pair[i], along[BLUR_REACH]));
            vfloat match = v_saturate(v_fma(off * per_tolerance, -1 / cells, 2.0f));
            weights[i] = match * (PATTERN - cells);
            best = v_max(match, best);
        }
        vfloat scale = best / v_max(weights[0] + weights[1], 1e-9f);
        UNROLLED
        for (int i = 0; i < 2; i++)
            sum = add_hidden(
                sum, load_hidden(taps.planes + taps.stride * taps.offsets[BLUR_REACH + pair[i]], grid->pitch),
                weights[i] * scale);
        total += best;
    }
    return add_hidden((Hidden){0}, sum,
                      v_select(v_less(along[BLUR_REACH], NOTHING_THERE), 1.0f / total, 0.0f));
}
