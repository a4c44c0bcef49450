/* Reading a model file, and the files that it names. */
#pragma once

#include "import/stream.h"
#include "scene/model.h"

/* One model being read. It may come from a stranger, so it sees only its own folder and the allowed ones. */
typedef struct ModelSource {
    Arena *arena; /* where the model goes */
    const char *path;
    const char *const *allowed_folders;
    size_t allowed_count;
    Buffer *files_read; /* if not NULL, gains a `const char *` for each file opened or looked for */
} ModelSource;

/* Whether the extension is that of a format we read. */
bool is_model_path(const char *path);

bool model_read(const ModelSource *source, Model *model);

typedef enum Need { FILE_REQUIRED, FILE_OPTIONAL } Need;

/* Reads a file that the model names, into `arena`. An optional file that is missing is a warning, and gives
 * true with bytes->data NULL. */
bool model_read_named(const ModelSource *source, Arena *arena, const char *name, Need need, Bytes *bytes);

/* Whether model_read_named() would find it. */
bool model_has_named(const ModelSource *source, const char *name);

/* One for each format. `bytes` is the file, followed by a zero; it does not outlive the call. */
bool gltf_read(const ModelSource *source, Bytes bytes, Model *model);
bool obj_read(const ModelSource *source, Stream *stream, Model *model);
bool stl_read(const ModelSource *source, Stream *stream, Model *model);
bool ply_read(const ModelSource *source, Stream *stream, Model *model);
