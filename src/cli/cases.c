#include "cli/cases.h"

#include <string.h>

#include "cli/console.h"

typedef struct Listing {
    JsonWriter json;
    bool flip;
    size_t count;
} Listing;

void write_comparison(JsonWriter *json, const ombra_comparison *comparison, bool flip)
{
    const ombra_comparison *c = comparison;
    json_bool(json, "equal", c->passed);
    json_numbers(json, "size_a", (double[]){c->width[0], c->height[0]}, 2);
    json_numbers(json, "size_b", (double[]){c->width[1], c->height[1]}, 2);
    if (!c->same_size) {
        json_text(json, "different_pixels", NULL);
        json_text(json, "max_difference", NULL);
        return;
    }
    json_number(json, "different_pixels", (double)c->different_pixels);
    json_number(json, "max_difference", c->max_difference);
    json_numbers(json, "max_pixel", (double[]){c->max_x, c->max_y}, 2);
    if (flip) {
        json_number(json, "flip_mean", c->flip_mean);
        json_number(json, "flip_worst", c->flip_worst);
        json_numbers(json, "flip_block", (double[]){c->flip_x, c->flip_y}, 2);
    }
}

static void write_case(Listing *listing, const ombra_case *result)
{
    JsonWriter *json = &listing->json;
    json_open(json, NULL, '{');
    json_text(json, "name", result->name);
    json_text(json, "status", ombra_verdict_name(result->verdict));
    json_texts(json, "reasons", result->reasons);
    if (result->comparison)
        write_comparison(json, result->comparison, listing->flip);
    json_text(json, "golden", result->golden);
    json_text(json, "actual", result->actual);
    json_text(json, "difference", result->difference);
    json_ms(json, "ms", result->ms);
    json_close(json, '}');
}

static void print_case(const ombra_case *result)
{
    print_line("%-8s%s", ombra_verdict_name(result->verdict), result->name);
    for (size_t i = 0; i < result->reasons.count && result->verdict != OMBRA_BROKEN; i++)
        print_line("        %s", result->reasons.names[i]);
    if (result->actual && result->comparison)
        print_line("        golden:     %s", result->golden);
    if (result->actual)
        print_line("        actual:     %s", result->actual);
    if (result->difference)
        print_line("        difference: %s", result->difference);
}

static void note_case(void *user, const ombra_case *result)
{
    Listing *listing = user;
    reuse_freed_memory();
    write_case(listing, result);
    if (!listing->json.stream && result->verdict != OMBRA_PASSED)
        print_case(result);
    for (size_t i = 0; i < result->reasons.count && result->verdict == OMBRA_BROKEN; i++)
        print_error("%s", result->reasons.names[i]);
    flush_results();
    if (!listing->json.stream)
        show_progress(++listing->count, 0, result->name);
}

static void print_tally(const ombra_check_summary *summary)
{
    char line[256] = "";
    for (ombra_verdict verdict = OMBRA_PASSED; verdict < OMBRA_VERDICT_COUNT; verdict++) {
        size_t length = strlen(line);
        if (summary->cases[verdict] || verdict == OMBRA_PASSED || verdict == OMBRA_FAILED)
            snprintf(line + length, sizeof line - length, "%s%zu %s", length ? ", " : "",
                     summary->cases[verdict], ombra_verdict_name(verdict));
    }
    print_line("%s", line);
}

Status run_cases(ombra_context *context, const Arguments *arguments, ombra_check_source source,
                 const char *output, ombra_check_summary *summary)
{
    Listing listing = {.json.stream = arguments->json ? stdout : NULL, .flip = arguments->compare.flip};
    ombra_check_desc desc = arguments->check;
    desc.source = source;
    desc.inputs = arguments->operands.names[0];
    desc.golden = arguments->operands.names[1];
    desc.takes = arguments->takes;
    desc.compare = arguments->compare;
    desc.output = output;
    desc.checked = note_case;
    desc.user = &listing;
    JsonWriter *json = &listing.json;
    json_open(json, NULL, '{');
    json_open(json, "cases", '[');
    ombra_error error;
    bool ran = ombra_check(context, &desc, summary, &error);
    Status status = summary->cases[OMBRA_FAILED] ? STATUS_DIFFERENT : STATUS_OK;
    status = !ran || summary->cases[OMBRA_BROKEN] ? STATUS_ERROR : status;
    json_close(json, ']');
    for (ombra_verdict verdict = OMBRA_PASSED; verdict < OMBRA_VERDICT_COUNT; verdict++)
        json_number(json, ombra_verdict_name(verdict), (double)summary->cases[verdict]);
    json_bool(json, "equal", status == STATUS_OK);
    json_text(json, "error", ran ? NULL : error.message);
    json_close(json, '}');
    if (ran && !json->stream)
        print_tally(summary);
    return ran ? status : report_error(&error);
}
