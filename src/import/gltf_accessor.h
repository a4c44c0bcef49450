/* glTF's typed arrays: interleaved, normalised or sparse, they are all read as plain numbers. */
#pragma once

#include <string.h>

#include "formats/json.h"

typedef enum ComponentType {
    COMPONENT_I8 = 5120,
    COMPONENT_U8,
    COMPONENT_I16,
    COMPONENT_U16,
    COMPONENT_U32 = 5125,
    COMPONENT_F32
} ComponentType;

/* Every element lies inside its buffer. */
typedef struct Accessor {
    const Json *place;
    const uint8_t *data;
    size_t stride; /* 0 without a buffer view, when `data` is one element of zeros */
    uint32_t count;
    int width; /* components an element */
    ComponentType type;
    bool normalized;

    /* Elements that replace those at the listed indices, which increase. */
    uint32_t sparse_count;
    size_t sparse_index_size;
    const uint8_t *sparse_indices, *sparse_values;

    const float *floats; /* from accessor_floats() */
    bool in_order;       /* known to be the times of keys */
} Accessor;

/* Which elements to read: those listed, or without a list `count` of them from `first` on. */
typedef struct Selection {
    const uint32_t *list;
    uint32_t first, count;
} Selection;

/* A little-endian number of 1, 2 or 4 bytes. */
static inline uint32_t read_unsigned(const uint8_t *from, size_t size)
{
    uint32_t low = size == 1 ? from[0] : (uint32_t)(from[0] | from[1] << 8);
    return size == 4 ? low | (uint32_t)(from[2] | from[3] << 8) << 16 : low;
}

static inline bool component_is_unsigned(ComponentType type)
{
    return type == COMPONENT_U8 || type == COMPONENT_U16 || type == COMPONENT_U32;
}

/* Writes `width` floats an element; one more than the accessor has is set to `padding`. */
bool accessor_read(Context *context, const Accessor *accessor, Selection selection, size_t width,
                   float padding, float *floats);

/* All of an accessor of unsigned scalars. */
void accessor_read_indices(const Accessor *accessor, uint32_t *indices);

/* The whole accessor, converted only once. NULL, with the cause recorded, unless every number is finite. */
const float *accessor_floats(Arena *arena, Accessor *accessor);

/* Records that the accessor holds NaN or infinity, unless these floats from it are finite. */
bool accessor_check_finite(Context *context, const Accessor *accessor, const float *floats, size_t count);
