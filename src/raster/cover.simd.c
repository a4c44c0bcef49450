/* Edge functions (Pineda 1988), set up for a vector of triangles at a time and walked in one of two ways:
 * small triangles stay one to a lane, and a larger one gets all the lanes, a block at a time. Both evaluate
 * the same integers and the same depth plane, so the choice never shows. */
#include "raster/cover.h"

enum { SMALL = 4, VECTOR_ROWS = LANES / BLOCK_SIZE };

/* The pixel (x0 + i, y0 + j) has its sample inside where a i + b j + c >= 0 for all three edges. */
typedef struct Setup {
    vint x0, y0, x1, y1; /* the first and last pixel of the bounding box */
    vint a[3], b[3], c[MAX_SAMPLES][3];
    vfloat3 corner; /* the depth plane passes through it */
    vfloat slope_x, slope_y;
    vint id;
} Setup;

/* Twice the area, positive if clockwise on screen. Kahan's determinant, so that its sign is exact. */
LANE_FUNCTION vfloat signed_area(vfloat3 side1, vfloat3 side2)
{
    vfloat product = side2.x * side1.y;
    return v_fma(side1.x, side2.y, -product) - v_fma(side2.x, side1.y, -product);
}

/* Products that wrap around, for values that are only kept when they have not. */
LANE_FUNCTION vint wrapping_dot(vint a, vint x, vint b, vint y)
{
    return (vint)((vuint)a * (vuint)x + (vuint)b * (vuint)y);
}

/* In subpixels the edge function is E = a (x - from.x) + b (y - from.y), less 1 unless this is a top or left
 * edge. Samples are whole pixels apart, so E >= 0 just where floor(E / 256) >= 0, and that needs only 32
 * bits. */
LANE_FUNCTION void set_up_edge(Setup *s, int edge, vfloat3 from, vfloat3 to, vfloat area, int sample_count,
                               bool huge)
{
    vint a = v_to_int(v_flip_sign(from.y - to.y, area) * (float)SUBPIXELS);
    vint b = v_to_int(v_flip_sign(to.x - from.x, area) * (float)SUBPIXELS);
    vint x = v_to_int(from.x * (float)SUBPIXELS), y = v_to_int(from.y * (float)SUBPIXELS);
    vint across = s->x0 - (x >> 8), down = s->y0 - (y >> 8), whole = wrapping_dot(a, across, b, down);
    if (huge) { /* an edge too far away to fit has the same sign all over the tile */
        vfloat rough = v_fma(v_to_float(a), v_to_float(across), v_to_float(b) * v_to_float(down));
        whole =
            vi_select(v_less(v_abs(rough), 1.055e9f), whole, v_to_int(v_flip_sign(v_splat(1.055e9f), rough)));
    }
    vint bias = (a - 1 + ((-b >> 31) & 1)) >> 31; /* -1 unless a > 0, or a = 0 and b > 0 */
    UNROLLED
    for (int sample = 0; sample < sample_count; sample++) {
        SamplePlace place = sample_place(sample_count, sample);
        s->c[sample][edge] = whole + ((a * (place.x - (x & 255)) + b * (place.y - (y & 255)) + bias) >> 8);
    }
    s->a[edge] = a;
    s->b[edge] = b;
}

/* `across` and `down` are from the plane's corner to the sample, and exact. */
LANE_FUNCTION vint depth_on_plane(vfloat depth, vfloat slope_x, vfloat slope_y, vfloat across, vfloat down)
{
    return (vint)v_fma(slope_x, across, v_fma(slope_y, down, depth));
}

/* ---- Fragments ---- */

LANE_FUNCTION void queue_fragments(Canvas *canvas, vmask covered, vint index, vint depth, vint id)
{
    Fragments *queue = &canvas->fragments;
    int count = queue->count;
    vi_store_chosen(queue->index + count, covered, index);
    vi_store_chosen(queue->depth + count, covered, depth);
    queue->count = count + vi_store_chosen(queue->id + count, covered, id);
    if (queue->count > MAX_FRAGMENTS - 2 * MAX_LANES)
        flush_fragments(canvas);
}

static void keep_nearest(const Fragments *queue, int32_t *restrict depths, int32_t *restrict ids)
{
    int count = queue->count;
    if (!ids) {
        for (int i = 0; i < count; i++)
            depths[queue->index[i]] = int_max(depths[queue->index[i]], queue->depth[i]);
        return;
    }
    for (int i = 0; i < count; i++) {
        int32_t at = queue->index[i], depth = queue->depth[i], id = queue->id[i], old = depths[at],
                old_id = ids[at];
        int32_t wins = -((int64_t)depth + (id < old_id) > old); /* without a branch, which would be a guess */
        depths[at] = int_max(old, depth);
        ids[at] = old_id ^ ((old_id ^ id) & wins);
    }
}

