#include "cli/console.h"
#include "cli/json_writer.h"

/* Each fact is stated once, and goes to the JSON or, if that has no stream, to a line of text. */

static void state_text(JsonWriter *json, const char *key, const char *text)
{
    json_text(json, key, text);
    if (!json->stream)
        print_line("%-16s %s", key, text);
}

static void state_count(JsonWriter *json, const char *key, size_t count)
{
    json_number(json, key, (double)count);
    if (!json->stream)
        print_line("%-16s %zu", key, count);
}

static void state_point(JsonWriter *json, const char *key, const double point[3])
{
    json_numbers(json, key, point, 3);
    if (!json->stream)
        print_line("%-16s %.9g, %.9g, %.9g", key, point[0], point[1], point[2]);
}

static void state_names(JsonWriter *json, const char *key, ombra_names names)
{
    json_texts(json, key, names);
    for (size_t i = 0; !json->stream && i < names.count; i++)
        print_line("%-16s %s", i ? "" : key, names.names[i]);
}

static void describe_machine(JsonWriter *json, ombra_context_desc machine)
{
    const char *supported[OMBRA_ISA_NEON];
    size_t count = 0;
    for (ombra_isa isa = OMBRA_ISA_BASELINE; isa <= OMBRA_ISA_NEON; isa++)
        if (ombra_isa_supported(isa))
            supported[count++] = ombra_isa_name(isa);
    json_open(json, NULL, '{');
    state_text(json, "version", OMBRA_VERSION);
    state_text(json, "isa", ombra_isa_name(machine.isa));
    state_names(json, "isas", (ombra_names){supported, count});
    state_count(json, "threads", (size_t)machine.threads);
    state_count(json, "max_memory", machine.max_memory);
    state_count(json, "max_side", OMBRA_MAX_SIDE);
    state_count(json, "max_triangles", OMBRA_MAX_TRIANGLES);
    state_count(json, "max_lights", OMBRA_MAX_LIGHTS);
    state_count(json, "max_json_depth", OMBRA_MAX_JSON_DEPTH);
    json_close(json, '}');
}

static bool describe_scene(JsonWriter *json, const char *path, ombra_scene *scene, ombra_error *error)
{
    ombra_scene_info info;
    if (!ombra_scene_describe(scene, &info, error))
        return false;
    json_open(json, NULL, '{');
    state_text(json, "input", path);
    state_count(json, "triangles", info.triangles);
    json_open(json, "bounds", '{');
    state_point(json, json->stream ? "min" : "bounds min", info.low);
    state_point(json, json->stream ? "max" : "bounds max", info.high);
    json_close(json, '}');
    state_names(json, "objects", info.objects);
    state_names(json, "materials", info.materials);
    state_names(json, "variants", info.variants);
    state_names(json, "clips", info.clips);
    state_names(json, "cameras", info.cameras);
    state_names(json, "lights", info.lights);
    size_t count;
    const ombra_shot *shots = ombra_scene_shots(scene, &count);
    json_open(json, "shots", '[');
    for (size_t i = 0; i < count; i++)
        state_text(json, json->stream ? NULL : i ? "" : "shots", shots[i].name);
    json_close(json, ']');
    json_close(json, '}');
    return true;
}

/* Prints the text that `made` says is there. */
static bool print_document(ombra_context *context, bool made, ombra_bytes *text)
{
    if (made)
        fwrite(text->data, 1, text->size, stdout);
    ombra_bytes_free(context, text);
    return made;
}

static bool describe_input(ombra_context *context, const Arguments *arguments, JsonWriter *json,
                           ombra_error *error)
{
    const char *path = arguments->operands.names[0];
    ombra_frame_desc frame;
    ombra_scene *scene = ombra_scene_load_take(context, path, &arguments->takes, &frame, error);
    ombra_bytes text = {0};
    bool ok = scene && (arguments->print_scene
                            ? print_document(context, ombra_scene_to_json(scene, &text, error), &text)
                            : describe_scene(json, path, scene, error));
    ombra_scene_destroy(scene);
    return ok;
}

static Status run_info(ombra_context *context, const Arguments *arguments)
{
    JsonWriter json = {.stream = arguments->json ? stdout : NULL};
    ombra_error error = {OMBRA_ERROR, "--scene needs an input"};
    ombra_bytes text = {0};
    bool ok = !arguments->print_scene;
    if (arguments->print_schema)
        ok = print_document(context, ombra_settings_schema(context, &text, &error), &text);
    else if (arguments->print_settings)
        ok = print_document(context, ombra_settings_reference(context, &text, &error), &text);
    else if (arguments->operands.count)
        ok = describe_input(context, arguments, &json, &error);
    else if (ok)
        describe_machine(&json, ombra_context_describe(context));
    return ok ? STATUS_OK : report_error(&error);
}

const Command INFO_COMMAND = {
    .name = "info",
    .operands = "[INPUT]",
    .max_operands = 1,
    .groups = GROUP_INFO | GROUP_SCENE | GROUP_STUDIO | GROUP_JSON | GROUP_MACHINE,
    .summary = "Describe this machine, or a scene or model",
    .description =
        "Prints the instruction sets, threads and limits; or an input's bounds and the names of its "
        "objects, materials, clips, cameras, lights and shots.",
    .examples = {{"ombra info chair.glb", "What the model holds"},
                 {"ombra info chair.glb --ground --scene > chair.json", "The studio as a scene file to edit"},
                 {"ombra info --json", "This machine, for a script"}},
    .run = run_info};
