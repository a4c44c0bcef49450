#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/cases.h"
#include "cli/console.h"

static bool is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static bool same_file(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static void print_comparison(const Arguments *arguments, const ombra_comparison *result)
{
    if (arguments->json) {
        JsonWriter json = {.stream = stdout};
        json_open(&json, NULL, '{');
        write_comparison(&json, result, arguments->compare.flip);
        json_close(&json, '}');
        return;
    }
    char line[512];
    ombra_comparison_describe(result, line, sizeof line);
    print_line("%s: %s",
               !result->passed              ? "different"
               : result->max_difference > 0 ? "within tolerance"
                                            : "equal",
               line);
}

static Status compare_files(ombra_context *context, const Arguments *arguments, const char *a, const char *b)
{
    const char *diff = arguments->output;
    const char *wrong = NULL;
    if (arguments->check.html || arguments->check.junit)
        wrong = "--report and --junit are for two folders";
    if (diff && (same_file(diff, a) || same_file(diff, b)))
        wrong = "--diff would overwrite an image that is being compared";
    if (diff && strcmp(diff, "-") == 0)
        wrong = "--diff needs a file: the results have standard output";
    if (wrong) {
        print_error("%s", wrong);
        return STATUS_ERROR;
    }
    ombra_comparison result;
    ombra_image heat_map = {0};
    ombra_error error;
    bool ok =
        ombra_compare_files(context, a, b, &arguments->compare, &result, diff ? &heat_map : NULL, &error) &&
        (!heat_map.pixels || ombra_image_write(context, diff, &heat_map, &error));
    ombra_image_free(context, &heat_map);
    if (!ok)
        return report_error(&error);
    print_comparison(arguments, &result);
    return result.passed ? STATUS_OK : STATUS_DIFFERENT;
}

static Status run_compare(ombra_context *context, const Arguments *arguments)
{
    const char *a = arguments->operands.names[0], *b = arguments->operands.names[1];
    if (is_folder(a) != is_folder(b)) {
        const char *folder = is_folder(a) ? a : b, *other = is_folder(a) ? b : a;
        if (access(other, F_OK) != 0)
            print_error("%s: no such file or folder", other);
        else
            print_error("%s is a folder and %s is not: give two images or two folders", folder, other);
        return STATUS_ERROR;
    }
    ombra_check_summary summary;
    return is_folder(a) ? run_cases(context, arguments, OMBRA_CHECK_IMAGES, arguments->output, &summary)
                        : compare_files(context, arguments, a, b);
}

const Command COMPARE_COMMAND = {
    .name = "compare",
    .operands = "A B",
    .min_operands = 2,
    .max_operands = 2,
    .groups = GROUP_COMPARE | GROUP_TOLERANCE | GROUP_JSON | GROUP_MACHINE,
    .summary = "Compare two images, or two folders of them",
    .description =
        "Compares PNG, JPEG, HDR or PFM images from any renderer: exactly unless told otherwise, at their "
        "full bit depth, alpha included. Two folders are compared by file name, with B as the goldens.",
    .examples = {{"ombra compare new.png old.png --diff diff.png", "Exact, with a heat map"},
                 {"ombra compare gpu.png reference.png --flip 0.1", "Pass unless some part looks different"},
                 {"ombra compare screenshots golden --tolerance 2 --report report.html",
                  "Two folders, with a page"}},
    .run = run_compare};
