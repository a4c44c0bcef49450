/* Separable subsurface scattering (Jimenez et al. 2015): one blur along the rows, and one down the columns.
 *
 * Pixels at much the same distance have the same kernel, with taps at whole pixels, so each tap is a load. */
#include "passes/skin.h"
#include "shading/diffusion.h"

enum { KEPT_KERNELS = 32 };

typedef struct Kernels {
    const Material *materials[KEPT_KERNELS];
    int sizes[KEPT_KERNELS];
    ScatterKernel kernels[KEPT_KERNELS];
    int reach; /* of the widest so far */
} Kernels;

static inline const ScatterKernel *kernel_for(Kernels *kept, const Material *material, int size)
{
    int slot = size % KEPT_KERNELS;
    if (kept->materials[slot] != material || kept->sizes[slot] != size) {
        kept->materials[slot] = material;
        kept->sizes[slot] = size;
        make_scatter_kernel(material->subsurface.falloff, size, &kept->kernels[slot]);
        kept->reach =
            int_max(kept->reach, kept->kernels[slot].offsets[int_max(kept->kernels[slot].tap_count - 1, 0)]);
    }
    return &kept->kernels[slot];
}

/* A row with as much of the next tiles' as a kernel can reach. */
typedef struct Line {
    _Alignas(CACHE_LINE) float diffuse[3][3 * TILE_SIZE];
    int32_t surface[3 * TILE_SIZE];
} Line;

/* What lies along the axis of the blur: either a line, or rows[-TILE_SIZE] to rows[TILE_SIZE]. */
typedef struct Axis {
    const Line *line;
    const SkinRow *const *rows;
    int x;
} Axis;

typedef struct Tap {
    vfloat3 light;
    vint surface;
} Tap;

LANE_FUNCTION Tap tap_at(Axis axis, int offset)
{
    if (!axis.rows) {
        int x = TILE_SIZE + axis.x + offset;
        return (Tap){v3_load(axis.line->diffuse, x), vi_load(axis.line->surface + x)};
    }
    return (Tap){v3_load(axis.rows[offset]->across, axis.x), vi_load(axis.rows[offset]->surface + axis.x)};
}

/* Two pixels trade light unless they are of different objects, or further apart in depth than the radius.
 * That is so both ways, and so what one gains the other loses. */
typedef struct Contact {
    vuint first; /* of the surfaces in contact, */
    vint count;  /* and how many they are, both offset by 2^31 for a comparison with a sign */
} Contact;

LANE_FUNCTION Contact contact_of(vint surface, float radius)
{
    vfloat distance = distance_of_surface(surface);
    vint nearest = leading_bits(distance - radius), farthest = leading_bits(distance + radius);
    return (Contact){(vuint)(((surface & ~DISTANCE_MASK) | nearest) ^ INT32_MIN),
                     (farthest - nearest + 1) ^ INT32_MIN};
}

/* The light at a tap, or the centre's own if they are not in contact. */
LANE_FUNCTION vfloat3 light_at(Axis axis, int offset, vfloat3 centre, Contact contact)
{
    Tap tap = tap_at(axis, offset);
    return v3_select(vi_less((vint)((vuint)tap.surface - contact.first), contact.count), tap.light, centre);
}

LANE_FUNCTION vfloat3 both_sides(Axis axis, int offset, vfloat3 centre, Contact contact)
{
    return v3_add(light_at(axis, -offset, centre, contact), light_at(axis, offset, centre, contact));
}

LANE_FUNCTION vfloat3 apply_kernel(const ScatterKernel *kernel, Axis axis, vfloat3 centre, Contact contact)
{
    vfloat3 sum = v3_mul(centre, v3_splat(kernel->centre));
    int i = 0;
    for (; i < kernel->colored_count; i++)
        sum =
            v3_fma(both_sides(axis, kernel->offsets[i], centre, contact), v3_splat(kernel->weights[i]), sum);
    for (; i < kernel->tap_count; i++)
        sum.x = v_fma(both_sides(axis, kernel->offsets[i], centre, contact).x, kernel->weights[i].x, sum.x);
    return sum;
}

/* 0 where there is no skin. */
LANE_FUNCTION vfloat3 scatter(const Frame *frame, Kernels *kernels, const SkinRow *row, Axis axis)
{
    Tap centre = tap_at(axis, 0);
    vint instances = vi_load(row->instance + axis.x);
    vfloat3 result = {0};
    vfloat distance = distance_of_surface(centre.surface);
    vfloat px_per_metre = (float)frame->camera.scale / (frame->lens.orthographic ? v_splat(1.0f) : distance);
    for (vmask left = v_not(vi_equal(centre.surface, NOT_SKIN)); v_any(left);) {
        int leader = v_first(left), instance = row->instance[axis.x + leader];
        const Material *material = frame->pose->instances[instance].material;
        vint sizes = scatter_size(px_per_metre * material->subsurface.radius);
        vmask lanes = left & vi_equal(instances, instance) & vi_equal(sizes, sizes[leader]);
        const ScatterKernel *kernel = kernel_for(kernels, material, sizes[leader]);
        result = v3_select(
            lanes,
            apply_kernel(kernel, axis, centre.light, contact_of(centre.surface, material->subsurface.radius)),
            result);
        left &= v_not(lanes);
    }
    return result;
}

