#include <signal.h>
#include <string.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "cli/console.h"
#include "cli/help.h"

const Command *const COMMANDS[] = {
    &RENDER_COMMAND, &COMPARE_COMMAND, &CHECK_COMMAND, &EXPLAIN_COMMAND, &PASSES_COMMAND,
    &SWEEP_COMMAND,  &BENCH_COMMAND,   &INFO_COMMAND,  &HELP_COMMAND,    NULL};

const Command *command_find(const char *name)
{
    const char *names[COUNT_OF(COMMANDS)];
    size_t count = 0;
    for (; COMMANDS[count]; count++) {
        names[count] = COMMANDS[count]->name;
        if (strcmp(names[count], name) == 0)
            return COMMANDS[count];
    }
    const char *nearest = ombra_nearest_name(name, (ombra_names){names, count});
    if (name[0] == '-')
        print_error("the command comes before %s: see `ombra --help`", name);
    else if (strchr(name, '.'))
        print_error("unknown command '%s': did you mean `ombra render %s`?", name, name);
    else if (nearest)
        print_error("unknown command '%s': did you mean %s?", name, nearest);
    else
        print_error("unknown command '%s': see `ombra --help`", name);
    return NULL;
}

void reuse_freed_memory(void)
{
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 256 << 20);
#endif
}

static Status run_command(const Command *command, Arguments *arguments)
{
    if (arguments->help) {
        print_command_help(command);
        return STATUS_OK;
    }
    ombra_error error;
    arguments->context.warning = print_warning;
    ombra_context *context = ombra_context_create(&arguments->context, &error);
    if (!context)
        return report_error(&error);
    Status status = command->run(context, arguments);
    ombra_context_destroy(context);
    return status;
}

static Status run(int count, char **words)
{
    if (count < 2 || strcmp(words[1], "--help") == 0 || strcmp(words[1], "-h") == 0) {
        print_overview(count < 2 ? stderr : stdout);
        return count < 2 ? STATUS_ERROR : STATUS_OK;
    }
    if (strcmp(words[1], "--version") == 0) {
        print_line("ombra %s", OMBRA_VERSION);
        return STATUS_OK;
    }
    const Command *command = command_find(words[1]);
    if (!command)
        return STATUS_ERROR;
    Arguments arguments;
    bool parsed = arguments_parse(command, count, words, &arguments);
    Status status = parsed ? run_command(command, &arguments) : STATUS_ERROR;
    arguments_free(&arguments);
    return status;
}

int main(int count, char **words)
{
    /* A closed pipe and a file past its size limit become errors that a write can report. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    Status status = run(count, words);
    clear_progress();
    return (int)(flush_results() ? status : STATUS_ERROR);
}
