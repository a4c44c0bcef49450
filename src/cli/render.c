#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "cli/console.h"
#include "cli/json_writer.h"

enum { WATCH_INTERVAL_MS = 100 };

/* --json and --report are the same document, in two places. */
typedef struct Render {
    JsonWriter json[2];
    size_t rendered, skipped;
} Render;

static void write_shadow(JsonWriter *json, const ombra_shadow_info *shadow)
{
    json_open(json, NULL, '{');
    json_text(json, "light", shadow->light);
    json_text(json, "caster", shadow->caster);
    json_text(json, "kind", shadow->kind);
    json_number(json, "resolution", shadow->resolution);
    json_number(json, "requested_resolution", shadow->requested_resolution);
    json_number(json, "fade", shadow->fade);
    json_number(json, "time_fade", shadow->time_fade);
    json_number(json, "alpha", shadow->alpha);
    json_number(json, "pages_drawn", shadow->pages_drawn);
    json_close(json, '}');
}

static void write_report(JsonWriter *json, const ombra_take *take)
{
    const ombra_frame_report *report = take->report;
    json_number(json, "time", take->time);
    json_numbers(json, "size", (double[]){take->image->width, take->image->height}, 2);
    json_number(json, "triangles", (double)report->triangles);
    json_number(json, "exposure", report->exposure);
    json_open(json, "camera", '{');
    json_numbers(json, "world_to_view", report->world_to_view, 16);
    json_numbers(json, "view_to_clip", report->view_to_clip, 16);
    json_close(json, '}');
    json_ms(json, "ms", report->ms);
    json_open(json, "passes", '{');
    for (size_t i = 0; i < report->pass_count; i++)
        json_ms(json, report->passes[i].name, report->passes[i].ms);
    json_close(json, '}');
    json_open(json, "shadows", '[');
    for (size_t i = 0; i < report->shadow_count; i++)
        write_shadow(json, &report->shadows[i]);
    json_close(json, ']');
}

static void write_take(JsonWriter *json, const ombra_take *take)
{
    json_open(json, NULL, '{');
    json_text(json, "input", take->input);
    json_text(json, "status", take->error ? "failed" : take->report ? "rendered" : "skipped");
    if (take->error) {
        json_text(json, "error", take->error->message);
    } else {
        json_text(json, "output", take->output);
        json_text(json, "shot", take->shot);
        json_number(json, "frame", take->frame);
    }
    if (take->report)
        write_report(json, take);
    json_close(json, '}');
}

static bool note_take(void *user, const ombra_take *take)
{
    Render *render = user;
    reuse_freed_memory();
    render->rendered += take->report != NULL;
    render->skipped += !take->report && !take->error;
    if (take->error)
        report_error(take->error);
    for (size_t i = 0; i < COUNT_OF(render->json); i++)
        write_take(&render->json[i], take);
    bool flushed = flush_results();
    if (take->total > 1 && !render->json[0].stream)
        show_progress(take->done, take->total, take->input);
    return flushed;
}

static Status render_batch(ombra_context *context, ombra_batch_desc batch, Render *render)
{
    batch.taken = note_take;
    batch.user = render;
    for (JsonWriter *json = render->json; json < render->json + COUNT_OF(render->json); json++) {
        json_open(json, NULL, '{');
        json_open(json, "frames", '[');
    }
    ombra_error error;
    size_t failed;
    bool finished = ombra_batch(context, &batch, &failed, &error);
    for (JsonWriter *json = render->json; json < render->json + COUNT_OF(render->json); json++) {
        json_close(json, ']');
        json_number(json, "rendered", (double)render->rendered);
        json_number(json, "skipped", (double)render->skipped);
        json_number(json, "failed", (double)failed);
        json_text(json, "error", finished ? NULL : error.message);
        json_close(json, '}');
    }
    if (!finished)
        return error.status == OMBRA_CANCELLED && ferror(stdout) ? STATUS_ERROR : report_error(&error);
    if (failed && failed + render->rendered + render->skipped > 1)
        print_note("%zu rendered, %zu skipped, %zu failed", render->rendered, render->skipped, failed);
    return failed ? STATUS_ERROR : STATUS_OK;
}

