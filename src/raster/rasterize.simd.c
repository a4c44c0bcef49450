/* The rasterizer's front half: a tile's clusters, nearest first, each projected unless it is already hidden.
 */
#include "raster/clip.h"
#include "raster/cover.h"
#include "simd/table64.h"

typedef struct Raster {
    Canvas canvas;
    const View *view;
    Rect rect;
    float near, far;
    Vec3 anchor;                 /* a round position beside the eye */
    Matrix to_anchor, to_screen; /* from the mesh to around the anchor, and on from there */
} Raster;

_Static_assert(CLUSTER_VERTICES == 64, "a cluster's vertices fill a Table64");

/* Meshes that meet on a grid, as floor tiles do, round to the same floats around a round position, which they
 * would not around the eye itself. That keeps their seams closed. */
static Vec3 anchor_of(const View *view)
{
    int exponent;
    frexp(view->near, &exponent);
    double step = ldexp(1, exponent);
    Vec3 eye = view->to_world.origin;
    return (Vec3){floor(eye.x / step) * step, floor(eye.y / step) * step, floor(eye.z / step) * step};
}

LANE_FUNCTION vfloat3 vertices_on_screen(const Raster *raster, const Cluster *cluster, int first)
{
    vfloat3 p = {v_load(cluster->x + first), v_load(cluster->y + first), v_load(cluster->z + first)};
    return v3_transform_point(&raster->to_screen, v3_transform_point(&raster->to_anchor, p));
}

/* Divides by w, and snaps to subpixels by adding a number whose last bit is worth one. */
LANE_FUNCTION vfloat3 project(const Raster *raster, vfloat3 screen)
{
    const float snap = 0x1.8p23f / SUBPIXELS;
    bool orthographic = raster->view->orthographic;
    vfloat per_w = orthographic ? v_splat(1.0f) : 1.0f / screen.z;
    return (vfloat3){v_fma(screen.x, per_w, snap) - (snap + (float)raster->rect.x0),
                     v_fma(screen.y, per_w, snap) - (snap + (float)raster->rect.y0),
                     orthographic ? raster->far - screen.z : per_w};
}

/* A little inside the planes that clip_triangle() is given, so that it never cuts a vertex that passes here.
 */
LANE_FUNCTION vmask needs_no_clipping(const Raster *raster, vfloat3 screen, vfloat3 pixel)
{
    const float band = GUARD_BAND - 100;
    return v_at_least(screen.z, raster->near) & v_less(v_abs(pixel.x), band) & v_less(v_abs(pixel.y), band);
}

/* x and y become whole subpixels, and keep their place in a vfloat3 for the table. */
LANE_FUNCTION vfloat3 in_subpixels(vfloat3 pixel)
{
    return (vfloat3){(vfloat)v_to_int(pixel.x * (float)SUBPIXELS),
                     (vfloat)v_to_int(pixel.y * (float)SUBPIXELS), pixel.z};
}

LANE_FUNCTION void set_corner(Triangles *triangles, int corner, vfloat3 subpixels)
{
    triangles->x[corner] = (vint)subpixels.x;
    triangles->y[corner] = (vint)subpixels.y;
    triangles->depth[corner] = subpixels.z;
}

/* For one vector of triangles, from corners that may lie anywhere. */
static void draw_at_once(Raster *raster, const vfloat3 screen[3], vint number, vmask live)
{
    Triangles triangles = {.number = number, .live = live};
    for (int i = 0; i < 3; i++) {
        vfloat3 pixel = project(raster, screen[i]);
        pixel.x = v_clamp(pixel.x, (float)-GUARD_BAND, (float)GUARD_BAND);
        pixel.y = v_clamp(pixel.y, (float)-GUARD_BAND, (float)GUARD_BAND);
        set_corner(&triangles, i, in_subpixels(pixel));
    }
    cover_triangles(&raster->canvas, &triangles, 1);
    draw_specks(&raster->canvas);
}

