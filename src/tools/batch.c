/* Renders a plan, one input at a time. An input that fails does not stop the rest. */
#include <string.h>

#include "tools/batch_plan.h"
#include "tools/warning_log.h"

typedef struct BatchRun {
    Context *context;
    BatchPlan plan;
    size_t done;
    const Take *current; /* where plan.scene stands */
    bool cancelled;
    bool stream_broken; /* standard output has failed, as it would for every other input */
} BatchRun;

static bool tell(BatchRun *batch, ombra_take take)
{
    const ombra_batch_desc *desc = batch->plan.desc;
    take.done = batch->done;
    take.total = batch->plan.take_count;
    batch->cancelled = desc->taken && !desc->taken(desc->user, &take);
    return !batch->cancelled;
}

static bool render_take(BatchRun *batch, const BatchInput *input, size_t index, ombra_error *error)
{
    BatchPlan *plan = &batch->plan;
    const Take *take = &input->takes.items[index];
    const char *output = input->outputs ? input->outputs[index] : NULL;
    ombra_take result = {.input = input->path, .shot = take->shot, .output = output, .frame = take->frame};
    bool streams = output && strcmp(output, "-") == 0;
    batch->done++;
    if (plan->desc->skip_existing && output && !streams && path_exists(output))
        return tell(batch, result);
    if (!plan->scene)
        plan->scene = ombra_scene_load(batch->context, input->path, &plan->takes.scene, error);
    if (!plan->scene || !take_select(plan->scene, take, batch->current, error))
        return false;
    batch->current = take;
    ombra_frame_desc frame = take_frame(&plan->takes, plan->scene, &input->takes, take);
    frame.linear = output && (path_has_extension(output, ".pfm") || path_has_extension(output, ".hdr"));
    ombra_image image = {0};
    ombra_frame_report report;
    if (!ombra_render(plan->scene, &frame, &image, &report, error))
        return false;
    if (output && !ombra_image_write(batch->context, output, &image, error)) {
        batch->stream_broken = streams && error->status == OMBRA_ERROR;
        return false;
    }
    result.time = frame.time;
    result.image = &image;
    result.report = &report;
    return tell(batch, result);
}

static bool render_input(BatchRun *batch, const BatchInput *input)
{
    Context *context = batch->context;
    if (input->error)
        return fail_in(context, input->path, input->error);
    if (input->takes.count == 0)
        return fail_no_shot(context, input->path, batch->plan.takes.shots);
    if (!batch->plan.scene)
        ombra_context_set_timeout(context, batch->plan.takes.timeout);
    WarningLog log;
    warning_log_begin(&log, context, input->path, true);
    ombra_error error;
    bool ok = true;
    batch->current = NULL;
    for (size_t i = 0; ok && i < input->takes.count; i++)
        ok = render_take(batch, input, i, &error);
    warning_log_end(&log);
    return ok || batch->cancelled || fail_in(context, input->path, &error);
}

static bool render_inputs(BatchRun *batch, size_t *failed_inputs)
{
    BatchPlan *plan = &batch->plan;
    for (const BatchInput *input = plan->inputs; input < plan->inputs + plan->input_count; input++) {
        size_t done_after = batch->done + input->takes.count;
        bool rendered = render_input(batch, input);
        ombra_scene_destroy(plan->scene);
        plan->scene = NULL;
        ombra_context_set_timeout(batch->context, 0);
        batch->done = done_after;
        if (batch->stream_broken)
            return false;
        if (!rendered) {
            ombra_error error;
            context_finish(batch->context, &error);
            ++*failed_inputs;
            tell(batch, (ombra_take){.input = input->path, .error = &error});
        }
        if (batch->cancelled)
            return fail_in(batch->context, "", &(ombra_error){OMBRA_CANCELLED, "cancelled"});
    }
    return true;
}

bool ombra_batch(ombra_context *context, const ombra_batch_desc *desc, size_t *failed_inputs,
                 ombra_error *error)
{
    BatchRun batch = {.context = context};
    *failed_inputs = 0;
    if (batch_plan(context, desc, &batch.plan))
        render_inputs(&batch, failed_inputs);
    batch_plan_free(&batch.plan);
    ombra_context_set_timeout(context, 0);
    return context_finish(context, error);
}
