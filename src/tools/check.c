/* A golden test: which inputs and cases it runs, in what order, and what it does with their results. */
#include <fnmatch.h>
#include <string.h>

#include "tools/check_goldens.h"
#include "tools/check_report.h"
#include "tools/warning_log.h"

typedef struct Check {
    Context *context;
    const ombra_check_desc *desc;
    ombra_takes_desc takes;
    Arena arena, input_arena, case_arena; /* for the run, an input and a case */
    const char *folder;                   /* of the inputs */
    Names inputs;
    const char *only_below; /* desc->only, as a folder */
    Goldens goldens;
    WarningLog warnings;
    CheckReport report;
    size_t case_count;
    bool others_have_work; /* other shards, so this one may have none */
} Check;

/* ---- Cases ---- */

static Case begin(Check *check, const char *name, const char *file)
{
    if (file)
        goldens_claim(&check->goldens, file);
    return case_begin(&check->case_arena, check->desc, name, file);
}

static void note_warnings(Check *check, Case *test)
{
    for (const char *warning; (warning = warning_log_take(&check->warnings));)
        if (!check->warnings.pass_on)
            case_note(test, OMBRA_FAILED, arena_print(test->arena, "warning: %s", warning));
}

/* A failure that has been recorded belongs to this case. False if the whole run cannot go on. */
static bool finish(Check *check, Case *test)
{
    Context *context = check->context;
    double deadline = context->deadline;
    context->deadline = 0; /* the input's time may be up, but not the report's */
    ombra_error error;
    if (!context_finish(context, &error))
        case_note(test, OMBRA_BROKEN, error.message);
    note_warnings(check, test);
    test->result.ms = (clock_seconds() - test->start) * 1000;
    check->case_count++;
    if (check->desc->checked)
        check->desc->checked(check->desc->user, &test->result);
    report_add(&check->report, test);
    case_free(test);
    arena_reset(&check->case_arena);
    bool ok = context_alive(context);
    context->deadline = deadline;
    return ok;
}

/* A case for warnings that no other has taken. */
static bool finish_warnings(Check *check, const char *name)
{
    if (check->warnings.pass_on || check->warnings.taken == check->warnings.length)
        return true;
    Case test = begin(check, name, NULL);
    return finish(check, &test);
}

static bool is_selected(const Check *check, const char *name)
{
    const char *only = check->desc->only;
    return !only || fnmatch(only, name, 0) == 0 || fnmatch(check->only_below, name, 0) == 0;
}

/* Whether the glob could match NAME/something, which only loading the input will settle. */
static bool may_select_below(const char *glob, const char *name)
{
    size_t literal = strcspn(glob, "*?[\\"), length = strlen(name);
    if (literal <= length)
        return glob[literal] && strncmp(glob, name, literal) == 0;
    return strncmp(glob, name, length) == 0 && glob[length] == '/';
}

/* ---- Inputs ---- */

typedef struct Input {
    const char *path, *name;
    bool all_selected;
    ombra_scene *scene;
    Takes takes;
    const Take *current; /* where the scene stands */
    bool broken;
} Input;

static bool judge_take(Check *check, Input *input, const Take *take, Case *test)
{
    Context *context = check->context;
    const char *rival = take->shot ? arena_print(test->arena, "%s.json", test->result.name) : NULL;
    if (rival && names_contain(check->inputs, rival))
        return fail(context, "%s: its shot %s and the scene %s have one name: rename one", input->path,
                    take->shot, rival);
    ombra_error error;
    if (!take_select(input->scene, take, input->current, &error))
        return fail_in(context, input->path, &error);
    input->current = take;
    if (!case_check_expectations(test, input->scene, take_expectations(input->scene, take)))
        return false;
    if (check->desc->expect_only)
        return true;
    ombra_frame_desc frame = take_frame(&check->takes, input->scene, &input->takes, take);
    if (!ombra_render(input->scene, &frame, &test->actual, NULL, &error))
        return fail_in(context, input->path, &error);
    note_warnings(check, test);
    case_forget_failure(test);
    return case_check_image(test);
}

static bool check_take(Check *check, Input *input, const Take *take)
{
    Arena *arena = &check->case_arena;
    const char *name = take->shot ? path_join(arena, input->name, take->shot) : input->name;
    if (name && (input->takes.sequence || check->desc->source == OMBRA_CHECK_MODELS))
        name = arena_print(arena, "%s/%04d", name, take->frame);
    const char *file = name ? arena_print(arena, "%s.png", name) : NULL;
    if (!file)
        return false;
    if (!(input->all_selected || is_selected(check, name)) ||
        (check->desc->expect_only && !take_expectations(input->scene, take)->expectation_count))
        return true;
    Case test = begin(check, name, file);
    if (test.result.golden)
        judge_take(check, input, take, &test);
    input->broken = check->context->error.status == OMBRA_CANCELLED;
    return finish(check, &test);
}

