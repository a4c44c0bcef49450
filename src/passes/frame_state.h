/* What the passes share: the frame, which they only read, and the tile that they are working on. */
#pragma once

#include "passes/backdrop.h"
#include "shading/occlusion.h"
#include "shading/placement.h"
#include "shading/sky.h"
#include "shading/terms.h"
#include "shadows/plan.h"

/* For the frame's report. */
typedef enum Pass {
    PASS_POSE,
    PASS_SKY_MAP,
    PASS_AUTO_EXPOSURE,
    PASS_TIME_FADE,
    PASS_BINNING,
    PASS_OCCLUSION,
    PASS_VISIBILITY,
    PASS_SHADOW_MAPS,
    PASS_SHADOW_VOLUMES,
    PASS_SHADING,
    PASS_SCATTERING,
    PASS_LAYERS,
    PASS_RESOLVE,
    PASS_COUNT
} Pass;

typedef struct Skin {
    struct SkinTile **tiles;     /* NULL if the scene has no skin; an entry is NULL if that tile has none */
    int reach_px;                /* no light scatters further */
    Rect area;                   /* what must be lit: the region, and the skin within reach of it */
    struct KeptKernels *kernels; /* for each thread */
} Skin;

typedef struct Frame {
    Context *context;
    Arena *arena; /* lasts until the next frame */
    const Pose *pose;
    ombra_view view;
    int sample_count;
    float exposure, pre_exposure;

    View camera;
    Lens lens;
    Bins opaque, layered;
    Backdrop backdrop;
    bool is_backdrop;                /* this frame is being drawn into it */
    struct KeptPatch **kept_patches; /* NULL, or an entry for each patch of each tile */
    const Placement *placements;     /* one for each instance */
    const uint32_t *first_triangles; /* the instances' own, close together for searching */
    const EyeLight *lights;
    ShadowPlan shadows;
    struct StaticMaps *static_maps; /* these two are kept from frame to frame */
    struct TimeFade *time_fade;
    EyeSky sky;
    const Occlusion *occlusion; /* of the sky, at the opaque surfaces; NULL for none */
    Skin skin;

    Rect region; /* of the whole picture, which `image` holds */
    Image image;
    struct Meter *meter; /* if set, the tiles go into this histogram and not into `image` */
    Trace *trace;        /* if set, the tiles run the kernels' `trace` variant */
} Frame;

/* A point for each sample, and as many again for the layers over them. */
enum { MAX_POINTS = 2 * MAX_SAMPLES * TILE_PIXELS, SPARE_POINTS = MAX_POINTS };

static inline uint8_t *image_pixel(const Frame *frame, int x, int y)
{
    size_t index =
        (size_t)(y - frame->region.y0) * (size_t)frame->image.width + (size_t)(x - frame->region.x0);
    return (uint8_t *)frame->image.pixels + index * image_pixel_size(&frame->image);
}

/* A tile's points. Each pixel has one, at its own TILE_INDEX, for the surface at its first sample. Points for
 * the other surfaces in a pixel follow from TILE_PIXELS on, in the order of their samples. */
typedef struct Points {
    _Alignas(CACHE_LINE) int32_t pixel[MAX_POINTS + PATCH_PIXELS];
    int32_t samples[MAX_POINTS +
                    PATCH_PIXELS]; /* a bit for each of the pixel's four; all, without anti-aliasing */
    int32_t id[MAX_POINTS + PATCH_PIXELS];

    /* After shading. A pixel is the sum of weight x display(color) over its points, and its alpha that of the
     * weights. */
    float color[3][MAX_POINTS + PATCH_PIXELS]; /* pre-exposed, but for what is `as_is` */
    float weight[MAX_POINTS + PATCH_PIXELS];
    int32_t as_is[MAX_POINTS + PATCH_PIXELS]; /* not 0: it bypasses exposure and the tone curve */

    int end; /* of the extra points */

    Trace *trace; /* the frame's, */
    int x0, y0;   /* and the tile's corner, for it */
} Points;

/* Memory that grows to what a pass needs, and stays for the next tile. */
typedef enum TileBuffer {
    BUFFER_SCRATCH,  /* for any one call */
    BUFFER_BATCH,    /* the kernels' Batch, whose layout depends on the instruction set */
    BUFFER_STENCILS, /* of shadow volumes */
    BUFFER_SLABS,    /* these two are the stacks of layers */
    BUFFER_SLAB_TABLE,
    TILE_BUFFERS
} TileBuffer;

/* The lights that reach a tile, and the spheres that they reach, for a vector of them to be tested at once.
 */
typedef struct TileLights {
    _Alignas(CACHE_LINE) float position[3][OMBRA_MAX_LIGHTS], per_radius2[OMBRA_MAX_LIGHTS];
    uint16_t numbers[OMBRA_MAX_LIGHTS];
    int count;
} TileLights;

/* A thread's workspace, which goes with it from tile to tile. */
typedef struct Tile {
    int number, worker;
    Rect rect;    /* in the whole picture */
    Rect patches; /* the part that is shaded, in pixels from the tile's corner and in whole patches */
    /* A bit for each patch that has one point in each pixel and that no later pass reads. It goes from its
     * batch straight to the image, and has no Points. */
    uint64_t plain_patches;
    _Alignas(CACHE_LINE) int32_t depth[MAX_SAMPLES * TILE_PIXELS], ids[MAX_SAMPLES * TILE_PIXELS];
    Points points;
    bool met_surfaces; /* in any tile of this frame */
    TileLights lights;
    PageDrawer page_drawer;
    Buffer buffers[TILE_BUFFERS];
    double seconds[PASS_COUNT];
} Tile;

/* The tile's points come in runs of up to PATCH_PIXELS: a patch each, and then the extra points. */
static inline int tile_run_count(const Tile *tile)
{
    Rect r = tile->patches;
    return ((r.x1 - r.x0) * (r.y1 - r.y0) + tile->points.end - TILE_PIXELS + PATCH_PIXELS - 1) / PATCH_PIXELS;
}

typedef struct PointRun {
    int first, count;
} PointRun;

static inline bool is_plain_patch(const Tile *tile, PointRun run)
{
    return run.first < TILE_PIXELS && (tile->plain_patches >> run.first / PATCH_PIXELS & 1);
}

static inline PointRun tile_run(const Tile *tile, int run)
{
    Rect r = tile->patches;
    int rows = (r.y1 - r.y0) / PATCH_SIZE, patch_count = rows * (r.x1 - r.x0) / PATCH_SIZE;
    if (run < patch_count)
        return (PointRun){TILE_INDEX(r.x0 + run / rows * PATCH_SIZE, r.y0 + run % rows * PATCH_SIZE),
                          PATCH_PIXELS};
    int first = TILE_PIXELS + (run - patch_count) * PATCH_PIXELS;
    return (PointRun){first, int_min(tile->points.end - first, PATCH_PIXELS)};
}
