#include "tools/batch_plan.h"

#include <stdio.h>
#include <string.h>

#include "tools/warning_log.h"

/* ---- Inputs ---- */

static bool add_folder(BatchPlan *plan, const char *folder, Buffer *inputs)
{
    Names names;
    if (!inputs_list(&plan->arena, folder, INPUT_SCENES | INPUT_MODELS, &names))
        return false;
    for (size_t i = 0; i < names.count; i++) {
        BatchInput input = {.path = path_join(&plan->arena, folder, names.items[i]), .name = names.items[i]};
        if (!input.path || !buffer_append(inputs, &input, sizeof input))
            return false;
    }
    return names.count || fail(plan->arena.context, "%s: no scene files or models in this folder", folder);
}

static bool list_inputs(BatchPlan *plan)
{
    Buffer inputs = {.context = plan->arena.context};
    const ombra_scene_desc *scene = &plan->desc->takes.scene;
    bool ok = true;
    for (size_t i = 0; ok && i < plan->desc->inputs.count; i++) {
        const char *path = plan->desc->inputs.names[i];
        BatchInput input = {.path = path, .name = path_file_name(path)};
        if (scene->file_read)
            scene->file_read(scene->user, path);
        ok = is_folder(path) ? add_folder(plan, path, &inputs) : buffer_append(&inputs, &input, sizeof input);
    }
    plan->inputs = ok ? arena_copy(&plan->arena, inputs.data, inputs.size) : NULL;
    plan->input_count = inputs.size / sizeof(BatchInput);
    buffer_free(&inputs);
    return plan->inputs != NULL;
}

/* ---- The survey: loading an input ahead of its turn, to learn its shots and the files that it reads ---- */

static void note_file(void *user, const char *path)
{
    BatchPlan *plan = user;
    const ombra_scene_desc *caller = &plan->desc->takes.scene;
    if (caller->file_read)
        caller->file_read(caller->user, path);
    const char *copy = arena_print(&plan->arena, "%s", path);
    if (copy)
        buffer_append(&plan->files_read, &copy, sizeof copy);
}

/* A shot may name files of its own. One that fails here fails again in its turn. */
static void rehearse_shots(ombra_scene *scene, const Takes *takes)
{
    for (size_t i = 0; i < takes->count; i += takes->count / takes->shot_count)
        if (takes->items[i].shot)
            ombra_scene_select_shot(scene, take_shot(scene, &takes->items[i]), NULL);
}

static bool keep_files_read(BatchPlan *plan, BatchInput *input)
{
    Names *names = &input->files_read;
    names->items = arena_copy(&plan->arena, plan->files_read.data, plan->files_read.size);
    names->count = names->items ? plan->files_read.size / sizeof(const char *) : 0;
    for (size_t i = 0; i < names->count; i++)
        names->items[i] = path_canonical(&plan->arena, names->items[i]);
    return context_alive(plan->arena.context);
}

static bool survey(BatchPlan *plan, BatchInput *input)
{
    Context *context = plan->arena.context;
    bool only_input = plan->input_count == 1;
    ombra_scene_desc desc = plan->takes.scene;
    desc.file_read = note_file;
    desc.user = plan;
    plan->files_read.size = 0;
    input->surveyed = true;
    WarningLog log;
    /* A scene gives each warning once, and only a lone input's scene is kept. */
    warning_log_begin(&log, context, input->path, only_input);
    ombra_context_set_timeout(context, plan->takes.timeout);
    ombra_error error;
    ombra_scene *scene = ombra_scene_load(context, input->path, &desc, &error);
    if (scene &&
        (input->takes.items || takes_list(&plan->arena, &plan->takes, input->path, scene, &input->takes)))
        rehearse_shots(scene, &input->takes);
    warning_log_end(&log);
    if (scene && context_finish(context, &error) && only_input) {
        plan->scene = scene; /* and its time keeps running */
    } else {
        ombra_scene_destroy(scene);
        ombra_context_set_timeout(context, 0);
    }
    if (error.status != OMBRA_OK)
        input->error = arena_copy(&plan->arena, &error, sizeof error);
    return keep_files_read(plan, input);
}

