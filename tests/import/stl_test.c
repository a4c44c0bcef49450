#include "import/mesh_files.h"

static const float TIPS[4][3] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
static const int FACES[4][3] = {{0, 2, 1}, {0, 1, 3}, {0, 3, 2}, {1, 2, 3}};

typedef struct Binary {
    char bytes[84 + 4 * 50];
} Binary;

static Binary binary_tetrahedron(const char *header, float normal)
{
    Binary file = {{0}};
    memset(file.bytes, ' ', 80);
    memcpy(file.bytes, header, strlen(header));
    file.bytes[80] = 4;
    for (size_t face = 0; face < 4; face++)
        for (size_t i = 0; i < 4; i++)
            memcpy(&file.bytes[84 + 50 * face + 12 * i],
                   i ? TIPS[FACES[face][i - 1]] : (float[]){normal, normal, normal}, 12);
    return file;
}

static const char *text_tetrahedron(void)
{
    const char *text = "solid a\n";
    for (int face = 0; face < 4; face++) {
        text = arena_print(test_arena(), "%sfacet normal 0 0 1\nouter loop\n", text);
        for (int i = 0; i < 3; i++) {
            const float *tip = TIPS[FACES[face][i]];
            text = arena_print(test_arena(), "%svertex %g %g %g\n", text, tip[0], tip[1], tip[2]);
        }
        text = arena_print(test_arena(), "%sendloop\nendfacet\n", text);
    }
    return arena_print(test_arena(), "%sendsolid a\n", text);
}

TEST(stl_is_welded_flat_and_z_up_whatever_its_header_and_normals)
{
    Model text = read_mesh_text("a.stl", text_tetrahedron());
    const Mesh *mesh = text.rest.parts[0].mesh;
    CHECK(text.z_up && mesh->vertex_count == 4 && mesh->triangle_count == 4 && mesh->closed &&
          !mesh->normals);
    Binary files[] = {binary_tetrahedron("", 1), binary_tetrahedron("solid a\nfacet", 0),
                      binary_tetrahedron("solid", NAN), binary_tetrahedron("", 0)};
    files[3].bytes[80] = 0; /* a count that was never filled in */
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        Model binary = read_mesh_bytes("a.STL", &files[i], sizeof(Binary));
        CHECK(same_geometry(&text, &binary));
    }
    CHECK_EQUAL(*test_warnings(), 0);
}

TEST(stl_as_people_save_it_gives_the_clean_result)
{
    static const char *const CHANGES[][2] = {{"\n", "\r\n\t"},
                                             {"\n", "\r"},
                                             {"vertex", "VERTEX  "},
                                             {"solid a\nf", "\xef\xbb\xbfsolid\nf"},
                                             {"normal 0 0 1\n", "normal nan -1.#IND 0 "},
                                             {"endloop\n", ""},
                                             {"endfacet\nfacet", "endfacet\nendsolid\nsolid b\nfacet"},
                                             {"endsolid a\n", "end solid"}};
    Model clean = read_mesh_text("a.stl", text_tetrahedron());
    for (size_t i = 0; i < COUNT_OF(CHANGES); i++) {
        Model changed =
            read_mesh_text("a.stl", replace_text(text_tetrahedron(), CHANGES[i][0], CHANGES[i][1]));
        CHECK(same_geometry(&clean, &changed));
    }
    CHECK_EQUAL(*test_warnings(), 0);
}

TEST(stl_welds_more_vertices_than_its_first_table_holds)
{
    Buffer text = {.context = test_context()};
    for (int i = 0; i < 2000; i++) /* as floats, these would fall together */
        CHECK(buffer_print(
            &text, "facet\nvertex 1000000%04d 0 0\nvertex 1000000%04d 0 0\nvertex 1e10 1 0\nendfacet\n", i,
            i + 1));
    const Mesh *mesh = read_mesh_text("a.stl", text.data).rest.parts[0].mesh;
    buffer_free(&text);
    CHECK_EQUAL(mesh->vertex_count, 2002);
    CHECK_EQUAL(vector_area(mesh).z, 1000);
    CHECK_CONTAINS(test_warnings(), "a.stl:10000: there is no endsolid");
}

TEST(stl_errors_give_the_place_and_the_cause)
{
    Binary file = binary_tetrahedron("solid", 0);
    CHECK_CONTAINS(refuse_mesh_bytes("a.stl", &file, sizeof file - 1),
                   "cut short: it declares 4 triangles and holds 3");
    file.bytes[80] = 3;
    read_mesh_bytes("a.stl", &file, sizeof file);
    CHECK_CONTAINS(test_warnings(), "the 50 bytes after its 3 triangles are ignored");
    memcpy(&file.bytes[84 + 50 + 16], &(float){NAN}, 4);
    CHECK_CONTAINS(refuse_mesh_bytes("a.stl", &file, sizeof file),
                   "a.stl: triangle 2 has a coordinate that is not finite");
    file.bytes[83] = 0x7f;
    CHECK_CONTAINS(refuse_mesh_bytes("a.stl", &file, sizeof file), "limit of 200000000 triangles");
    const char *text = text_tetrahedron();
    CHECK_CONTAINS(refuse_mesh_text("a.stl", replace_text(text, "vertex 0 1 0", "vertex 0 inf 0")),
                   "a.stl:5: a vertex needs");
    CHECK_CONTAINS(refuse_mesh_text("a.stl", replace_text(text, "vertex 0 1 0", "")),
                   "a.stl:7: a facet needs three");
    CHECK_CONTAINS(refuse_mesh_text("a.stl", replace_text(text, "endloop\nendfacet", "")),
                   "a.stl:8: the facet before");
    CHECK_CONTAINS(refuse_mesh_bytes("a.stl", text, 123), "a.stl:10: the file is cut short");
    CHECK_CONTAINS(refuse_mesh_text("a.stl", "solid\nendsolid\n"), "a.stl: has no triangles");
}

TEST(stl_cut_at_every_length)
{
    Binary file = binary_tetrahedron("solid", 0);
    CHECK_EQUAL(count_refused_cuts("a.stl", &file, sizeof file), sizeof file);
    const char *text = text_tetrahedron();
    size_t between_facets = 4 * strlen("p\nendfacet\nface") + strlen("olid a");
    CHECK_EQUAL(count_refused_cuts("a.stl", text, strlen(text)), strlen(text) - between_facets);
}
