#include <string.h>

#include "cli/cases.h"
#include "cli/console.h"

static void append(char *line, size_t capacity, const char *text, size_t size)
{
    size_t length = strlen(line);
    snprintf(line + length, capacity - length, "%.*s", (int)size, text);
}

/* Prints this command line with one more option, quoted so that it can be pasted into a shell. */
static void print_command(const char *purpose, const Arguments *arguments, const char *option)
{
    static const char PLAIN[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@";
    char line[8192] = "";
    for (size_t i = 0; i < arguments->words.count; i++) {
        const char *word = arguments->words.names[i];
        size_t quotes = !*word || word[strspn(word, PLAIN)];
        append(line, sizeof line, " '", 1 + quotes);
        for (; *word; word++)
            append(line, sizeof line, *word == '\'' ? "'\\''" : word, *word == '\'' ? 4 : 1);
        append(line, sizeof line, "'", quotes);
        if (i == 1) { /* after the command's name, where no -- can precede it */
            append(line, sizeof line, " ", 1);
            append(line, sizeof line, option, strlen(option));
        }
    }
    print_line("%s:%s", purpose, line);
}

static Status run_check(ombra_context *context, const Arguments *arguments)
{
    ombra_check_summary summary;
    Status status = run_cases(context, arguments, arguments->models ? OMBRA_CHECK_MODELS : OMBRA_CHECK_SCENES,
                              arguments->output ? arguments->output : "ombra-failures", &summary);
    if (summary.approvable && !arguments->json)
        print_command("If the new pictures are right, approve them", arguments, "--update");
    if (summary.orphans && !arguments->json)
        print_command("To delete the orphans", arguments, "--prune");
    return status;
}

const Command CHECK_COMMAND = {
    .name = "check",
    .operands = "SCENES GOLDEN",
    .min_operands = 2,
    .max_operands = 2,
    .groups = GROUP_CHECK | GROUPS_OF_A_PICTURE | GROUP_TOLERANCE | GROUP_JSON,
    .summary = "Render a folder of scenes and compare them with their goldens",
    .description =
        "Renders every shot of every scene below SCENES and compares it with its golden: GOLDEN/a.png for "
        "a.json, or GOLDEN/a/SHOT.png for each shot. A missing or orphaned golden, a failed expect, a "
        "warning, or no scenes at all fails.",
    .examples = {{"ombra check scenes golden", "Test every scene"},
                 {"ombra check scenes golden --update --prune", "Approve the present pictures"},
                 {"ombra check scenes golden --shard 1/4 --report report.html --junit report.xml",
                  "A quarter of the suite, with reports for CI"},
                 {"ombra check --models assets golden --turntable 4 --size 256x256",
                  "Four views of every model, with no scene files"}},
    .run = run_check};
