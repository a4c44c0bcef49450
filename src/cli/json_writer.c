#include "cli/json_writer.h"

#include <math.h>
#include <stdlib.h>

#include "cli/console.h"

static void put_text(FILE *stream, const char *text)
{
    size_t size = ombra_escape(OMBRA_TEXT_JSON, text, NULL, 0) + 1;
    char *escaped = malloc(size);
    if (!escaped) {
        print_error("out of memory");
        _Exit(STATUS_ERROR);
    }
    ombra_escape(OMBRA_TEXT_JSON, text, escaped, size);
    fputs(escaped, stream);
    free(escaped);
}

static void put_number(FILE *stream, double number)
{
    char text[32];
    double read_back = 0;
    snprintf(text, sizeof text, "%.15g", number);
    if (ombra_number_parse(text, &read_back) && read_back != number)
        snprintf(text, sizeof text, "%.17g", number);
    fputs(isfinite(number) ? text : "null", stream);
}

/* Starts an item, and says whether there is a stream to write it to. */
static bool begin_item(JsonWriter *json, const char *key)
{
    if (!json->stream)
        return false;
    clear_progress();
    if (json->depth)
        fprintf(json->stream, "%s\n%*s", json->has_items ? "," : "", 2 * json->depth, "");
    if (key) {
        put_text(json->stream, key);
        fputs(": ", json->stream);
    }
    json->has_items = true;
    return true;
}

void json_open(JsonWriter *json, const char *key, char bracket)
{
    if (begin_item(json, key))
        fputc(bracket, json->stream);
    json->depth++;
    json->has_items = false;
}

void json_close(JsonWriter *json, char bracket)
{
    json->depth--;
    if (json->stream && json->has_items)
        fprintf(json->stream, "\n%*s", 2 * json->depth, "");
    if (json->stream)
        fprintf(json->stream, "%c%s", bracket, json->depth ? "" : "\n");
    json->has_items = true;
}

void json_text(JsonWriter *json, const char *key, const char *text)
{
    if (!begin_item(json, key))
        return;
    if (text)
        put_text(json->stream, text);
    else
        fputs("null", json->stream);
}

void json_number(JsonWriter *json, const char *key, double number)
{
    if (begin_item(json, key))
        put_number(json->stream, number);
}

void json_bool(JsonWriter *json, const char *key, bool value)
{
    if (begin_item(json, key))
        fputs(value ? "true" : "false", json->stream);
}

void json_numbers(JsonWriter *json, const char *key, const double *numbers, size_t count)
{
    if (!begin_item(json, key))
        return;
    fputc('[', json->stream);
    for (size_t i = 0; i < count; i++) {
        fputs(i ? ", " : "", json->stream);
        put_number(json->stream, numbers[i]);
    }
    fputc(']', json->stream);
}

void json_texts(JsonWriter *json, const char *key, ombra_names texts)
{
    json_open(json, key, '[');
    for (size_t i = 0; i < texts.count; i++)
        json_text(json, NULL, texts.names[i]);
    json_close(json, ']');
}

void json_ms(JsonWriter *json, const char *key, double ms)
{
    json_number(json, key, round(ms * 1000) / 1000);
}
