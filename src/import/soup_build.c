/* Turns polygons into meshes: for each material, one of its faces with normals and one of its flat ones. */
#include "import/soup.h"

#include "base/jobs.h"

/* The corners that agree in position and attributes. Vertices are numbered from 1, on through all meshes. */
typedef struct Vertex {
    uint32_t corner, previous; /* at the same position */
} Vertex;

typedef struct Builder {
    const Soup *soup;
    Arena *arena;
    Mesh *meshes; /* one for each part */
    Vec3 origin;
    size_t used_positions;            /* by some face */
    uint32_t *first_runs, *next_runs; /* list each material's runs, up to NO_INDEX */
    uint32_t *latest;                 /* each position's last vertex */
    uint32_t earlier_vertices;        /* of the meshes before this one */
    Buffer vertices;                  /* of this one */
    bool uses[ATTRIBUTE_COUNT];
    double linear[257]; /* of each sRGB byte; filled if there are colours */
} Builder;

/* Floats are coarse far from zero, so a model that lies far out is stored about a point near its centre. That
 * point is a round number, and a file's own floats stay exact. */
static Vec3 choose_origin(Box bounds)
{
    double side = box_longest_side(bounds);
    Vec3 centre = box_centre(bounds);
    if (side == 0 || vec3_length(centre) < 8 * side)
        return (Vec3){0, 0, 0};
    int exponent;
    frexp(side, &exponent);
    double step = ldexp(1, exponent - 1);
    return vec3_sub(centre, (Vec3){fmod(centre.x, step), fmod(centre.y, step), fmod(centre.z, step)});
}

static bool survey_positions(Builder *builder, Arena *scratch)
{
    const Soup *soup = builder->soup;
    bool *used = ARENA_NEW(scratch, bool, soup_position_count(soup));
    if (!used)
        return false;
    for (uint32_t corner = 0; corner < soup_corner_count(soup); corner++)
        used[soup_corner_position(soup, corner)] = true;
    Box bounds = box_empty();
    for (size_t i = 0; i < soup_position_count(soup); i++) {
        if (used[i])
            bounds = box_with_point(bounds, ((const Vec3 *)soup->positions.data)[i]);
        builder->used_positions += used[i];
    }
    builder->origin = choose_origin(bounds);
    return true;
}

/* Exporters write flat shading as a normal for each face, and then no two faces could share a vertex. This is
 * so if each face has one normal, and over the whole area they are within half a degree of the faces' own. */
static bool normals_are_flat(const Soup *soup)
{
    double area = 0, aligned_area = 0;
    for (size_t i = 0; i < soup->runs.size / sizeof(FaceRun); i++) {
        FaceRun run = ((const FaceRun *)soup->runs.data)[i];
        for (uint32_t first = run.first_corner; first < run.end_corner; first += run.face_size) {
            if (!soup_face_has_normals(soup, first, run.face_size))
                continue;
            Float3 normal = soup_corner_value(soup, ATTRIBUTE_NORMAL, first);
            for (uint32_t corner = first + 1; corner < first + run.face_size; corner++) {
                Float3 other = soup_corner_value(soup, ATTRIBUTE_NORMAL, corner);
                if (!same_position(&normal, &other))
                    return false;
            }
            Vec3 own = polygon_normal(soup_polygon(soup, first, run.face_size));
            area += vec3_length(own);
            aligned_area += vec3_dot(own, to_vec3(normal));
        }
    }
    return aligned_area >= 0.99996 * area;
}

static bool same_attributes(const Builder *builder, uint32_t a, uint32_t b)
{
    for (AttributeKind kind = 0; kind < ATTRIBUTE_COUNT; kind++) {
        if (!builder->uses[kind] || !builder->soup->attributes[kind].indices.data)
            continue;
        Float3 first = soup_corner_value(builder->soup, kind, a),
               second = soup_corner_value(builder->soup, kind, b);
        if (!same_position(&first, &second))
            return false;
    }
    return true;
}

/* Turns a corner into its vertex's index in this mesh. The search is bounded, which keeps the time linear at
 * the tip of a fan; at worst a vertex is stored twice. */
static bool find_vertex(Builder *builder, uint32_t corner, uint32_t *index)
{
    const Vertex *vertices = builder->vertices.data;
    uint32_t *latest = &builder->latest[soup_corner_position(builder->soup, corner)];
    for (uint32_t number = *latest, tries = 0; number > builder->earlier_vertices && tries < 8; tries++) {
        *index = number - builder->earlier_vertices - 1;
        if (same_attributes(builder, corner, vertices[*index].corner))
            return true;
        number = vertices[*index].previous;
    }
    *index = (uint32_t)(builder->vertices.size / sizeof(Vertex));
    Vertex *vertex = buffer_extend(&builder->vertices, sizeof *vertex);
    if (vertex)
        *vertex = (Vertex){corner, *latest};
    *latest = builder->earlier_vertices + *index + 1;
    return vertex != NULL;
}

