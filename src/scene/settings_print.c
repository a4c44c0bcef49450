/* The settings table as a JSON Schema and as a page of the manual. */
#include <string.h>

#include "scene/settings.h"

/* Buffers record their failures in the context, so these functions print on, and it is asked at the end. */

static void print_number_schema(Buffer *out, const Setting *setting)
{
    buffer_print(out,
                 "{\"type\": \"%s\", \"minimum\": ", setting->type == SETTING_INTEGER ? "integer" : "number");
    json_print_number(out, setting->low);
    buffer_print(out, ", \"maximum\": ");
    json_print_number(out, setting->high);
    buffer_print(out, "}");
}

/* The forms of a number, a vector or a colour, with commas between. */
static void print_numeric_forms(Buffer *out, const Setting *setting)
{
    if (setting->count == 1 || setting->flags & ONE_FOR_ALL) {
        print_number_schema(out, setting);
        buffer_print(out, "%s", setting->count > 1 ? ", " : "");
    }
    if (setting->count > 1) {
        buffer_print(out, "{\"type\": \"array\", \"minItems\": %d, \"maxItems\": %d, \"items\": ",
                     setting->flags & TWO_FOR_XZ ? 2 : setting->count, setting->count);
        print_number_schema(out, setting);
        buffer_print(out, "}");
    }
    if (setting->type == SETTING_COLOR)
        buffer_print(out, ", {\"type\": \"string\", \"pattern\": \"^#[0-9a-fA-F]{6}$\"}");
}

static void print_keys_form(Buffer *out, const Setting *setting)
{
    buffer_print(
        out,
        ", {\"type\": \"object\", \"required\": [\"keys\"], \"additionalProperties\": false, "
        "\"properties\": {\"keys\": {\"type\": \"array\", \"minItems\": 1, \"items\": {\"type\": \"array\", "
        "\"minItems\": 2, \"maxItems\": 2, \"items\": [{\"type\": \"number\"}, {\"anyOf\": [");
    print_numeric_forms(out, setting);
    buffer_print(out, "]}]}}}}");
}

static void print_section_schema(Buffer *out, const Setting *section, int depth);

