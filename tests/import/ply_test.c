#include <stdlib.h>

#include "import/mesh_files.h"

#define XYZ "property float x\nproperty float y\nproperty float z\n"
#define RGB "property uchar red\nproperty uchar green\nproperty uchar blue\n"
#define START "ply\nformat ascii 1.0\n"
#define INDICES "property list uchar int vertex_indices\n"
#define HEADER                                                                                           \
    START "element vertex 4\nproperty double x\nproperty short y\nproperty float z\n" RGB                \
          "property char nx\nproperty ushort ny\nproperty uint nz\nelement edge 1\nproperty list int64 " \
          "uint64 v\n"                                                                                   \
          "element face 1\n" INDICES "end_header\n"
#define ROWS                                                                                                \
    "0 -1 0.5 255 51 0 -3 0 4\n2 -1 0.5 0 0 0 0 0 1\n2 0 0.5 0 0 0 0 0 1\n0 0 0.5 0 0 0 0 0 1\n2 0 1\n4 0 " \
    "1 2 3\n"

/* HEADER and ROWS in binary. Each letter of the layout is a value's size, or f or d. */
static Bytes binary_square(bool big_endian, const char *line_end)
{
    static const char LAYOUT[] = "d2f111124d2f111124d2f111124d2f11112488814444";
    const char *header =
        replace_text(replace_text(HEADER, "ascii", big_endian ? "binary_big_endian" : "binary_little_endian"),
                     "\n", line_end);
    uint8_t *bytes = ARENA_RAW(test_arena(), uint8_t, 1000);
    size_t size = strlen(header);
    memcpy(bytes, header, size + 1);
    char *text = ROWS;
    for (const char *type = LAYOUT; *type; type++) {
        double value = strtod(text, &text);
        uint8_t raw[8];
        size_t width = *type == 'd' ? 8 : *type == 'f' ? 4 : (size_t)(*type - '0');
        memcpy(raw,
               *type == 'd'   ? (void *)&value
               : *type == 'f' ? (void *)&(float){(float)value}
                              : &(int64_t){(int64_t)value},
               width);
        for (size_t i = 0; i < width; i++)
            bytes[size++] = raw[big_endian ? width - 1 - i : i];
    }
    return (Bytes){bytes, size};
}

TEST(ply_gives_one_model_in_all_three_encodings)
{
    Model text = read_mesh_text("a.ply", HEADER ROWS);
    const Mesh *mesh = text.rest.parts[0].mesh;
    CHECK(mesh->positions[0].y == -1 && mesh->positions[0].z == 0.5f && mesh->normals[0].x == -0.6f);
    CHECK_EQUAL(vector_area(mesh).z, 2);
    CHECK(mesh->colors[0] == 1 && mesh->colors[3] == 1 && text.materials[0].base_color.x == 1);
    CHECK_NEAR(mesh->colors[1], 0.0331048, 1e-6);
    for (int i = 0; i < 6; i++) {
        Bytes file = binary_square(i % 2, (const char *[]){"\n", "\r\n", "\r"}[i / 2]);
        Model binary = read_mesh_bytes("a.ply", file.data, file.size);
        CHECK(same_geometry(&text, &binary));
    }
}

TEST(ply_as_people_save_it_gives_the_clean_result)
{
    static const char *const CHANGES[][2] = {{"\n", "\r\n"},
                                             {"\n", " \r"},
                                             {"\n", "\n\n\t"},
                                             {" ", "\t"},
                                             {"ply\n", "\xef\xbb\xbfPLY\n"},
                                             {"1.0\n", "1.0\nCreated by caf\xe9\nobj_info a\n"},
                                             {"property", "PROPERTY"},
                                             {"vertex_indices", "vertex_index"},
                                             {"uchar red", "uint8 diffuse_red"},
                                             {"2 3\n", "2 3"},
                                             {"2 0 1\n", "2 nan 1 # unused\ncomment faces\n"},
                                             {"end_header", "element camera 4000000000\nend_header"}};
    Model clean = read_mesh_text("a.ply", HEADER ROWS);
    for (size_t i = 0; i < COUNT_OF(CHANGES); i++) {
        Model changed = read_mesh_text("a.ply", replace_text(HEADER ROWS, CHANGES[i][0], CHANGES[i][1]));
        CHECK(same_geometry(&clean, &changed));
    }
}

