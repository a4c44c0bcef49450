#include "base/context.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "base/jobs.h"
#include "base/machine.h"

/* Messages quote file names and text from models, which must not be able to drive a terminal. */
static void format_message(ombra_error *out, const char *format, va_list arguments)
{
    vsnprintf(out->message, sizeof out->message, format, arguments);
    for (unsigned char *c = (unsigned char *)out->message; *c; c++) {
        if (c[0] == 0xc2 && c[1] >= 0x80 && c[1] < 0xa0) /* U+0080 to U+009F */
            c[0] = c[1] = '?';
        else if (*c < ' ' || *c == 0x7f)
            *c = '?';
    }
}

void record_failure(Context *context, ombra_status status, const char *format, ...)
{
    pthread_mutex_lock(&context->lock);
    if (!context->failed) {
        va_list arguments;
        va_start(arguments, format);
        format_message(&context->error, format, arguments);
        va_end(arguments);
        context->error.status = status;
        context->failed = true;
    }
    pthread_mutex_unlock(&context->lock);
}

void failure_add_place(Context *context, const char *format, ...)
{
    ombra_error place;
    va_list arguments;
    va_start(arguments, format);
    format_message(&place, format, arguments);
    va_end(arguments);
    pthread_mutex_lock(&context->lock);
    ombra_error cause = context->error;
    snprintf(context->error.message, sizeof cause.message, "%.400s: %.620s", place.message, cause.message);
    pthread_mutex_unlock(&context->lock);
}

void warn(Context *context, const char *format, ...)
{
    ombra_error warning;
    va_list arguments;
    va_start(arguments, format);
    format_message(&warning, format, arguments);
    va_end(arguments);
    if (context->desc.strict) {
        record_failure(context, OMBRA_ERROR, "%s", warning.message);
        return;
    }
    pthread_mutex_lock(&context->lock);
    context->warning_count++;
    if (context->desc.warning)
        context->desc.warning(context->desc.user, warning.message);
    pthread_mutex_unlock(&context->lock);
}

bool context_alive(Context *context)
{
    if (context->deadline > 0 && clock_seconds() > context->deadline)
        record_failure(context, OMBRA_CANCELLED, "timed out after %g s", context->timeout);
    return !context->failed;
}

bool context_progress(Context *context, double step)
{
    if (context->desc.progress) {
        pthread_mutex_lock(&context->lock);
        context->progress = context->progress + step < 1 ? context->progress + step : 1;
        bool go_on = context->desc.progress(context->desc.user, context->progress);
        pthread_mutex_unlock(&context->lock);
        if (!go_on)
            record_failure(context, OMBRA_CANCELLED, "cancelled");
    }
    return context_alive(context);
}

bool context_finish(Context *context, ombra_error *error)
{
    if (error)
        *error = context->error;
    context->error = (ombra_error){0};
    return !atomic_exchange(&context->failed, false);
}

double clock_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static bool context_start(Context *context)
{
    ombra_context_desc *desc = &context->desc;
    if (desc->threads < 0 || desc->threads > OMBRA_MAX_THREADS)
        return fail(context, "threads: %d is not from 1 to %d", desc->threads, OMBRA_MAX_THREADS);
    if (!ombra_isa_supported(desc->isa))
        return fail(context, "isa: this processor cannot run %s", ombra_isa_name(desc->isa));
    desc->isa = desc->isa ? desc->isa : machine_best_isa();
    desc->threads = desc->threads ? desc->threads : machine_threads();
    desc->max_memory = desc->max_memory ? desc->max_memory : machine_memory();
    return jobs_start(context);
}

ombra_context *ombra_context_create(const ombra_context_desc *desc, ombra_error *error)
{
    Context *context = calloc(1, sizeof *context);
    if (!context) {
        if (error)
            *error = (ombra_error){OMBRA_OUT_OF_MEMORY, "out of memory"};
        return NULL;
    }
    if (desc)
        context->desc = *desc;
    pthread_mutex_init(&context->lock, NULL);
    context_start(context);
    if (context_finish(context, error))
        return context;
    ombra_context_destroy(context);
    return NULL;
}

void ombra_context_destroy(ombra_context *context)
{
    if (!context)
        return;
    jobs_stop(context);
    pthread_mutex_destroy(&context->lock);
    free(context);
}

ombra_context_desc ombra_context_describe(const ombra_context *context)
{
    return context->desc;
}

void ombra_context_set_timeout(ombra_context *context, double seconds)
{
    context->timeout = seconds;
    context->deadline = seconds > 0 ? clock_seconds() + seconds : 0;
}
