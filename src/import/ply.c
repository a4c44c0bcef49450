/* What the elements of a PLY file mean. */
#include "import/mtl_images.h"
#include "import/ply_rows.h"
#include "import/soup.h"

typedef enum Role {
    ROLE_X,
    ROLE_Y,
    ROLE_Z,
    ROLE_NX,
    ROLE_NY,
    ROLE_NZ,
    ROLE_RED,
    ROLE_GREEN,
    ROLE_BLUE,
    ROLE_U,
    ROLE_V,
    ROLE_TEXTURE,
    ROLE_INDICES, /* lists from here on */
    ROLE_CORNER_UVS,
    ROLE_COUNT
} Role;

static const char *const ROLE_NAMES[ROLE_COUNT][4] = {
    {"x"},
    {"y"},
    {"z"},
    {"nx", "normal_x"},
    {"ny", "normal_y"},
    {"nz", "normal_z"},
    {"red", "diffuse_red", "r"},
    {"green", "diffuse_green", "g"},
    {"blue", "diffuse_blue", "b"},
    {"s", "u", "texture_u", "texture_s"},
    {"t", "v", "texture_v", "texture_t"},
    {"texnumber"},
    {"vertex_indices", "vertex_index", "vertex_ids", "indices"},
    {"texcoord", "texcoords"}};

typedef struct Reader {
    Ply ply;
    Soup soup;
    const PlyProperty *roles[ROLE_COUNT]; /* in the element being read */
    const PlyElement *vertices;
    uint32_t material_count;
    bool face_uvs, face_colours; /* the faces' count, and not the vertices' */
    Buffer corners;              /* of the face being read */
} Reader;

static void find_roles(Reader *reader, const PlyElement *element)
{
    for (Role role = 0; role < ROLE_COUNT; role++) {
        reader->roles[role] = NULL;
        for (size_t k = 0; k < 4 && ROLE_NAMES[role][k]; k++) {
            for (size_t i = 0; !reader->roles[role] && i < element->property_count; i++) {
                const PlyProperty *property = &ply_properties(&reader->ply, element)[i];
                if (span_is(property->name, ROLE_NAMES[role][k]) &&
                    (property->count_type != PLY_NONE) == (role >= ROLE_INDICES))
                    reader->roles[role] = property;
            }
        }
    }
}

static bool has_three(const Reader *reader, Role first)
{
    return reader->roles[first] && reader->roles[first + 1] && reader->roles[first + 2];
}

static const double *values_of(const Reader *reader, Role role)
{
    return &reader->ply.values[reader->roles[role]->start];
}

static Vec3 three_values(const Reader *reader, Role first)
{
    return (Vec3){*values_of(reader, first), *values_of(reader, first + 1), *values_of(reader, first + 2)};
}

static bool add_colour(Reader *reader)
{
    if (reader->roles[ROLE_RED]->type < PLY_F32)
        reader->soup.brightest = real_max(reader->soup.brightest, 255);
    return soup_add_attribute(&reader->soup, ATTRIBUTE_COLOR, three_values(reader, ROLE_RED));
}

static bool read_vertex(Reader *reader)
{
    Soup *soup = &reader->soup;
    Vec3 p = three_values(reader, ROLE_X);
    double position[3] = {p.x, p.y, p.z};
    if (!is_position(position))
        return ply_fail(&reader->ply, "a coordinate is not finite");
    bool has_uv = reader->roles[ROLE_U] && reader->roles[ROLE_V] && !reader->face_uvs;
    return soup_add_position(soup, position) &&
           (!has_three(reader, ROLE_NX) ||
            soup_add_attribute(soup, ATTRIBUTE_NORMAL, three_values(reader, ROLE_NX))) &&
           (!has_three(reader, ROLE_RED) || add_colour(reader)) &&
           (!has_uv || soup_add_attribute(soup, ATTRIBUTE_UV,
                                          (Vec3){*values_of(reader, ROLE_U), *values_of(reader, ROLE_V), 0}));
}

static bool read_corner(const Reader *reader, double value, Corner *corner)
{
    if (!(value >= 0 && value < (double)reader->vertices->row_count) || (uint32_t)value != value)
        return ply_fail(&reader->ply, "a vertex index is out of range");
    uint32_t index = (uint32_t)value;
    *corner = (Corner){index, {index, index, index}};
    return true;
}

static bool read_face_attributes(Reader *reader, Corner *corners, size_t count)
{
    Soup *soup = &reader->soup;
    if (reader->face_colours && !add_colour(reader))
        return false;
    for (size_t i = 0; reader->face_colours && i < count; i++)
        corners[i].attributes[ATTRIBUTE_COLOR] = (uint32_t)soup_value_count(soup, ATTRIBUTE_COLOR) - 1;
    for (size_t i = 0; reader->roles[ROLE_CORNER_UVS] && i < count; i++) {
        const double *uvs = values_of(reader, ROLE_CORNER_UVS);
        Vec3 uv = 2 * i + 1 < reader->roles[ROLE_CORNER_UVS]->count ? (Vec3){uvs[2 * i], uvs[2 * i + 1], 0}
                                                                    : (Vec3){0, 0, 0};
        corners[i].attributes[ATTRIBUTE_UV] = (uint32_t)soup_value_count(soup, ATTRIBUTE_UV);
        if (!soup_add_attribute(soup, ATTRIBUTE_UV, uv))
            return false;
    }
    if (reader->roles[ROLE_TEXTURE])
        soup->material =
            (uint32_t)real_clamp(*values_of(reader, ROLE_TEXTURE), 0, reader->material_count - 1);
    return true;
}