static bool add_face(Builder *builder, uint32_t first, uint32_t size, uint32_t *indices)
{
    if (size > 3 &&
        !polygon_triangulate(builder->soup->context, soup_polygon(builder->soup, first, size), indices))
        return false;
    for (uint32_t i = 0; i < 3 * (size - 2); i++)
        if (!find_vertex(builder, first + (size > 3 ? indices[i] : i), &indices[i]))
            return false;
    return true;
}

/* Counts the mesh's triangles, and writes them too if it has room for them. */
static bool add_triangles(Builder *builder, uint32_t material, Mesh *mesh)
{
    const Soup *soup = builder->soup;
    mesh->triangle_count = 0;
    for (uint32_t i = builder->first_runs[material]; i != NO_INDEX; i = builder->next_runs[i]) {
        FaceRun run = ((const FaceRun *)soup->runs.data)[i];
        for (uint32_t first = run.first_corner; first < run.end_corner; first += run.face_size) {
            if (soup_face_has_normals(soup, first, run.face_size) != builder->uses[ATTRIBUTE_NORMAL])
                continue;
            size_t start = 3 * (size_t)mesh->triangle_count;
            mesh->triangle_count += run.face_size - 2;
            if (!mesh->indices)
                continue;
            if (!add_face(builder, first, run.face_size, &mesh->indices[start]))
                return false;
        }
    }
    return true;
}

static float decode_srgb(const Builder *builder, float encoded)
{
    double brightest = builder->soup->brightest;
    double byte = real_clamp(encoded * (brightest < 2 ? 255 : brightest <= 256 ? 1 : 1.0 / 257), 0, 255);
    return (float)real_mix(builder->linear[(int)byte], builder->linear[(int)byte + 1], byte - (int)byte);
}

static void write_vertex(const Builder *builder, Mesh *mesh, size_t v)
{
    const Soup *soup = builder->soup;
    uint32_t corner = ((const Vertex *)builder->vertices.data)[v].corner;
    mesh->positions[v] =
        to_float3(vec3_sub(polygon_corner(soup_polygon(soup, corner, 1), 0), builder->origin));
    if (mesh->normals)
        mesh->normals[v] = soup_corner_value(soup, ATTRIBUTE_NORMAL, corner);
    if (mesh->uvs[0]) {
        Float3 uv = soup_corner_value(soup, ATTRIBUTE_UV, corner);
        memcpy(&mesh->uvs[0][2 * v], &uv, 2 * sizeof(float));
    }
    if (mesh->colors) {
        Float3 c = soup_corner_value(soup, ATTRIBUTE_COLOR, corner);
        float rgba[4] = {decode_srgb(builder, c.x), decode_srgb(builder, c.y), decode_srgb(builder, c.z), 1};
        memcpy(&mesh->colors[4 * v], rgba, sizeof rgba);
    }
}

static bool write_vertices(Builder *builder, Mesh *mesh)
{
    size_t count = mesh->vertex_count = (uint32_t)(builder->vertices.size / sizeof(Vertex));
    const bool *uses = builder->uses;
    mesh->positions = mesh_array(builder->arena, count, sizeof(Float3));
    mesh->normals = uses[ATTRIBUTE_NORMAL] ? mesh_array(builder->arena, count, sizeof(Float3)) : NULL;
    mesh->uvs[0] = uses[ATTRIBUTE_UV] ? mesh_array(builder->arena, count, sizeof(float[2])) : NULL;
    mesh->colors = uses[ATTRIBUTE_COLOR] ? mesh_array(builder->arena, count, sizeof(float[4])) : NULL;
    if (!context_alive(builder->soup->context))
        return false;
    for (size_t v = 0; v < count; v++)
        write_vertex(builder, mesh, v);
    builder->earlier_vertices += mesh->vertex_count;
    builder->vertices.size = 0;
    return true;
}

static void add_part(Builder *builder, Model *model, uint32_t material, Mesh mesh)
{
    uint32_t index = model->rest.part_count++;
    builder->meshes[index] = mesh;
    model->rest.parts[index] = (ModelPart){&builder->meshes[index], material, affine_identity()};
    model->rest.parts[index].to_model.origin = builder->origin;
}

/* A scan with both a texture and vertex colours holds the same colours twice, so the texture alone counts. */
static bool build_part(Builder *builder, Model *model, uint32_t material, bool has_normals)
{
    for (AttributeKind kind = 0; kind < ATTRIBUTE_COUNT; kind++) {
        const Attribute *attribute = &builder->soup->attributes[kind];
        builder->uses[kind] = attribute->values.size && (attribute->indices.data || !attribute->absent);
    }
    builder->uses[ATTRIBUTE_NORMAL] = has_normals;
    if (builder->uses[ATTRIBUTE_UV] && model->materials[material].maps[MAP_BASE_COLOR].texture)
        builder->uses[ATTRIBUTE_COLOR] = false;
    Mesh mesh = {0};
    if (!add_triangles(builder, material, &mesh) || mesh.triangle_count == 0)
        return true;
    mesh.indices = mesh_array(builder->arena, 3 * (size_t)mesh.triangle_count, sizeof(uint32_t));
    if (!mesh.indices || !add_triangles(builder, material, &mesh) || !write_vertices(builder, &mesh))
        return false;
    add_part(builder, model, material, mesh);
    return true;
}

