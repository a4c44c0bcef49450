/* Which goldens are orphans. One is only if this run answers for it and no case has claimed it, so a run of
 * part of a suite makes none, and the shards of a suite find each exactly once. */
#pragma once

#include "tools/takes.h"

typedef struct Goldens {
    Names files; /* below the golden folder */
    bool *answered_for, *claimed;
} Goldens;

/* The first shard answers for all that it does not cede; the others, only for their own inputs'. */
bool goldens_list(Arena *arena, const ombra_check_desc *desc, Goldens *goldens);

void goldens_claim(Goldens *goldens, const char *file);

/* Sets the flags of all that an input could make: NAME, NAME.png and the files in the folder NAME. */
bool goldens_mark_input(Arena *scratch, const Goldens *goldens, const char *name, bool *flags);

/* Deletes the golden, and the folders that this leaves empty. */
bool golden_delete(Arena *scratch, const char *folder, const char *file);

extern const char BOUNDS_FILE[];
