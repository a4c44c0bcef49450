#include "tools/warning_log.h"

#include <stdio.h>
#include <string.h>

static void keep_warning(void *user, const char *message)
{
    WarningLog *log = user;
    char place[400], line[1500];
    ombra_escape(OMBRA_TEXT_TERMINAL, log->place, place, sizeof place);
    bool placed = strstr(message, place) || strstr(message, log->place);
    snprintf(line, sizeof line, "%s%s%s", placed ? "" : place, placed ? "" : ": ", message);
    for (const char *kept = log->text; kept < log->text + log->length; kept += strlen(kept) + 1)
        if (strcmp(kept, line) == 0)
            return;
    size_t size = strlen(line) + 1;
    if (size <= sizeof log->text - log->length) {
        memcpy(log->text + log->length, line, size);
        log->length += size;
    }
    if (log->pass_on && log->saved.warning)
        log->saved.warning(log->saved.user, line);
}

static bool pass_progress_on(void *user, double fraction)
{
    const WarningLog *log = user;
    return log->saved.progress(log->saved.user, fraction);
}

void warning_log_begin(WarningLog *log, Context *context, const char *place, bool pass_on)
{
    log->context = context;
    log->saved = context->desc;
    log->place = place;
    log->pass_on = pass_on;
    log->length = log->taken = 0;
    context->desc.warning = keep_warning;
    context->desc.progress = log->saved.progress ? pass_progress_on : NULL;
    context->desc.user = log;
}

void warning_log_mute(WarningLog *log, Context *context)
{
    warning_log_begin(log, context, "", false);
    context->desc.strict = false;
}

const char *warning_log_take(WarningLog *log)
{
    if (log->taken == log->length)
        return NULL;
    const char *warning = log->text + log->taken;
    log->taken += strlen(warning) + 1;
    return warning;
}

void warning_log_end(WarningLog *log)
{
    log->context->desc = log->saved;
}
