/* Every output of a batch, worked out and found safe before anything is rendered. */
#pragma once

#include "tools/takes.h"

typedef struct BatchInput {
    const char *path;
    const char *name; /* below the folder that was given, or else the file's own name */
    Takes takes;
    const char **outputs; /* one a take, or NULL when nothing is written */
    bool surveyed;
    Names files_read;         /* by the survey, as canonical paths */
    const ombra_error *error; /* that the survey met */
} BatchInput;

typedef struct BatchPlan {
    Arena arena, scratch;
    const ombra_batch_desc *desc;
    ombra_takes_desc takes;
    BatchInput *inputs;
    size_t input_count, take_count;
    ombra_scene *scene; /* the only input, if the survey has loaded it: it is not loaded twice */
    Buffer files_read;  /* by the input being surveyed */
} BatchPlan;

bool batch_plan(Context *context, const ombra_batch_desc *desc, BatchPlan *plan);
void batch_plan_free(BatchPlan *plan);
