#include "import/scene_file_tree.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

bool tree_start(SettingTree *tree, Arena *arena, const Setting *root)
{
    static const Json NOWHERE = {0};
    *tree = (SettingTree){arena, ARENA_NEW(arena, SettingNode, 1), {.arena = arena}};
    if (tree->root)
        *tree->root = (SettingNode){.setting = root, .name = root->name, .json = &NOWHERE};
    return tree->root != NULL;
}

static uint32_t name_bit(const char *name)
{
    return 1u << (5 * (size_t)(uint8_t)name[0] + strlen(name)) % 32;
}

SettingNode *node_member(const SettingNode *node, const char *name)
{
    SettingNode *child = node && node->name_bits & name_bit(name) ? node->first : NULL;
    while (child && (child->name[0] != name[0] || strcmp(child->name, name) != 0))
        child = child->next;
    return child;
}

SettingNode *tree_entry(const SettingTree *tree, const SettingNode *node, const char *name)
{
    return node ? name_table_find(&tree->entries, node, name) : NULL;
}

bool node_is(const SettingNode *node, const char *word)
{
    return node && node->json->type == JSON_STRING && strcasecmp(node->json->string, word) == 0;
}

const char *node_name(Arena *arena, const SettingNode *node)
{
    const Json *json = node->json;
    return json->type == JSON_STRING ? json->string : arena_print(arena, "%u", (unsigned)json->number);
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the table */
bool node_read(Arena *arena, const SettingNode *node, void *record, const Track **tracks)
{
    for (const SettingNode *child = node_first(node); child; child = child->next)
        if (child->setting->type == SETTING_SECTION
                ? !node_read(arena, child, record, tracks)
                : !setting_read(arena, child->setting, child->json, record, tracks))
            return false;
    return true;
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the table */
static void add_path(Place *place, const SettingNode *node)
{
    if (node->parent)
        add_path(place, node->parent);
    size_t used = strlen(place->text);
    bool quoted = node->entry && (strpbrk(node->name, ".[=") || !node->name[0]);
    const char *before = quoted ? "[\"" : node->parent && (node->entry || node->parent->name[0]) ? "." : "";
    snprintf(place->text + used, sizeof place->text - used, "%s%.80s%s", before, node->name,
             quoted ? "\"]" : "");
}

static Place place_of(const SettingNode *node, const Json *json)
{
    Place place = {""};
    if (json->line)
        snprintf(place.text, sizeof place.text, "%.300s:%u:%u%s", json->file, json->line, json->column,
                 node->parent || node->name[0] ? ": " : "");
    add_path(&place, node);
    return place;
}

Place node_place(const SettingNode *node)
{
    return place_of(node, node->json);
}

static bool fail_at(Context *context, const SettingNode *node, const Json *json, const char *message)
{
    Place place = place_of(node, json);
    return fail(context, "%s%s%s", place.text, place.text[0] ? ": " : "", message);
}

void node_record_failure(Context *context, const SettingNode *node, const char *format, ...)
{
    ombra_error cause;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause.message, sizeof cause.message, format, arguments);
    va_end(arguments);
    fail_at(context, node, node->json, cause.message);
}

bool node_fail_unknown(Context *context, const SettingNode *node, const char *kind, const Nearest *nearest)
{
    if (!nearest->best)
        return node_fail(context, node, "unknown %s \"%.80s\"; there are none", kind, nearest->wanted);
    return node_fail(context, node, "unknown %s \"%.80s\"; the nearest is \"%.80s\"", kind, nearest->wanted,
                     nearest->best);
}

SettingNode *tree_resolve(const SettingTree *tree, const SettingNode *reference, const char *section,
                          const char *kind)
{
    const SettingNode *entries = node_member(tree->root, section);
    Nearest nearest = {.wanted = node_name(tree->arena, reference)};
    SettingNode *found = nearest.wanted ? tree_entry(tree, entries, nearest.wanted) : NULL;
    if (found || !nearest.wanted)
        return found;
    for (const SettingNode *entry = node_first(entries); entry; entry = entry->next)
        nearest_consider(&nearest, entry->name);
    node_fail_unknown(tree->arena->context, reference, kind, &nearest);
    return NULL;
}

static SettingNode *add_child(SettingTree *tree, SettingNode *parent, const Setting *setting,
                              const char *name)
{
    SettingNode *child = ARENA_RAW(tree->arena, SettingNode, 1);
    bool entry = setting == parent->setting;
    if (!child || (entry && !name_table_put(&tree->entries, parent, name, child)))
        return NULL;
    *child = (SettingNode){
        .setting = setting, .name = name, .parent = parent, .previous = parent->last, .entry = entry};
    *(parent->last ? &parent->last->next : &parent->first) = child;
    parent->last = child;
    parent->count++;
    parent->name_bits |= name_bit(name);
    return child;
}

static bool remove_child(SettingTree *tree, SettingNode *child)
{
    SettingNode *parent = child->parent;
    *(child->previous ? &child->previous->next : &parent->first) = child->next;
    *(child->next ? &child->next->previous : &parent->last) = child->previous;
    parent->count--;
    return !child->entry || name_table_put(&tree->entries, parent, child->name, NULL);
}

/* Whether the node was given by a member of `object` before this one. */
static bool is_given_earlier(const SettingNode *node, const Json *object, const Json *member)
{
    return (uintptr_t)node->json >= (uintptr_t)object->items && (uintptr_t)node->json < (uintptr_t)member;
}

static bool excludes(const Setting *setting, const Setting *other)
{
    return setting->excludes && strstr(setting->excludes, other->name) &&
           words_find(setting->excludes, other->name) >= 0;
}

/* A sky's image takes the place of an earlier colour, but one JSON object cannot give both. */
static bool displace_rivals(SettingTree *tree, const SettingNode *node, const Json *object)
{
    for (SettingNode *other = node->parent->first; other; other = other->next) {
        if (!excludes(node->setting, other->setting) && !excludes(other->setting, node->setting))
            continue;
        if (is_given_earlier(other, object, node->json))
            return node_fail(tree->arena->context, node, "give either this or \"%s\", not both", other->name);
        remove_child(tree, other);
    }
    return true;
}

static bool fail_unknown_member(Context *context, const SettingNode *node, const Json *member)
{
    Nearest nearest = {.wanted = member->key};
    for (const Setting *setting = node->setting->members; setting->name; setting++)
        nearest_consider(&nearest, setting->name);
    SettingNode here = *node;
    here.json = member;
    return node_fail_unknown(context, &here, "setting", &nearest);
}

static bool merge_value(SettingTree *tree, SettingNode *node, const Json *json);

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the table */
static bool merge_member(SettingTree *tree, SettingNode *node, const Json *object, const Json *member)
{
    Context *context = tree->arena->context;
    bool named = node->setting->type != SETTING_SECTION && !node->entry;
    const Setting *setting = named ? node->setting : setting_member(node->setting, member->key);
    if (!setting)
        return fail_unknown_member(context, node, member);
    const char *name = named ? member->key : setting->name;
    SettingNode *child = named ? tree_entry(tree, node, name) : node_member(node, name);
    if (child && is_given_earlier(child, object, member)) {
        uint32_t first_line = child->json->line;
        child->json = member;
        return first_line ? node_fail(context, child, "repeated key; it is also on line %u", first_line)
                          : node_fail(context, child, "repeated key");
    }
    bool change = named && setting->type == SETTING_CHANGES; /* checked when it is applied */
    if (member->type == JSON_NULL && !change)
        return !child || remove_child(tree, child);
    child = child ? child : add_child(tree, node, setting, name);
    if (!child)
        return false;
    child->made_by_path |= !child->json && !member->line;
    child->json = member;
    return change || ((named || displace_rivals(tree, child, object)) && merge_value(tree, child, member));
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the table */
static bool merge_value(SettingTree *tree, SettingNode *node, const Json *json)
{
    const Setting *setting = node->setting;
    if (setting->type >= SETTING_SECTION && json->type == JSON_OBJECT) {
        for (uint32_t i = 0; i < json->count; i++)
            if (!merge_member(tree, node, json, &json->items[i]))
                return false;
        return true;
    }
    if (setting->flags & SHORTHAND) {
        Json *member = arena_copy(tree->arena, json, sizeof *json);
        if (!member)
            return false;
        member->key = setting->members[0].name;
        return merge_member(tree, node, &(Json){.items = member}, member);
    }
    Phrase why;
    const Json *wrong = setting_check(node->entry ? &SCENE_SETTINGS : setting, json, &why);
    return !wrong || fail_at(tree->arena->context, node, wrong, why.text);
}

bool tree_merge(SettingTree *tree, const Json *json)
{
    tree->root->json = json;
    return merge_value(tree, tree->root, json);
}
