#include "tools/sweep_range.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "formats/number.h"

static const char *skip_spaces(const char *text, const char *end)
{
    while (text < end && *text == ' ')
        text++;
    return text;
}

/* A number, or several in brackets. Returns how many, or 0. */
static int parse_end(const char *text, const char *end, double numbers[MOST_COMPONENTS])
{
    text = skip_spaces(text, end);
    bool bracketed = text < end && *text == '[';
    int count = 0;
    do {
        text = number_parse(skip_spaces(text + bracketed, end), end, &numbers[count]);
        if (!text || !isfinite(numbers[count++]))
            return 0;
        text = skip_spaces(text, end);
    } while (bracketed && count < MOST_COMPONENTS && text < end && *text == ',');
    if (bracketed && (text == end || *text++ != ']'))
        return 0;
    return skip_spaces(text, end) == end ? count : 0;
}

static bool find_setting(Arena *arena, SweepRange *range)
{
    SettingTree tree;
    if (!tree_start(&tree, arena, &SCENE_SETTINGS))
        return false;
    for (int end = 0; end < 2; end++) {
        SweepValue value = range_value(range, end);
        const char *assignment = range_assignment(arena, range, &value);
        if (!assignment || !tree_assign(&tree, assignment))
            return false;
    }
    const SettingNode *node = tree.root;
    while (node->first)
        node = node->first;
    range->setting = node;
    return (node->setting->type >= SETTING_INTEGER && node->setting->type <= SETTING_COLOR) ||
           fail(arena->context, "%s is not a number: it takes %s", range->path,
                setting_describe(node->setting).text);
}

static bool parse(Arena *arena, const char *text, SweepRange *range)
{
    size_t length = assignment_path_length(text);
    const char *dots = strstr(text + length, "..");
    *range = (SweepRange){.path = arena_print(arena, "%.*s", (int)length, text)};
    if (dots && dots[2] != '.')
        range->count = parse_end(text + length + 1, dots, range->from);
    if (!dots || !range->count || parse_end(dots + 2, text + strlen(text), range->to) != range->count)
        return fail(arena->context,
                    "expected PATH=A..B, such as time=0..2 or camera.position=[0,2,5]..[0,2,50], not '%s'",
                    text);
    if (!range->path)
        return false;
    if (strcasecmp(range->path, "time") != 0)
        return find_setting(arena, range);
    return (range->count == 1 && real_max(fabs(*range->from), fabs(*range->to)) <= SETTING_HUGE) ||
           fail(arena->context, "time takes one number of seconds, up to %g", SETTING_HUGE);
}

bool range_parse(Arena *arena, const char *text, SweepRange *range)
{
    if (parse(arena, text, range))
        return true;
    failure_add_place(arena->context, "--vary");
    return false;
}

static void print_components(const SweepRange *range, const double *components, int digits, char *out,
                             size_t capacity)
{
    bool vector = range->count > 1;
    for (int i = 0, length = 0; i < range->count; i++)
        length += snprintf(out + length, capacity - (size_t)length, "%s%.*g%s", vector && i == 0 ? "[" : "",
                           digits, components[i],
                           i + 1 < range->count ? ", "
                           : vector             ? "]"
                                                : "");
}

SweepValue range_value(const SweepRange *range, double fraction)
{
    SweepValue value = {0};
    bool whole = range->setting && range->setting->setting->type == SETTING_INTEGER;
    for (int i = 0; i < range->count; i++) {
        double from = range->from[i] * (1 - fraction), to = range->to[i] * fraction;
        double exact =
            fabs(from + to) > 1e-14 * fabs(from) ? from + to : 0; /* not what rounding leaves of 0 */
        value.components[i] = whole ? round(exact) : exact;
    }
    print_components(range, value.components, 14, value.text, sizeof value.text);
    print_components(range, value.components, 5, value.label, sizeof value.label);
    return value;
}

const char *range_assignment(Arena *arena, const SweepRange *range, const SweepValue *value)
{
    return arena_print(arena, "%s=%s", range->path, value->text);
}

static bool is_material_used(const SettingTree *scene, const char *name)
{
    for (const SettingNode *object = node_first(node_member(scene->root, "objects")); object;
         object = object->next) {
        const SettingNode *material = node_member(object, "material");
        const char *used = material ? node_name(scene->arena, material) : NULL;
        if (used && strcmp(used, name) == 0)
            return true;
    }
    return false;
}

bool range_check_names(const SweepRange *range, const SettingTree *scene)
{
    const SettingNode *named = range->setting;
    while (named && !(named->entry && !named->parent->parent->parent))
        named = named->parent;
    const SettingNode *section = named ? node_member(scene->root, named->parent->name) : NULL;
    const SettingNode *entry = section ? tree_entry(scene, section, named->name) : NULL;
    if (!entry || !entry->made_by_path)
        return true;
    bool is_light = strcmp(section->name, "lights") == 0;
    if (is_light ? entry->count > 1 || strchr(entry->name, '/') /* a file's light, which the build checks */
                 : strcmp(section->name, "materials") != 0 || is_material_used(scene, entry->name))
        return true;
    Nearest nearest = {.wanted = entry->name};
    for (const SettingNode *other = section->first; other; other = other->next)
        if (other != entry)
            nearest_consider(&nearest, other->name);
    node_fail_unknown(scene->arena->context, entry, is_light ? "light" : "material", &nearest);
    failure_add_place(scene->arena->context, "--vary");
    return false;
}
