#include "gltf_sample.h"

static ModelPose pose_at(const Model *model, double time)
{
    ModelPose pose;
    if (!model_pose(model, model->clips, time, test_arena(), &pose))
        FAIL("%s", test_failure());
    return pose;
}

/* One channel on node 0, keyed at 1 and 3 seconds, with the values in accessor 1. */
static Model animate(Sample *sample, const char *scene, const char *path, const char *interpolation)
{
    int times = sample->view_count;
    SAMPLE_FLOATS(sample, 1, 1, 3);
    return sample_read(
        sample,
        arena_print(test_arena(),
                    "%s, 'animations': [{'samplers': [{'input': %d, 'output': 1, 'interpolation': '%s'}],"
                    "'channels': [{'sampler': 0, 'target': {'path': 'pointer'}}, {'sampler': 0, 'target': "
                    "{'node': 0, 'path': '%s'}}]}]",
                    scene, times, interpolation, path));
}

TEST(gltf_step_and_linear_keys_hold_at_both_ends)
{
    Sample sample = sample_triangle();
    SAMPLE_FLOATS(&sample, 3, 2, 0, 0, 6, 0, 0);
    Model linear = animate(&sample, ONE_NODE "," TRIANGLE_MESH, "translation", "LINEAR");
    Model step = animate(&sample, ONE_NODE "," TRIANGLE_MESH, "translation", "STEP");
    CHECK(linear.clip_count == 1 && linear.clips->duration == 3 && strcmp(linear.clips->name, "clip_0") == 0);
    const double cases[][3] = {{-5, 2, 2}, {1.5, 3, 2}, {3 - 1e-12, 6, 6}, {9, 6, 6}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        CHECK_EQUAL(pose_at(&linear, cases[i][0]).parts->to_model.origin.x, cases[i][1]);
        CHECK_EQUAL(pose_at(&step, cases[i][0]).parts->to_model.origin.x, cases[i][2]);
    }
    CHECK(linear.rest.parts->to_model.origin.x == 0 &&
          pose_at(&linear, 2).parts->mesh == linear.rest.parts->mesh);
}

TEST(gltf_cubic_keys_reproduce_a_cubic)
{
    Sample sample = sample_triangle(); /* x = t^3, with slopes 3 t^2 */
    SAMPLE_FLOATS(&sample, 3, 99, 0, 0, 1, 0, 0, 3, 0, 0, 27, 0, 0, 27, 0, 0, 99, 0, 0);
    Model model = animate(&sample, ONE_NODE "," TRIANGLE_MESH, "translation", "CUBICSPLINE");
    for (int step = 0; step <= 8; step++) {
        double time = 1 + step / 4.0;
        CHECK_NEAR(pose_at(&model, time).parts->to_model.origin.x, time * time * time, 1e-9);
    }
}

TEST(gltf_rotation_goes_the_short_way_at_an_even_rate)
{
    Sample sample = sample_triangle();
    SAMPLE_FLOATS(&sample, 4, 0, 0, 0, 1, 0, 0, -0.8660254f, -0.5f); /* 120 degrees about z */
    Model model = animate(
        &sample, "'nodes': [{'mesh': 0, 'matrix': [2,0,0,0, 0,2,0,0, 0,0,2,0, 0,0,7,1]}]," TRIANGLE_MESH,
        "rotation", "LINEAR");
    CHECK_VECTOR(part_vertex(pose_at(&model, 1.5).parts, 1), sqrt(3), 1, 7);
}

TEST(gltf_morph_targets_mix_by_node_mesh_or_clip)
{
    Sample sample = sample_triangle();
    SAMPLE_FLOATS(&sample, 1, 0, 0, 1, -1);
    SAMPLE_FLOATS(&sample, 3, 0, 0, 4, 0, 0, 0, 0, 0, 0);
    SAMPLE_FLOATS(&sample, 3, 0, 0, 1, 0, 0, 1, 0, 0, 1);
    Model model = animate(&sample,
                          "'nodes': [{'mesh': 0}, {'mesh': 0, 'weights': [0, 2]}], 'meshes': [{'weights': "
                          "[0.25, 0], 'primitives': ["
                          "{'attributes': {'POSITION': 0, 'NORMAL': 3}, 'targets': [{'POSITION': 2}, "
                          "{'POSITION': 0, 'NORMAL': 0}]}]}]",
                          "weights", "LINEAR");
    CHECK_VECTOR(part_vertex(&model.rest.parts[0], 0), 0, 0, 1);
    CHECK_VECTOR(part_vertex(&model.rest.parts[1], 1), 3, 0, 0);
    ModelPose pose = pose_at(&model, 2);
    CHECK_VECTOR(pose.parts->mesh->bounds.high, 0.5, 0.5, 2);
    CHECK_VECTOR(pose.parts->mesh->normals[1], -1 / sqrt(5), 0, 2 / sqrt(5));
    CHECK(pose.parts[1].mesh == model.rest.parts[1].mesh);
}

/* Vertex 0 follows the root (node 1), vertex 1 the tip (node 0), and vertex 2 both. The tip rests at x = 1.
 */