static bool start_builder(Builder *builder, Arena *scratch, uint32_t material_count)
{
    const Soup *soup = builder->soup;
    uint32_t run_count = (uint32_t)(soup->runs.size / sizeof(FaceRun));
    builder->first_runs = ARENA_RAW(scratch, uint32_t, material_count);
    builder->next_runs = ARENA_RAW(scratch, uint32_t, run_count);
    builder->latest = ARENA_NEW(scratch, uint32_t, soup_position_count(soup));
    if (!builder->first_runs || !builder->next_runs || !builder->latest ||
        !buffer_reserve(&builder->vertices, soup_position_count(soup) * sizeof(Vertex)))
        return false;
    memset(builder->first_runs, 0xff, material_count * sizeof(uint32_t));
    for (uint32_t i = run_count; i-- > 0;) {
        uint32_t *first = &builder->first_runs[((const FaceRun *)soup->runs.data)[i].material];
        builder->next_runs[i] = *first;
        *first = i;
    }
    for (int byte = 0; soup_value_count(soup, ATTRIBUTE_COLOR) && byte <= 256; byte++)
        builder->linear[byte] = srgb_to_linear(int_min(byte, 255) / 255.0);
    return true;
}

static bool build_parts(Builder *builder, Arena *scratch, Model *model)
{
    bool ok = start_builder(builder, scratch, model->material_count);
    for (uint32_t i = 0; ok && i < 2 * model->material_count; i++)
        ok = build_part(builder, model, i / 2, i % 2);
    return ok;
}

/* Bare triangles of one material, as in any STL file, are a mesh already. */
static bool is_one_mesh(const Builder *builder, const Model *model)
{
    const Soup *soup = builder->soup;
    for (AttributeKind kind = 0; kind < ATTRIBUTE_COUNT; kind++)
        if (soup_value_count(soup, kind))
            return false;
    return model->material_count == 1 && soup->corners.size == soup->triangle_count * sizeof(uint32_t[3]) &&
           builder->used_positions == soup_position_count(soup);
}

/* The positions are freed before the indices are copied, which lowers the peak of memory. */
static bool take_as_mesh(Builder *builder, Soup *soup, Model *model)
{
    Mesh mesh = {.vertex_count = (uint32_t)soup_position_count(soup),
                 .triangle_count = (uint32_t)soup->triangle_count};
    mesh.positions = mesh_array(builder->arena, mesh.vertex_count, sizeof(Float3));
    if (!prefault(soup->context, mesh.positions, mesh.vertex_count * sizeof(Float3)))
        return false;
    for (size_t v = 0; v < mesh.vertex_count; v++)
        mesh.positions[v] = to_float3(vec3_sub(((const Vec3 *)soup->positions.data)[v], builder->origin));
    buffer_free(&soup->positions);
    mesh.indices = mesh_array(builder->arena, 3 * (size_t)mesh.triangle_count, sizeof(uint32_t));
    if (!prefault(soup->context, mesh.indices, soup->corners.size))
        return false;
    memcpy(mesh.indices, soup->corners.data, soup->corners.size);
    add_part(builder, model, 0, mesh);
    return true;
}

static size_t mesh_size(const void *data, size_t index)
{
    return ((const Builder *)data)->meshes[index].triangle_count;
}

static void prepare_job(void *data, size_t index, int worker)
{
    (void)worker;
    const Builder *builder = data;
    mesh_prepare(builder->arena, &builder->meshes[index]);
}

bool soup_build(Soup *soup, Arena *arena, Model *model)
{
    Arena scratch = {.context = soup->context};
    Builder builder = {.soup = soup, .arena = arena, .vertices = {.context = soup->context}};
    Attribute *normals = &soup->attributes[ATTRIBUTE_NORMAL];
    if (normals->values.size && normals_are_flat(soup)) {
        buffer_free(&normals->values);
        buffer_free(&normals->indices);
    }
    size_t most_parts = 2 * (size_t)model->material_count;
    builder.meshes = ARENA_RAW(arena, Mesh, most_parts);
    model->rest = (ModelPose){.parts = ARENA_RAW(arena, ModelPart, most_parts)};
    bool ok = builder.meshes && model->rest.parts && survey_positions(&builder, &scratch) &&
              (is_one_mesh(&builder, model) ? take_as_mesh(&builder, soup, model)
                                            : build_parts(&builder, &scratch, model));
    buffer_free(&builder.vertices);
    arena_free(&scratch);
    soup_free(soup);
    return ok &&
           parallel_for_uneven(arena->context, model->rest.part_count, mesh_size, prepare_job, &builder);
}
