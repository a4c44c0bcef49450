/* A large mesh is first cut into patches along a Morton curve, in linear time. Each patch is then halved like
 * a k-d tree, always at a multiple of the widest vector, until its pieces fit a cluster. */
#include "scene/mesh_partition.h"

#include <string.h>

#include "base/jobs.h"

enum {
    WIDEST_VECTOR = 16,
    USUAL_TRIANGLES = 80,   /* what CLUSTER_VERTICES nearly always hold of a connected surface */
    FACING_TRIANGLES = 400, /* pieces this small are parted by the way they face, where it is opposite */
    FACING_BITS = 10,
    PATCH_TRIANGLES = 16384,
    GRID_BITS = 6,
    GRID_CELLS = 1 << 3 * GRID_BITS
};

uint32_t seat_triangles(const Float3 *positions, const uint32_t *indices, uint32_t count, Seat *seats)
{
    Float3 vertices[CLUSTER_VERTICES + 1]; /* from 1, so that 0 marks a free entry of the table */
    uint8_t table[1024] = {0};
    uint8_t vertex_count = 0;
    for (uint32_t t = 0; t < count; t++) {
        for (uint32_t corner = 0; corner < 3; corner++) {
            const Float3 *position = &positions[indices[3 * t + corner]];
            size_t at = position_hash(position) >> 54;
            while (table[at] && !same_position(&vertices[table[at]], position))
                at = (at + 1) % COUNT_OF(table);
            if (!table[at]) {
                if (vertex_count == CLUSTER_VERTICES)
                    return seats->cluster_size = (uint8_t)t;
                table[at] = ++vertex_count;
                vertices[vertex_count] = *position;
            }
            seats[t].corners[corner] = (uint8_t)(table[at] - 1);
        }
    }
    return seats->cluster_size = (uint8_t)count;
}

/* ---- One patch ---- */

typedef struct Item {
    float key[3];
    uint32_t triangle; /* of the patch's source */
} Item;

/* For each axis, whether a triangle's normal is below -0.5, above 0.5, and above 0. */
typedef struct Facing {
    uint64_t far_ways; /* six counters of FACING_BITS, so that one sum counts all six ways */
    bool positive[3];
} Facing;

typedef struct Patch {
    const Float3 *positions;
    const uint32_t *source; /* its triangles, in their old order */
    uint32_t *indices;
    Seat *seats;
    Item *items;
    Facing *facings;
} Patch;

/* The middle of the longest edge stands for a triangle, which keeps the halves of a quad together. A slight
 * shear puts a grid's equal coordinates in order, or a cut along one of its rows would be ragged. */
static void describe_triangle(const Patch *patch, uint32_t triangle, Vec3 centre, double scale)
{
    const uint32_t *index = &patch->source[3 * (size_t)triangle];
    const Float3 *positions = patch->positions;
    Vec3 p0 = to_vec3(positions[index[0]]), p1 = to_vec3(positions[index[1]]),
         p2 = to_vec3(positions[index[2]]);
    Vec3 a = vec3_sub(p1, p0), b = vec3_sub(p2, p1), c = vec3_sub(p0, p2);
    double aa = vec3_dot(a, a), bb = vec3_dot(b, b), cc = vec3_dot(c, c);
    int first = (cc > real_max(aa, bb)) * 2 + ((bb > aa) & (bb >= cc)), second = (first + 1) % 3;
    Vec3 k = vec3_scale(vec3_add(to_vec3(positions[index[first]]), to_vec3(positions[index[second]])), 0.5);
    k = vec3_scale(vec3_sub(k, centre), scale);
    k = vec3_step(vec3_step(k, (Vec3){k.y, k.z, k.x}, 0.003), (Vec3){k.z, k.x, k.y}, 0.002);
    patch->items[triangle] = (Item){{(float)k.x, (float)k.y, (float)k.z}, triangle};

    Vec3 cross = vec3_cross(a, b);
    double normal[3] = {cross.x, cross.y, cross.z}, half_squared = vec3_dot(cross, cross) / 4;
    Facing *facing = &patch->facings[triangle];
    uint64_t far_ways = 0;
    for (int axis = 0; axis < 3; axis++) {
        facing->positive[axis] = normal[axis] > 0;
        far_ways |= (uint64_t)(normal[axis] * normal[axis] > half_squared)
                    << (2 * axis + (normal[axis] > 0)) * FACING_BITS;
    }
    facing->far_ways = far_ways;
}

