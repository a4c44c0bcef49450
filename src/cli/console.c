#include "cli/console.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

enum { LONGEST_LINE = 1 << 14 };

static bool progress_shown;

void clear_progress(void)
{
    if (progress_shown)
        fputs("\r\033[K", stderr);
    progress_shown = false;
}

void show_progress(size_t done, size_t total, const char *name)
{
    if (!isatty(STDERR_FILENO))
        return;
    char printable[56]; /* a line that wrapped could not be replaced */
    ombra_escape(OMBRA_TEXT_TERMINAL, name, printable, sizeof printable);
    fprintf(stderr, total ? "\r\033[K[%zu/%zu" : "\r\033[K[%zu", done, total);
    fprintf(stderr, "] %s", printable);
    progress_shown = true;
}

static void print_safely(FILE *stream, const char *prefix, const char *format, va_list arguments)
{
    char line[LONGEST_LINE], printable[LONGEST_LINE];
    vsnprintf(line, sizeof line, format, arguments);
    ombra_escape(OMBRA_TEXT_TERMINAL, line, printable, sizeof printable);
    clear_progress();
    if (stream == stderr) /* so that a log of both streams is in order */
        fflush(stdout);
    fprintf(stream, "%s%s\n", prefix, printable);
}

void print_line(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_safely(stdout, "", format, arguments);
    va_end(arguments);
}

void print_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_safely(stderr, "ombra: error: ", format, arguments);
    va_end(arguments);
}

void print_note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_safely(stderr, "ombra: ", format, arguments);
    va_end(arguments);
}

Status report_error(const ombra_error *error)
{
    print_error("%s", error->message);
    return STATUS_ERROR;
}

void print_warning(void *user, const char *message)
{
    (void)user;
    print_note("warning: %s", message);
}

bool flush_results(void)
{
    static bool reported;
    bool flushed = fflush(stdout) == 0;
    if (!ferror(stdout))
        return true;
    if (!reported)
        print_error("standard output: %s", flushed ? "cannot write" : strerror(errno));
    reported = true;
    return false;
}
