/* Inputs whose pictures are known without rendering them, for the tests of commands. */
#pragma once

#include "formats/image.h"
#include "support/test.h"

/* A 16x8 scene filled by an unlit surface of that colour, which is JSON. `more` adds members to it. */
void write_flat_scene(const char *name, const char *color, const char *more);

/* A tetrahedron with legs of that length, as OBJ. */
void write_tetrahedron(const char *name, int size);

void write_grey_image(const char *name, int width, int height, int level);

Image read_image(const char *name);

/* The red byte of the top left pixel. */
int first_byte(const char *name);

/* Runs a command that must end with that status and, if `part` is not NULL, print it on either stream. */
#define RUN(status, part, command) run_expecting(__FILE__, __LINE__, status, part, command)
Run run_expecting(const char *file, int line, int status, const char *part, const char *command);

/* A value in a command's JSON output, by a path such as "frames.0.output". */
const struct Json *json_at(Run run, const char *path);
