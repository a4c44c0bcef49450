/* MTL material libraries. */
#pragma once

#include "import/mtl_images.h"

/* The materials that an OBJ file uses. A library's others are skipped, and their images never read. */
typedef struct MaterialSet {
    const Numbering *names;
    Material *materials; /* for each name */
    bool *defined;
    ImageFiles images;
} MaterialSet;

/* `name` is the library's path as seen from the model's folder. */
bool mtl_read(MaterialSet *set, const char *name, Stream *stream);