static const SkinTile *skin_beside(const Frame *frame, const Tile *tile, int right, int down)
{
    const Bins *bins = &frame->opaque;
    int column = tile->number % bins->columns + right, row = tile->number / bins->columns + down;
    bool inside = column >= 0 && column < bins->columns && row >= 0 && row < bins->rows;
    return inside ? frame->skin.tiles[row * bins->columns + column] : NULL;
}

/* The rows come from main memory, a piece of each plane at a time, which the processor cannot foresee. */
LANE_FUNCTION void prefetch_row(const float *planes, const int32_t *surface, int x0, int x1)
{
    for (ptrdiff_t x = x0; x < x1; x += MAX_LANES) {
        for (ptrdiff_t channel = 0; channel < 3; channel++)
            __builtin_prefetch(planes + channel * TILE_SIZE + x);
        __builtin_prefetch(surface + x);
    }
}

static void copy_to_line(const SkinTile *skin, int y, int x0, int x1, Line *line, int at)
{
    if (skin && y + 2 < TILE_SIZE)
        prefetch_row(skin->rows[y + 2].diffuse[0], skin->rows[y + 2].surface, x0, x1);
    for (int x = x0; skin && x < x1; x += LANES) {
        v3_store(line->diffuse, at + x, v3_load(skin->rows[y].diffuse, x));
        vi_store(line->surface + at + x, vi_load(skin->rows[y].surface + x));
    }
}

void scatter_along_rows(const Frame *frame, const Tile *tile)
{
    SkinTile *skin = frame->skin.tiles[tile->number];
    const SkinTile *left = skin_beside(frame, tile, -1, 0), *right = skin_beside(frame, tile, 1, 0);
    int reach = (frame->skin.reach_px + MAX_LANES - 1) & -MAX_LANES;
    Kernels kernels = {0};
    Line line = {0};
    for (int x = 0; x < 3 * TILE_SIZE; x += LANES)
        vi_store(line.surface + x, vi_splat(NOT_SKIN));
    for (int y = 0; y < TILE_SIZE; y++) {
        copy_to_line(left, y, TILE_SIZE - reach, TILE_SIZE, &line, 0);
        copy_to_line(skin, y, 0, TILE_SIZE, &line, TILE_SIZE);
        copy_to_line(right, y, 0, reach, &line, 2 * TILE_SIZE);
        SkinRow *row = &skin->rows[y];
        for (int x = 0; x < TILE_SIZE; x += LANES)
            v3_store(row->across, x, scatter(frame, &kernels, row, (Axis){&line, NULL, x}));
    }
}

/* Four rows of a patch, from (x, y) on, into their blocks. */
static void scatter_band(const Frame *frame, Kernels *kernels, const SkinRow *const *rows, int x, int y,
                         Points *points)
{
    _Alignas(CACHE_LINE) int32_t band[3][BLOCK_SIZE * PATCH_SIZE];
    for (int i = 0; i < BLOCK_SIZE * PATCH_SIZE; i += LANES) {
        const SkinRow *const *row = rows + y + i / PATCH_SIZE;
        vfloat3 light = scatter(frame, kernels, *row, (Axis){NULL, row, x + i % PATCH_SIZE});
        vi_store(band[0] + i, (vint)light.x);
        vi_store(band[1] + i, (vint)light.y);
        vi_store(band[2] + i, (vint)light.z);
    }
    for (int channel = 0; channel < 3; channel++) /* transposing is its own inverse */
        vi_transpose_blocks(band[channel], &points->color[channel][TILE_INDEX(x, y)],
                            BLOCK_PIXELS * sizeof(float));
}

void scatter_down_columns(const Frame *frame, Tile *tile)
{
    SkinRow empty = {0};
    for (int x = 0; x < TILE_SIZE; x += LANES)
        vi_store(empty.surface + x, vi_splat(NOT_SKIN));
    const SkinRow *rows[3 * TILE_SIZE];
    for (int down = -1; down <= 1; down++) {
        const SkinTile *other = skin_beside(frame, tile, 0, down);
        for (int y = 0; y < TILE_SIZE; y++)
            rows[(down + 1) * TILE_SIZE + y] = other ? &other->rows[y] : &empty;
    }
    const SkinTile *skin = frame->skin.tiles[tile->number];
    Kernels kernels = {0};
    for (int y = -frame->skin.reach_px; y < frame->skin.reach_px + BLOCK_SIZE; y++)
        prefetch_row(rows[TILE_SIZE + y]->across[0], rows[TILE_SIZE + y]->surface, 0, TILE_SIZE);
    for (int y = 0; y < TILE_SIZE; y += BLOCK_SIZE) {
        for (int x = 0; x < TILE_SIZE; x += PATCH_SIZE) {
            if (!patch_has_skin(skin, TILE_INDEX(x, y)))
                continue;
            /* The next band's last taps are the first to touch their rows. */
            for (int next = y + BLOCK_SIZE; next < int_min(y + 2 * BLOCK_SIZE, TILE_SIZE); next++) {
                const SkinRow *row = rows[TILE_SIZE + next + kernels.reach];
                prefetch_row(row->across[0], row->surface, x, x + PATCH_SIZE);
                __builtin_prefetch(&skin->rows[next].instance[x]);
            }
            scatter_band(frame, &kernels, rows + TILE_SIZE, x, y, &tile->points);
        }
    }
}
