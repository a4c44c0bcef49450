/* What this process may use of the machine. */
#pragma once

#include "ombra.h"

ombra_isa machine_best_isa(void);
int machine_threads(void);
size_t machine_memory(void);