/* ---- Outputs ---- */

static bool expand_field(Buffer *out, const char *field, const BatchInput *input, const Take *take)
{
    const char *file = path_file_name(input->name);
    if (strncmp(field, "{name}", 6) == 0)
        return buffer_print(out, "%.*s", path_stem_length(file), file);
    if (strncmp(field, "{path}", 6) == 0)
        return buffer_print(out, "%s", input->name);
    if (strncmp(field, "{shot}", 6) == 0)
        return buffer_print(out, "%s", take->shot ? take->shot : "default");
    if (strncmp(field, "{frame}", 7) == 0)
        return buffer_print(out, "%04d", take->frame);
    return fail(out->context, "output: %.*s is not {name}, {path}, {shot} or {frame}",
                (int)strcspn(field, "}") + 1, field);
}

static const char *expand(Arena *arena, const char *pattern, const BatchInput *input, const Take *take)
{
    Buffer out = {.context = arena->context};
    bool ok = true;
    for (const char *next = pattern; ok && *next; next++) {
        const char *end = *next == '{' ? strchr(next, '}') : NULL;
        ok = end ? expand_field(&out, next, input, take) : buffer_append(&out, next, 1);
        next = end ? end : next;
    }
    const char *path = ok && buffer_append(&out, "", 1) ? arena_copy(arena, out.data, out.size) : NULL;
    buffer_free(&out);
    return path;
}

/* In a folder, a file is named by as many fields as it takes to tell an input's pictures apart. */
static const char *output_pattern(BatchPlan *plan, const Takes *takes)
{
    const char *given = plan->desc->output ? plan->desc->output : "";
    if (strcmp(given, "-") == 0 || path_has_extension(given, ".png") || path_has_extension(given, ".pfm") ||
        path_has_extension(given, ".hdr"))
        return given;
    if (*path_file_name(given) && !is_folder(given)) {
        record_failure(plan->arena.context, OMBRA_ERROR,
                       "%s: an output ends in .png, .pfm or .hdr, or in / for a folder", given);
        return NULL;
    }
    char name[32];
    snprintf(name, sizeof name, "{name}%s%s.png", takes->shot_count > 1 ? "_{shot}" : "",
             takes->sequence ? "_{frame}" : "");
    return path_join(&plan->arena, given, name);
}

static bool plan_input(BatchPlan *plan, BatchInput *input)
{
    bool needs_shots = plan->takes.shots && !ombra_is_model_path(input->path);
    if (!(needs_shots ? survey(plan, input)
                      : takes_list(&plan->arena, &plan->takes, input->path, NULL, &input->takes)))
        return false;
    plan->take_count += input->takes.count;
    if (plan->desc->discard)
        return true;
    const char *pattern = output_pattern(plan, &input->takes);
    input->outputs = pattern ? ARENA_NEW(&plan->arena, const char *, input->takes.count) : NULL;
    for (size_t i = 0; input->outputs && i < input->takes.count; i++)
        input->outputs[i] = expand(&plan->arena, pattern, input, &input->takes.items[i]);
    return context_alive(plan->arena.context);
}

/* ---- Safety ---- */

/* Canonical paths, each followed in memory by the name of its writer. */
typedef struct Outputs {
    Names all, replaced;
} Outputs;

static bool add_output(BatchPlan *plan, Outputs *outputs, const char *path, const char *writer, bool replaces)
{
    if (!path || strcmp(path, "-") == 0)
        return true;
    arena_reset(&plan->scratch);
    path = path_canonical(&plan->scratch, path);
    path = path ? arena_print(&plan->arena, "%s%c%s", path, 0, writer) : NULL;
    if (!path)
        return false;
    outputs->all.items[outputs->all.count++] = path;
    if (replaces && path_exists(path))
        outputs->replaced.items[outputs->replaced.count++] = path;
    return true;
}