static void draw_clipped(Raster *raster, const vfloat3 screen[3], unsigned lane, int32_t triangle)
{
    Vec3 polygon[MAX_CLIPPED_CORNERS];
    for (int i = 0; i < 3; i++)
        polygon[i] = (Vec3){screen[i].x[lane], screen[i].y[lane], screen[i].z[lane]};
    int x = raster->rect.x0, y = raster->rect.y0, band = GUARD_BAND - 10;
    int count = clip_triangle(raster->view, (Rect){x - band, y - band, x + band, y + band}, polygon);
    for (int first = 0; first < count - 2; first += LANES) { /* a fan */
        vfloat3 corners[3] = {0};
        for (int i = 0; i < 3; i++) {
            for (int n = 0; n < LANES && first + n < count - 2; n++) {
                Float3 p = to_float3(polygon[i ? first + n + i : 0]);
                corners[i].x[n] = p.x;
                corners[i].y[n] = p.y;
                corners[i].z[n] = p.z;
            }
        }
        draw_at_once(raster, corners, vi_splat(triangle), vi_less(vi_lane_numbers(), count - 2 - first));
    }
}

/* Whether all three corners are beyond one side of the tile, or behind the near plane. */
static vmask miss_the_tile(const Raster *raster, const vfloat3 screen[3])
{
    Rect r = raster->rect;
    vmask beyond[5];
    for (int i = 0; i < 3; i++) {
        vfloat3 p = screen[i];
        vfloat w = raster->view->orthographic ? v_splat(1.0f) : p.z;
        vmask corner[5] = {v_less(p.z, raster->near), v_less(p.x, w * (float)(r.x0 - 1)),
                           v_less(p.y, w * (float)(r.y0 - 1)), v_greater(p.x, w * (float)(r.x1 + 1)),
                           v_greater(p.y, w * (float)(r.y1 + 1))};
        for (int side = 0; side < 5; side++)
            beyond[side] = i ? beyond[side] & corner[side] : corner[side];
    }
    return beyond[0] | beyond[1] | beyond[2] | beyond[3] | beyond[4];
}

/* The slow way, for a cluster of which some vertex cannot be projected. */
static void draw_cluster_with_clipping(Raster *raster, const Cluster *cluster, int32_t first_triangle)
{
    Table64 vertices;
    for (int i = 0; i < CLUSTER_VERTICES; i += LANES)
        table_store(&vertices, i, vertices_on_screen(raster, cluster, i));
    for (int first = 0; first < cluster->triangle_count; first += LANES) {
        vfloat3 screen[3];
        for (int i = 0; i < 3; i++)
            screen[i] = table_look_up(&vertices, cluster->corners[i] + first);
        vmask live = vi_less(vi_lane_numbers(), cluster->triangle_count - first) &
                     v_not(miss_the_tile(raster, screen));
        if (!v_any(live))
            continue;
        vmask whole = live;
        for (int i = 0; i < 3; i++)
            whole &= needs_no_clipping(raster, screen[i], project(raster, screen[i]));
        draw_at_once(raster, screen, vi_lane_numbers() + first_triangle + first, whole);
        FOR_EACH_BIT (lane, v_bits(live & v_not(whole)))
            draw_clipped(raster, screen, lane, first_triangle + first + (int)lane);
    }
}

/* Shading will read a drawn cluster's indices, and through them its vertices: two waits for main memory, one
 * after the other. Asked for here, a cluster apart, they arrive while the rasterizer works. */
LANE_FUNCTION void prefetch_indices(const Mesh *mesh, const Cluster *cluster)
{
    const uint32_t *indices = &mesh->indices[3 * (size_t)cluster->first_triangle];
    for (int i = 0; i < 3 * cluster->triangle_count; i += CACHE_LINE / 4)
        __builtin_prefetch(indices + i);
}

LANE_FUNCTION void prefetch_vertices(const Mesh *mesh, const Cluster *cluster)
{
    const uint32_t *indices = &mesh->indices[3 * (size_t)cluster->first_triangle];
    for (int i = 0; i < 3 * cluster->triangle_count; i += 10) { /* a line holds several vertices */
        size_t vertex = indices[i];
        __builtin_prefetch(&mesh->positions[vertex], 0, 2);
        if (mesh->normals)
            __builtin_prefetch(&mesh->normals[vertex], 0, 2);
        if (mesh->uvs[0])
            __builtin_prefetch(&mesh->uvs[0][2 * vertex], 0, 2);
        if (mesh->tangents)
            __builtin_prefetch(&mesh->tangents[4 * vertex], 0, 2);
    }
}