static void drop_hidden(Fragments *queue, const int32_t *depths)
{
    int kept = 0;
    for (int i = 0; i < queue->count; i++) {
        queue->index[kept] = queue->index[i];
        queue->depth[kept] = queue->depth[i];
        queue->id[kept] = queue->id[i];
        kept += depths ? queue->depth[i] > depths[queue->index[i]] : queue->depth[i] != NO_DEPTH;
    }
    queue->count = kept;
}

void flush_fragments(Canvas *canvas)
{
    const RasterTarget *target = canvas->target;
    Fragments *queue = &canvas->fragments;
    if (queue->count == 0)
        return;
    if (target->mask && canvas->instance->material->alpha_mode == ALPHA_MASK)
        target->mask(target, canvas->instance, queue);
    if (target->collect) {
        drop_hidden(queue, target->depth);
        target->collect(target, canvas->instance, queue);
    } else {
        keep_nearest(queue, target->depth, target->ids);
    }
    queue->count = 0;
}

/* ---- Small triangles: one to a lane ---- */

/* Bit 4 j + i is set where the pixel (x0 + i, y0 + j) is covered. */
LANE_FUNCTION vint small_coverage(const Setup *s, int sample)
{
    vint row[3] = {s->c[sample][0], s->c[sample][1], s->c[sample][2]};
    vuint outside = {0};
    UNROLLED
    for (int j = 0; j < SMALL; j++) {
        vint e0 = row[0], e1 = row[1], e2 = row[2];
        UNROLLED
        for (int i = 0; i < SMALL; i++, e0 += s->a[0], e1 += s->a[1], e2 += s->a[2])
            outside = outside >> 1 | ((vuint)(e0 | e1 | e2) & 0x80000000);
        UNROLLED
        for (int edge = 0; edge < 3; edge++)
            row[edge] += s->b[edge];
    }
    return (vint)(~outside >> 16);
}

LANE_FUNCTION void cover_small(Canvas *canvas, const Setup *s, vmask small, int sample_count)
{
    for (int sample = 0; sample < sample_count; sample++) {
        SamplePlace place = sample_place(sample_count, sample);
        vfloat across = (float)place.x / SUBPIXELS - s->corner.x,
               down = (float)place.y / SUBPIXELS - s->corner.y;
        vint bits = vi_select(small, small_coverage(s, sample), 0);
        for (vmask more; v_any(more = vi_greater(bits, 0)); bits &= bits - 1) {
            vint bit = ((vint)v_to_float(bits & -bits) >> 23) - 127;
            vint x = s->x0 + (bit & 3), y = s->y0 + ((bit >> 2) & 3);
            vint depth = depth_on_plane(s->corner.z, s->slope_x, s->slope_y, v_to_float(x) + across,
                                        v_to_float(y) + down);
            vmask in_tile = vi_less(x, canvas->width) & vi_less(y, canvas->height);
            queue_fragments(canvas, more & in_tile, TILE_INDEX(x, y) + sample * TILE_PIXELS, depth, s->id);
        }
    }
}

/* ---- Large triangles: 4x4 blocks are tested at once, then the pixels of each that passes ---- */

typedef enum Sink { SINK_DEPTH, SINK_DEPTH_AND_ID, SINK_FRAGMENTS } Sink;

/* One triangle, and the 4x4 blocks that it has come to. */
typedef struct Walk {
    vint edge[MAX_SAMPLES][3];                     /* at a vector's pixels, if its block were at (x0, y0) */
    vfloat across[MAX_SAMPLES], down[MAX_SAMPLES]; /* and from the plane's corner to them */
    vfloat depth, slope_x, slope_y;
    vint id, next_rows[3];
} Walk;

typedef struct Blocks {
    int32_t edge[3][16], index[16];
    float x[16], y[16];
} Blocks;

