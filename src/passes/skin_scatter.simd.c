/* Separable subsurface scattering (Jimenez et al. 2015): one blur along the rows, and one down the columns.
 *
 * Pixels at much the same distance have the same kernel, with taps at whole pixels, so each tap is a load. */
#include "passes/skin.h"
#include "shading/diffusion.h"

enum { NO_INSTANCE = -1 };

/* A row of the picture, or a column of patches, unpacked. What the taps read then lies close together. */
typedef struct Strip {
    float *light[3];
    int32_t *surface;
} Strip;

/* A vector of pixels in a strip, and how far it is from each to its neighbour along the blur. */
typedef struct Axis {
    Strip strip;
    ptrdiff_t at, step;
} Axis;

typedef struct Tap {
    vfloat3 light;
    vint surface;
} Tap;

LANE_FUNCTION Tap tap_at(Axis axis, int offset)
{
    ptrdiff_t at = axis.at + axis.step * offset;
    return (Tap){v3_load(axis.strip.light, at), vi_load(axis.strip.surface + at)};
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

/* ---- Choosing kernels ---- */

typedef struct Kernels {
    const Frame *frame;
    KeptKernels *kept;
    /* The last one used. The next pixels nearly always want it too, and need not wait for a look-up. */
    const ScatterKernel *kernel;
    int instance, size;
    float radius;
} Kernels;

static inline Kernels kernels_of(const Frame *frame, int worker)
{
    KeptKernels *kept = &frame->skin.kernels[worker];
    return (Kernels){frame, kept, kept->kernels, .instance = NO_INSTANCE};
}

LANE_FUNCTION vint kernel_sizes(const Frame *frame, vint surface, float radius)
{
    vfloat distance = frame->lens.orthographic ? v_splat(1.0f) : distance_of_surface(surface);
    return scatter_size((float)frame->camera.scale / distance * radius);
}

static void choose_kernel(Kernels *kernels, int instance, int32_t surface)
{
    const Material *material = kernels->frame->pose->instances[instance].material;
    Float3 falloff = material->subsurface.falloff;
    int size = kernel_sizes(kernels->frame, vi_splat(surface), material->subsurface.radius)[0];
    int slot = size % KEPT_KERNELS;
    KeptKernels *kept = kernels->kept;
    Float3 old = kept->falloffs[slot];
    if (kept->sizes[slot] != size || old.x != falloff.x || old.y != falloff.y || old.z != falloff.z) {
        kept->falloffs[slot] = falloff;
        kept->sizes[slot] = size;
        make_scatter_kernel(falloff, size, &kept->kernels[slot]);
    }
    kernels->kernel = &kept->kernels[slot];
    kernels->instance = instance;
    kernels->size = size;
    kernels->radius = material->subsurface.radius;
}

/* Blurs a vector of a patch's pixels, from its `i`th on. Gives 0 where there is no skin. */
LANE_FUNCTION vfloat3 scatter(Kernels *kernels, const SkinPatch *patch, int instance, int i, Axis axis)
{
    Tap centre = tap_at(axis, 0);
    vint instances = instance == SEVERAL_INSTANCES ? vi_load(patch->instances + i) : vi_splat(instance);
    vfloat3 result = {0};
    for (vmask left = v_not(vi_equal(centre.surface, NOT_SKIN)); v_any(left);) {
        vmask lanes = left & vi_equal(instances, kernels->instance) &
                      vi_equal(kernel_sizes(kernels->frame, centre.surface, kernels->radius), kernels->size);
        if (!v_any(lanes)) {
            int leader = v_first(left);
            choose_kernel(kernels, instance == SEVERAL_INSTANCES ? patch->instances[i + leader] : instance,
                          axis.strip.surface[axis.at + leader]);
            continue;
        }
        Contact contact = contact_of(centre.surface, kernels->radius);
        result = v3_select(lanes, apply_kernel(kernels->kernel, axis, centre.light, contact), result);
        left &= v_not(lanes);
    }
    return result;
}

/* ---- Strips ---- */

/* The planes are a line more than their length apart, so that they are not all in one set of the cache. */
static inline size_t strip_size(int length)
{
    return 4 * ((size_t)length * sizeof(float) + CACHE_LINE);
}

LANE_FUNCTION Strip strip_in(void *memory, int length)
{
    float *planes = memory;
    size_t pitch = strip_size(length) / 4 / sizeof(float);
    return (Strip){{planes, planes + pitch, planes + 2 * pitch}, (void *)(planes + 3 * pitch)};
}

LANE_FUNCTION void copy_to_strip(const SkinPatch *patch, int first, int count, Strip strip, int at)
{
    for (int i = 0; i < count; i += LANES) {
        v3_store(strip.light, at + i, load_light(patch, first + i));
        vi_store(strip.surface + at + i, vi_load(patch->surface + first + i));
    }
}

LANE_FUNCTION void clear_strip(Strip strip, int at, int count)
{
    for (int i = at; i < at + count; i += LANES)
        vi_store(strip.surface + i, vi_splat(NOT_SKIN));
}

/* A patch of the picture. */
typedef struct Place {
    SkinPatch *patch; /* NULL if it has no skin */
    int instance, x;
} Place;

/* (x, y) is its corner, and may be outside the picture. */
static inline Place place_at(const Frame *frame, int x, int y)
{
    const Bins *bins = &frame->opaque;
    bool inside = x >= 0 && x < bins->columns * TILE_SIZE && y >= 0 && y < bins->rows * TILE_SIZE;
    const SkinTile *skin = inside ? frame->skin.tiles[y / TILE_SIZE * bins->columns + x / TILE_SIZE] : NULL;
    int number = TILE_INDEX(x, y) / PATCH_PIXELS;
    return patch_has_skin(skin, number) ? (Place){&skin->patches[number], skin->instances[number], x}
                                        : (Place){0};
}

/* ---- Along the rows: a job has whole rows, so it can write over what it has read ---- */

static void scatter_patches_along_rows(const Frame *frame, int worker, const Place *places, int count)
{
    int left = places[0].x - LARGEST_SCATTER_PX;
    int length = places[count - 1].x + PATCH_SIZE + LARGEST_SCATTER_PX - left;
    void *memory = memory_allocate(frame->context, strip_size(length));
    if (!memory)
        return;
    Strip strip = strip_in(memory, length);
    clear_strip(strip, 0, length);
    Kernels kernels = kernels_of(frame, worker);
    for (int row = 0; row < PATCH_PIXELS; row += PATCH_SIZE) {
        for (const Place *p = places; p < places + count; p++)
            copy_to_strip(p->patch, row, PATCH_SIZE, strip, p->x - left);
        for (const Place *p = places; p < places + count; p++) {
            prefetch_skin(p->patch, (row + PATCH_SIZE) % PATCH_PIXELS);
            for (int i = 0; i < PATCH_SIZE; i += LANES) {
                Axis axis = {strip, p->x - left + i, 1};
                store_light(p->patch, row + i, scatter(&kernels, p->patch, p->instance, row + i, axis));
            }
        }
    }
    memory_free(frame->context, memory);
}

void VARIANT(scatter_along_rows)(void *data, size_t index, int worker)
{
    const Frame *frame = data;
    Rect area = frame->skin.area;
    int y = (area.y0 & -PATCH_SIZE) + (int)index * PATCH_SIZE, count = 0;
    Place *places = ARENA_RAW(frame->arena, Place, (size_t)frame->opaque.columns * PATCHES_A_SIDE);
    for (int x = area.x0 & -PATCH_SIZE; places && x < area.x1; x += PATCH_SIZE) {
        places[count] = place_at(frame, x, y);
        count += places[count].patch != NULL;
    }
    if (count)
        scatter_patches_along_rows(frame, worker, places, count);
}

/* ---- Down the columns: a strip is a patch wide, and takes in the tiles above and below ---- */

enum { COLUMN_LENGTH = 3 * TILE_SIZE * PATCH_SIZE };

/* The patch is at (x, y) in the tile, and goes to the colours of the points from `first` on. */
static void scatter_patch_down(Kernels *kernels, void *memory, Tile *tile, int x, int y, int first)
{
    const Frame *frame = kernels->frame;
    const SkinTile *skin = frame->skin.tiles[tile->number];
    int number = TILE_INDEX(x, y) / PATCH_PIXELS;
    const SkinPatch *patch = &skin->patches[number], *ahead[3];
    for (int n = 0; n < 3; n++) { /* a share of the next strip */
        int down = y + (n - 1) * TILE_SIZE, reach = frame->skin.reach_px;
        ahead[n] = place_at(frame, tile->rect.x0 + x + PATCH_SIZE, tile->rect.y0 + down).patch;
        if (!ahead[n] || down + PATCH_SIZE + reach <= 0 || down >= TILE_SIZE + reach)
            ahead[n] = patch;
    }
    _Alignas(CACHE_LINE) float rows[3][PATCH_PIXELS];
    for (int i = 0; i < PATCH_PIXELS; i += LANES) {
        Axis axis = {strip_in(memory, COLUMN_LENGTH), (TILE_SIZE + y) * PATCH_SIZE + i, PATCH_SIZE};
        v3_store(rows, i, scatter(kernels, patch, skin->instances[number], i, axis));
        prefetch_run(&skin->runs[number], i);
        UNROLLED
        for (int n = 0; n < 3; n++)
            prefetch_skin(ahead[n], i);
    }
    for (int channel = 0; channel < 3; channel++) /* transposing is its own inverse */
        for (int i = 0; i < PATCH_PIXELS; i += BLOCK_SIZE * PATCH_SIZE)
            vi_transpose_blocks((const void *)&rows[channel][i], &tile->points.color[channel][first + i],
                                BLOCK_PIXELS * sizeof(float));
}

static void copy_patch_to_column(Place place, void *memory, int y)
{
    Strip strip = strip_in(memory, COLUMN_LENGTH);
    if (place.patch)
        copy_to_strip(place.patch, 0, PATCH_PIXELS, strip, (TILE_SIZE + y) * PATCH_SIZE);
    else
        clear_strip(strip, (TILE_SIZE + y) * PATCH_SIZE, PATCH_PIXELS);
}

void scatter_down_columns(const Frame *frame, Tile *tile, FinishPatch *finish_plain_patch)
{
    const SkinTile *skin = frame->skin.tiles[tile->number];
    int reach = (frame->skin.reach_px + PATCH_SIZE - 1) & -PATCH_SIZE;
    Kernels kernels = kernels_of(frame, tile->worker);
    tile->buffers[BUFFER_SCRATCH].size = 0;
    void *memory = buffer_reserve(&tile->buffers[BUFFER_SCRATCH], strip_size(COLUMN_LENGTH));
    for (int x = 0; memory && x < TILE_SIZE; x += PATCH_SIZE) {
        for (int y = 0, copied = -reach; y < TILE_SIZE; y += PATCH_SIZE) {
            int first = TILE_INDEX(x, y);
            if (!patch_has_skin(skin, first / PATCH_PIXELS))
                continue;
            for (copied = int_max(copied, y - reach); copied <= y + reach; copied += PATCH_SIZE)
                copy_patch_to_column(place_at(frame, tile->rect.x0 + x, tile->rect.y0 + copied), memory,
                                     copied);
            bool plain = skin->plain_patches >> first / PATCH_PIXELS & 1;
            scatter_patch_down(&kernels, memory, tile, x, y, plain ? SPARE_POINTS : first);
            if (plain)
                finish_plain_patch(frame, tile, first);
        }
    }
}
