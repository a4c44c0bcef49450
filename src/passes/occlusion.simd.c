/* Three steps on a coarse grid: draw the camera's depth, find what is hidden at each cell and blur it along
 * its row, and blur down the columns and along the row again. */
#include "passes/occlusion.h"

#include "base/jobs.h"
#include "shading/alpha_mask.h"

enum {
    MOST_ROWS = 300,
    DEPTH_TILE_SIZE = TILE_SIZE / 2,
    MARGIN = HORIZON_REACH + PATTERN,
    ROW_STEP = PATTERN * LANES
};

typedef struct Work {
    Context *context;
    Grid grid;
    Bins bins;
    const HorizonSearch *search;
    const EyeSkyViews *views;
    float *found;  /* for each worker, the planes of Hidden for one row */
    float *across; /* for each row, the same after its blur */
    ptrdiff_t sideways[PATTERN][2 * BLUR_REACH + 1], downwards[2 * BLUR_REACH + 1]; /* as in Taps */
    Occlusion *occlusion;
    OcclusionCell *cells;
} Work;

/* ---- Depth ---- */

static View view_of_cells(View camera, int step)
{
    camera.scale /= step;
    camera.centre_x = camera.centre_x / step + 0.5;
    camera.centre_y = camera.centre_y / step + 0.5;
    camera.width = (camera.width - 1) / step + 2;
    camera.height = (camera.height - 1) / step + 2;
    return camera;
}

static void draw_depth_tile(void *data, size_t tile, int worker)
{
    (void)worker;
    const Work *work = data;
    const Grid *grid = &work->grid;
    Rect rect = bins_tile_rect(&work->bins, (int)tile),
         part = rect_intersection(rect, rect_grown(grid->rect, MARGIN));
    if (rect_is_empty(part) || bins_cluster_count(&work->bins, (int)tile) == 0)
        return;
    _Alignas(CACHE_LINE) int32_t depths[TILE_INDEX(DEPTH_TILE_SIZE, 0)];
    RasterTarget target = {&work->bins, (int)tile, 1, depths, .mask = alpha_mask};
    Buffer scratch = {.context = work->context};
    clear_tile(&target);
    bool ok = rasterize_tile(&target, &scratch);
    buffer_free(&scratch);
    for (int y = part.y0; ok && y < part.y1; y++) {
        for (int column = 0; column < PATTERN; column++) {
            float run[DEPTH_TILE_SIZE / PATTERN] = {0};
            int first = part.x0 - rect.x0 + column,
                count = (part.x1 - part.x0 - column + PATTERN - 1) / PATTERN;
            for (int i = 0; i < count; i++)
                memcpy(&run[i], &depths[TILE_INDEX(first + i * PATTERN, y - rect.y0)], sizeof *run);
            float *to =
                grid->distances + grid_offset(grid, part.x0 + column - grid->rect.x0, y - grid->rect.y0);
            for (int i = 0; i < count; i += LANES) {
                vfloat depth = v_load(run + i);
                vfloat distance = grid->lens.orthographic ? (float)work->bins.view.far - depth : 1.0f / depth;
                v_store(run + i,
                        v_select(v_greater(depth, 0.0f), v_min(distance, NOTHING_THERE), NOTHING_THERE));
            }
            memcpy(to, run, (size_t)count * sizeof *run);
        }
    }
}

/* ---- Rows and columns ---- */

/* Where the vector after the one that starts at x starts: in the next run, or further along the first. */
static inline int next_vector(int x)
{
    return x % PATTERN < PATTERN - 1 ? x + 1 : x + 1 - PATTERN + ROW_STEP;
}

static float *planes_of_row(const Work *work, float *rows, ptrdiff_t row)
{
    return rows + row * HIDDEN_PLANES * work->grid.pitch + MAX_LANES;
}

/* The vector from the grid's cell (x, y) on, of a row whose planes are `planes`. */
static Hidden blur_along_row(const Work *work, const float *planes, int x, int y)
{
    const Grid *grid = &work->grid;
    ptrdiff_t at = grid_offset(grid, x, 0);
    return blur_hidden(
        grid, (Taps){grid->distances + y * grid->pitch + at, planes + at, work->sideways[x % PATTERN], 1});
}

static void search_row(void *data, size_t row, int worker)
{
    const Work *work = data;
    const Grid *grid = &work->grid;
    int width = grid->rect.x1 - grid->rect.x0, y = (int)row;
    float *found = planes_of_row(work, work->found, worker), *across = planes_of_row(work, work->across, y);
    for (int x = 0; x < width; x = next_vector(x)) {
        Cells cells;
        Hidden hidden = {0};
        if (load_cells(grid, grid->rect.x0 + x, grid->rect.y0 + y, &cells))
            hidden = lopsided_part(work->views ? look_up_sky_views(work->views, &cells)
                                               : search_horizons(grid, work->search, &cells),
                                   cells.normal);
        store_hidden(found + grid_offset(grid, x, 0), grid->pitch, hidden);
    }
    for (int x = 0; x < width; x = next_vector(x))
        store_hidden(across + grid_offset(grid, x, 0), grid->pitch, blur_along_row(work, found, x, y));
}

