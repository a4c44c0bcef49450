/* The camera's depth at the cells of an Occlusion, and what is worked out on it.
 *
 * Each cell of a 4x4 pattern looks in its own few directions, and a blur then adds the sixteen up (Keller and
 * Heidrich 2001). A row is stored as four runs, of every fourth cell each. So a vector holds cells that look
 * the same way, and their neighbours at any offset are one load, not a gather (Bavoil and Jansen 2013). */
#pragma once

#include "shading/hit.h"
#include "shading/occlusion.h"

enum {
    PATTERN = 4,
    PHASES = PATTERN * PATTERN,
    BLUR_REACH = PATTERN - 1,
    HORIZON_REACH = 48, /* the largest radius, in cells */
    HIDDEN_PLANES = 4
};

static const float NOTHING_THERE = 1e15f;

typedef struct Grid {
    Lens lens;        /* a cell is its pixel */
    Rect rect;        /* the cells that are searched; x0 is a multiple of PATTERN */
    float *distances; /* at (rect.x0, rect.y0), with more than HORIZON_REACH cells to spare all round */
    ptrdiff_t run, pitch;
} Grid;

/* From the cell at the start of a row's first run to the one x to the right and y below. */
static inline ptrdiff_t grid_offset(const Grid *grid, int x, int y)
{
    return y * grid->pitch + (x & (PATTERN - 1)) * grid->run + (x >> 2);
}

/* LANES cells of a row, PATTERN apart. */
typedef struct Cells {
    const float *run_start; /* where `distances` would be if these were in the first run */
    int column, phase;      /* in the pattern: of its 4, and of its 16 in Bayer's order */
    vmask present, sure;    /* has a surface; and enough of it around for a normal */
    vfloat right, up;       /* where their rays are at a distance of 1 */
    vfloat size;            /* of a cell there, in metres */
    vfloat3 position, normal;
} Cells;

LANE_FUNCTION vfloat distance_beside(const Grid *grid, const Cells *cells, int x, int y)
{
    return v_load(cells->run_start + grid_offset(grid, cells->column + x, y));
}

/* From the cells to what is at this distance on the rays so much further right and up. */
LANE_FUNCTION vfloat3 offset_to(const Cells *cells, bool orthographic, float right, float up, vfloat distance)
{
    vfloat3 p = cells->position;
    if (orthographic)
        return (vfloat3){v_splat(right), v_splat(up), -p.z - distance};
    return (vfloat3){v_fma(cells->right + right, distance, -p.x), v_fma(cells->up + up, distance, -p.y),
                     -p.z - distance};
}

/* ---- The two ways to find what is hidden ---- */

enum { HORIZON_DIRECTIONS = 4, HORIZON_STEPS = 10 };

typedef struct HorizonStep {
    int x, y;
    float right, up; /* the same, in the lens's units */
    float length;    /* in cells */
} HorizonStep;

typedef struct HorizonSearch {
    float radius;
    float cosines[PHASES][HORIZON_DIRECTIONS], sines[PHASES][HORIZON_DIRECTIONS];
    HorizonStep steps[PHASES][HORIZON_DIRECTIONS][HORIZON_STEPS];
} HorizonSearch;

#define plan_horizon_search VARIANT(plan_horizon_search)
void plan_horizon_search(const Grid *grid, double radius, HorizonSearch *search);

#define search_horizons VARIANT(search_horizons)
Hidden search_horizons(const Grid *grid, const HorizonSearch *search, const Cells *cells);

/* ---- The blur ---- */

/* One vector's neighbours along a row or a column. */
typedef struct Taps {
    const float *distances, *planes; /* the planes of Hidden follow each other, a pitch apart */
    const ptrdiff_t *offsets;        /* [BLUR_REACH + k] leads to the distances k cells further on, */
    ptrdiff_t stride;                /* and so many times that to their planes */
} Taps;

#define blur_hidden VARIANT(blur_hidden)
Hidden blur_hidden(const Grid *grid, Taps taps);

LANE_FUNCTION void store_hidden(float *planes, ptrdiff_t plane_size, Hidden hidden)
{
    v_store(planes, hidden.share);
    v3_store_apart(planes + plane_size, planes + 2 * plane_size, planes + 3 * plane_size, hidden.moment);
}

LANE_FUNCTION Hidden load_hidden(const float *planes, ptrdiff_t plane_size)
{
    return (Hidden){
        v_load(planes),
        {v_load(planes + plane_size), v_load(planes + 2 * plane_size), v_load(planes + 3 * plane_size)}};
}

/* The cells from (x, y) on, with the normals that their depths imply. False if none has a surface. */
#define load_cells VARIANT(load_cells)
bool load_cells(const Grid *grid, int x, int y, Cells *cells);