static void key_range(const Item *items, uint32_t count, uint32_t step, int axis, float *low, float *high)
{
    float least = INFINITY, most = -INFINITY;
    for (uint32_t i = 0; i < count; i += step) {
        least = least < items[i].key[axis] ? least : items[i].key[axis];
        most = most > items[i].key[axis] ? most : items[i].key[axis];
    }
    *low = least;
    *high = most;
}

/* A bit for each of up to 64 items from `first` on that lies on the wrong side of the pivot. */
static inline uint64_t find_misplaced(const Item *items, uint32_t first, uint32_t end, int axis, float pivot,
                                      bool belongs_below)
{
    uint64_t bits = 0;
    for (size_t i = size_min(first + 64, end); i-- > first;)
        bits = 2 * bits + ((items[i].key[axis] < pivot) != belongs_below);
    return bits;
}

/* Moves the keys below the pivot to the front, and counts them. Comparing a block at a time, before any swap,
 * leaves no branch to mispredict (Edelkamp and Weiss 2016). */
static uint32_t partition_items(Item *items, uint32_t count, int axis, float pivot)
{
    uint32_t below = 0;
    for (uint32_t i = 0; i < count; i++)
        below += items[i].key[axis] < pivot;
    uint64_t in_back = 0;
    for (uint32_t front = 0, back = 0, next_back = below; front < below; front += 64) {
        for (uint64_t in_front = find_misplaced(items, front, below, axis, pivot, true); in_front;
             in_front &= in_front - 1) {
            for (; !in_back; next_back += 64)
                in_back = find_misplaced(items, back = next_back, count, axis, pivot, false);
            Item *a = &items[front + (uint32_t)__builtin_ctzll(in_front)],
                 *b = &items[back + (uint32_t)__builtin_ctzll(in_back)];
            Item swapped = *a;
            *a = *b;
            *b = swapped;
            in_back &= in_back - 1;
        }
    }
    return below;
}

/* Moves the `wanted` lowest keys to the front. Each pivot is interpolated between `low` and `high`, a guess
 * at the keys' range, and leans to the middle so that the range always shrinks. */
static void select_lowest(Item *items, uint32_t count, uint32_t wanted, int axis, float low, float high)
{
    while (wanted > 0 && wanted < count) {
        float pivot = low + (high - low) * (0.05f + 0.9f * (float)wanted / (float)count);
        pivot = pivot > low ? pivot : high;
        uint32_t below = partition_items(items, count, axis, pivot);
        if (below == 0 || below == count) {
            key_range(items, count, 1, axis, &low, &high);
            if (low == high)
                return;
        } else if (below >= wanted) {
            count = below;
            high = pivot;
        } else {
            items += below;
            count -= below;
            wanted -= below;
            low = pivot;
        }
    }
}

/* Cuts across the longest side, which a sample shows well enough. Returns the size of the first piece. */
static uint32_t split_by_place(Item *items, uint32_t count)
{
    float low[3], high[3];
    for (int axis = 0; axis < 3; axis++)
        key_range(items, count, count / 48 | 1, axis, &low[axis], &high[axis]);
    int axis = high[1] - low[1] > high[0] - low[0];
    axis = high[2] - low[2] > high[axis] - low[axis] ? 2 : axis;
    size_t vectors = groups_of(WIDEST_VECTOR, count), clusters = groups_of(USUAL_TRIANGLES, count);
    clusters = clusters > 2 ? clusters : 2;
    uint32_t wanted = WIDEST_VECTOR * (uint32_t)(vectors * (clusters / 2) / clusters);
    select_lowest(items, count, wanted, axis, low[axis], high[axis]);
    return wanted;
}