/* Where a silhouette cuts the blur of the columns short, it leaves streaks, which the last blur takes out. */
static void finish_row(void *data, size_t row, int worker)
{
    const Work *work = data;
    const Grid *grid = &work->grid;
    Rect rect = work->occlusion->rect;
    int width = rect.x1 - rect.x0, left = rect.x0 - grid->rect.x0, y = rect.y0 + (int)row - grid->rect.y0;
    const float *distances = grid->distances + y * grid->pitch,
                *across = planes_of_row(work, work->across, y);
    float *down = planes_of_row(work, work->found, worker);
    for (int x = 0; x < grid->rect.x1 - grid->rect.x0; x = next_vector(x)) {
        ptrdiff_t at = grid_offset(grid, x, 0);
        store_hidden(down + at, grid->pitch,
                     blur_hidden(grid, (Taps){distances + at, across + at, work->downwards, HIDDEN_PLANES}));
    }
    OcclusionCell *cells = work->cells + row * (size_t)width;
    for (int x = 0; x < width; x = next_vector(x)) {
        vint hidden = pack_hidden(blur_along_row(work, down, left + x, y));
        const float *own = distances + grid_offset(grid, left + x, 0);
        for (int lane = 0, count = int_min(LANES, (width - x + PATTERN - 1) / PATTERN); lane < count; lane++)
            cells[x + lane * PATTERN] = (OcclusionCell){own[lane], hidden[lane]};
    }
}

/* ---- Set-up ---- */

static bool lay_out(Arena *arena, Work *work)
{
    Grid *grid = &work->grid;
    Rect wanted = work->occlusion->rect;
    grid->lens = lens_of(&work->bins.view);
    grid->rect = rect_grown(wanted, BLUR_REACH);
    grid->rect.x0 = (grid->rect.x0 - BLUR_REACH) & -PATTERN;
    grid->rect.x1 += BLUR_REACH;
    size_t width = (size_t)(grid->rect.x1 - grid->rect.x0), height = (size_t)(grid->rect.y1 - grid->rect.y0);
    grid->run = (ptrdiff_t)(groups_of((size_t)PATTERN * MAX_LANES, width) + 2) * MAX_LANES;
    grid->pitch = PATTERN * grid->run + MAX_LANES; /* an odd number of cache lines */
    _Static_assert(MARGIN <= PATTERN * MAX_LANES, "a vector before and after each run holds the margin");

    for (int k = -BLUR_REACH; k <= BLUR_REACH; k++) {
        for (int x = 0; x < PATTERN; x++)
            work->sideways[x][BLUR_REACH + k] = grid_offset(grid, x + k, 0) - grid_offset(grid, x, 0);
        work->downwards[BLUR_REACH + k] = grid_offset(grid, 0, k);
    }

    size_t pitch = (size_t)grid->pitch, count = (height + 2 * (size_t)MARGIN) * pitch;
    float *distances = ARENA_RAW(arena, float, count);
    work->found = ARENA_NEW(arena, float, (size_t)work->context->desc.threads *HIDDEN_PLANES *pitch);
    work->across = ARENA_RAW(arena, float, height *HIDDEN_PLANES *pitch);
    work->occlusion->cells = work->cells =
        ARENA_RAW(arena, OcclusionCell, (size_t)(wanted.x1 - wanted.x0) * (size_t)(wanted.y1 - wanted.y0));
    if (!distances || !work->found || !work->across || !work->cells)
        return false;
    for (size_t i = 0; i < count; i += LANES)
        v_store(distances + i, v_splat(NOTHING_THERE));
    grid->distances = distances + MARGIN * grid->pitch + MAX_LANES;
    return true;
}

static bool choose_method(const Frame *frame, const SkyViews *views, Work *work)
{
    if (views) {
        EyeSkyViews *placed = ARENA_RAW(frame->arena, EyeSkyViews, 1);
        if (placed)
            place_sky_views(views, &frame->camera, placed);
        return (work->views = placed) != NULL;
    }
    HorizonSearch *search = ARENA_RAW(frame->arena, HorizonSearch, 1);
    if (search)
        plan_horizon_search(&work->grid, frame->pose->sky.occlusion_radius, search);
    return (work->search = search) != NULL;
}

bool VARIANT(find_occlusion)(Frame *frame, Rect area, const SkyViews *views)
{
    int step = 2;
    while (frame->camera.height > step * MOST_ROWS)
        step *= 2;
    Work work = {frame->context, .bins = frame->opaque, .occlusion = ARENA_RAW(frame->arena, Occlusion, 1)};
    if (!work.occlusion)
        return false;
    Rect wanted = {area.x0 / step, area.y0 / step, (area.x1 - 1) / step + 2, (area.y1 - 1) / step + 2};
    *work.occlusion = (Occlusion){NULL, wanted, step, frame->lens, frame->pose->sky.min_occlusion};
    frame->occlusion = work.occlusion;
    work.bins.view = view_of_cells(frame->camera, step);
    work.bins.tile_size = DEPTH_TILE_SIZE;
    return lay_out(frame->arena, &work) && choose_method(frame, views, &work) &&
           bins_fill(frame->arena, &(Bins *){&work.bins}, 1) &&
           parallel_for(work.context, (size_t)work.bins.columns * (size_t)work.bins.rows, draw_depth_tile,
                        &work) &&
           parallel_for(work.context, (size_t)(work.grid.rect.y1 - work.grid.rect.y0), search_row, &work) &&
           parallel_for(work.context, (size_t)(wanted.y1 - wanted.y0), finish_row, &work);
}
