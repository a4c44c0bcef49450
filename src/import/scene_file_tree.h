/* A scene's settings as a tree. Files, shots and --set are merged into it in turn, and checked on the way. */
#pragma once

#include "base/names.h"
#include "scene/settings.h"

typedef struct SettingNode {
    const Setting *setting;
    const char *name;
    const Json *json; /* its value, or where it was last named. Line 0: from no file */
    struct SettingNode *parent, *first, *last, *next, *previous;
    uint32_t count;     /* of its children */
    uint32_t index;     /* free for whoever reads the tree */
    uint32_t name_bits; /* of its children, so that most searches for a missing one read none */
    bool entry;         /* one of the names in a SETTING_NAMED or SETTING_CHANGES */
    bool made_by_path;  /* first named by --set, not by a file */
} SettingNode;

typedef struct SettingTree {
    Arena *arena;
    SettingNode *root;
    NameTable entries;
} SettingTree;

bool tree_start(SettingTree *tree, Arena *arena, const Setting *root);

/* Later values win, and null takes a setting away. The JSON must outlive the tree. */
bool tree_merge(SettingTree *tree, const Json *json);

/* The same for the value at a path, such as lights["a.b"].color. */
bool tree_set(SettingTree *tree, const char *path, Json value);

/* The same for "PATH=VALUE", where VALUE is JSON or a bare word. */
bool tree_assign(SettingTree *tree, const char *assignment);

/* The length of an assignment's PATH. */
size_t assignment_path_length(const char *assignment);

/* A section's member, and a named section. NULL if it is not given, or if `node` is NULL. */
SettingNode *node_member(const SettingNode *node, const char *name);
SettingNode *tree_entry(const SettingTree *tree, const SettingNode *node, const char *name);

static inline SettingNode *node_first(const SettingNode *node)
{
    return node ? node->first : NULL;
}

/* Whether the node is there, and holds this word. */
bool node_is(const SettingNode *node, const char *word);

/* The text of a SETTING_NAME, which may have been written as a number. */
const char *node_name(Arena *arena, const SettingNode *node);

/* Stores a section's members in their record, over what it holds. `node` may be NULL. */
bool node_read(Arena *arena, const SettingNode *node, void *record, const Track **tracks);

typedef struct Place {
    char text[512];
} Place;

/* "file:line:column: lights.sun.color", to start a message with. */
Place node_place(const SettingNode *node);

void node_record_failure(Context *context, const SettingNode *node, const char *format, ...)
    PRINTF_LIKE(3, 4);
#define node_fail(context, node, ...) (node_record_failure(context, node, __VA_ARGS__), false)

/* Records that there is no `kind` of thing with the wanted name, and returns false. */
bool node_fail_unknown(Context *context, const SettingNode *node, const char *kind, const Nearest *nearest);

/* The entry of the top-level `section` that a SETTING_NAME refers to. NULL is a failure. */
SettingNode *tree_resolve(const SettingTree *tree, const SettingNode *reference, const char *section,
                          const char *kind);
