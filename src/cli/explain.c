#include <math.h>
#include <string.h>

#include "cli/console.h"
#include "cli/json_writer.h"

enum { VALUE_COLUMN = 30, NUMBER_WIDTH = 11, MOST_BRIEF_ITEMS = 6 };

/* The fewest digits that give the same float: 0.3, not 0.30000001192092896. */
static double shortened(double number)
{
    char text[32];
    double shorter;
    for (int digits = 6; digits <= 9 && (float)number == number && number != floor(number); digits++) {
        snprintf(text, sizeof text, "%.*g", digits, number);
        if (ombra_number_parse(text, &shorter) && (float)shorter == number)
            return shorter;
    }
    return number;
}

/* NOLINTNEXTLINE(misc-no-recursion): a point, a light, a shadow */
static void write_term(JsonWriter *json, const ombra_term *term)
{
    double numbers[COUNT_OF(term->numbers)] = {0};
    for (int i = 0; i < term->count; i++)
        numbers[i] = shortened(term->numbers[i]);
    if (term->type == OMBRA_TERM_NUMBER) {
        json_number(json, term->name, numbers[0]);
    } else if (term->type == OMBRA_TERM_NUMBERS) {
        json_numbers(json, term->name, numbers, (size_t)term->count);
    } else if (term->type == OMBRA_TERM_TEXT) {
        json_text(json, term->name, term->text);
    } else {
        json_open(json, term->name, term->type == OMBRA_TERM_LIST ? '[' : '{');
        for (const ombra_term *member = term->first; member; member = member->next)
            write_term(json, member);
        json_close(json, term->type == OMBRA_TERM_LIST ? ']' : '}');
    }
}

static void print_value(const ombra_term *term, int indent)
{
    char numbers[256] = "";
    int width = term->count > 3 ? 3 * NUMBER_WIDTH / 4 : NUMBER_WIDTH;
    for (int i = 0; i < term->count; i++) {
        double number = term->numbers[i];
        size_t length = strlen(numbers);
        snprintf(numbers + length, sizeof numbers - length, "%s%-*.*g", i ? " " : "",
                 i + 1 < term->count ? width - 1 : 0,
                 number == floor(number) ? 10
                 : term->count > 3       ? 4
                                         : 5,
                 number);
    }
    bool explained = *term->meaning;
    print_line("%*s%-*s %-*s%s%s", indent, "", VALUE_COLUMN - 1 - indent, term->name,
               explained ? 3 * NUMBER_WIDTH : 0, term->text ? term->text : numbers, explained ? " " : "",
               term->meaning);
}

/* NOLINTNEXTLINE(misc-no-recursion): a point, a light, a shadow */
static void print_members(const ombra_term *parent, int indent)
{
    size_t brief_count = 0;
    bool after_section = false;
    for (const ombra_term *term = parent->first; term; term = term->next) {
        if (indent == 0 && (term->type == OMBRA_TERM_GROUP || (after_section && term->meaning)))
            print_line("%s", "");
        after_section = term->type == OMBRA_TERM_LIST;
        if (term->type == OMBRA_TERM_LIST) {
            print_members(term, indent);
        } else if (term->type != OMBRA_TERM_GROUP) {
            if (term->meaning)
                print_value(term, indent);
        } else if (!term->brief || ++brief_count <= MOST_BRIEF_ITEMS) {
            print_line("%*s%s", indent, "", term->text ? term->text : term->name);
            if (!term->brief)
                print_members(term, indent + 2);
        }
    }
    if (brief_count > MOST_BRIEF_ITEMS)
        print_line("%*sand %zu more with no effect here, which --json lists", indent, "",
                   brief_count - MOST_BRIEF_ITEMS);
}

static Status run_explain(ombra_context *context, const Arguments *arguments)
{
    if (arguments->pixel[0] < 0) {
        print_error("explain needs --pixel X,Y, counted from 0,0 at the top left");
        return STATUS_ERROR;
    }
    ombra_error error;
    ombra_frame_desc frame;
    ombra_scene *scene =
        ombra_scene_load_take(context, arguments->operands.names[0], &arguments->takes, &frame, &error);
    const ombra_term *root =
        scene ? ombra_explain(scene, frame.time, arguments->pixel[0], arguments->pixel[1], &error) : NULL;
    if (root && arguments->json)
        write_term(&(JsonWriter){.stream = stdout}, root);
    else if (root)
        print_members(root, 0);
    ombra_scene_destroy(scene);
    return root ? STATUS_OK : report_error(&error);
}

const Command EXPLAIN_COMMAND = {
    .name = "explain",
    .operands = "INPUT",
    .min_operands = 1,
    .max_operands = 1,
    .groups = GROUP_EXPLAIN | GROUP_SCENE | GROUP_SEQUENCE | GROUP_STUDIO | GROUP_MACHINE | GROUP_JSON,
    .summary = "Print how one pixel got its colour, term by term",
    .description =
        "Renders the pixel that --pixel names with tracing on, and prints what the kernels worked out "
        "for each surface in it: the material, each light and shadow, the sky, skin, exposure, the "
        "tone curve and the final bytes.",
    .examples = {{"ombra explain scene.json --pixel 640,400", "Why this pixel is dark"},
                 {"ombra explain scene.json --pixel 640,400 --shot modulated --json",
                  "The same for a script"}},
    .run = run_explain};
