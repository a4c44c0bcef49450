/* A parallel `for` on the context's threads. */
#pragma once

#include <signal.h>

#include "base/context.h"

/* `worker` is below context->desc.threads, and no two jobs of one loop run with the same one at once. */
typedef void Job(void *data, size_t index, int worker);

/* Runs job(data, 0 .. count - 1) in any order, and returns context_alive(): once anything has failed, jobs
 * not yet begun are dropped. A loop started inside a job runs on that job's thread, as worker 0. */
bool parallel_for(Context *context, size_t count, Job *job, void *data);

typedef size_t JobSize(const void *data, size_t index);

/* For items of very different sizes. One large enough to keep the other threads waiting runs alone, so that
 * the loops inside it get every thread. */
bool parallel_for_uneven(Context *context, size_t count, JobSize *size, Job *job, void *data);

/* Has every thread fault in large, uninitialised memory that one thread is about to fill. Returns `memory`,
 * which may be NULL. */
void *prefault(Context *context, void *memory, size_t size);

/* Holds back the signals that ask a process to end, on this thread. Returns the mask to restore. */
sigset_t block_interrupts(void);

bool jobs_start(Context *context);
void jobs_stop(Context *context);