static bool check_bounds(Check *check, Input *input)
{
    const char *name = path_join(&check->case_arena, input->name, "bounds");
    const char *file = path_join(&check->case_arena, input->name, BOUNDS_FILE);
    if (!name || !file || check->desc->expect_only || !(input->all_selected || is_selected(check, name)))
        return name && file;
    Case test = begin(check, name, file);
    if (test.result.golden)
        case_check_bounds(&test, input->scene);
    return finish(check, &test);
}

static bool check_scene(Check *check, Input *input)
{
    Case loading = begin(check, input->name, NULL);
    ombra_error error;
    input->scene = ombra_scene_load(check->context, input->path, &check->takes.scene, &error);
    input->broken = input->scene ? !takes_list(&check->input_arena, &check->takes, input->path, input->scene,
                                               &input->takes)
                                 : !fail_in(check->context, input->path, &error);
    if (input->broken)
        return finish(check, &loading);
    size_t cases_before = check->case_count;
    bool ok = true;
    for (size_t i = 0; ok && !input->broken && i < input->takes.count; i++)
        ok = check_take(check, input, &input->takes.items[i]);
    if (ok && !input->broken && check->desc->source == OMBRA_CHECK_MODELS)
        ok = check_bounds(check, input);
    bool untouched = !input->all_selected && check->case_count == cases_before;
    return ok && (untouched || finish_warnings(check, input->name));
}

static bool check_image(Check *check, const Input *input)
{
    Case test = begin(check, input->name, input->name);
    ombra_image actual = {0};
    ombra_error error;
    case_forget_failure(&test);
    if (test.result.golden &&
        ombra_compare_files(check->context, input->path, test.result.golden, &check->desc->compare,
                            &test.comparison, NULL, &error) &&
        test.comparison.passed) {
        test.result.comparison = &test.comparison;
    } else if (!ombra_image_read(check->context, input->path, &actual, &error)) {
        fail_in(check->context, input->path, &error);
    } else if (test.result.golden) {
        test.actual = actual;
        test.result.actual = input->path;
        case_check_image(&test);
    }
    bool ok = finish(check, &test);
    ombra_image_free(check->context, &actual);
    return ok;
}

static bool check_input(Check *check, size_t index)
{
    const ombra_check_desc *desc = check->desc;
    Arena *arena = &check->input_arena;
    arena_reset(arena);
    const char *file = check->inputs.items[index];
    int name_length = desc->source == OMBRA_CHECK_SCENES ? path_stem_length(file) : (int)strlen(file);
    Input input = {.path = path_join(arena, check->folder, file),
                   .name = arena_print(arena, "%.*s", name_length, file)};
    if (!input.path || !input.name)
        return false;
    input.all_selected = is_selected(check, input.name) || is_selected(check, file);
    bool ours = !desc->shard_count || index % (size_t)desc->shard_count + 1 == (size_t)desc->shard;
    bool wanted = input.all_selected ||
                  (desc->source != OMBRA_CHECK_IMAGES && may_select_below(desc->only, input.name));
    check->others_have_work |= wanted && !ours;
    bool ok = true;
    if (wanted && ours) {
        warning_log_begin(&check->warnings, check->context, input.path, desc->allow_warnings);
        ombra_context_set_timeout(check->context, check->takes.timeout);
        ok = desc->source == OMBRA_CHECK_IMAGES ? check_image(check, &input) : check_scene(check, &input);
        ombra_scene_destroy(input.scene);
        ombra_context_set_timeout(check->context, 0);
        warning_log_end(&check->warnings);
        check->warnings.taken = check->warnings.length;
    }
    Goldens *goldens = &check->goldens;
    return ok && goldens_mark_input(arena, goldens, input.name,
                                    ours && !input.broken ? goldens->answered_for : goldens->claimed);
}

/* ---- The run ---- */

static bool check_orphan(Check *check, const char *file)
{
    const ombra_check_desc *desc = check->desc;
    Arena *arena = &check->case_arena;
    bool images = desc->source == OMBRA_CHECK_IMAGES;
    const char *name = images ? file : arena_print(arena, "%.*s", path_stem_length(file), file);
    Case test = begin(check, name ? name : file, file);
    const char *path = test.result.golden;
    if (path && !desc->prune) {
        check->report.summary.orphans++;
        case_note(&test, OMBRA_FAILED,
                  arena_print(arena, "%s is an orphan: nothing in %s %s it", path, desc->inputs,
                              images ? "matches" : "makes"));
    } else if (path && golden_delete(arena, desc->golden, file)) {
        case_note(&test, OMBRA_PRUNED, arena_print(arena, "%s was an orphan", path));
    }
    return finish(check, &test);
}

