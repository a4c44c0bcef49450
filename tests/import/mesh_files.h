/* For the tests of OBJ, STL and PLY. */
#pragma once

#include "import/model_file.h"
#include "support/test.h"

/* Each writes the file in the scratch folder first. The test fails unless it reads; or, for the last two,
 * unless it does not, and then they return the message. */
Model read_mesh_bytes(const char *name, const void *bytes, size_t size);
Model read_mesh_text(const char *name, const char *text);
const char *refuse_mesh_bytes(const char *name, const void *bytes, size_t size);
const char *refuse_mesh_text(const char *name, const char *text);

/* Every shorter file must give a valid model or an error that names it. Returns how many gave an error. */
size_t count_refused_cuts(const char *name, const void *bytes, size_t size);

/* The same parts, with the same triangles and attributes. */
bool same_geometry(const Model *a, const Model *b);

/* Of the triangles, summed as vectors along their normals. */
Vec3 vector_area(const Mesh *mesh);

/* A copy of `text` with every `old` replaced. */
const char *replace_text(const char *text, const char *old, const char *replacement);

/* Writes a PNG of one row of RGB pixels. */
void write_row_png(const char *name, int width, const uint8_t *rgb);
