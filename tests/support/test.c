/* Runs every test whose file or name contains one of the arguments, each in a process of its own. An argument
 * that begins with "-" leaves tests out instead. */
#include "support/test.h"

#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/machine.h"

typedef struct Test {
    const char *file, *name;
    void (*run)(void);
    pid_t process;
} Test;

static Test tests[4096];
static size_t test_count;

static const Test *current;
static Context *context;
static Arena arena;
static char warnings[1 << 16];
static char folder[PATH_MAX];

void test_register(const char *file, const char *name, void (*run)(void))
{
    if (test_count == COUNT_OF(tests))
        abort();
    tests[test_count++] = (Test){file, name, run, 0};
}

void test_fail(const char *file, int line, const char *format, ...)
{
    printf("%s:%d: %s: ", file, line, current->name);
    va_list arguments;
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    if (context->failed)
        printf("\n    the library says: %s", context->error.message);
    printf("\n    its files are in %s\n", folder);
    fflush(stdout);
    _exit(1);
}

void test_check_near(const char *file, int line, const char *what, double actual, double wanted,
                     double within)
{
    if (!(fabs(actual - wanted) <= within))
        test_fail(file, line, "%s is %.9g, not within %g of %.9g", what, actual, within, wanted);
}

void test_check_contains(const char *file, int line, const char *text, const char *part)
{
    if (!text || !strstr(text, part))
        test_fail(file, line, "\"%s\" is not in \"%.2000s\"", part, text ? text : "(null)");
}

Context *test_context(void)
{
    return context;
}

Arena *test_arena(void)
{
    return &arena;
}

const char *test_failure(void)
{
    ombra_error error;
    context_finish(context, &error);
    return arena_print(&arena, "%s", error.message);
}

static void keep_warning(void *user, const char *message)
{
    (void)user;
    size_t length = strlen(warnings);
    snprintf(warnings + length, sizeof warnings - length, "%s\n", message);
}

const char *test_warnings(void)
{
    return warnings;
}

const char *test_path(const char *name)
{
    return arena_print(&arena, "%s/%s", folder, name);
}

const char *test_write(const char *name, const void *bytes, size_t size)
{
    const char *path = test_path(name);
    CHECK(file_write(context, path, (Bytes){bytes, size}));
    return path;
}

const char *test_write_text(const char *name, const char *text)
{
    return test_write(name, text, strlen(text));
}

Run test_shell(const char *format, ...)
{
    char command[1 << 14];
    va_list arguments;
    va_start(arguments, format);
    CHECK((size_t)vsnprintf(command, sizeof command, format, arguments) < sizeof command);
    va_end(arguments);
    int status = system(arena_print(
        &arena,
        "ROOT=$PWD; ombra() { \"$OMBRA\" \"$@\"; }; cd '%s' && { %s\n} </dev/null >'%s.out' 2>'%s.err'",
        folder, command, folder, folder));
    Bytes streams[2];
    for (int i = 0; i < 2; i++) {
        const char *path = arena_print(&arena, "%s.%s", folder, i ? "err" : "out");
        CHECK(file_read(&arena, path, &streams[i]));
        unlink(path);
    }
    return (Run){WIFEXITED(status) ? WEXITSTATUS(status) : -1, (const char *)streams[0].data,
                 (const char *)streams[1].data, streams[0].size};
}

double test_random(void)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (double)(state >> 11) * 0x1p-53;
}

static _Noreturn void run_test(const Test *test)
{
    current = test;
    alarm(600);
    snprintf(folder, sizeof folder, "%s/ombra-test-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
    context = ombra_context_create(&(ombra_context_desc){.threads = 2, .warning = keep_warning}, NULL);
    if (!context || !mkdtemp(folder))
        abort();
    arena.context = context;
    test->run();
    CHECK(!context->failed);
    CHECK(system(arena_print(&arena, "rm -rf '%s'", folder)) == 0);
    arena_free(&arena);
    ombra_context_destroy(context);
    exit(0);
}

/* Waits for any running test, and returns whether it passed. */
static bool collect_test(void)
{
    int status = -1;
    pid_t process = wait(&status);
    for (size_t i = 0; i < test_count && status != 0; i++)
        if (tests[i].process == process)
            printf("FAILED %s: %s%s\n", tests[i].file, tests[i].name,
                   WIFSIGNALED(status) ? " (crashed)" : "");
    return status == 0;
}

static bool is_wanted(const Test *test, int count, char **filters)
{
    bool wanted = count == 1 || filters[1][0] == '-';
    for (int i = 1; i < count; i++) {
        bool leaves_out = filters[i][0] == '-';
        if (strstr(test->file, filters[i] + leaves_out) || strstr(test->name, filters[i] + leaves_out))
            wanted = !leaves_out;
    }
    return wanted;
}

int main(int count, char **filters)
{
    int started = 0, finished = 0, passed = 0, at_once = machine_threads();
    for (Test *test = tests; test < tests + test_count; test++) {
        if (!is_wanted(test, count, filters))
            continue;
        for (; started - finished >= at_once; finished++)
            passed += collect_test();
        fflush(stdout);
        test->process = fork();
        if (test->process == 0)
            run_test(test);
        started++;
    }
    for (; finished < started; finished++)
        passed += collect_test();
    printf("%d passed, %d failed\n", passed, started - passed);
    return passed < started || started == 0;
}
