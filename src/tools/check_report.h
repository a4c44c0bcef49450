/* A check's tally, its JUnit XML and its HTML page. These record their failures, for context_alive(). */
#pragma once

#include "tools/check_case.h"

typedef struct CheckReport {
    const ombra_check_desc *desc;
    ombra_check_summary summary;
    double ms;
    Buffer junit;
    Buffer html[OMBRA_VERDICT_COUNT]; /* the page shows the worst first */
    size_t image_bytes;               /* in the page so far */
} CheckReport;

CheckReport report_begin(Context *context, const ombra_check_desc *desc);
void report_add(CheckReport *report, const Case *test);
void report_write(CheckReport *report, Arena *scratch);
void report_free(CheckReport *report);

void html_add_case(CheckReport *report, const Case *test);
void html_print_page(const CheckReport *report, Arena *scratch, Buffer *out);

/* Each ends with NULL. */
extern const char *const PAGE_STYLE[], *const PAGE_SCRIPT[];
