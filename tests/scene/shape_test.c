#include "scene/shape.h"

#include "support/posed.h"

static Vec3 corner(const Instance *instance, size_t triangle, size_t which)
{
    const Mesh *mesh = instance->mesh;
    return affine_point(&instance->to_world, to_vec3(mesh->positions[mesh->indices[3 * triangle + which]]));
}

static Instance shape_instance(const char *shape, const char *size)
{
    posed_parse(arena_print(test_arena(), "{'objects': {'a': {'shape': '%s', 'size': %s}}}", shape, size));
    return posed_at(0).instances[0];
}

/* The signed volume is positive only if the faces turn outwards. */
static void check_solid(const char *shape, Vec3 size, double volume)
{
    Instance instance =
        shape_instance(shape, arena_print(test_arena(), "[%g, %g, %g]", size.x, size.y, size.z));
    const Mesh *mesh = instance.mesh;
    double sum = 0;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        Vec3 a = corner(&instance, i, 0), b = corner(&instance, i, 1), c = corner(&instance, i, 2);
        Vec3 face = vec3_normalize(vec3_cross(vec3_sub(b, a), vec3_sub(c, a)));
        Vec3 normal = to_vec3(mesh->normals[mesh->indices[3 * i]]);
        CHECK_NEAR(vec3_length(normal), 1, 1e-6);
        CHECK(vec3_dot(face, normal) > 0.98);
        sum += vec3_dot(a, vec3_cross(b, c)) / 6;
    }
    CHECK_NEAR(sum / volume, 1, 0.012);
    CHECK(mesh->closed);
    CHECK_VECTOR(instance.bounds.high, size.x / 2, size.y / 2, size.z / 2, 1e-6);
    CHECK_VECTOR(instance.bounds.low, -size.x / 2, -size.y / 2, -size.z / 2, 1e-6);
    for (size_t i = 0; i < (size_t)2 * mesh->vertex_count; i++)
        CHECK_NEAR(mesh->uvs[0][i], 0.5, 0.5);
}

TEST(a_shapes_triangles_are_counted_without_making_it)
{
    for (Shape shape = SHAPE_PLANE; shape <= SHAPE_TORUS; shape++) {
        for (int segments = 4; segments <= 20; segments += 4) {
            ShapeForm form = shape_form(shape, (Vec3){1, segments / 8.0, 1}, segments);
            Mesh mesh;
            CHECK(shape_mesh(test_arena(), form, &mesh));
            CHECK_EQUAL(shape_triangle_count(form), mesh.triangle_count);
        }
    }
}

TEST(solids_are_closed_and_have_their_volume)
{
    check_solid("box", (Vec3){1, 2, 3}, 6);
    check_solid("sphere", (Vec3){2, 2, 2}, 4 * PI / 3);
    check_solid("cylinder", (Vec3){2, 5, 2}, 5 * PI);
    check_solid("capsule", (Vec3){0.6, 2, 0.6}, PI * 0.09 * (1.4 + 0.4));
    check_solid("torus", (Vec3){3, 0.5, 3}, 2 * PI * PI * 1.25 * 0.0625);
}

TEST(plane_faces_up_with_the_top_of_its_image_towards_minus_z)
{
    Instance plane = shape_instance("plane", "[4, 6]");
    Vec3 a = corner(&plane, 0, 0);
    CHECK(vec3_cross(vec3_sub(corner(&plane, 0, 1), a), vec3_sub(corner(&plane, 0, 2), a)).y > 0);
    CHECK_VECTOR(plane.bounds.high, 2, 0, 3, 0);
    for (size_t i = 0; i < 4; i++) {
        CHECK_EQUAL(plane.mesh->uvs[0][2 * i], plane.mesh->positions[i].x + 0.5);
        CHECK_EQUAL(plane.mesh->uvs[0][2 * i + 1], plane.mesh->positions[i].z + 0.5);
    }
}

TEST(shapes_of_one_proportion_share_a_mesh)
{
    posed_parse("{'objects': {'a': {'shape': 'capsule', 'size': [1, 3, 1]}, 'b': {'shape': 'capsule', "
                "'size': [2, 6.001, 2]},"
                " 'c': {'shape': 'capsule', 'size': [1, 4, 1]}, 'd': {'shape': 'sphere', 'segments': 5}}}");
    const Instance *instances = posed_at(0).instances;
    CHECK(instances[0].mesh == instances[1].mesh && instances[0].mesh != instances[2].mesh);
    CHECK_EQUAL(instances[3].mesh->triangle_count, 8 * 6);
}
