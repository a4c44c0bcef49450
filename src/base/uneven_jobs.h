/* A parallel `for` over items of very different sizes, such as a model's meshes. */
#pragma once

#include "base/jobs.h"

typedef size_t JobSize(const void *data, size_t index);

/* An item large enough to keep the other threads waiting runs alone, so that the loops inside it get every
 * thread. The others run side by side. */
bool parallel_for_uneven(Context *context, size_t count, JobSize *size, Job *job, void *data);
