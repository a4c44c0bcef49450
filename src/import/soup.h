/* Polygons as OBJ, STL and PLY files give them, on their way to becoming a model. */
#pragma once

#include "import/model_file.h"
#include "import/polygon.h"

typedef enum AttributeKind { ATTRIBUTE_UV, ATTRIBUTE_NORMAL, ATTRIBUTE_COLOR, ATTRIBUTE_COUNT } AttributeKind;

/* An attribute is missing where its index is past its last value. */
typedef struct Corner {
    uint32_t position, attributes[ATTRIBUTE_COUNT];
} Corner;

/* Most files index an attribute as they do the positions, or not at all, and then no list is kept. */
typedef struct Attribute {
    Buffer values;  /* Float3: (u, v down the image, 0), a unit or zero normal, or an sRGB colour */
    Buffer indices; /* one for each corner, or none */
    bool absent;    /* from every corner, while there is no list */
} Attribute;

/* Consecutive faces that differ only in their corners. */
typedef struct FaceRun {
    uint32_t first_corner, end_corner, face_size, material;
    uint32_t smoothing_group; /* 0: flat, unless the file gives normals */
} FaceRun;

typedef struct Soup {
    Context *context;
    const char *path;
    Buffer positions; /* Vec3 */
    Buffer corners;   /* the index of each one's position */
    Attribute attributes[ATTRIBUTE_COUNT];
    Buffer runs;
    size_t triangle_count;
    double brightest;                   /* of the colours, which shows whether they run to 1, 255 or 65535 */
    uint32_t material, smoothing_group; /* of the faces added next */
} Soup;

Soup soup_start(const ModelSource *source);
void soup_free(Soup *soup);

/* Whether three numbers are finite as floats too, with room for their differences. */
static inline bool is_position(const double values[3])
{
    return fabs(values[0]) < 1e38 && fabs(values[1]) < 1e38 && fabs(values[2]) < 1e38;
}

/* Makes room in one of a soup's lists for bytes that the file is known to hold. */
bool soup_reserve(Buffer *list, size_t size);

bool soup_add_position(Soup *soup, const double values[3]);

/* Takes values as files have them: v runs up the image, and a normal has any length. Where one is not finite,
 * a UV is zero and a normal is missing. */
bool soup_add_attribute(Soup *soup, AttributeKind kind, Vec3 value);

/* Gives white to the positions so far that have no colour. */
bool soup_pad_colours(Soup *soup);

/* Three corners or more. Their positions must exist by the time that the model is built. */
bool soup_add_face(Soup *soup, const Corner *corners, size_t count);

/* Fails if a file would have this many triangles. */
bool soup_check_size(const Soup *soup, size_t triangle_count);

/* For a soup without faces: makes each position a small solid. */
bool soup_solidify_points(Soup *soup);

/* Writes out the indices that were implied so far. */
bool soup_list_indices(Soup *soup, AttributeKind kind);

/* Gives normals to the faces in smoothing groups that lack them. */
bool soup_smooth(Soup *soup);

/* For faces that name no material. */
Material soup_default_material(const Soup *soup);

/* Fills in a model that has its materials, from a soup that has faces. Frees the soup before it prepares the
 * meshes, which lowers the peak of memory. */
bool soup_build(Soup *soup, Arena *arena, Model *model);

/* ---- Reading it back ---- */

static inline size_t soup_position_count(const Soup *soup)
{
    return soup->positions.size / sizeof(Vec3);
}

static inline uint32_t soup_corner_count(const Soup *soup)
{
    return (uint32_t)(soup->corners.size / sizeof(uint32_t));
}

static inline size_t soup_value_count(const Soup *soup, AttributeKind kind)
{
    return soup->attributes[kind].values.size / sizeof(Float3);
}

static inline uint32_t soup_corner_position(const Soup *soup, uint32_t corner)
{
    return ((const uint32_t *)soup->corners.data)[corner];
}

static inline Polygon soup_polygon(const Soup *soup, uint32_t first_corner, uint32_t size)
{
    return (Polygon){soup->positions.data, (const uint32_t *)soup->corners.data + first_corner, size};
}

static inline uint32_t soup_corner_index(const Soup *soup, AttributeKind kind, uint32_t corner)
{
    const Attribute *attribute = &soup->attributes[kind];
    if (attribute->indices.data)
        return ((const uint32_t *)attribute->indices.data)[corner];
    return attribute->absent ? NO_INDEX : soup_corner_position(soup, corner);
}

/* Where it is missing: brighter than white for a colour, else zero. */
static inline Float3 soup_corner_value(const Soup *soup, AttributeKind kind, uint32_t corner)
{
    uint32_t index = soup_corner_index(soup, kind, corner);
    float missing = kind == ATTRIBUTE_COLOR ? INFINITY : 0;
    return index < soup_value_count(soup, kind) ? ((const Float3 *)soup->attributes[kind].values.data)[index]
                                                : (Float3){missing, missing, missing};
}

bool soup_face_has_normals(const Soup *soup, uint32_t first_corner, uint32_t size);