static void draw_cluster(Raster *raster, const Cluster *cluster)
{
    int32_t first_triangle = (int32_t)(raster->canvas.instance->first_triangle + cluster->first_triangle);
    Table64 vertices;
    vmask whole = EVERY_LANE;
    for (int i = 0; i < cluster->vertex_count; i += LANES) {
        vfloat3 screen = vertices_on_screen(raster, cluster, i), pixel = project(raster, screen);
        whole &= needs_no_clipping(raster, screen, pixel);
        table_store(&vertices, i, in_subpixels(pixel));
    }
    if (!v_all(whole)) {
        draw_cluster_with_clipping(raster, cluster, first_triangle);
        flush_canvas(&raster->canvas);
        return;
    }
    Triangles triangles[CLUSTER_TRIANGLES / LANES], *t = triangles;
    for (int first = 0, count = cluster->triangle_count; first < count; first += LANES, t++) {
        UNROLLED
        for (int i = 0; i < 3; i++)
            set_corner(t, i, table_look_up(&vertices, cluster->corners[i] + first));
        t->number = vi_lane_numbers() + (first_triangle + first);
        t->live = vi_less(vi_lane_numbers(), count - first);
    }
    if (raster->canvas.target->ids)
        prefetch_indices(raster->canvas.instance->mesh, cluster);
    cover_triangles(&raster->canvas, triangles, (int)(t - triangles));
}

/* Whether everything drawn so far under the cluster is nearer than all of it. What shows stops the search at
 * once. */
static bool is_hidden(const Raster *raster, const BinnedCluster *entry)
{
    const RasterTarget *target = raster->canvas.target;
    Rect tile = raster->rect, r = rect_intersection(tile, (Rect){entry->x0, entry->y0, entry->x1, entry->y1});
    vint nearest = (vint)v_splat(entry->nearest);
    for (int x = (r.x0 - tile.x0) & -BLOCK_SIZE; x < r.x1 - tile.x0; x += BLOCK_SIZE) {
        vint farthest = vi_splat(INT32_MAX);
        for (int y = (r.y0 - tile.y0) & -BLOCK_SIZE; y < r.y1 - tile.y0; y += BLOCK_SIZE)
            for (int sample = 0; sample < target->sample_count; sample++)
                for (int i = 0; i < BLOCK_PIXELS; i += LANES)
                    farthest = vi_min(farthest,
                                      vi_load(&target->depth[sample * TILE_PIXELS + TILE_INDEX(x, y) + i]));
        if (!v_all(vi_greater(farthest, nearest)))
            return false;
    }
    return true;
}

LANE_FUNCTION void prefetch_cluster(const Bins *bins, const BinnedCluster *entry)
{
    const Cluster *cluster = &bins->instances[entry->instance].mesh->clusters[entry->cluster];
    UNROLLED
    for (size_t at = 0; at < sizeof *cluster; at += CACHE_LINE)
        __builtin_prefetch((const char *)cluster + at);
}

static void begin_instance(Raster *raster, const Instance *instance)
{
    Canvas *canvas = &raster->canvas;
    Affine to_anchor = instance->to_world;
    to_anchor.origin = vec3_sub(to_anchor.origin, raster->anchor);
    raster->to_anchor = to_matrix(to_anchor);
    bool direct =
        !canvas->target->collect && !(canvas->target->mask && instance->material->alpha_mode == ALPHA_MASK);
    if (!direct || !canvas->direct) /* a hook gets one instance at a time */
        flush_canvas(canvas);
    canvas->instance = instance;
    canvas->mirrored = affine_determinant(&to_anchor) < 0;
    canvas->direct = direct;
}

enum { DEPTH_BUCKETS = 256 };

/* Lists a tile's clusters roughly from near to far, by a counting sort. The scratch it needs follows `order`.
 */