/* Each form but null, after a comma. NOLINTNEXTLINE(misc-no-recursion): as deep as the table */
static void print_forms(Buffer *out, const Setting *setting, int depth)
{
    static const char *const PLAIN[] = {[SETTING_SWITCH] = "\"enum\": [true, false, 1, 0]",
                                        [SETTING_TEXT] = "\"type\": \"string\"",
                                        [SETTING_NAME] = "\"type\": [\"string\", \"integer\"]",
                                        [SETTING_FILE] = "\"type\": \"string\", \"minLength\": 1",
                                        [SETTING_CHANGES] = "\"type\": \"object\""};
    Word word;
    for (const char *words = setting->words, *before = ", {\"enum\": ["; words_next(&words, &word);
         before = ", ")
        buffer_print(out, "%s\"%s\"%s", before, word.text, *words ? "" : "]}");
    if (PLAIN[setting->type] && !(setting->type == SETTING_TEXT && setting->words))
        buffer_print(out, ", {%s}", PLAIN[setting->type]);
    if (setting->flags & SHORTHAND)
        buffer_print(out, ", {%s}", PLAIN[setting->members[0].type]);
    if (setting->type >= SETTING_INTEGER && setting->type <= SETTING_COLOR) {
        buffer_print(out, ", ");
        print_numeric_forms(out, setting);
    }
    if (setting_takes_keys(setting))
        print_keys_form(out, setting);
    if (setting->members) {
        bool list = setting->type == SETTING_LIST, named = setting->type == SETTING_NAMED;
        buffer_print(out, ", {%s\"type\": %s, ",
                     list    ? "\"type\": \"array\", \"items\": {"
                     : named ? "\"type\": \"object\", \"additionalProperties\": {"
                             : "",
                     named ? "[\"object\", \"null\"]" : "\"object\"");
        print_section_schema(out, setting, depth);
        buffer_print(out, list || named ? "}}" : "}");
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the table */
static void print_section_schema(Buffer *out, const Setting *section, int depth)
{
    buffer_print(out, "\"additionalProperties\": false, \"properties\": {");
    for (const Setting *member = section->members; member->name; member++) {
        buffer_print(out, "%s\n%*s\"%s\": {\"description\": ", member == section->members ? "" : ",",
                     2 * depth + 2, "", member->name);
        json_print_string(out, member->meaning);
        if (member->initial)
            buffer_print(out, ", \"default\": %s", member->initial);
        buffer_print(out, ", \"anyOf\": [{\"type\": \"null\"}");
        print_forms(out, member, depth + 1);
        buffer_print(out, "]}");
    }
    buffer_print(out, "\n%*s}", 2 * depth, "");
}

bool settings_print_schema(Buffer *out)
{
    buffer_print(out, "{\"$schema\": \"http://json-schema.org/draft-07/schema#\", \"title\": \"ombra "
                      "scene\", \"type\": \"object\", ");
    print_section_schema(out, &SCENE_SETTINGS, 0);
    return buffer_print(out, "}\n") && context_alive(out->context);
}

static void print_row(Buffer *out, const Setting *setting)
{
    Phrase takes = setting_describe(setting);
    for (char *quote = takes.text; (quote = strchr(quote, '"'));)
        *quote = '`';
    buffer_print(out, "| `%s` | %s | ", setting->name, takes.text);
    Word word;
    const char *words = setting->words;
    if (setting->initial)
        buffer_print(out, "`%s`", setting->initial);
    else if (setting->otherwise)
        buffer_print(out, "%s", setting->otherwise);
    else if (setting->type == SETTING_CHOICE && words_next(&words, &word))
        buffer_print(out, "`%s`", word.text);
    buffer_print(out, " | %s", setting->meaning);
    words = setting->excludes;
    for (const char *before = " Not with "; words_next(&words, &word);
         before = strchr(words, ' ') ? ", " : " or ")
        buffer_print(out, "%s`%s`%s", before, word.text, *words ? "" : ".");
    buffer_print(out, " |\n");
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the table */
static void print_tables(Buffer *out, const Setting *section, const char *path)
{
    buffer_print(out, "| Setting | Takes | Default | Meaning |\n| --- | --- | --- | --- |\n");
    for (const Setting *member = section->members; member->name; member++)
        print_row(out, member);
    const Setting *materials = setting_member(&SCENE_SETTINGS, "materials");
    for (const Setting *member = section->members; member->name; member++) {
        if (!member->members)
            continue;
        Buffer inner = {.context = out->context};
        if (!buffer_print(&inner, "%s%s%s%s", path, path[0] ? "." : "", member->name,
                          member->type == SETTING_NAMED ? ".NAME" : ""))
            return;
        buffer_print(out, "\n%s `%s`\n\n", path[0] ? "###" : "##", (const char *)inner.data);
        if (member != materials && member->members == materials->members)
            buffer_print(out, "The settings of `materials.NAME`. Here a map does not change its factor.\n");
        else if (section == &SCENE_SETTINGS && member->type == SETTING_LIST)
            buffer_print(out, "The settings of `shots.NAME.expect`.\n");
        else
            print_tables(out, member, inner.data);
        buffer_free(&inner);
    }
}

bool settings_print_reference(Buffer *out)
{
    buffer_print(out,
                 "# Scene settings\n\n"
                 "<!-- Generated from src/scene/settings.c. -->\n\n"
                 "Every setting of a [scene file](scene-file.md). Units are metres, seconds and "
                 "degrees. A colour is linear\n"
                 "`[r, g, b]` or sRGB `\"#rrggbb\"`. Outside `shots` and `expect`, colours and real numbers "
                 "can be animated with\n"
                 "`{\"keys\": [[time, value], ...]}`. No number may exceed 1e12 in size.\n\n");
    print_tables(out, &SCENE_SETTINGS, "");
    return context_alive(out->context);
}