static Model skinned_triangle(const char *armature)
{
    Sample sample = sample_triangle();
    SAMPLE_FLOATS(&sample, 3, 1, 1, 1, 3, 1, 1);
    SAMPLE_BYTES(&sample, 4, 0, 0, 0, 0, 77, 1, 0, 0, 0, 0, 0, 0);
    SAMPLE_FLOATS(&sample, 4, 0, 0, 0, 0, 0, 1, 0, 0, 2, 0, 0, 0);
    SAMPLE_BYTES(&sample, 4, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1);
    SAMPLE_FLOATS(&sample, 4, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2);
    SAMPLE_FLOATS(&sample, 16, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0,
                  1, 0, -1, 0, 0, 1);
    SAMPLE_FLOATS(&sample, 3, 1, 1, 0, 1, 1, 0, 1, 1, 0);
    SAMPLE_FLOATS(&sample, 4, 1, -1, 0, -1, 1, -1, 0, -1, 1, -1, 0, -1);
    return animate(&sample,
                   arena_print(test_arena(),
                               "'nodes': [{'translation': [1, 0, 0]}, {'children': [0], %s},"
                               "{'mesh': 0, 'skin': 0, 'translation': [50, 50, 50]}], 'skins': [{'joints': "
                               "[1, 0], 'inverseBindMatrices': 6}],"
                               "'meshes': [{'weights': [1], 'primitives': [{'targets': [{'POSITION': 0}], "
                               "'attributes': {'POSITION': 0, 'JOINTS_0': 2, 'WEIGHTS_0': 3,"
                               "'JOINTS_1': 4, 'WEIGHTS_1': 5, 'NORMAL': 7, 'TANGENT': 8}}]}]",
                               armature),
                   "scale", "LINEAR");
}

TEST(gltf_skin_follows_its_joints_after_morphing)
{
    Model model = skinned_triangle("");
    CHECK_VECTOR(part_vertex(model.rest.parts, 1), 2, 0, 0); /* the target doubles the triangle */
    const ModelPart *part = pose_at(&model, 3).parts;        /* the tip is scaled by 3 along x */
    CHECK_VECTOR(part_vertex(part, 0), 0, 0, 0);
    CHECK_VECTOR(part_vertex(part, 1), 4, 0, 0);
    CHECK_VECTOR(part_vertex(part, 2), -1, 2, 0);
    CHECK_VECTOR(part->mesh->normals[1], 1 / sqrt(10), 3 / sqrt(10), 0);
    const float *tangent = part->mesh->tangents + 4;
    CHECK_VECTOR(((Vec3){tangent[0], tangent[1], tangent[3]}), 3 / sqrt(10), -1 / sqrt(10), -1);
    CHECK_VECTOR(part->mesh->bounds.high, 4, 2, 0);
}

TEST(gltf_skin_under_a_small_far_or_mirrored_armature)
{
    Model model = skinned_triangle("'translation': [12958095.125, 0, 0], 'scale': [0.01, 0.01, 0.01]");
    CHECK_VECTOR(part_vertex(pose_at(&model, 3).parts, 1), 12958095.165, 0, 0);
    model = skinned_triangle("'scale': [1, -1, 1]");
    const ModelPart *part = model.rest.parts;
    CHECK_VECTOR(part_vertex(part, 2), 0, -2, 0);
    CHECK(affine_determinant(&part->to_model) < 0); /* so that the triangle's front is still +z */
    CHECK_VECTOR(mesh_area_vector(part->mesh), 0, 0, -2 * affine_determinant(&part->to_model));
    CHECK_VECTOR(affine_vector(&part->to_model, to_vec3(part->mesh->normals[0])), sqrt(0.5), -sqrt(0.5), 0);
}

TEST(gltf_joint_out_of_range_and_overflow_are_errors)
{
    Sample sample = sample_triangle();
    SAMPLE_BYTES(&sample, 4, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0);
    SAMPLE_FLOATS(&sample, 3, 0, 0, 0, 1e30f, 0, 0, 0, 0, 0);
    CHECK_CONTAINS(
        sample_failure(
            &sample,
            "'nodes': [{'mesh': 0, 'skin': 0}], 'skins': [{'joints': [0]}],"
            "'meshes': [{'primitives': [{'attributes': {'POSITION': 0, 'JOINTS_0': 1, 'WEIGHTS_0': 1}}]}]"),
        "joint 1 is out of range: skin 0 has 1");
    CHECK_CONTAINS(
        sample_failure(&sample, ONE_NODE
                       ", 'meshes': [{'weights': [1e30], 'primitives': [{'attributes': {'POSITION': 0},"
                       "'targets': [{'POSITION': 2}]}]}]"),
        "moves a vertex to infinity");
}

TEST(gltf_large_mesh_is_morphed_in_every_job)
{
    enum { COUNT = 3 * 11111 };
    Float3 *positions = ARENA_RAW(test_arena(), Float3, COUNT);
    for (size_t i = 0; i < COUNT; i++)
        positions[i] = (Float3){(float)test_random(), (float)test_random(), (float)test_random()};
    Sample sample = {0};
    sample_array(&sample, COMPONENT_F32, 3, positions, COUNT * sizeof *positions);
    const Mesh *mesh =
        sample_read(&sample,
                    ONE_NODE ", 'meshes': [{'weights': [3], 'primitives': [{'attributes': {'POSITION': 0},"
                             "'targets': [{'POSITION': 0}]}]}]")
            .rest.parts->mesh;
    for (size_t i = 0; i < COUNT; i++)
        CHECK_VECTOR(mesh->positions[i], 4 * positions[i].x, 4 * positions[i].y, 4 * positions[i].z);
}
