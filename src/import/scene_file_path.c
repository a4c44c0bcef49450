/* Paths to settings, as --set and shots write them. A path and its value become nested JSON objects. */
#include <string.h>
#include <strings.h>

#include "formats/number.h"
#include "import/scene_file_tree.h"

enum { MOST_NAMES = 16 };

static const char *const CONSOLE_NAMES[][2] = {{"r.Shadow.PerObject", "shadows.per_object"},
                                               {"r.Shadow.MinResolution", "shadows.min_resolution"},
                                               {"r.Shadow.FadeResolution", "shadows.fade_resolution"},
                                               {"r.Shadow.FadeExponent", "shadows.fade_exponent"},
                                               {"r.Shadow.MaxResolution", "shadows.max_resolution"},
                                               {"r.Shadow.TexelsPerPixel", "shadows.texels_per_pixel"}};

static bool fail_path(Context *context, const Json *place, const char *path, const char *why,
                      const char *name)
{
    if (place->line)
        return json_fail(context, place, "%s: %s%s", path, why, name);
    return fail(context, "%s: %s%s", path, why, name);
}

static bool translate_console_name(Context *context, const Json *place, const char **path)
{
    Nearest nearest = {.wanted = *path};
    for (size_t i = 0; i < COUNT_OF(CONSOLE_NAMES); i++) {
        nearest_consider(&nearest, CONSOLE_NAMES[i][0]);
        if (strcasecmp(*path, CONSOLE_NAMES[i][0]) == 0) {
            *path = CONSOLE_NAMES[i][1];
            return true;
        }
    }
    return fail_path(context, place, *path, "unknown console name; the nearest is ", nearest.best);
}

static bool opens_quote(const char *text)
{
    return text[0] == '[' && (text[1] == '"' || text[1] == '\'');
}

/* Copies the name at `text` to `name`, and returns what follows it; NULL if there is no proper name. */
static const char *take_name(const char *text, char *name)
{
    size_t length = 0;
    if (!opens_quote(text)) {
        length = strcspn(text, ".[");
        memcpy(name, text, length);
        name[length] = 0;
        return length ? text + length : NULL;
    }
    const char *at = text + 2;
    for (; *at && *at != text[1]; at++) {
        at += at[0] == '\\' && at[1];
        name[length++] = *at;
    }
    name[length] = 0;
    return at[0] && at[1] == ']' ? at + 2 : NULL;
}

bool tree_set(SettingTree *tree, const char *path, Json value)
{
    Context *context = tree->arena->context;
    if (strncasecmp(path, "r.", 2) == 0 && !translate_console_name(context, &value, &path))
        return false;
    char *names = ARENA_RAW(tree->arena, char, strlen(path) + 1);
    Json *root = ARENA_RAW(tree->arena, Json, 1), *leaf = root;
    if (!names || !root)
        return false;
    *root = value;
    const char *at = path;
    for (int depth = 0; depth == 0 || *at; depth++) {
        bool separated = depth == 0 || *at == '.' || *at == '[';
        at = separated && depth < MOST_NAMES ? take_name(at + (depth > 0 && *at == '.'), names) : NULL;
        if (!at)
            return fail_path(context, &value, path, "expected a path such as ",
                             "lights.sun.color or lights[\"a.b\"].color");
        Json *member = arena_copy(tree->arena, &value, sizeof value);
        if (!member)
            return false;
        member->key = names;
        names += strlen(names) + 1;
        leaf->type = JSON_OBJECT;
        leaf->count = 1;
        leaf->items = member;
        leaf = member;
    }
    if (words_find("extends version", root->items->key) >= 0 ||
        (value.line && words_find("shots expect", root->items->key) >= 0))
        return fail_path(context, &value, path, "this can be given only at the top of a scene file", "");
    return tree_merge(tree, root);
}

size_t assignment_path_length(const char *assignment)
{
    const char *at = assignment;
    for (char quote = 0; *at && (quote || *at != '='); at++) {
        if (!quote && opens_quote(at))
            quote = *++at;
        else if (quote && at[0] == '\\' && at[1])
            at++;
        else if (*at == quote)
            quote = 0;
    }
    return (size_t)(at - assignment);
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than OMBRA_MAX_JSON_DEPTH */
static void forget_places(Json *json)
{
    json->line = 0;
    for (uint32_t i = 0; json->type >= JSON_ARRAY && i < json->count; i++)
        forget_places(&json->items[i]);
}

static bool parse_value(Arena *arena, const char *path, const char *text, Json *value)
{
    const char *end = text + strlen(text);
    double number;
    if (*text && strchr("[{\"", *text)) {
        const Json *json = json_parse(arena, path, (Bytes){(const uint8_t *)text, (size_t)(end - text)});
        if (!json)
            return false;
        *value = *json;
        forget_places(value);
    } else if (number_parse(text, end, &number) == end) {
        *value = (Json){.type = JSON_NUMBER, .number = number};
    } else if (words_find("false true", text) >= 0) {
        *value = (Json){.type = JSON_BOOL, .boolean = strcasecmp(text, "true") == 0};
    } else {
        *value = (Json){.type = strcmp(text, "null") == 0 ? JSON_NULL : JSON_STRING, .string = text};
    }
    return true;
}

/* A copy without the spaces at either end. */
static const char *trimmed(Arena *arena, const char *text, size_t length)
{
    size_t start = size_min(strspn(text, " \t\r\n"), length);
    while (length > start && strchr(" \t\r\n", text[length - 1]))
        length--;
    char *copy = ARENA_NEW(arena, char, length - start + 1);
    return copy ? memcpy(copy, text + start, length - start) : NULL;
}

bool tree_assign(SettingTree *tree, const char *assignment)
{
    size_t length = assignment_path_length(assignment);
    if (!assignment[length])
        return fail(tree->arena->context, "\"%s\": expected PATH=VALUE", assignment);
    const char *path = trimmed(tree->arena, assignment, length);
    const char *text = trimmed(tree->arena, assignment + length + 1, strlen(assignment + length + 1));
    Json value;
    return path && text && parse_value(tree->arena, path, text, &value) && tree_set(tree, path, value);
}
