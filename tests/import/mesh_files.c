#include "import/mesh_files.h"

static bool try_read(const char *name, const void *bytes, size_t size, Model *model)
{
    if (!model_read(&(ModelSource){.arena = test_arena(), .path = test_write(name, bytes, size)}, model))
        return false;
    CHECK(model->rest.part_count > 0);
    for (const ModelPart *part = model->rest.parts; part < model->rest.parts + model->rest.part_count;
         part++) {
        CHECK(part->material < model->material_count && model->materials[part->material].double_sided);
        for (size_t i = 0; i < 3 * (size_t)part->mesh->triangle_count; i++)
            CHECK(part->mesh->indices[i] < part->mesh->vertex_count);
    }
    return true;
}

Model read_mesh_bytes(const char *name, const void *bytes, size_t size)
{
    Model model;
    if (!try_read(name, bytes, size, &model))
        FAIL("%s", test_failure());
    return model;
}

Model read_mesh_text(const char *name, const char *text)
{
    return read_mesh_bytes(name, text, strlen(text));
}

const char *refuse_mesh_bytes(const char *name, const void *bytes, size_t size)
{
    CHECK(!try_read(name, bytes, size, &(Model){0}));
    return test_failure();
}

const char *refuse_mesh_text(const char *name, const char *text)
{
    return refuse_mesh_bytes(name, text, strlen(text));
}

size_t count_refused_cuts(const char *name, const void *bytes, size_t size)
{
    size_t refused = 0;
    for (size_t length = 0; length < size; length++) {
        if (!try_read(name, bytes, length, &(Model){0})) {
            CHECK_CONTAINS(test_failure(), name);
            refused++;
        }
    }
    return refused;
}

static bool same_array(const void *a, const void *b, size_t size)
{
    return a && b ? memcmp(a, b, size) == 0 : a == b;
}

bool same_geometry(const Model *a, const Model *b)
{
    bool same = a->rest.part_count == b->rest.part_count;
    for (uint32_t i = 0; same && i < a->rest.part_count; i++) {
        const Mesh *first = a->rest.parts[i].mesh, *second = b->rest.parts[i].mesh;
        size_t floats = first->vertex_count * sizeof(float);
        same = first->vertex_count == second->vertex_count &&
               first->triangle_count == second->triangle_count &&
               same_array(first->indices, second->indices, first->triangle_count * sizeof(uint32_t[3])) &&
               same_array(first->positions, second->positions, 3 * floats) &&
               same_array(first->normals, second->normals, 3 * floats) &&
               same_array(first->uvs[0], second->uvs[0], 2 * floats) &&
               same_array(first->colors, second->colors, 4 * floats);
    }
    return same;
}

Vec3 vector_area(const Mesh *mesh)
{
    Vec3 sum = {0, 0, 0};
    for (const uint32_t *i = mesh->indices; i < mesh->indices + 3 * (size_t)mesh->triangle_count; i += 3) {
        Vec3 a = to_vec3(mesh->positions[i[0]]), b = to_vec3(mesh->positions[i[1]]),
             c = to_vec3(mesh->positions[i[2]]);
        sum = vec3_step(sum, vec3_cross(vec3_sub(b, a), vec3_sub(c, a)), 0.5);
    }
    return sum;
}

const char *replace_text(const char *text, const char *old, const char *replacement)
{
    CHECK_CONTAINS(text, old);
    Buffer out = {.context = test_context()};
    size_t old_size = strlen(old);
    while (*text) {
        bool found = strncmp(text, old, old_size) == 0;
        CHECK(buffer_append(&out, found ? replacement : text, found ? strlen(replacement) : 1));
        text += found ? old_size : 1;
    }
    CHECK(buffer_append(&out, "", 1));
    const char *result = arena_copy(test_arena(), out.data, out.size);
    buffer_free(&out);
    return result;
}

void write_row_png(const char *name, int width, const uint8_t *rgb)
{
    CHECK(image_write(test_context(), test_path(name), &(Image){width, 1, 3, OMBRA_U8, (void *)rgb}));
}
