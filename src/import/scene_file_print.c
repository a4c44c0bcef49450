/* A tree of settings as a scene file. */
#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "import/scene_file_build.h"

/* On one line. NOLINTNEXTLINE(misc-no-recursion): no deeper than OMBRA_MAX_JSON_DEPTH */
static bool print_value(Buffer *out, const Json *json)
{
    if (json->type == JSON_NUMBER)
        return json_print_number(out, json->number);
    if (json->type == JSON_STRING)
        return json_print_string(out, json->string);
    if (json->type == JSON_BOOL)
        return buffer_print(out, json->boolean ? "true" : "false");
    bool object = json->type == JSON_OBJECT, ok = buffer_print(out, object ? "{" : "[");
    for (uint32_t i = 0; ok && i < json->count; i++)
        ok = buffer_print(out, "%s", i ? ", " : "") &&
             (!object || (json_print_string(out, json->items[i].key) && buffer_print(out, ": "))) &&
             print_value(out, &json->items[i]);
    return ok && buffer_print(out, object ? "}" : "]");
}

/* Absolute, so that the text can be saved anywhere. Links stay: a model's folder is that of its link. */
static bool print_path(Build *build, Buffer *out, const SettingNode *node)
{
    if (words_find(node->setting->words, node->json->string) >= 0 ||
        assets_in_memory(build->assets, node->json->string))
        return json_print_string(out, node->json->string);
    char folder[PATH_MAX];
    const char *path = node_path(&build->arena, node);
    if (path && path[0] != '/') {
        if (!getcwd(folder, sizeof folder))
            return fail(build->context, "the current folder: %s", strerror(errno));
        path = arena_print(&build->arena, "%s/%s", folder[1] ? folder : "", path);
    }
    return path && json_print_string(out, path);
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the table */
static bool print_node(Build *build, Buffer *out, const SettingNode *node, int depth)
{
    if (node->setting->type == SETTING_FILE)
        return print_path(build, out, node);
    if (node->setting->type < SETTING_SECTION)
        return print_value(out, node->json);
    bool ok = buffer_print(out, depth == 0 ? "{\n  \"version\": 1" : "{"), any = depth == 0;
    for (const SettingNode *child = node->first; ok && child; child = child->next) {
        if (depth == 0 && words_find("$schema version extends shots expect", child->name) >= 0)
            continue;
        ok = buffer_print(out, "%s\n%*s", any ? "," : "", 2 * depth + 2, "") &&
             json_print_string(out, child->name) && buffer_print(out, ": ") &&
             print_node(build, out, child, depth + 1);
        any = true;
    }
    return ok && buffer_print(out, "%s%*s}", any ? "\n" : "", any ? 2 * depth : 0, "");
}

bool build_print(Build *build, Buffer *out)
{
    return print_node(build, out, build->tree.root, 0) && buffer_print(out, "\n");
}
