#include <stdlib.h>
#include <string.h>

#include "cli/console.h"
#include "cli/json_writer.h"

enum { MOST_PASSES = 31 };

/* Column 0 is the whole frame; the others are its passes, by the names in Bench. */
typedef struct Sample {
    int frame;
    double ms[1 + MOST_PASSES];
} Sample;

typedef struct Bench {
    Sample *samples;
    double *sorted;
    size_t count, column_count, triangles;
    char names[1 + MOST_PASSES][32];
    int width, height;
} Bench;

static size_t find_column(Bench *bench, const char *pass)
{
    size_t column = 1;
    while (column < bench->column_count && strcmp(bench->names[column], pass) != 0)
        column++;
    if (column == bench->column_count && column <= MOST_PASSES)
        snprintf(bench->names[bench->column_count++], sizeof bench->names[0], "%s", pass);
    return column;
}

static bool note_frame(void *user, const ombra_take *take)
{
    Bench *bench = user;
    if (take->error) {
        report_error(take->error);
        return true;
    }
    if (!bench->samples) {
        bench->samples = calloc(take->total, sizeof *bench->samples);
        bench->sorted = calloc(take->total, sizeof *bench->sorted);
    }
    if (!bench->samples || !bench->sorted) {
        print_error("out of memory");
        return false;
    }
    Sample *sample = &bench->samples[bench->count++];
    sample->frame = take->frame;
    sample->ms[0] = take->report->ms;
    for (size_t i = 0; i < take->report->pass_count; i++) {
        size_t column = find_column(bench, take->report->passes[i].name);
        if (column <= MOST_PASSES)
            sample->ms[column] += take->report->passes[i].ms;
    }
    bench->width = take->image->width;
    bench->height = take->image->height;
    bench->triangles = take->report->triangles;
    show_progress(take->done, take->total, take->input);
    return true;
}

static int compare_numbers(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Leaves the column in bench->sorted. */
static double median_ms(const Bench *bench, size_t column)
{
    for (size_t i = 0; i < bench->count; i++)
        bench->sorted[i] = bench->samples[i].ms[column];
    qsort(bench->sorted, bench->count, sizeof(double), compare_numbers);
    return (bench->sorted[(bench->count - 1) / 2] + bench->sorted[bench->count / 2]) / 2;
}

static void print_table(const Bench *bench, const char *input, ombra_context_desc machine)
{
    print_line("%s: %dx%d, %zu triangles, %zu frame%s, %d thread%s, %s", input, bench->width, bench->height,
               bench->triangles, bench->count, bench->count == 1 ? "" : "s", machine.threads,
               machine.threads == 1 ? "" : "s", ombra_isa_name(machine.isa));
    print_line("%-18s %9s %9s %9s", "ms", "median", "min", "max");
    for (size_t i = 1; i <= bench->column_count; i++) {
        size_t column = i % bench->column_count; /* the whole frame comes last */
        double median = median_ms(bench, column);
        print_line("%-18s %9.3f %9.3f %9.3f", column ? bench->names[column] : "frame", median,
                   bench->sorted[0], bench->sorted[bench->count - 1]);
    }
}

static void print_json(const Bench *bench, const char *input, ombra_context_desc machine)
{
    JsonWriter json = {.stream = stdout};
    json_open(&json, NULL, '{');
    json_text(&json, "input", input);
    json_numbers(&json, "size", (double[]){bench->width, bench->height}, 2);
    json_number(&json, "triangles", (double)bench->triangles);
    json_number(&json, "threads", machine.threads);
    json_text(&json, "isa", ombra_isa_name(machine.isa));
    json_ms(&json, "median_ms", median_ms(bench, 0));
    json_ms(&json, "min_ms", bench->sorted[0]);
    json_ms(&json, "max_ms", bench->sorted[bench->count - 1]);
    json_open(&json, "passes", '{');
    for (size_t column = 1; column < bench->column_count; column++)
        json_ms(&json, bench->names[column], median_ms(bench, column));
    json_close(&json, '}');
    json_open(&json, "frames", '[');
    for (const Sample *sample = bench->samples; sample < bench->samples + bench->count; sample++) {
        json_open(&json, NULL, '{');
        json_number(&json, "frame", sample->frame);
        json_ms(&json, "ms", sample->ms[0]);
        json_open(&json, "passes", '{');
        for (size_t column = 1; column < bench->column_count; column++)
            json_ms(&json, bench->names[column], sample->ms[column]);
        json_close(&json, '}');
        json_close(&json, '}');
    }
    json_close(&json, ']');
    json_close(&json, '}');
}

static Status run_bench(ombra_context *context, const Arguments *arguments)
{
    Bench bench = {.column_count = 1};
    ombra_batch_desc batch = {.inputs = arguments->operands,
                              .takes = arguments->takes,
                              .discard = true,
                              .taken = note_frame,
                              .user = &bench};
    ombra_error error;
    size_t failed;
    Status status = ombra_batch(context, &batch, &failed, &error) ? STATUS_OK : report_error(&error);
    status = failed ? STATUS_ERROR : status;
    if (status == STATUS_OK && bench.count)
        (arguments->json ? print_json : print_table)(&bench, batch.inputs.names[0],
                                                     ombra_context_describe(context));
    free(bench.samples);
    free(bench.sorted);
    return status;
}

const Command BENCH_COMMAND = {
    .name = "bench",
    .operands = "INPUT",
    .min_operands = 1,
    .max_operands = 1,
    .groups = GROUPS_OF_A_PICTURE | GROUP_JSON,
    .summary = "Time each frame, by pass",
    .description =
        "Renders each frame once and times it, from the scene to pixels in memory, without loading or "
        "encoding. The first frame also builds what later ones reuse, so give several and read the median.",
    .examples = {{"ombra bench scene.json --frames 0..29", "The median of 30 frames, by pass"},
                 {"ombra bench chair.glb --turntable 30 --size 1920x1080 --threads 1 --json",
                  "One thread's times, for a script"}},
    .run = run_bench};
