#include "cli/console.h"

static Status run_passes(ombra_context *context, const Arguments *arguments)
{
    const char *input = arguments->operands.names[0], *shot = arguments->takes.shots;
    char title[512];
    snprintf(title, sizeof title, "The passes of %s%s%s", input, shot ? ", shot " : "", shot ? shot : "");
    ombra_error error;
    ombra_frame_desc frame = {0};
    ombra_scene *scene = ombra_scene_load_take(context, input, &arguments->takes, &frame, &error);
    ombra_passes_desc passes = {frame.time, arguments->output ? arguments->output : "ombra-passes", title,
                                frame.region};
    bool written = scene && ombra_passes(scene, &passes, &error);
    ombra_scene_destroy(scene);
    if (!written)
        return report_error(&error);
    print_line("wrote index.html and its pictures in %s", passes.output);
    return STATUS_OK;
}

const Command PASSES_COMMAND = {
    .name = "passes",
    .operands = "INPUT",
    .min_operands = 1,
    .max_operands = 1,
    .groups = GROUP_PASSES | GROUP_SCENE | GROUP_SEQUENCE | GROUP_STUDIO | GROUP_MACHINE,
    .summary = "Write every buffer and shadow map of a frame, and a page that shows them",
    .description =
        "Renders one frame with tracing on, and writes a PNG of each buffer, shadow map and shadow mask "
        "(up to 48 of each), and of the colour after each pass. index.html walks through them.",
    .examples = {{"ombra passes scene.json -o passes", "Then open passes/index.html"},
                 {"ombra passes chair.glb --ground --size 640x360", "A bare model in the studio"}},
    .run = run_passes};
