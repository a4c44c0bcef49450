#include "import/mesh_files.h"

#define TRIANGLE "v 0 0 0\nv 1 0 0\nv 0 1 0\n"
#define ROOF "v 0 0 0\nv 0 0 1\nv 1 1 1\nv 1 1 0\nv 2 0 0\nv 2 0 1\n"

static const char SQUARE[] = "o square\nv 0 0 0\nv 1.5 0 0\nv 1.5 1 0\nv 0 1 0\nvt 0 0\nvt 1 0.25\nvn 0 3 4\n"
                             "usemtl paint\nf 1/1/1 2/2/1 3/2/1 4/1/1\n";

TEST(obj_gives_positions_uvs_and_unit_normals)
{
    Model model = read_mesh_text("a.obj", SQUARE);
    const Mesh *mesh = model.rest.parts[0].mesh;
    CHECK(model.rest.part_count == 1 && !model.z_up && strcmp(model.materials[0].name, "paint") == 0);
    CHECK(mesh->vertex_count == 4 && mesh->triangle_count == 2 && !mesh->colors);
    CHECK_EQUAL(vector_area(mesh).z, 1.5);
    CHECK(mesh->normals[3].z == 0.8f && mesh->uvs[0][2] == 1 && mesh->uvs[0][3] == 0.75f);
    CHECK_EQUAL(*test_warnings(), 0);
}

TEST(obj_as_people_save_it_gives_the_clean_result)
{
    static const char *const CHANGES[][2] = {{"\n", "\r\n"},
                                             {"\n", "\r"},
                                             {"\n", "\r\r\n"},
                                             {"\n", " \t\n\n  "},
                                             {" ", "\t"},
                                             {" ", " \\\n "},
                                             {" ", "\\ \r\n"},
                                             {"\n", " # caf\xe9\n"},
                                             {"0\n", "0#tight\n"},
                                             {"o square\n", "\xef\xbb\xbf"},
                                             {"o square", "# C:\\models\\"},
                                             {"v ", "V "},
                                             {"f ", "F "},
                                             {"4/1/1\n", "4/1/1"},
                                             {"4/1/1\n", "4/1/1\n\x1a"},
                                             {"1.5", "+.15E+001"},
                                             {"v 0 0 0", "v 0. 0 0 1.0"},
                                             {"vt 0 0", "vt 0"},
                                             {"0.25", "0.25 0"},
                                             {"vt 0 0", "vt -nan(ind) 1.#INF"},
                                             {"1/1/1 2/2/1", "-4/-2/-1 -3/-1/-1"}};
    Model clean = read_mesh_text("a.obj", SQUARE);
    for (size_t i = 0; i < COUNT_OF(CHANGES); i++) {
        Model changed = read_mesh_text("a.OBJ", replace_text(SQUARE, CHANGES[i][0], CHANGES[i][1]));
        if (!same_geometry(&clean, &changed) || strcmp(changed.materials[0].name, "paint") != 0)
            FAIL("change %zu gives another model", i);
    }
}

TEST(obj_negative_indices_count_back_from_their_own_line)
{
    Model negative = read_mesh_text("a.obj", TRIANGLE "f -3 -2 -1\nv 0 0 1\nv 1 0 1\nv 0 1 1\nf -3 -2 -1\n");
    Model positive = read_mesh_text("a.obj", "f 1 2 3\nf 4 5 6\n" TRIANGLE "v 0 0 1\nv 1 0 1\nv 0 1 1\n");
    CHECK(same_geometry(&negative, &positive) && positive.rest.parts[0].mesh->vertex_count == 6);
}

TEST(obj_smoothing_groups_share_normals_across_materials_and_no_further)
{
    Model smooth = read_mesh_text("a.obj", ROOF "s 1\nusemtl a\nf 1 2 3 4\nusemtl b\nf 4 3 6\nf 4 6 5\n");
    for (int part = 0; part < 2; part++) {
        const Mesh *mesh = smooth.rest.parts[part].mesh;
        for (uint32_t v = 0; v < mesh->vertex_count; v++)
            CHECK_NEAR(mesh->normals[v].x, (mesh->positions[v].x - 1) * sqrt(0.5), 0.04);
    }
    const Mesh *creased =
        read_mesh_text("a.obj", ROOF "s 1\nf 1 2 3 4\nf 1 5 6 2\ns 2\nf 4 3 6 5\n").rest.parts[0].mesh;
    CHECK_EQUAL(creased->vertex_count, 10);
    for (uint32_t v = 6; v < 10; v++)
        CHECK_NEAR(creased->normals[v].x, sqrt(0.5), 1e-6);
    Model mixed = read_mesh_text("a.obj", ROOF "s 1\nf 1 2 3 4\nf 1 5 6 2\ns off\nf 4 3 6 5\n");
    CHECK(mixed.rest.part_count == 2 && !mixed.rest.parts[0].mesh->normals &&
          mixed.rest.parts[1].mesh->normals);
}

