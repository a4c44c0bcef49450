/* Sorts the points of a batch by instance. */
#include "passes/part.h"

#define FOR_EACH_VECTOR(v, bits)                                                                       \
    for (uint64_t v##_left = (bits), v; v##_left && ((v) = (uint64_t)__builtin_ctzll(v##_left), true); \
         v##_left &= v##_left - 1)

static void begin_part(const Frame *frame, int32_t triangle, Part *part)
{
    const uint32_t *at = frame->first_triangles;
    for (uint32_t count = frame->pose->instance_count; count > 1; count -= count / 2)
        at = at[count / 2] <= (uint32_t)triangle ? at + count / 2 : at;
    ptrdiff_t index = at - frame->first_triangles;
    begin_hits(&part->hits, &frame->pose->instances[index], &frame->placements[index]);
}

bool begin_parts(const Batch *batch, Remains *remains)
{
    uint64_t uniform = 0, any = 0;
    vint signs = {0};
    for (int v = batch->vector_count; v-- > 0;) {
        vint triangle = ID_TRIANGLE(batch->id[v]);
        int32_t first = remains->triangle[v] = ID_TRIANGLE(batch->id[v][0]);
        remains->lanes[v] = vi_greater(triangle, NO_SURFACE);
        uniform = 2 * uniform + v_all(vi_equal(triangle, first));
        any = 2 * any + v_any(remains->lanes[v]);
        signs |= triangle;
    }
    for (int v = batch->vector_count; v < BATCH_VECTORS; v++)
        remains->triangle[v] = NO_SURFACE;
    remains->uniform = any & uniform;
    remains->mixed = any & ~uniform;
    return v_all(vi_greater(signs, NO_SURFACE));
}

/* A part's vectors, before they are put in order. */
typedef struct Taken {
    uint64_t alike, unlike; /* the first have one triangle in the part's lanes, which is in Remains */
    vmask lanes[BATCH_VECTORS];
    vint triangles[BATCH_VECTORS]; /* of the second, in the mesh */
} Taken;

LANE_FUNCTION void take_lanes(const Batch *batch, int32_t start, int32_t end, Remains *remains, Taken *taken)
{
    uint64_t whole = 0, present = 0, alike = 0, left = 0;
    for (int v = 0; v < BATCH_VECTORS; v += LANES) {
        vint triangle = vi_load(remains->triangle + v);
        whole |= (uint64_t)v_bits(vi_greater(triangle, start - 1) & vi_less(triangle, end)) << v;
    }
    whole &= remains->uniform;
    memcpy(taken->lanes, remains->lanes, sizeof taken->lanes);
    FOR_EACH_VECTOR (v, remains->mixed) {
        vint triangle = ID_TRIANGLE(batch->id[v]);
        vmask lanes = taken->lanes[v] = vi_greater(triangle, start - 1) & vi_less(triangle, end);
        remains->lanes[v] &= v_not(lanes);
        /* The other lanes follow the first, so that whatever they read exists. */
        int32_t leader = remains->triangle[v] =
            ID_TRIANGLE(batch->id[v][__builtin_ctz(v_bits(lanes) | 1u << (LANES - 1))]);
        taken->triangles[v] = vi_select(lanes, triangle, leader) - start;
        present |= (uint64_t)v_any(lanes) << v;
        alike |= (uint64_t)!v_any(lanes & v_not(vi_equal(triangle, leader))) << v;
        left |= (uint64_t)v_any(remains->lanes[v]) << v;
    }
    remains->uniform &= ~whole;
    remains->mixed = left;
    taken->alike = whole | (present & alike);
    taken->unlike = present & ~alike;
}

/* Vectors within one triangle come first, so that branches on that are easy to predict. */
bool take_part(const Frame *frame, const Batch *batch, Remains *remains, Part *part)
{
    if (!(remains->uniform | remains->mixed))
        return false;
    int first = __builtin_ctzll(remains->uniform | remains->mixed);
    begin_part(frame, ID_TRIANGLE(batch->id[first][v_first(remains->lanes[first])]), part);
    const Mesh *mesh = part->hits.instance->mesh;
    int32_t start = (int32_t)part->hits.instance->first_triangle, last = NO_SURFACE;
    Taken taken;
    take_lanes(batch, start, start + (int32_t)mesh->triangle_count, remains, &taken);
    int count = 0, runs = 0;
    FOR_EACH_VECTOR (v, taken.alike) {
        int32_t triangle = remains->triangle[v];
        part->vector[count] = (int)v;
        part->lanes[count] = taken.lanes[v];
        set_alike_corners(&part->hits.hit[count++].corners, mesh, triangle - start, triangle == last);
        runs += triangle != last;
        last = triangle;
    }
    FOR_EACH_VECTOR (v, taken.unlike) {
        part->vector[count] = (int)v;
        part->lanes[count] = taken.lanes[v];
        gather_corners(&part->hits.hit[count++].corners, mesh, &taken.triangles[v]);
    }
    part->hits.count = count;
    part->hits.on_one_triangle = runs == 1 && !taken.unlike;
    return true;
}

void take_whole_batch(const Frame *frame, const Batch *batch, Part *part)
{
    int32_t triangle = ID_TRIANGLE(batch->id[0][0]);
    begin_part(frame, triangle, part);
    const Mesh mesh = *part->hits.instance->mesh;
    triangle -= (int32_t)part->hits.instance->first_triangle;
    int count = part->hits.count = batch->vector_count;
    for (int v = 0; v < count; v++) {
        part->vector[v] = v;
        part->lanes[v] = EVERY_LANE;
        set_alike_corners(&part->hits.hit[v].corners, &mesh, triangle, v > 0);
    }
    part->hits.on_one_triangle = true;
}
