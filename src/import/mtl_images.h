/* The images that MTL and PLY files name, each read once and put in the form that a material takes. */
#pragma once

#include "import/model_file.h"
#include "import/numbering.h"

typedef struct ImageFiles {
    const ModelSource *source;
    Numbering names; /* as seen from the model's folder */
    Buffer textures; /* for each name: one with only its source set, or with no name if there is none */
} ImageFiles;

ImageFiles image_files_start(const ModelSource *source);

/* A name as the file `holder` gives it, as seen from the model's folder. Either slash parts folders. */
const char *image_files_path(const ImageFiles *files, const char *holder, Span name);

/* Each gives a new texture; or NULL, after a warning, for a file that is missing or of a format we do not
 * read. */
bool image_files_plain(ImageFiles *files, const char *path, Texture **texture);

/* A bump map is a normal map if it has colour, and else heights, which are turned into one. */
bool image_files_bump(ImageFiles *files, const char *path, Texture **texture);

/* Packs two images as MAP_METALLIC_ROUGHNESS takes them. One path may be NULL. */
bool image_files_metallic_roughness(ImageFiles *files, const char *metallic, const char *roughness,
                                    Texture **texture);