LANE_FUNCTION void cover_block(Canvas *canvas, const Walk *walk, const Blocks *blocks, unsigned block,
                               int sample, int32_t *depths, int32_t *ids, Sink sink)
{
    vint e0 = walk->edge[sample][0] + blocks->edge[0][block],
         e1 = walk->edge[sample][1] + blocks->edge[1][block];
    vint e2 = walk->edge[sample][2] + blocks->edge[2][block];
    vfloat across = walk->across[sample] + blocks->x[block], down = walk->down[sample] + blocks->y[block];
    int at = blocks->index[block] + sample * TILE_PIXELS;
    UNROLLED
    for (int row = 0; row < BLOCK_SIZE; row += VECTOR_ROWS, at += LANES, down += (float)VECTOR_ROWS) {
        vmask covered = vi_greater(e0 | e1 | e2, -1);
        vint depth = depth_on_plane(walk->depth, walk->slope_x, walk->slope_y, across, down);
        if (sink == SINK_DEPTH) {
            vint old = vi_load(depths + at);
            vi_store(depths + at, vi_select(covered, vi_max(old, depth), old));
        } else if (sink == SINK_DEPTH_AND_ID) {
            vint old = vi_load(depths + at), old_id = vi_load(ids + at);
            covered &= vi_greater(depth, vi_select(vi_less(walk->id, old_id), old - 1, old));
            vi_store(depths + at, vi_select(covered, depth, old));
            vi_store(ids + at, vi_select(covered, walk->id, old_id));
        } else {
            vint index = vi_lane_numbers() + at;
            covered &= vi_less(TILE_X(index), canvas->width) & vi_less(TILE_Y(index), canvas->height);
            if (depths)
                covered &= v_not(vi_less(depth, vi_load(depths + at)));
            if (v_any(covered))
                queue_fragments(canvas, covered, index, depth, walk->id);
        }
        e0 += walk->next_rows[0];
        e1 += walk->next_rows[1];
        e2 += walk->next_rows[2];
    }
}

/* Describes the 4x4 blocks from (x, y) on, and returns a bit for each that the triangle may touch. `reach` is
 * each edge function's greatest value in the block at (x0, y0). */
LANE_FUNCTION unsigned find_blocks(const Setup *s, unsigned lane, const vint reach[3], int x, int y,
                                   Blocks *blocks)
{
    unsigned touched = 0;
    UNROLLED
    for (int first = 0; first < 16; first += LANES) {
        vint block = vi_lane_numbers() + first;
        vint block_x = (block & 3) * BLOCK_SIZE + x, block_y = (block & 12) + y;
        vint outside = (s->x1[lane] - block_x) | (s->y1[lane] - block_y);
        UNROLLED
        for (int edge = 0; edge < 3; edge++) {
            vint step = wrapping_dot(vi_splat(s->a[edge][lane]), block_x - s->x0[lane],
                                     vi_splat(s->b[edge][lane]), block_y - s->y0[lane]);
            vi_store(blocks->edge[edge] + first, step);
            outside |= (vint)((vuint)step + (uint32_t)reach[edge][lane]);
        }
        vi_store(blocks->index + first, TILE_INDEX(block_x, block_y));
        v_store(blocks->x + first, v_to_float(block_x));
        v_store(blocks->y + first, v_to_float(block_y));
        touched |= v_bits(vi_greater(outside, -1)) << first;
    }
    return touched;
}

LANE_FUNCTION Walk walk_of(const Setup *s, unsigned lane, int sample_count)
{
    Walk walk;
    vint column = vi_lane_numbers() & 3, row = vi_lane_numbers() >> 2;
    UNROLLED
    for (int edge = 0; edge < 3; edge++) {
        vint in_block = column * s->a[edge][lane] + row * s->b[edge][lane];
        walk.next_rows[edge] = vi_splat(VECTOR_ROWS * s->b[edge][lane]);
        UNROLLED
        for (int sample = 0; sample < sample_count; sample++)
            walk.edge[sample][edge] = in_block + s->c[sample][edge][lane];
    }
    UNROLLED
    for (int sample = 0; sample < sample_count; sample++) {
        SamplePlace place = sample_place(sample_count, sample);
        walk.across[sample] = v_to_float(column) + (float)place.x / SUBPIXELS - s->corner.x[lane];
        walk.down[sample] = v_to_float(row) + (float)place.y / SUBPIXELS - s->corner.y[lane];
    }
    walk.depth = v_splat(s->corner.z[lane]);
    walk.slope_x = v_splat(s->slope_x[lane]);
    walk.slope_y = v_splat(s->slope_y[lane]);
    walk.id = vi_splat(s->id[lane]);
    return walk;
}