static void sort_by_depth(const Bins *bins, int tile, const BinnedCluster **order, size_t count)
{
    const BinnedCluster **unsorted = order + count, **end = unsorted;
    float low = INFINITY, high = -INFINITY;
    for (const BinSlice *slice = bins->slices; slice < bins->slices + bins->slice_count; slice++) {
        for (uint32_t i = slice->starts ? slice->starts[tile] : 0;
             slice->starts && i < slice->starts[tile + 1]; i++) {
            const BinnedCluster *entry = *end++ = &slice->clusters[slice->entries[i]];
            /* Distance spreads evenly where its reciprocal would not. */
            float key = bins->view.orthographic ? -entry->nearest : 1 / entry->nearest;
            low = key < low ? key : low;
            high = key > high ? key : high;
        }
    }
    uint32_t starts[DEPTH_BUCKETS + 1] = {0};
    uint8_t *buckets = (uint8_t *)end;
    float per_key = DEPTH_BUCKETS / (high - low);
    for (size_t i = 0; i < count; i++) {
        float key = bins->view.orthographic ? -unsorted[i]->nearest : 1 / unsorted[i]->nearest;
        buckets[i] = (uint8_t)real_clamp((key - low) * per_key, 0, DEPTH_BUCKETS - 1);
        starts[buckets[i] + 1]++;
    }
    for (int bucket = 1; bucket < DEPTH_BUCKETS; bucket++)
        starts[bucket] += starts[bucket - 1];
    for (size_t i = 0; i < count; i++)
        order[starts[buckets[i]]++] = unsorted[i];
}

bool rasterize_tile(const RasterTarget *target, Buffer *scratch)
{
    const Bins *bins = target->bins;
    size_t count = bins_cluster_count(bins, target->tile);
    if (count == 0)
        return true;
    scratch->size = 0;
    const BinnedCluster **order = buffer_reserve(scratch, count * (2 * sizeof(void *) + 1));
    if (!order)
        return false;
    sort_by_depth(bins, target->tile, order, count);

    Raster raster; /* not cleared: it is large */
    raster.view = &bins->view;
    raster.rect = bins_tile_rect(bins, target->tile);
    raster.near = (float)bins->view.near;
    raster.far = (float)bins->view.far;
    raster.anchor = anchor_of(&bins->view);
    raster.to_screen = to_matrix(view_to_screen(&bins->view, raster.anchor));
    Canvas *canvas = &raster.canvas;
    canvas->target = target;
    canvas->width = raster.rect.x1 - raster.rect.x0;
    canvas->height = raster.rect.y1 - raster.rect.y0;
    canvas->instance = NULL;
    canvas->direct = true;
    canvas->specks.count = canvas->fragments.count = canvas->runs.count = 0;

    const Mesh *last_mesh = NULL;
    const Cluster *last_cluster = NULL;
    for (size_t i = 0; i < count; i++) {
        const BinnedCluster *entry = order[i];
        const Instance *instance = &bins->instances[entry->instance];
        if (i + 2 < count)
            prefetch_cluster(bins, order[i + 2]);
        canvas->patches = target->patches_for ? target->patches_for(target, entry) : UINT64_MAX;
        if (!canvas->patches || (target->depth && is_hidden(&raster, entry)))
            continue;
        if (instance != canvas->instance)
            begin_instance(&raster, instance);
        canvas->both_sides = entry->both_sides;
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): only canvas->instance starts as NULL */
        const Cluster *cluster = &instance->mesh->clusters[entry->cluster];
        draw_cluster(&raster, cluster);
        if (target->ids && last_cluster)
            prefetch_vertices(last_mesh, last_cluster);
        last_mesh = instance->mesh;
        last_cluster = cluster;
        /* What is_hidden() sees must not depend on the lanes, so what waits is drawn all or not at all. */
        if (canvas->specks.count >= SPECKS_DUE || !canvas->direct)
            flush_canvas(canvas);
        if (i % 1024 == 1023 && !context_alive(scratch->context))
            return false;
    }
    flush_canvas(canvas);
    return true;
}

static void clear_plane(int32_t *plane, Rect rect, int32_t value)
{
    int column_length = (rect.y1 - rect.y0 + PATCH_SIZE - 1) / PATCH_SIZE * PATCH_PIXELS;
    for (int x = 0; x < rect.x1 - rect.x0; x += PATCH_SIZE)
        for (int i = 0; i < column_length; i += LANES)
            vi_store(&plane[TILE_INDEX(x, 0) + i], vi_splat(value));
}

void clear_tile(const RasterTarget *target)
{
    Rect rect = bins_tile_rect(target->bins, target->tile);
    for (ptrdiff_t sample = 0; sample < target->sample_count; sample++) {
        clear_plane(target->depth + sample * TILE_PIXELS, rect, NO_DEPTH);
        if (target->ids)
            clear_plane(target->ids + sample * TILE_PIXELS, rect, NO_SURFACE);
    }
}