TEST(obj_faces_with_their_own_or_unusable_normals_are_flat)
{
    const Mesh *roof =
        read_mesh_text("a.obj", ROOF "vn -1 1 0\nvn 1 1 0\nf 1//1 2//1 3//1\nf 3//2 6//2 5//2\n")
            .rest.parts[0]
            .mesh;
    CHECK(!roof->normals && roof->vertex_count == 5);
    CHECK(!read_mesh_text("a.obj", TRIANGLE "vn 0 0 0\nf 1//1 2//1 3//1\n").rest.parts[0].mesh->normals);
    CHECK(!read_mesh_text("a.obj", TRIANGLE "vn nan 0 1\nf 1//1 2//1 3//1\n").rest.parts[0].mesh->normals);
    CHECK(!read_mesh_text("a.obj", TRIANGLE "f 1/1/1 2/2/2 3/3/3\n").rest.parts[0].mesh->normals);
}

TEST(obj_vertex_colours_are_srgb_up_to_1_or_255)
{
    Model units = read_mesh_text("a.obj", "v 0 0 0\nv 1 0 0 1 0.2 0\nv 0 1 0\nf 1 2 3\n");
    Model bytes = read_mesh_text("a.obj", "v 0 0 0\nv 1 0 0 255 51 0\nv 0 1 0\nf 1 2 3\n");
    const double wanted[12] = {1, 1, 1, 1, 1, 0.0331048, 0, 1, 1, 1, 1, 1};
    for (int i = 0; i < 12; i++) {
        CHECK_NEAR(units.rest.parts[0].mesh->colors[i], wanted[i], 1e-6);
        CHECK_NEAR(bytes.rest.parts[0].mesh->colors[i], wanted[i], 1e-6);
    }
    CHECK_EQUAL(units.materials[0].base_color.x, 1);
}

TEST(obj_far_from_the_origin_keeps_its_precision)
{
    Model model =
        read_mesh_text("a.obj", "v 0 0 0\nv 12958095.125 4865499.47 0\nv 12958095.126 4865499.47 0\n"
                                "v 12958095.125 4865500.47 0\nf 2 3 4\n");
    const ModelPart *part = &model.rest.parts[0];
    Vec3 second = affine_point(&part->to_model, to_vec3(part->mesh->positions[1]));
    CHECK_NEAR(second.x, 12958095.126, 1e-6);
    CHECK_NEAR(second.y, 4865499.47, 1e-6);
}

TEST(obj_errors_give_the_file_the_line_and_the_cause)
{
    static const char *const CASES[][2] = {
        {TRIANGLE, "a.obj: has no faces"},
        {"", "a.obj: has no faces"},
        {TRIANGLE "f 1 2 4\n", "a.obj:4: vertex 4 is out of range: there are 3"},
        {TRIANGLE "vt 0 0\nf 1/1 2/2 3/1\n", "a.obj:5: texture coordinate 2 is out of range"},
        {TRIANGLE "f 0 1 2\n", "a.obj:4: an index is out of range: \"f 0 1 2\""},
        {TRIANGLE "f -1 -2 -4\n", "a.obj:4: an index is out of range"},
        {TRIANGLE "f 1 2 99999999999\n", "a.obj:4: an index is out of range"},
        {TRIANGLE "f 1 2 x\n", "a.obj:4: a corner must be"},
        {TRIANGLE "f 1 2", "a.obj:4: the file is cut short"},
        {"v 0 \\\n0 0\r\n\rv 1,5 0 0\n", "a.obj:4: a vertex needs three finite numbers: \"v 1,5 0 0\""},
        {"v nan 0 0\n", "a.obj:1: a vertex needs"},
        {"v 1e39 0 0\n", "a.obj:1: a vertex needs"},
        {"vt 0,5 1\n", "a.obj:1: a texture coordinate needs"},
        {"\xff\xfev", "UTF-16"}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        CHECK_CONTAINS(refuse_mesh_text("a.obj", CASES[i][0]), CASES[i][1]);
    read_mesh_text("a.obj", TRIANGLE "f 1 2 3\nl 1 2\n");
    CHECK_CONTAINS(test_warnings(), "a.obj:5: points, lines and curved surfaces are left out");
}

TEST(obj_larger_than_the_window_keeps_its_indices_and_line_numbers)
{
    enum { FACES = 30000 };
    Buffer text = {.context = test_context()};
    for (int i = 0; i < FACES; i++)
        CHECK(buffer_print(&text, "v %d 0 0\r\nv %d.5 0 0\rv %d 4 0\nusemtl m%d\nf -3 \\\r\n-2 \\\n-1\n", i,
                           i, i, i % 50));
    for (int i = 0; i < 200000; i++) /* one line that is longer than the window */
        CHECK(buffer_print(&text, "# ......"));
    Model model = read_mesh_text("a.obj", text.data);
    CHECK_EQUAL(model.rest.part_count, 50);
    for (uint32_t i = 0; i < 50; i++)
        CHECK_EQUAL(vector_area(model.rest.parts[i].mesh).z, FACES / 50.0);
    CHECK(buffer_print(&text, "\nv 1 2\n"));
    CHECK_CONTAINS(refuse_mesh_text("a.obj", text.data), "a.obj:210002: ");
    buffer_free(&text);
}

TEST(obj_cut_at_every_length_is_refused_until_it_has_a_face)
{
    size_t before_third_corner = (size_t)(strstr(SQUARE, "3/2/1") - SQUARE);
    CHECK_EQUAL(count_refused_cuts("a.obj", SQUARE, strlen(SQUARE)), before_third_corner + 1);
}
