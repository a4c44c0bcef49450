/* Varies one setting, or the time, and shows what changes. */
#include <locale.h>
#include <string.h>

#include "api/scene.h"
#include "formats/escape.h"
#include "import/scene_file.h"
#include "tools/contact_sheet.h"
#include "tools/plot.h"
#include "tools/sweep_range.h"
#include "tools/takes.h"
#include "tools/warning_log.h"

enum { DEFAULT_STEPS = 9 };

typedef struct Sweep {
    Arena arena;
    const ombra_sweep_desc *desc;
    SweepRange range;
    int steps;
    int axis; /* the component that changes most */
    ombra_scene *scene;
    ombra_frame_desc frame;
    ContactSheet sheet;
    Buffer table;
    PlotPoint *points;
} Sweep;

static SweepValue value_at(const Sweep *sweep, int step)
{
    return range_value(&sweep->range, (double)step / (sweep->steps - 1));
}

static bool plan(Sweep *sweep)
{
    const ombra_sweep_desc *desc = sweep->desc;
    Context *context = sweep->arena.context;
    if (!desc->input || !desc->vary || !desc->output)
        return fail(context, "a sweep needs an input, something to vary and an output folder");
    sweep->steps = desc->steps ? desc->steps : DEFAULT_STEPS;
    if (sweep->steps < 2 || sweep->steps > OMBRA_MAX_STEPS)
        return fail(context, "steps: %d is not from 2 to %d", sweep->steps, OMBRA_MAX_STEPS);
    const SweepRange *range = &sweep->range;
    if (!range_parse(&sweep->arena, desc->vary, &sweep->range))
        return false;
    if (!range->setting &&
        (desc->takes.time || (desc->takes.frame_count && !desc->takes.scene.studio.turntable)))
        return fail(context, "%s and --vary time both say when to render: give one",
                    desc->takes.time ? "--time" : "--frames");
    for (int i = 1; i < range->count; i++)
        if (fabs(range->to[i] - range->from[i]) > fabs(range->to[sweep->axis] - range->from[sweep->axis]))
            sweep->axis = i;
    sweep->points = ARENA_NEW(&sweep->arena, PlotPoint, (size_t)sweep->steps);
    return sweep->points != NULL;
}

/* With a value from inside the range, so that nothing is said to have no effect at the scene's own. */
static bool load(Sweep *sweep)
{
    Context *context = sweep->arena.context;
    ombra_takes_desc takes = sweep->desc->takes;
    size_t count = takes.scene.setting_count;
    const char **settings = ARENA_NEW(&sweep->arena, const char *, count + 1);
    if (!settings)
        return false;
    for (size_t i = 0; i < count; i++)
        settings[i] = takes.scene.settings[i];
    SweepValue inside = range_value(&sweep->range, 0.381966);
    if (sweep->range.setting &&
        !(settings[count++] = range_assignment(&sweep->arena, &sweep->range, &inside)))
        return false;
    takes.scene.settings = settings;
    takes.scene.setting_count = count;
    ombra_error error;
    sweep->scene = ombra_scene_load_take(context, sweep->desc->input, &takes, &sweep->frame, &error);
    if (!sweep->scene)
        return fail_in(context, sweep->desc->input, &error);
    return range_check_names(&sweep->range, &sweep->scene->source->build->tree);
}

static bool begin_sheet(Sweep *sweep, const Image *first)
{
    size_t longest = 0;
    for (int step = 0; step < sweep->steps; step++) {
        size_t length = strlen(value_at(sweep, step).label);
        longest = length > longest ? length : longest;
    }
    return sheet_begin(&sweep->arena, &sweep->sheet, sweep->range.path, sweep->steps, first->width,
                       first->height, (int)longest);
}

static void print_header(Sweep *sweep)
{
    const SweepRange *range = &sweep->range;
    for (int i = 0; i < range->count; i++) {
        const char *name =
            range->count > 1 ? arena_print(&sweep->arena, "%s[%d]", range->path, i) : range->path;
        buffer_print(&sweep->table, "%s,", escape(&sweep->arena, OMBRA_TEXT_CSV, name ? name : ""));
    }
    buffer_print(&sweep->table, "red,green,blue,alpha,byte_red,byte_green,byte_blue,byte_alpha\n");
}

