/* The system clears a page when it is first written, on the thread that writes it. */
#pragma once

#include "base/context.h"

/* Has all the threads fault in large, uninitialised memory that one thread is about to fill. Returns
 * `memory`, which may be NULL. */
void *prefault(Context *context, void *memory, size_t size);
