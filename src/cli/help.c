#include "cli/help.h"

#include <string.h>

enum { WIDTH = 80, HELP_COLUMN = 24 };

const char TAGLINE[] = "a headless CPU renderer that gives the same bytes on every machine";
const char CONVENTIONS[] = "Options go in any order, as --name value or --name=value. Results go to standard "
                           "output; warnings, errors "
                           "and progress go to standard error. The exit status is 0 for success, 1 when "
                           "images differ or a check fails, "
                           "and 2 for anything else.";

OptionLabel option_label(const Option *option)
{
    OptionLabel label;
    char letter[] = {'-', option->letter, ',', ' ', 0};
    snprintf(label.text, sizeof label.text, "%s--%s%s%s", option->letter ? letter : "", option->name,
             option->value ? " " : "", option->value ? option->value : "");
    return label;
}

unsigned own_groups(const Command *command)
{
    unsigned groups = command->groups;
    for (const OptionGroup *shared = SHARED_GROUPS; shared->title; shared++)
        groups &= ~shared->group;
    return groups;
}

/* Goes on from a line that already holds `indent` columns. */
static void print_wrapped(FILE *stream, const char *text, int indent)
{
    for (int column = indent; *text; text += *text == ' ') {
        int length = (int)strcspn(text, " ");
        if (column > indent && column + 1 + length > WIDTH)
            column = fprintf(stream, "\n%*s", indent, "") - 1;
        column += fprintf(stream, "%s%.*s", column > indent ? " " : "", length, text);
        text += length;
    }
    fputc('\n', stream);
}

static void print_options(const char *title, unsigned groups)
{
    if (groups)
        printf("\n%s:\n", title);
    for (const Option *option = OPTIONS; option->name; option++) {
        if (!(option->group & groups))
            continue;
        int column = printf("  %s", option_label(option).text);
        if (column + 2 > HELP_COLUMN)
            column = printf("\n") - 1;
        printf("%*s", HELP_COLUMN - column, "");
        print_wrapped(stdout, option->help, HELP_COLUMN);
    }
}

void print_command_help(const Command *command)
{
    printf("Usage: ombra %s %s [OPTIONS]\n\n", command->name, command->operands);
    print_wrapped(stdout, command->description, 0);
    print_options("Options", own_groups(command));
    for (const OptionGroup *shared = SHARED_GROUPS; shared->title; shared++)
        print_options(shared->title, shared->group & command->groups);
    printf("\nExamples:\n");
    for (const Example *example = command->examples; example->command; example++)
        printf("  # %s\n  %s\n", example->meaning, example->command);
}

void print_overview(FILE *stream)
{
    fprintf(stream, "ombra %s: %s\n\nUsage: ombra COMMAND [ARGUMENTS] [OPTIONS]\n\nCommands:\n",
            OMBRA_VERSION, TAGLINE);
    for (const Command *const *command = COMMANDS; *command; command++)
        fprintf(stream, "  %-9s %s\n", (*command)->name, (*command)->summary);
    fprintf(stream, "\nExamples:\n");
    for (const Command *const *command = COMMANDS; *command; command++)
        fprintf(stream, "  %s\n", (*command)->examples[0].command);
    fputc('\n', stream);
    print_wrapped(stream, CONVENTIONS, 0);
}

static Status run_help(ombra_context *context, const Arguments *arguments)
{
    static void (*const PRINT_FORMAT[])(void) = {NULL, print_markdown_manual, print_man_page,
                                                 print_bash_completion};
    (void)context;
    if (arguments->format) {
        PRINT_FORMAT[arguments->format]();
    } else if (arguments->operands.count) {
        const Command *command = command_find(arguments->operands.names[0]);
        if (!command)
            return STATUS_ERROR;
        print_command_help(command);
    } else {
        print_overview(stdout);
    }
    return STATUS_OK;
}

const Command HELP_COMMAND = {
    .name = "help",
    .operands = "[COMMAND]",
    .max_operands = 1,
    .groups = GROUP_HELP,
    .summary = "Describe a command, with examples",
    .description =
        "Lists the commands, or describes one. Every command also takes --help, and ombra --version "
        "prints the version.",
    .examples = {{"ombra help render", "The options of render"},
                 {"source <(ombra help --format bash)", "Complete commands and options in this shell"}},
    .run = run_help};
