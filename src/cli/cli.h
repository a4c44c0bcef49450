/* The command line. A command is a file that defines a Command, a line in COMMANDS (main.c), and its rows in
 * OPTIONS (option_table.c); parsing, help, the manual and completion all follow from those. */
#pragma once

#include "ombra.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))

typedef enum Status { STATUS_OK, STATUS_DIFFERENT, STATUS_ERROR } Status;

typedef struct Optional {
    double value;
    bool given;
} Optional;

/* All that a command line can say. Zero is the default of every field but `pixel`. */
typedef struct Arguments {
    ombra_names words; /* all, from the program's name on */
    ombra_names operands;
    ombra_context_desc context;
    ombra_takes_desc takes;
    ombra_compare_desc compare;
    ombra_check_desc check;
    const char *output, *report, *vary;
    bool help, json, watch, skip_existing, models, print_scene, print_schema, print_settings;
    int format, steps;
    int pixel[2]; /* -1 if it is not given */
    /* As typed; parsing then puts them in the descriptors above. */
    ombra_names settings, allowed_folders;
    Optional time, azimuth, elevation, flip;
    int size[2], frames[2], region[4], shard[2]; /* `frames`: the first, and the count */
    int view, isa, up, max_pixels;
} Arguments;

/* An option belongs to a group, and a command takes whole groups. */
enum {
    GROUP_RENDER = 1 << 0,
    GROUP_COMPARE = 1 << 1,
    GROUP_CHECK = 1 << 2,
    GROUP_INFO = 1 << 3,
    GROUP_HELP = 1 << 4,
    GROUP_EXPLAIN = 1 << 5,
    GROUP_PASSES = 1 << 6,
    GROUP_SWEEP = 1 << 7,
    GROUP_SCENE = 1 << 16,
    GROUP_FRAME = 1 << 17,
    GROUP_SEQUENCE = 1 << 18,
    GROUP_STUDIO = 1 << 19,
    GROUP_TOLERANCE = 1 << 20,
    GROUP_JSON = 1 << 21,
    GROUP_MACHINE = 1 << 22,
    GROUPS_OF_A_PICTURE = GROUP_SCENE | GROUP_FRAME | GROUP_SEQUENCE | GROUP_STUDIO | GROUP_MACHINE
};

typedef struct Example {
    const char *command, *meaning;
} Example;

typedef struct Command {
    const char *name, *operands;
    size_t min_operands, max_operands;
    unsigned groups;
    const char *summary, *description;
    Example examples[6];
    Status (*run)(ombra_context *context, const Arguments *arguments);
} Command;

extern const Command RENDER_COMMAND, COMPARE_COMMAND, CHECK_COMMAND, EXPLAIN_COMMAND, PASSES_COMMAND,
    SWEEP_COMMAND, BENCH_COMMAND, INFO_COMMAND, HELP_COMMAND;
extern const Command *const COMMANDS[]; /* ends with NULL */

/* NULL, after a message, if there is none. */
const Command *command_find(const char *name);

/* Has the heap keep what one input frees for the next, whose pages the kernel then need not clear. Call it
 * after the first picture, so that one large model does not pay for it in memory. */
void reuse_freed_memory(void);
