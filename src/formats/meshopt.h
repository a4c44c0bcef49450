/* The bitstreams and filters of glTF's EXT_meshopt_compression (its appendices A and B). */
#pragma once

#include "base/file.h"

typedef enum MeshoptMode { MESHOPT_ATTRIBUTES, MESHOPT_TRIANGLES, MESHOPT_INDICES } MeshoptMode;
typedef enum MeshoptFilter {
    MESHOPT_NO_FILTER,
    MESHOPT_OCTAHEDRAL,
    MESHOPT_QUATERNION,
    MESHOPT_EXPONENTIAL
} MeshoptFilter;

typedef struct MeshoptStream {
    Bytes bytes;
    size_t count, stride; /* elements, at most 2^32, and the bytes in each once decoded */
    MeshoptMode mode;
    MeshoptFilter filter;
} MeshoptStream;

/* NULL if the stream is worth making room for, else what is wrong with it: "is ..." or "has ...". */
const char *meshopt_check(const MeshoptStream *stream);

/* Writes count x stride bytes of a stream that passed the check. False if it is damaged. */
bool meshopt_decode(const MeshoptStream *stream, uint8_t *result);
