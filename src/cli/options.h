/* The table of options, and the parser that it drives. */
#pragma once

#include "cli/cli.h"

/* What an option's value is, and the type of its field in Arguments. */
typedef enum ValueKind {
    VALUE_SWITCH,   /* bool */
    VALUE_TEXT,     /* const char * */
    VALUE_LIST,     /* ombra_names: the option may be repeated */
    VALUE_CHOICE,   /* int: `low` plus its place among the words of `value` */
    VALUE_NUMBER,   /* double */
    VALUE_OPTIONAL, /* Optional */
    VALUE_INTEGERS, /* int[]: one for each capital letter of `value`, set apart as they are there */
    VALUE_RANGE,    /* int[2]: the first and the count, from A..B or one number */
    VALUE_BYTES     /* size_t */
} ValueKind;

typedef struct Option {
    unsigned group;
    const char *name;
    const char *value; /* as help shows it; NULL for a switch */
    ValueKind kind;
    size_t field; /* an offset in Arguments */
    const char *help;
    double low, high; /* of numbers */
    char letter;
} Option;

typedef struct OptionGroup {
    unsigned group;
    const char *title;
} OptionGroup;

extern const Option OPTIONS[];            /* ends with a NULL name */
extern const OptionGroup SHARED_GROUPS[]; /* those that several commands take; ends with a NULL title */

/* Takes main()'s arguments. False, after a message, if they are wrong. Either way, call arguments_free(). */
bool arguments_parse(const Command *command, int count, char **words, Arguments *arguments);
void arguments_free(Arguments *arguments);
