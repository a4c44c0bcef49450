/* Takes over a context's warnings, so that each is given once and names its input. */
#pragma once

#include "base/context.h"

/* Callbacks run under the context's lock and must not allocate, so the text has a fixed size. */
typedef struct WarningLog {
    Context *context;
    ombra_context_desc saved;
    const char *place;
    bool pass_on;
    size_t length, taken;
    char text[1 << 13]; /* a zero after each; those that do not fit are only passed on */
} WarningLog;

/* With `pass_on`, the context's own callback still gets each. Logs nest. */
void warning_log_begin(WarningLog *log, Context *context, const char *place, bool pass_on);

/* Drops every warning, even in a strict context: for work that is only a rehearsal. */
void warning_log_mute(WarningLog *log, Context *context);

/* The next warning that has not been taken, or NULL. */
const char *warning_log_take(WarningLog *log);

void warning_log_end(WarningLog *log);
