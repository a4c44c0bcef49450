/* Lines for people. Whatever a file's name or a model holds, no control character reaches the terminal. */
#pragma once

#include <stdio.h>

#include "cli/cli.h"

/* One line of results, on standard output. */
void print_line(const char *format, ...) PRINTF_LIKE(1, 2);

/* One line on standard error, after "ombra: error: " or "ombra: ". */
void print_error(const char *format, ...) PRINTF_LIKE(1, 2);
void print_note(const char *format, ...) PRINTF_LIKE(1, 2);

/* Prints the message and returns STATUS_ERROR. */
Status report_error(const ombra_error *error);

/* Fits ombra_context_desc.warning. */
void print_warning(void *user, const char *message);

/* A line that the next one replaces, if standard error is a terminal. A total of 0 is unknown. */
void show_progress(size_t done, size_t total, const char *name);
void clear_progress(void);

/* Sends out what has been printed. False, after a message, if the pipe is closed or the disk is full. */
bool flush_results(void);