/* Parts the two sides of a wall or a tube, so that one can be culled. Returns 0 if there are not two. */
static uint32_t split_by_facing(const Patch *patch, Item *items, uint32_t count)
{
    uint64_t ways = 0;
    for (uint32_t i = 0; i < count; i++)
        ways += patch->facings[items[i].triangle].far_ways;
    size_t most_opposed = WIDEST_VECTOR + count / 16;
    int best = -1;
    for (int axis = 0; axis < 3; axis++, ways >>= 2 * FACING_BITS) {
        size_t opposed = size_min(ways % (1 << FACING_BITS), (ways >> FACING_BITS) % (1 << FACING_BITS));
        if (opposed > most_opposed) {
            most_opposed = opposed;
            best = axis;
        }
    }
    uint32_t front = 0;
    for (uint32_t i = 0; best >= 0 && i < count; i++) {
        Item item = items[i];
        items[i] = items[front];
        items[front] = item;
        front += patch->facings[item.triangle].positive[best];
    }
    return front;
}

static bool make_cluster(const Patch *patch, uint32_t first, uint32_t count)
{
    for (size_t i = first; i < first + count; i++)
        memcpy(&patch->indices[3 * i], &patch->source[3 * (size_t)patch->items[i].triangle],
               sizeof(uint32_t[3]));
    return seat_triangles(patch->positions, &patch->indices[3 * (size_t)first], count,
                          &patch->seats[first]) == count;
}

static void split_patch(const Patch *patch, uint32_t count)
{
    uint32_t ends[64] = {count}; /* of the pieces still to do, the nearest on top */
    uint32_t first = 0;
    for (int top = 0; top >= 0;) {
        uint32_t size = ends[top] - first;
        if (size <= CLUSTER_TRIANGLES && make_cluster(patch, first, size)) {
            first = ends[top--];
        } else {
            Item *items = &patch->items[first];
            uint32_t front = size <= FACING_TRIANGLES ? split_by_facing(patch, items, size) : 0;
            ends[++top] = first + (front ? front : split_by_place(items, size));
        }
    }
}

/* ---- The whole mesh ---- */

typedef struct Partition {
    Context *context;
    Mesh *mesh;
    Seat *seats;
    Box *boxes; /* of each run of PATCH_TRIANGLES, in the old order */
    Vec3 centre;
    double scale;           /* brings the mesh within 1 of its centre */
    uint32_t *cells;        /* each triangle's, on the Morton curve */
    uint32_t *source;       /* the triangles, by patch */
    uint32_t *patch_starts; /* and the end of the last */
    size_t patch_count;
} Partition;

static void patch_job(void *data, size_t index, int worker)
{
    (void)worker;
    const Partition *partition = data;
    size_t first = partition->patch_starts[index];
    uint32_t count = partition->patch_starts[index + 1] - (uint32_t)first;
    Item *items = memory_allocate(partition->context, count * (sizeof(Item) + sizeof(Facing)));
    if (!items)
        return;
    Patch patch = {.positions = partition->mesh->positions,
                   .source = &partition->source[3 * first],
                   .indices = &partition->mesh->indices[3 * first],
                   .seats = &partition->seats[first],
                   .items = items,
                   .facings = (Facing *)(items + count)};
    for (uint32_t t = 0; t < count; t++)
        describe_triangle(&patch, t, partition->centre, partition->scale);
    split_patch(&patch, count);
    memory_free(partition->context, items);
}

/* The cell that holds a coordinate in [-1, 1], with two zeros after each of its bits. */
static uint32_t spread_cell(double coordinate)
{
    uint32_t bits =
        (uint32_t)int_clamp((int)((coordinate + 1) * (1 << GRID_BITS) / 2), 0, (1 << GRID_BITS) - 1);
    bits = (bits | bits << 8) & 0xf00f;
    bits = (bits | bits << 4) & 0xc30c3;
    return (bits | bits << 2) & 0x249249;
}

static void cell_job(void *data, size_t index, int worker)
{
    (void)worker;
    const Partition *partition = data;
    const Mesh *mesh = partition->mesh;
    size_t end = size_min((index + 1) * PATCH_TRIANGLES, mesh->triangle_count);
    for (size_t t = index * PATCH_TRIANGLES; t < end; t++) {
        Vec3 p = to_vec3(mesh->positions[mesh->indices[3 * t]]);
        p = vec3_scale(vec3_sub(p, partition->centre), partition->scale);
        partition->cells[t] = spread_cell(p.x) | spread_cell(p.y) << 1 | spread_cell(p.z) << 2;
    }
}

/* Each patch is the largest aligned run of cells that is not too full. Turns `cells`, the number of triangles
 * before each cell, into each cell's patch. */
