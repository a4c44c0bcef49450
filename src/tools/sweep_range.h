/* What a sweep varies: "PATH=A..B". */
#pragma once

#include "import/scene_file_tree.h"

enum { MOST_COMPONENTS = 3 };

typedef struct SweepRange {
    const char *path;
    const SettingNode *setting; /* in a tree that holds nothing else; NULL for the time */
    int count;                  /* of components */
    double from[MOST_COMPONENTS], to[MOST_COMPONENTS];
} SweepRange;

typedef struct SweepValue {
    double components[MOST_COMPONENTS];
    char text[80], label[64]; /* as a setting's value, and shorter */
} SweepValue;

/* Fails unless the path names a numeric setting that takes both ends. */
bool range_parse(Arena *arena, const char *text, SweepRange *range);

/* `fraction` runs from 0 to 1. A setting that takes whole numbers gets the nearest. */
SweepValue range_value(const SweepRange *range, double fraction);

/* "PATH=VALUE". NULL if memory runs out. */
const char *range_assignment(Arena *arena, const SweepRange *range, const SweepValue *value);

/* Setting a path creates what is missing, so this fails if a light or a material in the scene's settings owes
 * its existence to the sweep. */
bool range_check_names(const SweepRange *range, const SettingTree *scene);
