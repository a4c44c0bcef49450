/* A parallel `for` on the context's threads. */
#pragma once

#include <signal.h>

#include "base/context.h"

/* `worker` is below context->desc.threads, and no two jobs of one loop run with the same one at once. */
typedef void Job(void *data, size_t index, int worker);

/* Runs job(data, 0 .. count - 1) in any order, and returns context_alive(): once anything has failed, jobs
 * not yet begun are dropped. A loop started inside a job runs on that job's thread, as worker 0. */
bool parallel_for(Context *context, size_t count, Job *job, void *data);

/* Holds back the signals that ask a process to end, on this thread. Returns the mask to restore. */
sigset_t block_interrupts(void);

bool jobs_start(Context *context);
void jobs_stop(Context *context);
