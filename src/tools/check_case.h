/* Judging one golden. A function here that returns false has recorded why, which makes its case broken. */
#pragma once

#include "tools/takes.h"

typedef struct Case {
    const ombra_check_desc *desc;
    Arena *arena; /* lasts as long as the case */
    ombra_case result;
    Buffer reasons; /* behind result.reasons */
    ombra_comparison comparison;
    ombra_image actual, golden, difference; /* those that there are; the case owns the last two */
    bool known_wrong;                       /* an expectation has failed, so nothing may approve it */
    bool approvable;
    double start;
} Case;

/* `file` is the golden's path below its folder. */
Case case_begin(Arena *arena, const ombra_check_desc *desc, const char *name, const char *file);
void case_free(Case *test);

/* Adds a reason, and makes the verdict at least that bad. */
void case_note(Case *test, ombra_verdict verdict, const char *reason);

bool case_check_expectations(Case *test, ombra_scene *scene, const ombra_shot *shot);

/* Compares test->actual with the golden; then updates the golden, or keeps the evidence. */
bool case_check_image(Case *test);

/* Deletes the evidence that an earlier failure left. */
void case_forget_failure(Case *test);

bool case_check_bounds(Case *test, ombra_scene *scene);
