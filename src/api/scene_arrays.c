/* Meshes and images from the caller's memory. */
#include <string.h>

#include "api/scene.h"
#include "import/scene_file.h"

static bool check_name(const Assets *assets, const char *name)
{
    Context *context = assets->arena->context;
    if (!name || !name[0])
        return fail(context, "name: a mesh or an image needs one");
    return !assets_in_memory(assets, name) || fail(context, "name: \"%s\" has been added already", name);
}

static bool check_floats(Context *context, const char *field, const float *values, size_t count, size_t width)
{
    for (size_t i = 0; values && i < count * width; i++)
        if (!isfinite(values[i]))
            return fail(context, "%s: vertex %zu is not finite", field, i / width);
    return true;
}

static bool check_mesh(Context *context, const ombra_mesh_desc *desc)
{
    if (!desc || !desc->positions)
        return fail(context, "positions: a mesh needs them");
    size_t vertices = desc->vertex_count, triangles = desc->triangle_count;
    if (triangles == 0 || triangles > OMBRA_MAX_TRIANGLES)
        return fail(context, "triangle_count: %zu is not from 1 to %d", triangles, OMBRA_MAX_TRIANGLES);
    if (vertices > 3 * (size_t)OMBRA_MAX_TRIANGLES || (!desc->indices && vertices != 3 * triangles))
        return fail(context, "vertex_count: %zu does not suit %zu triangles", vertices, triangles);
    for (size_t i = 0; desc->indices && i < 3 * triangles; i++)
        if (desc->indices[i] >= vertices)
            return fail(context, "indices: triangle %zu has vertex %u of only %zu", i / 3, desc->indices[i],
                        vertices);
    return check_floats(context, "positions", desc->positions, vertices, 3) &&
           check_floats(context, "normals", desc->normals, vertices, 3) &&
           check_floats(context, "uvs", desc->uvs, vertices, 2) &&
           check_floats(context, "colors", desc->colors, vertices, 4);
}

static void *copy_array(Arena *arena, const void *items, size_t count, size_t item_size)
{
    void *copy = items ? mesh_array(arena, count, item_size) : NULL;
    return copy ? memcpy(copy, items, count * item_size) : NULL;
}

static bool add_mesh(Assets *assets, const char *name, const ombra_mesh_desc *desc)
{
    Arena *arena = assets->arena;
    size_t vertices = desc->vertex_count, corners = 3 * desc->triangle_count;
    Mesh *mesh = ARENA_NEW(arena, Mesh, 1);
    if (!mesh)
        return false;
    *mesh = (Mesh){.vertex_count = (uint32_t)vertices,
                   .triangle_count = (uint32_t)desc->triangle_count,
                   .indices = mesh_array(arena, corners, sizeof(uint32_t)),
                   .positions = copy_array(arena, desc->positions, vertices, sizeof(Float3)),
                   .normals = copy_array(arena, desc->normals, vertices, sizeof(Float3)),
                   .uvs = {copy_array(arena, desc->uvs, vertices, 2 * sizeof(float))},
                   .colors = copy_array(arena, desc->colors, vertices, 4 * sizeof(float))};
    if (!mesh->indices || !context_alive(arena->context))
        return false;
    for (uint32_t i = 0; i < corners; i++)
        mesh->indices[i] = desc->indices ? desc->indices[i] : i;
    for (size_t i = 0; mesh->normals && i < vertices; i++) {
        Vec3 normal = to_vec3(mesh->normals[i]);
        if (vec3_length(normal) == 0)
            return fail(arena->context, "normals: that of vertex %zu is zero", i);
        mesh->normals[i] = to_float3(vec3_normalize(normal));
    }
    return assets_add_mesh(assets, name, mesh);
}

bool ombra_scene_add_mesh(ombra_scene *scene, const char *name, const ombra_mesh_desc *mesh,
                          ombra_error *error)
{
    Assets *assets = &scene->source->assets;
    if (check_name(assets, name) && check_mesh(scene->context, mesh))
        add_mesh(assets, name, mesh);
    return context_finish(scene->context, error);
}

static bool add_image(Assets *assets, const char *name, const Image *image)
{
    if (!image_check(assets->arena->context, image))
        return false;
    Image *copy = arena_copy(assets->arena, image, sizeof *image);
    if (!copy)
        return false;
    copy->pixels = arena_copy(assets->arena, image->pixels, image_size(image));
    return copy->pixels && assets_add_image(assets, name, copy);
}

bool ombra_scene_add_image(ombra_scene *scene, const char *name, const ombra_image *image, ombra_error *error)
{
    Assets *assets = &scene->source->assets;
    if (check_name(assets, name))
        add_image(assets, name, image);
    return context_finish(scene->context, error);
}
