/* Memory of which much may never be touched. */
#pragma once

#include "base/memory.h"

/* As memory_allocate(), but without huge pages. One of those takes a single fault in place of 512, but all of
 * it is cleared and resident however little is used, and a virtual machine may have to fetch it from its
 * host. */
void *memory_allocate_sparse(Context *context, size_t size);
