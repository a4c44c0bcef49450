/* What the tables of commands and options say, for a terminal (help.c) and for installing (manual.c). */
#pragma once

#include <stdio.h>

#include "cli/options.h"

extern const char TAGLINE[], CONVENTIONS[];

/* "-o, --output OUT". */
typedef struct OptionLabel {
    char text[64];
} OptionLabel;

OptionLabel option_label(const Option *option);

/* The groups that only this command, or few, take. */
unsigned own_groups(const Command *command);

void print_overview(FILE *stream);
void print_command_help(const Command *command);

void print_markdown_manual(void);
void print_man_page(void);
void print_bash_completion(void);