static bool fail_without_cases(Check *check)
{
    static const char *const WANTED[] = {"scenes", "models", "images"};
    const ombra_check_desc *desc = check->desc;
    Case test = begin(check, desc->inputs, NULL);
    const char *reason = desc->only || desc->takes.shots ? "no case matches" : "nothing has an expect";
    if (check->inputs.count == 0)
        reason = arena_print(test.arena, "no %s in this folder", WANTED[desc->source]);
    case_note(&test, OMBRA_FAILED, reason);
    return finish(check, &test);
}

/* Among the inputs, a texture could be taken for a golden, and be replaced or pruned. */
static bool refuse_mixed_folders(Check *check)
{
    Arena *arena = &check->arena;
    const char *inputs = path_canonical(arena, *check->folder ? check->folder : ".");
    const char *golden = path_canonical(arena, check->desc->golden);
    if (!inputs || !golden)
        return false;
    size_t length = strlen(golden);
    if (strncmp(inputs, golden, length) == 0 && (length == 1 || inputs[length] == '/' || !inputs[length]))
        return fail(check->context, "%s holds the inputs too: keep the goldens in a folder of their own",
                    check->desc->golden);
    return true;
}

static bool refuse_report_over_input(Check *check, const char *report)
{
    for (size_t i = 0; report && path_exists(report) && i < check->inputs.count; i++) {
        const char *input = path_join(&check->arena, check->folder, check->inputs.items[i]);
        if (!input)
            return false;
        if (is_same_file(report, input))
            return fail(check->context, "the report would overwrite %s, which is an input", report);
    }
    return true;
}

static bool validate(Check *check)
{
    const ombra_check_desc *desc = check->desc;
    if (!desc->inputs || !desc->golden || !*desc->golden || desc->source > OMBRA_CHECK_IMAGES)
        return fail(check->context, "a check needs a source, its inputs and a golden folder");
    if (desc->shard_count && (desc->shard < 1 || desc->shard > desc->shard_count))
        return fail(check->context, "shard: there is no shard %d of %d", desc->shard, desc->shard_count);
    if (desc->expect_only && (desc->update || desc->prune))
        return fail(check->context,
                    "--expect-only leaves the goldens alone, so it cannot update or prune them");
    if (!path_exists(desc->inputs))
        return fail(check->context, "%s: no such file or folder", desc->inputs);
    if (path_exists(desc->golden) && !is_folder(desc->golden))
        return fail(check->context, "%s: not a folder", desc->golden);
    return takes_validate(check->context, &check->takes);
}

static bool list_files(Check *check)
{
    static const unsigned KINDS[] = {INPUT_SCENES, INPUT_MODELS, INPUT_IMAGES};
    const ombra_check_desc *desc = check->desc;
    Arena *arena = &check->arena;
    if (is_folder(desc->inputs)) {
        check->folder = desc->inputs;
        inputs_list(arena, desc->inputs, KINDS[desc->source], &check->inputs);
    } else {
        const char *name = path_file_name(desc->inputs);
        check->folder = path_beside(arena, desc->inputs, "");
        check->inputs = (Names){arena_copy(arena, &name, sizeof name), 1};
    }
    check->only_below = path_join(arena, desc->only, "*");
    return context_alive(check->context) && (!(desc->update || desc->prune) || refuse_mixed_folders(check)) &&
           refuse_report_over_input(check, desc->html) && refuse_report_over_input(check, desc->junit) &&
           goldens_list(arena, desc, &check->goldens);
}

static bool run(Check *check)
{
    const ombra_check_desc *desc = check->desc;
    warning_log_begin(&check->warnings, check->context, "", desc->allow_warnings);
    bool ok = list_files(check);
    warning_log_end(&check->warnings);
    ok = ok && finish_warnings(check, desc->inputs);
    size_t cases_before = check->case_count;
    for (size_t i = 0; ok && i < check->inputs.count; i++)
        ok = check_input(check, i);
    if (ok && check->case_count == cases_before && !check->others_have_work) /* and so prunes nothing */
        return fail_without_cases(check);
    const Goldens *goldens = &check->goldens;
    for (size_t i = 0; ok && i < goldens->files.count; i++)
        if (goldens->answered_for[i] && !goldens->claimed[i])
            ok = check_orphan(check, goldens->files.items[i]);
    return ok;
}

bool ombra_check(ombra_context *context, const ombra_check_desc *desc, ombra_check_summary *summary,
                 ombra_error *error)
{
    Check check = {.context = context,
                   .desc = desc,
                   .takes = desc->takes,
                   .arena.context = context,
                   .input_arena.context = context,
                   .case_arena.context = context,
                   .report = report_begin(context, desc)};
    check.takes.shots = desc->takes.shots ? desc->takes.shots : "*";
    if (validate(&check) && run(&check))
        report_write(&check.report, &check.case_arena);
    *summary = check.report.summary;
    report_free(&check.report);
    arena_free(&check.case_arena);
    arena_free(&check.input_arena);
    arena_free(&check.arena);
    return context_finish(context, error);
}
