/* What this process may use of the machine. */
#pragma once

#include "ombra.h"

ombra_isa machine_best_isa(void);

/* The least that the hardware, the affinity mask and the cgroup allow. */
int machine_threads(void);
size_t machine_memory(void);

/* The tightest limits of the process's cgroup and those above it, v1 or v2: processors' worth of time, and
 * bytes. INFINITY if there is none. `root` goes before /proc and /sys, and is "" except in tests. */
double cgroup_processors(const char *root);
double cgroup_memory(const char *root);