/* A region has the bytes of the whole image, so one pixel is rendered alone. */
static bool measure_pixel(Sweep *sweep, int step, const SweepValue *value, ombra_error *error)
{
    float linear[4];
    uint8_t bytes[4];
    ombra_frame_desc frame = sweep->frame;
    frame.region = (ombra_region){sweep->desc->pixel[0], sweep->desc->pixel[1], 1, 1};
    if (!ombra_render(sweep->scene, &frame, &(Image){1, 1, 4, OMBRA_U8, bytes}, NULL, error))
        return false;
    frame.linear = true;
    if (!ombra_render(sweep->scene, &frame, &(Image){1, 1, 4, OMBRA_F32, linear}, NULL, error))
        return false;
    sweep->points[step] = (PlotPoint){value->components[sweep->axis], {linear[0], linear[1], linear[2]}};
    for (int i = 0; i < sweep->range.count; i++)
        buffer_print(&sweep->table, "%.14g,", value->components[i]);
    buffer_print(&sweep->table, "%.9g,%.9g,%.9g,%.9g,%d,%d,%d,%d\n", linear[0], linear[1], linear[2],
                 linear[3], bytes[0], bytes[1], bytes[2], bytes[3]);
    return true;
}

static bool take_step(Sweep *sweep, int step)
{
    Context *context = sweep->arena.context;
    const int *pixel = sweep->desc->pixel;
    SweepValue value = value_at(sweep, step);
    const char *assignment = range_assignment(&sweep->arena, &sweep->range, &value);
    ombra_error error;
    if (!assignment)
        return false;
    if (!sweep->range.setting)
        sweep->frame.time = *value.components;
    else if (!ombra_scene_set(sweep->scene, assignment, &error))
        return fail_in(context, assignment, &error);
    if (pixel && !require_pixel(context, sweep->scene, pixel[0], pixel[1]))
        return false;
    Image picture = {0};
    if ((pixel && !measure_pixel(sweep, step, &value, &error)) ||
        !ombra_render(sweep->scene, &sweep->frame, &picture, NULL, &error))
        return fail_in(context, assignment, &error);
    if (step == 0 && !begin_sheet(sweep, &picture))
        return false;
    ombra_region region = sweep->frame.region;
    sheet_add(&sweep->sheet, step, &picture, value.label,
              pixel ? (int[]){pixel[0] - region.x, pixel[1] - region.y} : NULL);
    if (sweep->desc->stepped)
        sweep->desc->stepped(sweep->desc->user, step + 1, sweep->steps, assignment);
    return context_alive(context);
}

static bool write_text(Sweep *sweep, const char *name, const Buffer *text)
{
    const char *path = path_join(&sweep->arena, sweep->desc->output, name);
    return path && file_write(sweep->arena.context, path, (Bytes){text->data, text->size});
}

static bool write_plot(Sweep *sweep)
{
    Arena *arena = &sweep->arena;
    const ombra_sweep_desc *desc = sweep->desc;
    const SweepRange *range = &sweep->range;
    Plot plot = {
        arena_print(arena, "Pixel %d,%d of %s", desc->pixel[0], desc->pixel[1], path_file_name(desc->input)),
        range->count > 1 ? arena_print(arena, "%s[%d]", range->path, sweep->axis) : range->path,
        sweep->frame.view == OMBRA_VIEW_COLOR ? "linear colour, before the tone curve" : "value",
        sweep->points, sweep->steps};
    Buffer svg = {.context = arena->context};
    bool ok =
        plot.title && plot.x_name && plot_print(arena, &plot, &svg) && write_text(sweep, "plot.svg", &svg);
    buffer_free(&svg);
    return ok;
}

static bool run(Sweep *sweep)
{
    if (!plan(sweep) || !load(sweep))
        return false;
    print_header(sweep);
    for (int step = 0; step < sweep->steps; step++)
        if (!take_step(sweep, step))
            return false;
    const char *sheet = path_join(&sweep->arena, sweep->desc->output, "sheet.png");
    return sheet && require_unread(sweep->scene, sheet) &&
           image_write(sweep->arena.context, sheet, &sweep->sheet.image) &&
           (!sweep->desc->pixel || (write_text(sweep, "values.csv", &sweep->table) && write_plot(sweep)));
}

bool ombra_sweep(ombra_context *context, const ombra_sweep_desc *desc, ombra_error *error)
{
    static const ombra_sweep_desc NOTHING = {0};
    Sweep sweep = {.arena.context = context, .desc = desc ? desc : &NOTHING, .table.context = context};
    WarningLog log; /* so that a warning is not repeated at every step */
    warning_log_begin(&log, context, sweep.desc->input ? sweep.desc->input : "", true);
    locale_t plain =
        newlocale(LC_ALL_MASK, "C", (locale_t)0); /* whatever the caller's, numbers have points */
    if (plain) {
        locale_t before = uselocale(plain);
        run(&sweep);
        uselocale(before);
        freelocale(plain);
    } else {
        record_failure(context, OMBRA_OUT_OF_MEMORY, "out of memory");
    }
    warning_log_end(&log);
    ombra_scene_destroy(sweep.scene);
    ombra_context_set_timeout(context, 0);
    buffer_free(&sweep.table);
    arena_free(&sweep.arena);
    return context_finish(context, error);
}
