/* Results for programs: indented JSON, written as it comes. `key` is NULL at the top and inside an array. */
#pragma once

#include <stdio.h>

#include "cli/cli.h"

/* Starts as (JsonWriter){.stream = stream}. With a NULL stream it writes nothing. */
typedef struct JsonWriter {
    FILE *stream;
    int depth;
    bool has_items;
} JsonWriter;

/* `bracket` is one of {[ and one of }]. */
void json_open(JsonWriter *json, const char *key, char bracket);
void json_close(JsonWriter *json, char bracket);

/* NULL text and numbers that are not finite are null. */
void json_text(JsonWriter *json, const char *key, const char *text);
void json_number(JsonWriter *json, const char *key, double number);
void json_bool(JsonWriter *json, const char *key, bool value);
void json_numbers(JsonWriter *json, const char *key, const double *numbers, size_t count);
void json_texts(JsonWriter *json, const char *key, ombra_names texts);

/* To the microsecond. */
void json_ms(JsonWriter *json, const char *key, double ms);