static bool read_face(Reader *reader)
{
    size_t count = reader->roles[ROLE_INDICES]->count;
    Corner *corners = buffer_reserve(&reader->corners, count * sizeof *corners);
    for (size_t i = 0; corners && i < count; i++)
        if (!read_corner(reader, values_of(reader, ROLE_INDICES)[i], &corners[i]))
            return false;
    return corners && (count < 3 || (read_face_attributes(reader, corners, count) &&
                                     soup_add_face(&reader->soup, corners, count)));
}

/* -1 begins another strip. */
static bool read_strips(Reader *reader)
{
    Corner corners[3];
    for (size_t i = 0, length = 0; i < reader->roles[ROLE_INDICES]->count; i++) {
        double value = values_of(reader, ROLE_INDICES)[i];
        if (value == -1) {
            length = 0;
            continue;
        }
        if (length >= 3) /* replacing the first and the second corner by turns keeps the winding */
            corners[(length + 1) % 2] = corners[2];
        if (!read_corner(reader, value, &corners[size_min(length, 2)]) ||
            (++length >= 3 && !soup_add_face(&reader->soup, corners, 3)))
            return false;
    }
    return true;
}

/* MeshLab writes colours for both vertices and faces, and fills those that were never set with one value. */
static bool vertex_colours_vary(const Soup *soup)
{
    const Float3 *colours = soup->attributes[ATTRIBUTE_COLOR].values.data;
    for (size_t i = 1; i < soup_value_count(soup, ATTRIBUTE_COLOR); i++)
        if (!same_position(&colours[i], &colours[0]))
            return true;
    return false;
}

/* `read_row` may be NULL, to skip them. */
static bool read_rows(Reader *reader, const PlyElement *element, bool (*read_row)(Reader *))
{
    for (size_t row = 0; row < element->row_count; row++)
        if (!ply_read_row(&reader->ply, element) || (read_row && !read_row(reader)))
            return false;
    return true;
}

static bool read_element(Reader *reader, const PlyElement *element)
{
    Soup *soup = &reader->soup;
    size_t count = element->row_count;
    find_roles(reader, element);
    if (element == reader->vertices) {
        if (!has_three(reader, ROLE_X))
            return fail(soup->context, "%s: the vertices need the properties x, y and z", soup->path);
        return soup_reserve(&soup->positions, count * sizeof(Vec3)) &&
               read_rows(reader, element, read_vertex);
    }
    bool is_strips = span_is(element->name, "tristrips");
    if (count == 0 || !(is_strips || span_is(element->name, "face")))
        return read_rows(reader, element, NULL);
    if (!reader->roles[ROLE_INDICES])
        return fail(soup->context, "%s: the faces need a list property vertex_indices", soup->path);
    reader->face_colours = has_three(reader, ROLE_RED) && !vertex_colours_vary(soup);
    return soup_check_size(soup, count) && soup_reserve(&soup->corners, count * sizeof(uint32_t[3])) &&
           read_rows(reader, element, is_strips ? read_strips : read_face);
}

static bool read_elements(Reader *reader)
{
    const PlyElement *elements = reader->ply.elements.data;
    size_t count = reader->ply.elements.size / sizeof *elements;
    for (size_t i = 0; i < count; i++) {
        if (!reader->vertices && span_is(elements[i].name, "vertex"))
            reader->vertices = &elements[i];
        if (span_is(elements[i].name, "face") && elements[i].row_count) {
            find_roles(reader, &elements[i]);
            reader->face_uvs |= reader->roles[ROLE_CORNER_UVS] != NULL;
        }
    }
    if (!reader->vertices || reader->vertices->row_count == 0)
        return fail(reader->soup.context, "%s: has no vertices", reader->soup.path);
    reader->material_count = (uint32_t)int_max((int)(reader->ply.texture_files.size / sizeof(Span)), 1);
    for (size_t i = 0; i < count; i++)
        if (!read_element(reader, &elements[i]))
            return false;
    return reader->soup.triangle_count > 0 || soup_solidify_points(&reader->soup);
}

/* One for each texture file. */
static bool make_materials(const Reader *reader, const ModelSource *source, Model *model)
{
    *model = (Model){.materials = ARENA_RAW(source->arena, Material, reader->material_count),
                     .material_count = reader->material_count};
    ImageFiles images = image_files_start(source);
    bool ok = model->materials != NULL;
    for (uint32_t i = 0; ok && i < model->material_count; i++) {
        Material *material = &model->materials[i];
        *material = soup_default_material(&reader->soup);
        if (reader->ply.texture_files.size == 0 || soup_value_count(&reader->soup, ATTRIBUTE_UV) == 0)
            continue;
        Texture **texture = &material->maps[MAP_BASE_COLOR].texture;
        material->name = image_files_path(&images, "", ((const Span *)reader->ply.texture_files.data)[i]);
        ok = image_files_plain(&images, material->name, texture);
        if (ok && *texture) {
            (*texture)->srgb = true;
            material->base_color = (Float3){1, 1, 1};
        }
    }
    buffer_free(&images.textures);
    return ok;
}

bool ply_read(const ModelSource *source, Stream *stream, Model *model)
{
    Reader reader = {.soup = soup_start(source), .corners = {.context = stream->context}};
    bool ok =
        ply_open(stream, &reader.ply) && read_elements(&reader) && make_materials(&reader, source, model);
    ok = ply_close(&reader.ply) && ok && soup_build(&reader.soup, source->arena, model);
    buffer_free(&reader.corners);
    soup_free(&reader.soup);
    return ok;
}
