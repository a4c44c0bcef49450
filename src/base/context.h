/* What every part of the library works within: its threads, its memory limit and its first failure.
 *
 * A function that can fail returns false or NULL after fail() has recorded why, so callers only pass the
 * failure on. A public entry point ends with context_finish(), which hands it to the caller. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "ombra.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))

typedef struct ombra_context {
    ombra_context_desc desc; /* defaults filled in */
    struct Jobs *jobs;
    atomic_size_t memory_used;
    double deadline, timeout; /* on clock_seconds(), and as the caller gave it; 0 for none */
    pthread_mutex_t lock;     /* guards what follows, and the callbacks */
    atomic_bool failed;
    ombra_error error;
    size_t warning_count;
    double progress; /* of the current frame */
} Context;

/* Records the first failure; later ones are its consequences. Safe on any thread. */
void record_failure(Context *context, ombra_status status, const char *format, ...) PRINTF_LIKE(3, 4);

/* An expression that is false, for `return fail(context, "...")`. */
#define fail(context, ...) (record_failure(context, OMBRA_ERROR, __VA_ARGS__), false)

/* Puts "<place>: " before the recorded failure's message. */
void failure_add_place(Context *context, const char *format, ...) PRINTF_LIKE(2, 3);

/* In a strict context this records a failure instead, which context_finish() reports. */
void warn(Context *context, const char *format, ...) PRINTF_LIKE(2, 3);

/* False once anything has failed or time is up. Long loops ask now and then. */
bool context_alive(Context *context);

/* Adds a step to `progress`, up to 1, tells the caller, and returns context_alive(). */
bool context_progress(Context *context, double step);

/* Moves the recorded failure to `error`, which may be NULL. True if there was none. */
bool context_finish(Context *context, ombra_error *error);

/* A monotonic clock. */
double clock_seconds(void);