static void find_patches(Partition *partition, uint32_t *cells)
{
    for (uint32_t cell = 0, run; cell < GRID_CELLS; cell += run) {
        run = cell ? cell & -cell : GRID_CELLS;
        while (run > 1 && cells[cell + run] - cells[cell] > PATCH_TRIANGLES)
            run /= 2;
        if (cells[cell + run] == cells[cell])
            continue;
        partition->patch_starts[partition->patch_count + 1] = cells[cell];
        for (uint32_t i = 0; i < run; i++)
            cells[cell + i] = (uint32_t)partition->patch_count;
        partition->patch_count++;
    }
}

/* A counting sort. Each patch's entry in patch_starts moves from its own start to the next one's. */
static bool sort_into_patches(Partition *partition, Arena *scratch)
{
    const Mesh *mesh = partition->mesh;
    uint32_t *cells = ARENA_NEW(scratch, uint32_t, GRID_CELLS + 1);
    partition->patch_starts = ARENA_RAW(scratch, uint32_t, GRID_CELLS + 1);
    partition->cells = (uint32_t *)partition->seats; /* which are not needed yet */
    if (!cells || !partition->patch_starts ||
        !parallel_for(scratch->context, groups_of(PATCH_TRIANGLES, mesh->triangle_count), cell_job,
                      partition))
        return false;
    for (size_t t = 0; t < mesh->triangle_count; t++)
        cells[partition->cells[t] + 1]++;
    for (size_t cell = 0; cell < GRID_CELLS; cell++)
        cells[cell + 1] += cells[cell];
    partition->patch_starts[0] = 0;
    partition->patch_count = 0;
    find_patches(partition, cells);
    prefault(scratch->context, partition->source, mesh->triangle_count * sizeof(uint32_t[3]));
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        size_t to = partition->patch_starts[cells[partition->cells[t]] + 1]++;
        memcpy(&partition->source[3 * to], &mesh->indices[3 * t], sizeof(uint32_t[3]));
    }
    return true;
}

static void bounds_job(void *data, size_t index, int worker)
{
    (void)worker;
    const Partition *partition = data;
    const Mesh *mesh = partition->mesh;
    Box box = box_empty();
    size_t end = size_min((index + 1) * PATCH_TRIANGLES, mesh->triangle_count);
    for (size_t i = 3 * index * PATCH_TRIANGLES; i < 3 * end; i++)
        box = box_with_point(box, to_vec3(mesh->positions[mesh->indices[i]]));
    partition->boxes[index] = box;
}

/* From the vertices in use only: others may lie anywhere. */
static bool find_centre_and_scale(Partition *partition, Arena *scratch)
{
    size_t count = groups_of(PATCH_TRIANGLES, partition->mesh->triangle_count);
    partition->boxes = ARENA_RAW(scratch, Box, count);
    if (!partition->boxes || !parallel_for(scratch->context, count, bounds_job, partition))
        return false;
    Box bounds = box_empty();
    for (size_t i = 0; i < count; i++)
        bounds = box_union(bounds, partition->boxes[i]);
    partition->centre = box_centre(bounds);
    partition->scale = box_longest_side(bounds) > 0 ? 2 / box_longest_side(bounds) : 0;
    return true;
}

bool mesh_partition(Context *context, Mesh *mesh, Seat *seats)
{
    uint32_t count = mesh->triangle_count;
    if (count == 0 ||
        (count <= CLUSTER_TRIANGLES && seat_triangles(mesh->positions, mesh->indices, count, seats) == count))
        return true;
    Arena scratch = {.context = context};
    uint32_t one_patch[2] = {0, count};
    Partition partition = {.context = context,
                           .mesh = mesh,
                           .seats = seats,
                           .source = ARENA_RAW(&scratch, uint32_t, 3 * (size_t)count),
                           .patch_starts = one_patch,
                           .patch_count = 1};
    bool ok = partition.source && find_centre_and_scale(&partition, &scratch);
    if (ok && count > 2 * PATCH_TRIANGLES)
        ok = sort_into_patches(&partition, &scratch);
    else if (ok)
        memcpy(partition.source, mesh->indices, count * sizeof(uint32_t[3]));
    ok = ok && parallel_for(context, partition.patch_count, patch_job, &partition);
    arena_free(&scratch);
    return ok;
}
