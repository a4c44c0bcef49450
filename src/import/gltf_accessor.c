#include "import/gltf_accessor.h"

#include "base/jobs.h"
#include "import/gltf.h"

enum { ELEMENTS_A_JOB = 1 << 15, FREE_ZEROS = 1 << 16 };

static size_t component_size(ComponentType type)
{
    return type <= COMPONENT_U8 ? 1 : type <= COMPONENT_U16 ? 2 : 4;
}

static size_t element_size(const Accessor *accessor)
{
    return (size_t)accessor->width * component_size(accessor->type);
}

static uint32_t sparse_index(const Accessor *accessor, size_t entry)
{
    return read_unsigned(accessor->sparse_indices + entry * accessor->sparse_index_size,
                         accessor->sparse_index_size);
}

/* The first sparse entry at or after `index`. It is most often the last one found, or the one after. */
static uint32_t find_sparse_entry(const Accessor *accessor, uint32_t index, uint32_t last_found)
{
    uint32_t low = 0, high = accessor->sparse_count;
    if (last_found == 0 || sparse_index(accessor, last_found - 1) < index)
        low = last_found;
    if (low + 1 < high && sparse_index(accessor, low + 1) >= index)
        high = low + 1;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (sparse_index(accessor, middle) < index)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static inline const uint8_t *find_element(const Accessor *accessor, uint32_t index, uint32_t *entry)
{
    if (accessor->sparse_count) {
        *entry = find_sparse_entry(accessor, index, *entry);
        if (*entry < accessor->sparse_count && sparse_index(accessor, *entry) == index)
            return accessor->sparse_values + *entry * element_size(accessor);
    }
    return accessor->data + index * accessor->stride;
}

typedef struct Conversion {
    const Accessor *accessor;
    Selection selection;
    size_t width;
    float padding;
    float *floats;
} Conversion;

/* glTF 2.0, section 3.11: a normalised integer is its share of the largest, and at least -1. */
static inline float read_component(const uint8_t *from, ComponentType type, bool normalized)
{
    uint32_t bits = read_unsigned(from, component_size(type));
    float value;
    if (type == COMPONENT_F32) {
        memcpy(&value, from, sizeof value);
        return value;
    }
    value = type == COMPONENT_I8    ? (float)(int8_t)bits
            : type == COMPONENT_I16 ? (float)(int16_t)bits
                                    : (float)bits;
    uint32_t largest = UINT32_MAX >> (32 - 8 * component_size(type) + !component_is_unsigned(type));
    float share = value / (float)largest;
    return !normalized ? value : share > -1 ? share : -1;
}

/* Inlined for each type, so that the loop has no switch in it. */
__attribute__((always_inline)) static inline void convert(const Conversion *job, ComponentType type,
                                                          size_t first, size_t end)
{
    const Accessor accessor = *job->accessor;
    const Selection selection = job->selection;
    size_t width = job->width, stored = size_min((size_t)accessor.width, width);
    uint32_t entry = 0;
    float *to = job->floats + first * width;
    for (size_t i = first; i < end; i++, to += width) {
        uint32_t index = selection.list ? selection.list[i] : selection.first + (uint32_t)i;
        const uint8_t *from = find_element(&accessor, index, &entry);
        to[width - 1] = job->padding;
        for (size_t k = 0; k < stored; k++)
            to[k] = read_component(from + k * component_size(type), type, accessor.normalized);
    }
}

static void convert_job(void *data, size_t index, int worker)
{
    (void)worker;
    const Conversion *job = data;
    const Accessor *accessor = job->accessor;
    size_t first = index * ELEMENTS_A_JOB, end = size_min(first + ELEMENTS_A_JOB, job->selection.count);
    size_t size = job->width * sizeof(float);
    if (accessor->type == COMPONENT_F32 && accessor->stride == size && element_size(accessor) == size &&
        !accessor->sparse_count && !job->selection.list)
        memcpy(job->floats + first * job->width, accessor->data + (job->selection.first + first) * size,
               (end - first) * size);
    else if (accessor->type == COMPONENT_F32)
        convert(job, COMPONENT_F32, first, end);
    else if (accessor->type == COMPONENT_I8)
        convert(job, COMPONENT_I8, first, end);
    else if (accessor->type == COMPONENT_U8)
        convert(job, COMPONENT_U8, first, end);
    else if (accessor->type == COMPONENT_I16)
        convert(job, COMPONENT_I16, first, end);
    else if (accessor->type == COMPONENT_U16)
        convert(job, COMPONENT_U16, first, end);
    else
        convert(job, COMPONENT_U32, first, end);
}

bool accessor_read(Context *context, const Accessor *accessor, Selection selection, size_t width,
                   float padding, float *floats)
{
    Conversion job = {.accessor = accessor, .selection = selection, .width = width, .padding = padding};
    job.floats = floats;
    return parallel_for(context, groups_of(ELEMENTS_A_JOB, selection.count), convert_job, &job);
}

void accessor_read_indices(const Accessor *accessor, uint32_t *indices)
{
    const uint8_t *data = accessor->data;
    size_t size = component_size(accessor->type), stride = accessor->stride, count = accessor->count;
    if (size == 4 && stride == 4)
        memcpy(indices, data, count * 4);
    else if (size == 2)
        for (size_t i = 0; i < count; i++)
            indices[i] = read_unsigned(data + i * stride, 2);
    else
        for (size_t i = 0; i < count; i++)
            indices[i] = read_unsigned(data + i * stride, size);
    for (size_t i = 0; i < accessor->sparse_count; i++)
        indices[sparse_index(accessor, i)] = read_unsigned(accessor->sparse_values + i * size, size);
}

bool accessor_check_finite(Context *context, const Accessor *accessor, const float *floats, size_t count)
{
    return accessor->type != COMPONENT_F32 || floats_are_finite(floats, count) ||
           json_fail(context, accessor->place, "the accessor holds NaN or infinity");
}

const float *accessor_floats(Arena *arena, Accessor *accessor)
{
    if (accessor->floats)
        return accessor->floats;
    size_t width = (size_t)accessor->width, count = accessor->count * width;
    float *floats = ARENA_RAW(arena, float, count);
    if (floats &&
        accessor_read(arena->context, accessor, (Selection){.count = accessor->count}, width, 0, floats) &&
        accessor_check_finite(arena->context, accessor, floats, count))
        accessor->floats = floats;
    return accessor->floats;
}

static ComponentType read_component_type(Gltf *gltf, const Json *json)
{
    size_t type = gltf_whole(gltf, json, "componentType", 0, UINT16_MAX);
    if (type >= COMPONENT_I8 && type <= COMPONENT_F32 && type != COMPONENT_U32 - 1)
        return (ComponentType)type;
    json_record_failure(gltf->context, json, "componentType is missing or unknown");
    return COMPONENT_F32;
}

/* Where `count` elements lie, by an object's bufferView and byteOffset. A NULL `stride` means packed. */
static const uint8_t *locate(Gltf *gltf, const Json *json, size_t count, size_t size, size_t *stride)
{
    uint32_t index = gltf_index(gltf, json, "bufferView", gltf->view_count);
    size_t offset = gltf_whole(gltf, json, "byteOffset", 0, (size_t)1 << 48);
    if (!gltf_require(gltf, json, "bufferView") || !gltf_ok(gltf))
        return NULL;
    const GltfView *view = &gltf->views[index];
    size_t step = stride && view->stride ? view->stride : size;
    size_t end = offset + (count ? (count - 1) * step + size : 0);
    if (step < size)
        json_record_failure(gltf->context, json, "elements of %zu bytes do not fit the byteStride of %zu",
                            size, step);
    else if (end > view->bytes.size)
        json_record_failure(gltf->context, json,
                            "%zu elements end at byte %zu, but buffer view %u has only %zu", count, end,
                            index, view->bytes.size);
    if (stride)
        *stride = step;
    return gltf_ok(gltf) ? view->bytes.data + offset : NULL;
}

static bool read_sparse(Gltf *gltf, const Json *json, Accessor *accessor)
{
    const Json *indices = gltf_member(gltf, json, "indices", JSON_OBJECT),
               *values = gltf_member(gltf, json, "values", JSON_OBJECT);
    uint32_t count = accessor->sparse_count = (uint32_t)gltf_whole(gltf, json, "count", 0, accessor->count);
    if (!gltf_require(gltf, json, "indices") || !gltf_require(gltf, json, "values") || !gltf_ok(gltf))
        return false;
    accessor->sparse_index_size = component_size(read_component_type(gltf, indices));
    accessor->sparse_indices = locate(gltf, indices, count, accessor->sparse_index_size, NULL);
    accessor->sparse_values = locate(gltf, values, count, element_size(accessor), NULL);
    if (!accessor->sparse_indices || !accessor->sparse_values)
        return false;
    for (uint32_t i = 0, least = 0; i < count; i++) {
        uint32_t index = sparse_index(accessor, i);
        if (index < least || index >= accessor->count)
            return json_fail(gltf->context, indices, "sparse index %u is out of range or out of order",
                             index);
        least = index + 1;
    }
    return context_alive(gltf->context);
}

static bool read_accessor(Gltf *gltf, const Json *json, Accessor *accessor)
{
    static const char *const TYPES[] = {"SCALAR", "VEC2", "VEC3", "VEC4", "MAT2", "MAT3", "MAT4", NULL};
    static const int WIDTHS[] = {1, 2, 3, 4, 4, 9, 16};
    static const uint8_t ZEROS[16 * sizeof(float)];
    *accessor = (Accessor){.place = json,
                           .data = ZEROS,
                           .count = (uint32_t)gltf_whole(gltf, json, "count", 0, UINT32_MAX),
                           .width = WIDTHS[gltf_choice(gltf, json, "type", TYPES)],
                           .normalized = gltf_flag(gltf, json, "normalized")};
    accessor->type = read_component_type(gltf, json);
    if (!gltf_require(gltf, json, "count") || !gltf_require(gltf, json, "type"))
        return false;
    /* Zeros stand beside stored data, as a morph target's beside its mesh, so they never outnumber it. */
    if (gltf_member(gltf, json, "bufferView", JSON_NUMBER))
        accessor->data = locate(gltf, json, accessor->count, element_size(accessor), &accessor->stride);
    else if (accessor->count > FREE_ZEROS + gltf->stored_bytes)
        return json_fail(gltf->context, json, "the accessor claims %u elements, more than the file has bytes",
                         accessor->count);
    const Json *sparse = gltf_member(gltf, json, "sparse", JSON_OBJECT);
    return gltf_ok(gltf) && (!sparse || read_sparse(gltf, sparse, accessor));
}

bool gltf_read_accessors(Gltf *gltf)
{
    const Json *list = gltf_list(gltf, gltf->root, "accessors", JSON_OBJECT);
    gltf->accessors = ARENA_RAW(gltf->scratch, Accessor, list->count);
    gltf->accessor_count = list->count;
    bool ok = gltf_ok(gltf);
    for (uint32_t i = 0; ok && i < list->count; i++)
        ok = read_accessor(gltf, &list->items[i], &gltf->accessors[i]);
    return ok;
}

Accessor *gltf_accessor(Gltf *gltf, const Json *object, const char *key, int fewest, int most)
{
    const Json *member = gltf_member(gltf, object, key, JSON_NUMBER);
    uint32_t index = member ? gltf_as_index(gltf, member, "accessor", gltf->accessor_count) : NO_INDEX;
    if (index == NO_INDEX)
        return NULL;
    Accessor *accessor = &gltf->accessors[index];
    if (accessor->width >= fewest && accessor->width <= most)
        return accessor;
    json_record_failure(gltf->context, member, "%s needs %d components, but accessor %u has %d", key, most,
                        index, accessor->width);
    return NULL;
}