TEST(ply_faces_may_come_first_and_carry_uvs_textures_and_colours)
{
    write_row_png("b c.png", 1, (uint8_t[]){1, 2, 3});
    Model model = read_mesh_text(
        "a.ply", START "comment TextureFile gone.png\ncomment TextureFile  b c.png \nelement face 2\n" INDICES
                       "property list uchar float texcoord\nproperty int texnumber\n" RGB
                       "element vertex 3\n" XYZ "end_header\n"
                       "3 0 1 2 0 0 0 255 0\n3 2 1 0 6 0.5 0.25 1 0 0 1 1 9 9 9\n0 0 0\n1 0 0\n0 1 0\n");
    const Mesh *plain = model.rest.parts[0].mesh, *textured = model.rest.parts[1].mesh;
    CHECK(plain->colors[8] == 0 && plain->colors[9] == 1 && !model.materials[0].maps[MAP_BASE_COLOR].texture);
    CHECK(!textured->colors && textured->uvs[0][0] == 0.5f && textured->uvs[0][1] == 0.75f);
    CHECK(model.materials[1].maps[MAP_BASE_COLOR].texture->srgb);
    CHECK_CONTAINS(test_warnings(), "gone.png");
}

TEST(ply_strips_keep_their_winding_and_vertices_their_uvs)
{
    const Mesh *mesh =
        read_mesh_text("a.ply", START "element vertex 6\n" XYZ
                                      "property float s\nproperty float t\nelement tristrips 1\n" INDICES
                                      "end_header\n0 1 0 0.5 1\n0 0 0 0 0\n1 1 0 0 0\n1 0 0 0 0\n2 1 0 0 "
                                      "0\n2 0 0 0 0\n10 0 1 2 3 4 5 -1 0 1 2\n")
            .rest.parts[0]
            .mesh;
    CHECK(mesh->triangle_count == 5 && mesh->uvs[0][0] == 0.5f && mesh->uvs[0][1] == 0);
    CHECK_EQUAL(vector_area(mesh).z, 2.5);
}

TEST(ply_points_become_small_solids)
{
    const Mesh *mesh =
        read_mesh_text("a.ply", START "element vertex 2\n" XYZ RGB
                                      "element face 0\nend_header\n0 0 0 255 0 0\n100 0 0 0 255 0\n")
            .rest.parts[0]
            .mesh;
    CHECK(mesh->triangle_count == 8 && mesh->closed && mesh->bounds.high.x == 101);
    for (size_t v = 0; v < mesh->vertex_count; v++)
        CHECK_EQUAL(mesh->colors[4 * v + 1], mesh->positions[v].x > 50);
}

TEST(ply_errors_give_the_place_and_the_cause)
{
    static const char *const CASES[][3] = {
        {"ply\n", "", "a.ply: not a PLY file"},
        {"ascii", "json", "a.ply:2: unknown format"},
        {"format", "comment", "a.ply:17: the header gives no format"},
        {"element vertex 4", "", "a.ply:4: a property needs an element"},
        {"short y", "half y", "a.ply:5: unknown type: \"property half y\""},
        {"vertex 4", "vertex -4", "a.ply:3: an element needs"},
        {"vertex 4", "vertex 4000000000", "too small for \"element vertex 4000000000\""},
        {"vertex 4", "point 4", "has no vertices"},
        {"float z", "float w", "need the properties x, y and z"},
        {"vertex_indices", "corners", "need a list property vertex_indices"},
        {"end_header", "", "no end_header"},
        {"2 -1 0.5", "2 nan 0.5", "a.ply:19: vertex 2 of 4: a coordinate is not finite"},
        {"2 -1 0.5", "2 -1 0,5", "a.ply:19: expected a row of finite numbers"},
        {"2 -1 0.5", "2 -1", "a.ply:19: vertex 2 of 4: has fewer values"},
        {"4 0 1 2 3", "4 0 1 2 4", "a.ply:23: face 1 of 1: a vertex index is out of range"},
        {"4 0 1 2 3", "5 0 1 2 3", "a list is cut short"},
        {"4 0 1 2 3", "-1", "a list has no valid length"},
        {"4 0 1 2 3", "", "the file is cut short"}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        CHECK_CONTAINS(refuse_mesh_text("a.ply", replace_text(HEADER ROWS, CASES[i][0], CASES[i][1])),
                       CASES[i][2]);
}

TEST(ply_cut_at_every_length_is_refused)
{
    CHECK_EQUAL(count_refused_cuts("a.ply", HEADER ROWS, strlen(HEADER ROWS)), strlen(HEADER ROWS) - 1);
    Bytes file = binary_square(true, "\n");
    CHECK_EQUAL(count_refused_cuts("a.ply", file.data, file.size), file.size);
}
