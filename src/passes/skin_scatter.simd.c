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
} Kernels;

static inline const ScatterKernel *kernel_for(Kernels *kept, const Material *material, int size)
{
    int slot = size % KEPT_KERNELS;
    if (kept->materials[slot] != material || kept->sizes[slot] != size) {
        kept->materials[slot] = material;
        kept->sizes[slot] = size;
        make_scatter_kernel(material->subsurface.falloff, size, &kept->kernels[slot]);
    }
    return &kept->kernels[slot];
}

/* A row, or a strip of columns a patch wide, with as much of the next tiles as a kernel can reach. What the
 * taps read then lies close together, and stays in the first-level cache. */
enum { STRIP_LENGTH = 3 * TILE_SIZE * PATCH_SIZE + MAX_LANES };

typedef struct Strip {
    float light[3][STRIP_LENGTH];
    int32_t surface[STRIP_LENGTH];
} Strip;

/* A vector of pixels in a strip, and how far it is from each to its neighbour along the blur. */
typedef struct Axis {
    const Strip *strip;
    ptrdiff_t at, step;
} Axis;

typedef struct Tap {
    vfloat3 light;
    vint surface;
} Tap;

LANE_FUNCTION Tap tap_at(Axis axis, int offset)
{
    ptrdiff_t at = axis.at + axis.step * offset;
    return (Tap){v3_load(axis.strip->light, at), vi_load(axis.strip->surface + at)};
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
LANE_FUNCTION vfloat3 scatter(const Frame *frame, Kernels *kernels, const int32_t *instance_row, Axis axis)
{
    Tap centre = tap_at(axis, 0);
    vint instances = vi_load(instance_row);
    vfloat3 result = {0};
    vfloat distance = distance_of_surface(centre.surface);
    vfloat px_per_metre = (float)frame->camera.scale / (frame->lens.orthographic ? v_splat(1.0f) : distance);
    for (vmask left = v_not(vi_equal(centre.surface, NOT_SKIN)); v_any(left);) {
        int leader = v_first(left), instance = instance_row[leader];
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

static Strip *new_strip(Tile *tile)
{
    tile->scratch.size = 0;
    return buffer_reserve(&tile->scratch, sizeof(Strip));
}

/* Copies a patch's width of a row, from before or after its own blur. A tile without skin has no rows. */
LANE_FUNCTION void copy_to_strip(const SkinTile *skin, bool blurred, int x, int y, Strip *strip, int at)
{
    for (int i = 0; i < PATCH_SIZE; i += LANES) {
        Tap tap = {.surface = vi_splat(NOT_SKIN)};
        if (skin) {
            const SkinRow *row = &skin->rows[y];
            tap = (Tap){v3_load(blurred ? row->across : row->diffuse, x + i), vi_load(row->surface + x + i)};
        }
        v3_store(strip->light, at + i, tap.light);
        vi_store(strip->surface + at + i, tap.surface);
    }
}

/* The rows come from main memory, a piece of each plane at a time, which the processor cannot foresee. */
LANE_FUNCTION void prefetch_piece(const SkinTile *skin, bool blurred, int x, int y)
{
    if (!skin || x >= TILE_SIZE || y >= TILE_SIZE)
        return;
    const SkinRow *row = &skin->rows[y];
    for (int channel = 0; channel < 3; channel++)
        __builtin_prefetch(&(blurred ? row->across : row->diffuse)[channel][x], 0, 2);
    __builtin_prefetch(&row->surface[x], 0, 2);
}

void scatter_along_rows(const Frame *frame, Tile *tile)
{
    SkinTile *skin = frame->skin.tiles[tile->number];
    const SkinTile *tiles[3] = {skin_beside(frame, tile, -1, 0), skin, skin_beside(frame, tile, 1, 0)};
    int reach = (frame->skin.reach_px + PATCH_SIZE - 1) & -PATCH_SIZE;
    Kernels kernels = {0};
    Strip *strip = new_strip(tile);
    for (int y = 0; strip && y < TILE_SIZE; y++) {
        for (int x = TILE_SIZE - reach; x < 2 * TILE_SIZE + reach; x += PATCH_SIZE) {
            copy_to_strip(tiles[x / TILE_SIZE], false, x % TILE_SIZE, y, strip, x);
            prefetch_piece(tiles[x / TILE_SIZE], false, x % TILE_SIZE, y + 2);
        }
        SkinRow *row = &skin->rows[y];
        for (int x = 0; x < TILE_SIZE; x += LANES) {
            __builtin_prefetch(&skin->rows[(y + 1) % TILE_SIZE].instance[x]);
            v3_store(row->across, x,
                     scatter(frame, &kernels, row->instance + x, (Axis){strip, TILE_SIZE + x, 1}));
        }
    }
}

/* Four rows of a patch, from (x, y) on, into their blocks. */
static void scatter_band(const Frame *frame, Kernels *kernels, const Strip *strip, int x, int y, Tile *tile)
{
    const SkinRow *rows = frame->skin.tiles[tile->number]->rows + y;
    _Alignas(CACHE_LINE) int32_t band[3][BLOCK_SIZE * PATCH_SIZE];
    for (int i = 0; i < BLOCK_SIZE * PATCH_SIZE; i += LANES) {
        Axis axis = {strip, (TILE_SIZE + y) * PATCH_SIZE + i, PATCH_SIZE};
        vfloat3 light = scatter(frame, kernels, rows[i / PATCH_SIZE].instance + x + i % PATCH_SIZE, axis);
        vi_store(band[0] + i, (vint)light.x);
        vi_store(band[1] + i, (vint)light.y);
        vi_store(band[2] + i, (vint)light.z);
    }
    for (int channel = 0; channel < 3; channel++) /* transposing is its own inverse */
        vi_transpose_blocks(band[channel], &tile->points.color[channel][TILE_INDEX(x, y)],
                            BLOCK_PIXELS * sizeof(float));
}

void scatter_down_columns(const Frame *frame, Tile *tile)
{
    const SkinTile *skin = frame->skin.tiles[tile->number];
    const SkinTile *tiles[3] = {skin_beside(frame, tile, 0, -1), skin, skin_beside(frame, tile, 0, 1)};
    int reach = frame->skin.reach_px;
    Kernels kernels = {0};
    Strip *strip = new_strip(tile);
    for (int x = 0; strip && x < TILE_SIZE; x += PATCH_SIZE) {
        for (int y = 0, copied = 0; y < TILE_SIZE; y += BLOCK_SIZE) {
            if (!patch_has_skin(skin, TILE_INDEX(x, y)))
                continue;
            for (copied = int_max(copied, TILE_SIZE + y - reach); copied < TILE_SIZE + y + BLOCK_SIZE + reach;
                 copied++) {
                copy_to_strip(tiles[copied / TILE_SIZE], true, x, copied % TILE_SIZE, strip,
                              copied * PATCH_SIZE);
                prefetch_piece(tiles[copied / TILE_SIZE], true, x + PATCH_SIZE, copied % TILE_SIZE);
            }
            for (int next = y + BLOCK_SIZE; next < y + 2 * BLOCK_SIZE; next++)
                __builtin_prefetch(&skin->rows[next % TILE_SIZE].instance[x]);
            scatter_band(frame, &kernels, strip, x, y, tile);
        }
    }
}
