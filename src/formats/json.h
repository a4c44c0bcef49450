/* JSON as people write it: comments, trailing commas and a byte-order mark are allowed. */
#pragma once

#include "base/file.h"

typedef enum JsonType { JSON_NULL, JSON_BOOL, JSON_NUMBER, JSON_STRING, JSON_ARRAY, JSON_OBJECT } JsonType;

typedef struct Json {
    JsonType type;
    uint32_t count;        /* of `items` */
    uint32_t line, column; /* from 1: of the key for an object's member, else of the value */
    const char *file;
    const char *key; /* for an object's member */
    union {
        bool boolean;
        double number;
        const char *string;
        struct Json *items; /* of an array or an object, in the file's order */
    };
} Json;

/* `file` is for messages, and must outlive the result; the text need not. */
Json *json_parse(Arena *arena, const char *file, Bytes text);

/* The member with exactly this key. NULL if there is none, or if `object` is NULL or no object. */
const Json *json_member(const Json *object, const char *key);

/* Records "file:line:column: message". */
void json_record_failure(Context *context, const Json *place, const char *format, ...) PRINTF_LIKE(3, 4);
#define json_fail(context, place, ...) (json_record_failure(context, place, __VA_ARGS__), false)

/* Append a quoted, escaped string, and the shortest number that reads back the same (null if not finite). */
bool json_print_string(Buffer *out, const char *text);
bool json_print_number(Buffer *out, double number);
