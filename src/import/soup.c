#include "import/soup.h"

#include "base/jobs.h"

Soup soup_start(const ModelSource *source)
{
    Buffer empty = {.context = source->arena->context};
    Soup soup = {
        .context = empty.context, .path = source->path, .positions = empty, .corners = empty, .runs = empty};
    for (int kind = 0; kind < ATTRIBUTE_COUNT; kind++)
        soup.attributes[kind] = (Attribute){.values = empty, .indices = empty};
    return soup;
}

void soup_free(Soup *soup)
{
    buffer_free(&soup->positions);
    buffer_free(&soup->corners);
    buffer_free(&soup->runs);
    for (int kind = 0; kind < ATTRIBUTE_COUNT; kind++) {
        buffer_free(&soup->attributes[kind].values);
        buffer_free(&soup->attributes[kind].indices);
    }
}

bool soup_reserve(Buffer *list, size_t size)
{
    return prefault(list->context, buffer_reserve(list, size), size) != NULL;
}

bool soup_add_position(Soup *soup, const double values[3])
{
    Vec3 *position = buffer_extend(&soup->positions, sizeof *position);
    if (position)
        *position = (Vec3){values[0], values[1], values[2]};
    return position != NULL;
}

bool soup_add_attribute(Soup *soup, AttributeKind kind, Vec3 value)
{
    if (!is_position((double[]){value.x, value.y, value.z}))
        value = (Vec3){0, 0, 0};
    if (kind == ATTRIBUTE_UV)
        value.y = 1 - value.y;
    if (kind == ATTRIBUTE_COLOR)
        soup->brightest = real_max(real_max(soup->brightest, value.x), real_max(value.y, value.z));
    Float3 *stored = buffer_extend(&soup->attributes[kind].values, sizeof *stored);
    if (stored)
        *stored = to_float3(kind == ATTRIBUTE_NORMAL ? vec3_normalize(value) : value);
    return stored != NULL;
}

bool soup_pad_colours(Soup *soup)
{
    while (soup_value_count(soup, ATTRIBUTE_COLOR) < soup_position_count(soup))
        if (!buffer_append(&soup->attributes[ATTRIBUTE_COLOR].values, &(Float3){INFINITY, INFINITY, INFINITY},
                           sizeof(Float3)))
            return false;
    return true;
}

bool soup_check_size(const Soup *soup, size_t triangle_count)
{
    return triangle_count <= OMBRA_MAX_TRIANGLES ||
           fail(soup->context, "%s: has more than the limit of %d triangles", soup->path,
                OMBRA_MAX_TRIANGLES);
}

bool soup_list_indices(Soup *soup, AttributeKind kind)
{
    if (soup->attributes[kind].indices.data)
        return true;
    Buffer list = {.context = soup->context};
    uint32_t *indices = buffer_extend(&list, soup->corners.size);
    for (uint32_t corner = 0; indices && corner < soup_corner_count(soup); corner++)
        indices[corner] = soup_corner_index(soup, kind, corner);
    soup->attributes[kind].indices = list;
    return indices != NULL;
}

static bool add_indices(Soup *soup, AttributeKind kind, const Corner *corners, size_t count)
{
    Attribute *attribute = &soup->attributes[kind];
    if (soup->corners.size == 0)
        attribute->absent = corners[0].attributes[kind] == NO_INDEX;
    bool implied = !attribute->indices.data;
    for (size_t i = 0; i < count; i++)
        implied &= corners[i].attributes[kind] == (attribute->absent ? NO_INDEX : corners[i].position);
    if (implied)
        return true;
    uint32_t *indices =
        soup_list_indices(soup, kind) ? buffer_extend(&attribute->indices, count * sizeof *indices) : NULL;
    for (size_t i = 0; indices && i < count; i++)
        indices[i] = corners[i].attributes[kind];
    return indices != NULL;
}

bool soup_add_face(Soup *soup, const Corner *corners, size_t count)
{
    if (!soup_check_size(soup, soup->triangle_count += count - 2))
        return false;
    for (AttributeKind kind = 0; kind < ATTRIBUTE_COUNT; kind++)
        if (!add_indices(soup, kind, corners, count))
            return false;
    uint32_t first = soup_corner_count(soup),
             *positions = buffer_extend(&soup->corners, count * sizeof *positions);
    if (!positions)
        return false;
    for (size_t i = 0; i < count; i++)
        positions[i] = corners[i].position;
    FaceRun run = {first, soup_corner_count(soup), (uint32_t)count, soup->material, soup->smoothing_group};
    FaceRun *last = soup->runs.size ? (FaceRun *)((char *)soup->runs.data + soup->runs.size) - 1 : NULL;
    if (!last || last->face_size != count || last->material != soup->material ||
        last->smoothing_group != soup->smoothing_group)
        return buffer_append(&soup->runs, &run, sizeof run);
    last->end_corner = run.end_corner;
    return true;
}

Material soup_default_material(const Soup *soup)
{
    Material material = material_default();
    material.double_sided = true;
    /* Clay: dark enough for light to show its form, and warm so that no face matches a grey background. */
    material.base_color =
        soup_value_count(soup, ATTRIBUTE_COLOR) ? (Float3){1, 1, 1} : (Float3){0.58f, 0.53f, 0.46f};
    return material;
}

/* Tetrahedra, about as wide as the gaps between that many points on a surface. */
bool soup_solidify_points(Soup *soup)
{
    static const Vec3 TIPS[4] = {{1, 1, 1}, {1, -1, -1}, {-1, 1, -1}, {-1, -1, 1}};
    static const uint32_t FACES[4][3] = {{0, 1, 2}, {0, 3, 1}, {0, 2, 3}, {1, 3, 2}};
    size_t count = soup_position_count(soup);
    if (!soup_check_size(soup, 4 * count) || !buffer_extend(&soup->positions, 3 * soup->positions.size))
        return false;
    Vec3 *positions = soup->positions.data;
    Box bounds = box_empty();
    for (size_t i = 0; i < count; i++)
        bounds = box_with_point(bounds, positions[i]);
    double radius =
        (box_longest_side(bounds) > 0 ? box_longest_side(bounds) : 1) / real_max(sqrt((double)count), 100);
    for (size_t i = 4 * count; i-- > 0;)
        positions[i] = vec3_step(positions[i / 4], TIPS[i % 4], radius);
    for (uint32_t face = 0; face < 4 * count; face++) {
        Corner corners[3];
        uint32_t point = face / 4;
        for (int i = 0; i < 3; i++)
            corners[i] = (Corner){4 * point + FACES[face % 4][i], {NO_INDEX, NO_INDEX, point}};
        if (!soup_add_face(soup, corners, 3))
            return false;
    }
    return true;
}

bool soup_face_has_normals(const Soup *soup, uint32_t first_corner, uint32_t size)
{
    bool has_normals = soup_value_count(soup, ATTRIBUTE_NORMAL) > 0;
    for (uint32_t i = 0; has_normals && i < size; i++) {
        Float3 normal = soup_corner_value(soup, ATTRIBUTE_NORMAL, first_corner + i);
        has_normals = !same_position(&normal, &(Float3){0, 0, 0});
    }
    return has_normals;
}
