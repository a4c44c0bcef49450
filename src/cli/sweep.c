#include "cli/console.h"

static void note_step(void *user, int done, int total, const char *value)
{
    (void)user;
    reuse_freed_memory();
    show_progress((size_t)done, (size_t)total, value);
}

static Status run_sweep(ombra_context *context, const Arguments *arguments)
{
    if (!arguments->vary) {
        print_error("sweep needs --vary PATH=A..B, such as --vary lights.sun.intensity=0..4");
        return STATUS_ERROR;
    }
    ombra_sweep_desc sweep = {.input = arguments->operands.names[0],
                              .takes = arguments->takes,
                              .vary = arguments->vary,
                              .steps = arguments->steps,
                              .pixel = arguments->pixel[0] >= 0 ? arguments->pixel : NULL,
                              .output = arguments->output ? arguments->output : "ombra-sweep",
                              .stepped = note_step};
    ombra_error error;
    if (!ombra_sweep(context, &sweep, &error))
        return report_error(&error);
    print_line("wrote sheet.png%s in %s", sweep.pixel ? ", values.csv and plot.svg" : "", sweep.output);
    return STATUS_OK;
}

const Command SWEEP_COMMAND = {
    .name = "sweep",
    .operands = "INPUT",
    .min_operands = 1,
    .max_operands = 1,
    .groups = GROUP_SWEEP | GROUPS_OF_A_PICTURE,
    .summary = "Vary one setting, and show and plot what changes",
    .description =
        "Renders the input at evenly spaced values of one setting, or of the time, and puts the "
        "pictures on a labelled contact sheet, sheet.png. With --pixel it also lists and plots that "
        "pixel's colour.",
    .examples = {{"ombra sweep scene.json --vary materials.clay.roughness=0..1",
                  "Nine pictures on one sheet"},
                 {"ombra sweep scene.json --vary time=0..2 --steps 41 --pixel 320,200 -o fade",
                  "One pixel over two seconds, as a table and a plot"},
                 {"ombra sweep scene.json --vary 'camera.position=[0,3,6]..[0,30,60]'",
                  "Back the camera away"}},
    .run = run_sweep};
