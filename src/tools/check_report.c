#include "tools/check_report.h"

#include "formats/escape.h"

CheckReport report_begin(Context *context, const ombra_check_desc *desc)
{
    CheckReport report = {.desc = desc, .junit.context = context};
    for (int verdict = 0; verdict < OMBRA_VERDICT_COUNT; verdict++)
        report.html[verdict].context = context;
    return report;
}

/* Not with %f, whose decimal point is the locale's. */
static void print_time(Buffer *out, double ms)
{
    buffer_print(out, " time=\"%ld.%03ld\"", (long)ms / 1000, (long)ms % 1000);
}

static void junit_add_case(Buffer *out, const Case *test)
{
    const ombra_case *result = &test->result;
    Arena *arena = test->arena;
    buffer_print(out, "    <testcase classname=\"ombra\" name=\"%s\"",
                 escape(arena, OMBRA_TEXT_XML, result->name));
    print_time(out, result->ms);
    if (result->verdict < OMBRA_FAILED || result->reasons.count == 0) {
        buffer_print(out, "/>\n");
        return;
    }
    const char *tag = result->verdict == OMBRA_FAILED ? "failure" : "error";
    buffer_print(out, ">\n      <%s message=\"%s\">", tag,
                 escape(arena, OMBRA_TEXT_XML, result->reasons.names[0]));
    for (size_t i = 0; i < result->reasons.count; i++)
        buffer_print(out, "%s\n", escape(arena, OMBRA_TEXT_XML, result->reasons.names[i]));
    buffer_print(out, "</%s>\n", tag);
    const char *shown = result->difference ? result->difference : result->actual;
    if (shown) /* GitLab and Jenkins show this file beside the failure */
        buffer_print(out, "      <system-out>[[ATTACHMENT|%s]]</system-out>\n",
                     escape(arena, OMBRA_TEXT_XML, shown));
    buffer_print(out, "    </testcase>\n");
}

static void junit_print_document(const CheckReport *report, Arena *scratch, Buffer *out)
{
    const size_t *cases = report->summary.cases;
    size_t total = 0;
    for (int verdict = 0; verdict < OMBRA_VERDICT_COUNT; verdict++)
        total += cases[verdict];
    buffer_print(out,
                 "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
                 "  <testsuite name=\"%s\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\"",
                 escape(scratch, OMBRA_TEXT_XML, report->desc->inputs), total, cases[OMBRA_FAILED],
                 cases[OMBRA_BROKEN]);
    print_time(out, report->ms);
    buffer_print(out, ">\n");
    buffer_append(out, report->junit.data, report->junit.size);
    buffer_print(out, "  </testsuite>\n</testsuites>\n");
}

void report_add(CheckReport *report, const Case *test)
{
    report->summary.cases[test->result.verdict]++;
    report->summary.approvable += test->approvable;
    report->ms += test->result.ms;
    if (report->desc->junit)
        junit_add_case(&report->junit, test);
    if (report->desc->html)
        html_add_case(report, test);
}

static void write_document(const CheckReport *report, Arena *scratch, const char *path,
                           void (*print)(const CheckReport *, Arena *, Buffer *))
{
    if (!path)
        return;
    Buffer out = {.context = scratch->context};
    print(report, scratch, &out);
    if (context_alive(out.context))
        file_write(out.context, path, (Bytes){out.data, out.size});
    buffer_free(&out);
}

void report_write(CheckReport *report, Arena *scratch)
{
    write_document(report, scratch, report->desc->junit, junit_print_document);
    write_document(report, scratch, report->desc->html, html_print_page);
}

void report_free(CheckReport *report)
{
    buffer_free(&report->junit);
    for (int verdict = 0; verdict < OMBRA_VERDICT_COUNT; verdict++)
        buffer_free(&report->html[verdict]);
}
