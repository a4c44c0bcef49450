/* The PLY container: a header that declares elements, and their rows in one of three encodings. */
#pragma once

#include "import/lines.h"

typedef enum PlyType {
    PLY_I8,
    PLY_U8,
    PLY_I16,
    PLY_U16,
    PLY_I32,
    PLY_U32,
    PLY_I64,
    PLY_U64,
    PLY_F32,
    PLY_F64,
    PLY_NONE
} PlyType;
typedef enum PlyEncoding { PLY_UNKNOWN, PLY_TEXT, PLY_LITTLE_ENDIAN, PLY_BIG_ENDIAN } PlyEncoding;

typedef struct PlyProperty {
    Span name;
    PlyType type, count_type; /* the count's is PLY_NONE unless it is a list */
    size_t start, count;      /* of its values in the row just read */
} PlyProperty;

typedef struct PlyElement {
    Span name;
    size_t row_count, first_property, property_count;
} PlyElement;

typedef struct Ply {
    Stream *stream;
    Arena arena; /* holds the header's text */
    PlyEncoding encoding;
    Buffer elements, properties;
    Buffer texture_files; /* Spans, from the TextureFile comments */

    Lines lines;
    Buffer decoded;
    /* The row just read. */
    const PlyElement *element;
    size_t row_number, line_number;
    const double *values;
} Ply;

/* Reads the header. Close it whether or not that works; closing returns false if anything has failed. */
bool ply_open(Stream *stream, Ply *ply);
bool ply_close(Ply *ply);

static inline PlyProperty *ply_properties(const Ply *ply, const PlyElement *element)
{
    return (PlyProperty *)ply->properties.data + element->first_property;
}

/* Rows come in the order that the header declares. */
bool ply_read_row(Ply *ply, const PlyElement *element);

/* Records a failure with the place of the row just read. */
void ply_record_failure(const Ply *ply, const char *message);
#define ply_fail(ply, message) (ply_record_failure(ply, message), false)