LANE_FUNCTION void cover_large(Canvas *canvas, const Setup *s, vmask large, int sample_count, Sink sink)
{
    int32_t *depths = canvas->target->depth, *ids = canvas->target->ids;
    vint reach[3];
    UNROLLED
    for (int edge = 0; edge < 3; edge++) {
        reach[edge] = s->c[0][edge];
        for (int sample = 1; sample < sample_count; sample++)
            reach[edge] = vi_max(reach[edge], s->c[sample][edge]);
        reach[edge] += (BLOCK_SIZE - 1) * (vi_max(s->a[edge], 0) + vi_max(s->b[edge], 0));
    }
    FOR_EACH_BIT (lane, v_bits(large)) {
        Walk walk = walk_of(s, lane, sample_count);
        for (int y = s->y0[lane]; y <= s->y1[lane]; y += 4 * BLOCK_SIZE) {
            for (int x = s->x0[lane]; x <= s->x1[lane]; x += 4 * BLOCK_SIZE) {
                Blocks blocks;
                FOR_EACH_BIT (block, find_blocks(s, lane, reach, x, y, &blocks)) {
                    UNROLLED
                    for (int sample = 0; sample < sample_count; sample++)
                        cover_block(canvas, &walk, &blocks, block, sample, depths, ids, sink);
                }
            }
        }
    }
}

/* ---- Set-up ---- */

LANE_FUNCTION void cover(Canvas *canvas, const vfloat3 corners[3], vint triangle, vmask live,
                         int sample_count)
{
    /* The pixels that have a sample within the triangle's bounding box. */
    float first_sample = sample_count == 1 ? 0.5f : 0.125f, last_sample = 1 - first_sample;
    vfloat3 low = v3_min(v3_min(corners[0], corners[1]), corners[2]);
    vfloat3 high = v3_max(v3_max(corners[0], corners[1]), corners[2]);
    Setup s;
    s.x0 = vi_max(v_to_int(-v_floor(last_sample - low.x)), 0);
    s.y0 = vi_max(v_to_int(-v_floor(last_sample - low.y)), 0);
    s.x1 = vi_min(v_to_int(v_floor(high.x - first_sample)), canvas->width - 1);
    s.y1 = vi_min(v_to_int(v_floor(high.y - first_sample)), canvas->height - 1);

    vfloat3 side1 = v3_sub(corners[1], corners[0]), side2 = v3_sub(corners[2], corners[0]);
    vfloat area = signed_area(side1, side2), backness = canvas->mirrored ? -area : area;
    live &= vi_greater((s.x1 - s.x0) | (s.y1 - s.y0), -1) &
            v_greater(canvas->both_sides ? v_abs(area) : -backness, 0.0f);
    if (!v_any(live))
        return;

    vmask small = live & vi_less((s.x1 - s.x0) | (s.y1 - s.y0), SMALL), large = live & v_not(small);
    s.x0 = vi_select(small, s.x0, s.x0 & (TILE_SIZE - BLOCK_SIZE));
    s.y0 = vi_select(small, s.y0, s.y0 & (TILE_SIZE - BLOCK_SIZE));
    bool huge = v_any(v_greater(v_max(high.x - low.x, high.y - low.y), 512.0f));
    UNROLLED
    for (int edge = 0; edge < 3; edge++)
        set_up_edge(&s, edge, corners[edge], corners[(edge + 1) % 3], area, sample_count, huge);
    vfloat per_area = 1.0f / area;
    s.corner = corners[0];
    s.slope_x = v_fma(side1.z, side2.y, -(side2.z * side1.y)) * per_area;
    s.slope_y = v_fma(side2.z, side1.x, -(side1.z * side2.x)) * per_area;
    s.id = 2 * triangle + vi_select(v_greater(backness, 0.0f), 1, 0);

    if (v_any(small))
        cover_small(canvas, &s, small, sample_count);
    if (!v_any(large))
        return;
    if (!canvas->direct)
        cover_large(canvas, &s, large, sample_count, SINK_FRAGMENTS);
    else if (canvas->target->ids)
        cover_large(canvas, &s, large, sample_count, SINK_DEPTH_AND_ID);
    else
        cover_large(canvas, &s, large, sample_count, SINK_DEPTH);
}

void cover_triangles(Canvas *canvas, const vfloat3 corners[3], vint triangle, vmask live)
{
    if (canvas->target->sample_count == 1) /* a constant, so that each case gets its own code */
        cover(canvas, corners, triangle, live, 1);
    else
        cover(canvas, corners, triangle, live, MAX_SAMPLES);
}