static bool sort_outputs(BatchPlan *plan, Outputs *outputs)
{
    *outputs = (Outputs){{ARENA_RAW(&plan->arena, const char *, plan->take_count + 1), 0},
                         {ARENA_RAW(&plan->arena, const char *, plan->take_count + 1), 0}};
    bool ok = outputs->all.items && outputs->replaced.items &&
              add_output(plan, outputs, plan->desc->other_output, "the report", true);
    for (const BatchInput *input = plan->inputs; input < plan->inputs + plan->input_count; input++)
        for (size_t i = 0; ok && input->outputs && i < input->takes.count; i++)
            ok = add_output(plan, outputs, input->outputs[i], input->path, !plan->desc->skip_existing);
    names_sort(outputs->all);
    names_sort(outputs->replaced);
    return ok;
}

static const char *writer_of(const char *output)
{
    return output + strlen(output) + 1;
}

static bool have_one_stem(const char *a, const char *b)
{
    a = path_file_name(a);
    b = path_file_name(b);
    return path_stem_length(a) == path_stem_length(b) && strncmp(a, b, (size_t)path_stem_length(a)) == 0;
}

static bool refuse_collisions(Context *context, Names outputs)
{
    for (size_t i = 1; i < outputs.count; i++) {
        const char *path = outputs.items[i];
        if (strcmp(outputs.items[i - 1], path) != 0)
            continue;
        const char *first = writer_of(outputs.items[i - 1]), *second = writer_of(path);
        if (strcmp(first, second) == 0)
            return fail(context, "%s would write %s more than once: put {frame} or {shot} in the output",
                        first, path);
        return fail(context, "outputs collide: %s and %s would both write %s: put %s in the output", first,
                    second, path, have_one_stem(first, second) ? "{path}" : "{name} or {path}");
    }
    return true;
}

/* A scene file may read anything, but a model only what lies in its own folder. */
static bool may_read_any(BatchPlan *plan, const BatchInput *input, Names replaced)
{
    const ombra_scene_desc *desc = &plan->takes.scene;
    if (!ombra_is_model_path(input->path) || desc->allowed_folder_count || desc->setting_count || desc->sky)
        return true;
    arena_reset(&plan->scratch);
    const char *folder = path_beside(&plan->scratch, input->path, ".");
    folder = folder ? path_canonical(&plan->scratch, folder) : NULL;
    if (!folder)
        return false;
    size_t first = names_lower_bound(replaced, folder);
    return first < replaced.count && strncmp(replaced.items[first], folder, strlen(folder)) == 0;
}

/* `ombra render chair.obj` must not replace chair.png if that is the chair's texture. */
static bool protect_files_read(BatchPlan *plan, Names replaced)
{
    Context *context = plan->arena.context;
    for (BatchInput *input = plan->inputs; replaced.count && input < plan->inputs + plan->input_count;
         input++) {
        if (!input->surveyed && may_read_any(plan, input, replaced) && !survey(plan, input))
            return false;
        for (size_t i = 0; i < input->files_read.count; i++)
            if (names_contain(replaced, input->files_read.items[i]))
                return fail(context, "an output would overwrite %s, which %s reads: choose another name",
                            input->files_read.items[i], input->path);
    }
    return context_alive(context);
}

bool batch_plan(Context *context, const ombra_batch_desc *desc, BatchPlan *plan)
{
    *plan = (BatchPlan){.arena.context = context,
                        .scratch.context = context,
                        .desc = desc,
                        .takes = desc->takes,
                        .files_read.context = context};
    if (!plan->takes.shots && desc->output && strstr(desc->output, "{shot}"))
        plan->takes.shots = "*";
    if (!takes_validate(context, &plan->takes) || !list_inputs(plan))
        return false;
    for (size_t i = 0; i < plan->input_count; i++)
        if (!plan_input(plan, &plan->inputs[i]))
            return false;
    Outputs outputs;
    return sort_outputs(plan, &outputs) && refuse_collisions(context, outputs.all) &&
           protect_files_read(plan, outputs.replaced);
}

void batch_plan_free(BatchPlan *plan)
{
    ombra_scene_destroy(plan->scene);
    buffer_free(&plan->files_read);
    arena_free(&plan->scratch);
    arena_free(&plan->arena);
}
