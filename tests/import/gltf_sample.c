#include "gltf_sample.h"

void sample_view(Sample *sample, const void *bytes, size_t size, const char *members)
{
    uint8_t *binary = ARENA_NEW(test_arena(), uint8_t, sample->size + size + 3);
    if (sample->size)
        memcpy(binary, sample->binary, sample->size);
    memcpy(binary + sample->size, bytes, size);
    sample->views = arena_print(test_arena(), "%s{'buffer': 0, 'byteOffset': %zu, 'byteLength': %zu, %s},",
                                sample->views ? sample->views : "", sample->size, size, members);
    sample->binary = binary;
    sample->size += groups_of(4, size) * 4;
    sample->view_count++;
}

void sample_accessor(Sample *sample, const char *members)
{
    sample->accessors =
        arena_print(test_arena(), "%s{%s},", sample->accessors ? sample->accessors : "", members);
}

void sample_array(Sample *sample, ComponentType type, int width, const void *bytes, size_t size)
{
    static const char *const TYPES[] = {[1] = "SCALAR", "VEC2", "VEC3", "VEC4", [16] = "MAT4"};
    size_t component = type >= COMPONENT_U32 ? 4 : type >= COMPONENT_I16 ? 2 : 1;
    sample_accessor(
        sample, arena_print(test_arena(), "'bufferView': %d, 'componentType': %d, 'type': '%s', 'count': %zu",
                            sample->view_count, (int)type, TYPES[width], size / component / (size_t)width));
    sample_view(sample, bytes, size, "");
}

Sample sample_triangle(void)
{
    Sample sample = {0};
    SAMPLE_FLOATS(&sample, 3, 0, 0, 0, 1, 0, 0, 0, 1, 0);
    return sample;
}

char *double_quoted(const char *json)
{
    char *text = arena_print(test_arena(), "%s", json);
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    return text;
}

Bytes sample_glb(const Sample *sample, const char *members)
{
    const char *json =
        double_quoted(arena_print(test_arena(),
                                  "{%s, 'asset': {'version': '2.0'}, 'buffers': [{'byteLength': %zu}], "
                                  "'bufferViews': [%s], 'accessors': [%s]}",
                                  members, sample->size, sample->views, sample->accessors));
    size_t length = strlen(json), padded = groups_of(4, length) * 4, size = 28 + padded + sample->size;
    uint8_t *file = ARENA_NEW(test_arena(), uint8_t, size + 1);
    memcpy(file, (const uint32_t[]){0x46546c67, 2, (uint32_t)size, (uint32_t)padded, 0x4e4f534a}, 20);
    memcpy(file + 20, json, length + 1);
    memcpy(file + 20 + padded, (const uint32_t[]){(uint32_t)sample->size, 0x4e4942}, 8);
    memcpy(file + 28 + padded, sample->binary, sample->size);
    return (Bytes){file, size};
}

bool sample_try(Bytes file, Model *model)
{
    return gltf_read(&(ModelSource){.arena = test_arena(), .path = test_path("sample.glb")}, file, model);
}

Model sample_read(const Sample *sample, const char *members)
{
    Model model;
    if (!sample_try(sample_glb(sample, members), &model))
        FAIL("%s", test_failure());
    return model;
}

const char *sample_failure(const Sample *sample, const char *members)
{
    Model model;
    if (sample_try(sample_glb(sample, members), &model))
        FAIL("read without an error: %s", members);
    return test_failure();
}

Vec3 part_vertex(const ModelPart *part, uint32_t vertex)
{
    return affine_point(&part->to_model, to_vec3(part->mesh->positions[vertex]));
}

Vec3 mesh_area_vector(const Mesh *mesh)
{
    Vec3 sum = {0, 0, 0};
    for (const uint32_t *face = mesh->indices; face < mesh->indices + (size_t)3 * mesh->triangle_count;
         face += 3) {
        Vec3 a = to_vec3(mesh->positions[face[0]]), b = to_vec3(mesh->positions[face[1]]),
             c = to_vec3(mesh->positions[face[2]]);
        sum = vec3_step(sum, vec3_cross(vec3_sub(b, a), vec3_sub(c, a)), 0.5);
    }
    return sum;
}
