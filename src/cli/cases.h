/* What `check` and `compare` both print. */
#pragma once

#include "cli/json_writer.h"

void write_comparison(JsonWriter *json, const ombra_comparison *comparison, bool flip);

/* Runs a check of that source on the two operands, and prints each case and the tally. */
Status run_cases(ombra_context *context, const Arguments *arguments, ombra_check_source source,
                 const char *output, ombra_check_summary *summary);
