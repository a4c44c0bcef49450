/* The reference page, the man page and bash completion. */
#include <string.h>

#include "cli/help.h"

/* The markup of a manual. Its members are templates for fill(). */
typedef struct Markup {
    const char *special; /* characters that take a backslash in prose */
    bool escape_code;    /* and in code too */
    const char *section, *subsection, *paragraph, *usage, *example, *options_begin, *option;
} Markup;

static const Markup MARKDOWN = {.special = "|<*_",
                                .section = "\n## @\n",
                                .subsection = "\n### @\n",
                                .paragraph = "\n@\n",
                                .usage = "\n    ombra $ [OPTIONS]\n",
                                .example = "\n@:\n\n    $\n",
                                .options_begin = "\n| Option | Meaning |\n| --- | --- |\n",
                                .option = "| `@` | @ |\n"};

static const Markup ROFF = {.special = "-",
                            .escape_code = true,
                            .section = ".SH \"@\"\n",
                            .subsection = ".SS \"@\"\n",
                            .paragraph = ".PP\n\\&@\n",
                            .usage = ".B ombra $\n[OPTIONS]\n",
                            .example = ".TP\n.B $\n@.\n",
                            .options_begin = "",
                            .option = ".TP\n.B @\n\\&@\n"};

/* Prints a template, in which @ stands for the next text as prose and $ for `code`. */
static void fill(const Markup *markup, const char *template, const char *prose, const char *more,
                 const char *code)
{
    for (; *template; template ++) {
        if (*template != '@' && *template != '$') {
            putchar(*template);
            continue;
        }
        bool is_prose = *template == '@';
        for (const char *c = is_prose ? prose : code; c && *c; c++)
            printf("%s%c", (is_prose || markup->escape_code) && strchr(markup->special, *c) ? "\\" : "", *c);
        prose = is_prose ? more : prose;
    }
}

static void print_option_list(const Markup *markup, unsigned groups)
{
    fputs(groups ? markup->options_begin : "", stdout);
    for (const Option *option = OPTIONS; option->name; option++)
        if (option->group & groups)
            fill(markup, markup->option, option_label(option).text, option->help, NULL);
}

static void print_shared_group(const Markup *markup, const OptionGroup *shared)
{
    char takers[256] = "For";
    const char *separator = " ";
    for (const Command *const *command = COMMANDS; *command; command++)
        if ((*command)->groups & shared->group) {
            size_t length = strlen(takers);
            snprintf(takers + length, sizeof takers - length, "%s%s", separator, (*command)->name);
            separator = ", ";
        }
    snprintf(takers + strlen(takers), sizeof takers - strlen(takers), ".");
    fill(markup, markup->subsection, shared->title, NULL, NULL);
    fill(markup, markup->paragraph, takers, NULL, NULL);
    print_option_list(markup, shared->group);
}

static void print_manual(const Markup *markup, const char *commands_title, const char *options_title)
{
    fill(markup, markup->paragraph, CONVENTIONS, NULL, NULL);
    fill(markup, markup->section, commands_title, NULL, NULL);
    for (const Command *const *entry = COMMANDS; *entry; entry++) {
        const Command *command = *entry;
        char usage[128];
        snprintf(usage, sizeof usage, "%s %s", command->name, command->operands);
        fill(markup, markup->subsection, command->name, NULL, NULL);
        fill(markup, markup->usage, NULL, NULL, usage);
        fill(markup, markup->paragraph, command->description, NULL, NULL);
        print_option_list(markup, own_groups(command));
        for (const Example *example = command->examples; example->command; example++)
            fill(markup, markup->example, example->meaning, NULL, example->command);
    }
    fill(markup, markup->section, options_title, NULL, NULL);
    for (const OptionGroup *shared = SHARED_GROUPS; shared->title; shared++)
        print_shared_group(markup, shared);
}

void print_markdown_manual(void)
{
    printf("# Command reference\n\n<!-- Made by `ombra help --format markdown`, from the tables in src/cli. "
           "-->\n");
    print_manual(&MARKDOWN, "Commands", "Shared options");
}

void print_man_page(void)
{
    printf(".TH OMBRA 1 \"\" \"ombra %s\"\n.SH NAME\nombra \\- %s\n.SH SYNOPSIS\n.B ombra\n"
           "COMMAND [ARGUMENTS] [OPTIONS]\n.SH DESCRIPTION\n",
           OMBRA_VERSION, TAGLINE);
    print_manual(&ROFF, "COMMANDS", "SHARED OPTIONS");
}

/* With no words to offer, bash falls back on the names of files. */
void print_bash_completion(void)
{
    printf("# bash completion for ombra, made by `ombra help --format bash`\n_ombra() {\n"
           "    local word=${COMP_WORDS[COMP_CWORD]} words=\n"
           "    case $COMP_CWORD:${COMP_WORDS[1]}:${COMP_WORDS[COMP_CWORD - 1]}:$word in\n");
    for (const Option *option = OPTIONS; option->name; option++) {
        if (option->kind != VALUE_CHOICE)
            continue;
        printf("    *:--%s:*) words='", option->name);
        for (const char *c = option->value; *c; c++)
            putchar(*c == '|' ? ' ' : *c);
        printf("' ;;\n");
    }
    for (const Command *const *command = COMMANDS; *command; command++) {
        printf("    *:%s:*:-*) words='--help", (*command)->name);
        for (const Option *option = OPTIONS; option->name; option++)
            if (option->group & (*command)->groups)
                printf(" --%s", option->name);
        printf("' ;;\n");
    }
    printf("    1:* | 2:help:*) words='--help --version");
    for (const Command *const *command = COMMANDS; *command; command++)
        printf(" %s", (*command)->name);
    printf("' ;;\n    esac\n    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n}\n"
           "complete -o default -F _ombra ombra\n");
}
