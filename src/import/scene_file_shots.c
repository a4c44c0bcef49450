/* A scene's shots, and the pixels that they expect. */
#include <string.h>

#include "import/scene_file.h"

bool shot_apply(const SettingNode *shot, SettingTree *into)
{
    for (const SettingNode *change = node_first(node_member(shot, "set")); change; change = change->next)
        if (!tree_set(into, change->name, *change->json))
            return false;
    return true;
}

static bool read_expectation(Arena *scratch, Arena *arena, const Json *json, ombra_expectation *expectation)
{
    SettingTree tree;
    ExpectationSettings settings = {0};
    const Track *tracks = NULL;
    if (!tree_start(&tree, scratch, &EXPECTATION_SETTINGS) || !tree_merge(&tree, json) ||
        !settings_initialize(scratch, &EXPECTATION_SETTINGS, &settings) ||
        !node_read(scratch, tree.root, &settings, &tracks))
        return false;
    if (!node_member(tree.root, "pixel") || !node_member(tree.root, "linear"))
        return node_fail(arena->context, tree.root, "it needs both \"pixel\" and \"linear\"");
    const SettingNode *why = node_member(tree.root, "why");
    *expectation = (ombra_expectation){
        .x = settings.pixel[0],
        .y = settings.pixel[1],
        .linear = {settings.linear[0], settings.linear[1], settings.linear[2]},
        .within = settings.within,
        .why = arena_print(arena, "%s", why ? why->json->string : ""),
        .place = json->line ? arena_print(arena, "%s:%u:%u", json->file, json->line, json->column) : "--set"};
    return expectation->why && expectation->place;
}

/* `node` is a shot, or the root. */
static bool read_expectations(Arena *scratch, Arena *arena, const SettingNode *node, ombra_shot *shot)
{
    const SettingNode *expect = node_member(node, "expect");
    shot->expectation_count = expect ? expect->json->count : 0;
    ombra_expectation *expectations = ARENA_NEW(arena, ombra_expectation, shot->expectation_count);
    shot->expectations = expectations;
    bool ok = expectations != NULL;
    for (size_t i = 0; ok && expect && i < shot->expectation_count; i++)
        ok = read_expectation(scratch, arena, &expect->json->items[i], &expectations[i]);
    return ok;
}

static bool is_safe_file_name(const char *name)
{
    for (const char *at = name; *at; at++)
        if ((unsigned char)*at < ' ' || *at == '/' || *at == '\\')
            return false;
    return name[0] && name[0] != '.';
}

static bool read_shot(Arena *scratch, Arena *arena, const SettingNode *node, ombra_shot *shot)
{
    if (!is_safe_file_name(node->name))
        return node_fail(
            arena->context, node,
            "a shot's name becomes a file's, so it cannot be empty, begin with a dot or hold a slash");
    const Track *tracks = NULL;
    SettingTree trial; /* finds a wrong path or value before any shot is rendered */
    shot->name = arena_print(arena, "%s", node->name);
    return shot->name && node_read(scratch, node, shot, &tracks) &&
           tree_start(&trial, scratch, &SCENE_SETTINGS) && shot_apply(node, &trial) &&
           read_expectations(scratch, arena, node, shot);
}

bool shots_read(const SettingTree *tree, SceneSource *source)
{
    Arena *arena = &source->arena;
    const SettingNode *section = node_member(tree->root, "shots"),
                      *expect = node_member(tree->root, "expect");
    source->shot_count = section ? section->count : 0;
    if (expect && source->shot_count)
        return node_fail(arena->context, expect, "only a scene's shots are checked; move it into one");
    ombra_shot *shot = ARENA_NEW(arena, ombra_shot, source->shot_count);
    source->shots = shot;
    Arena scratch = {.context = arena->context};
    bool ok = shot && read_expectations(&scratch, arena, tree->root, &source->no_shot);
    for (const SettingNode *node = node_first(section); ok && node; node = node->next) {
        ok = read_shot(&scratch, arena, node, shot++);
        arena_reset(&scratch);
    }
    arena_free(&scratch);
    return ok;
}