static Status render_and_report(ombra_context *context, const Arguments *arguments, ombra_batch_desc batch)
{
    char *text = NULL;
    size_t size = 0;
    FILE *report = arguments->report ? open_memstream(&text, &size) : NULL;
    Render render = {.json = {{.stream = arguments->json ? stdout : NULL}, {.stream = report}}};
    Status status = render_batch(context, batch, &render);
    if (!arguments->report)
        return status;
    ombra_error error = {OMBRA_OUT_OF_MEMORY, "out of memory for the report"};
    bool whole = report && !ferror(report);
    whole = report && fclose(report) == 0 && whole;
    bool worth_writing = status == STATUS_OK || render.rendered; /* or an earlier report would be lost */
    if (worth_writing &&
        !(whole && ombra_file_write(context, arguments->report, (ombra_bytes){text, size}, &error)))
        status = report_error(&error);
    free(text);
    return status;
}

static Status render_on_each_change(ombra_context *context, const Arguments *arguments,
                                    ombra_batch_desc batch)
{
    const struct timespec interval = {.tv_nsec = WATCH_INTERVAL_MS * 1000000L};
    for (bool printed = true; printed; batch.skip_existing = false) {
        ombra_error error;
        ombra_watch *watch = ombra_watch_create(context, &error);
        if (!watch)
            return report_error(&error);
        batch.takes.scene.file_read = ombra_watch_add;
        batch.takes.scene.user = watch;
        Status status = render_and_report(context, arguments, batch);
        print_note("%s; watching for changes (Ctrl-C ends)", status == STATUS_OK ? "rendered" : "failed");
        printed = flush_results();
        while (printed && !ombra_watch_changed(watch))
            nanosleep(&interval, NULL);
        nanosleep(&interval, NULL); /* for the editor to finish writing */
        ombra_watch_destroy(watch);
    }
    return STATUS_ERROR;
}

static bool is_standard_output(const char *path)
{
    return path && strcmp(path, "-") == 0;
}

static Status run_render(ombra_context *context, const Arguments *arguments)
{
    if (is_standard_output(arguments->output) + is_standard_output(arguments->report) + arguments->json > 1) {
        print_error("only one of -o -, --report - and --json can have standard output");
        return STATUS_ERROR;
    }
    if (is_standard_output(arguments->output) && isatty(STDOUT_FILENO)) {
        print_error("-o - would print a PNG on the terminal: send it to a pipe or a file");
        return STATUS_ERROR;
    }
    ombra_batch_desc batch = {.inputs = arguments->operands,
                              .takes = arguments->takes,
                              .output = arguments->output,
                              .other_output = arguments->report,
                              .skip_existing = arguments->skip_existing};
    return (arguments->watch ? render_on_each_change : render_and_report)(context, arguments, batch);
}

const Command RENDER_COMMAND = {
    .name = "render",
    .operands = "INPUT...",
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .groups = GROUP_RENDER | GROUPS_OF_A_PICTURE | GROUP_JSON,
    .summary = "Render scene files or models to images",
    .description =
        "Renders scene files, and bare models (glTF, GLB, OBJ, STL, PLY) in a studio. A folder means "
        "those below it. An input that fails is named, and the rest go on.",
    .examples = {{"ombra render chair.glb", "A framed, lit picture in chair.png"},
                 {"ombra render scene.json --set lights.sun.shadow_mode=modulate -o modulated.png",
                  "A scene with one setting changed"},
                 {"ombra render scene.json --frames 0..89 -o 'frames/{frame}.png'",
                  "Three seconds of animation"},
                 {"ombra render assets --size 256x256 --transparent -o 'thumbs/{path}.png'",
                  "A thumbnail of every model in a folder"},
                 {"ombra render chair.glb --turntable 120 -o - | ffmpeg -f image2pipe -r 30 -i - turn.mp4",
                  "A turntable film"}},
    .run = run_render};
