/* `ombra-failing FAULT ARGUMENTS...` runs the program again and again, with the first of its allocations,
 * thread creations or writes failing, then the second, until a run has none left to fail. Every run with a
 * fault must end with status 2, a message and no memory in use; the last must succeed. Prints how many there
 * were.
 *
 * If $UNCHANGED names a file, no run with a fault may touch it. The linker sends each call of NAME to
 * __wrap_NAME, and __real_NAME is the original. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/arena.h"

typedef enum Fault { FAULT_ALLOCATION, FAULT_THREAD, FAULT_WRITE, FAULT_COUNT } Fault;
static const char *const FAULT_NAMES[] = {"allocation", "thread", "write"};
static const char *const FAULT_MESSAGES[] = {"memory", "cannot start thread", "No space left"};

static Fault fault;
static long failing_call;
static atomic_long *calls; /* shared with each run */

static bool fails_now(Fault kind)
{
    return calls && kind == fault && ++*calls == failing_call;
}

#define WRAP(Result, name, ...)        \
    Result __real_##name(__VA_ARGS__); \
    Result __wrap_##name(__VA_ARGS__)

WRAP(void *, malloc, size_t size)
{
    return fails_now(FAULT_ALLOCATION) ? NULL : __real_malloc(size);
}

WRAP(void *, calloc, size_t count, size_t size)
{
    return fails_now(FAULT_ALLOCATION) ? NULL : __real_calloc(count, size);
}

WRAP(void *, realloc, void *memory, size_t size)
{
    return fails_now(FAULT_ALLOCATION) ? NULL : __real_realloc(memory, size);
}

WRAP(int, posix_memalign, void **memory, size_t alignment, size_t size)
{
    return fails_now(FAULT_ALLOCATION) ? ENOMEM : __real_posix_memalign(memory, alignment, size);
}

/* An arena seldom goes to the heap, but any of its callers may be the one that makes it. */
WRAP(void *, arena_allocate, Arena *arena, size_t count, size_t size)
{
    return fails_now(FAULT_ALLOCATION) ? __real_arena_allocate(arena, SIZE_MAX, 1)
                                       : __real_arena_allocate(arena, count, size);
}

WRAP(void *, arena_allocate_zeroed, Arena *arena, size_t count, size_t size)
{
    return fails_now(FAULT_ALLOCATION) ? __real_arena_allocate(arena, SIZE_MAX, 1)
                                       : __real_arena_allocate_zeroed(arena, count, size);
}

WRAP(void *, arena_copy, Arena *arena, const void *bytes, size_t size)
{
    return __real_arena_copy(arena, bytes, fails_now(FAULT_ALLOCATION) ? SIZE_MAX : size);
}

WRAP(char *, arena_print, Arena *arena, const char *format, ...)
{
    char text[1 << 16];
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(text, sizeof text, format, arguments) + 1;
    va_end(arguments);
    if (size > sizeof text)
        abort();
    return __wrap_arena_copy(arena, text, size);
}

WRAP(int, pthread_create, pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
     void *data)
{
    return fails_now(FAULT_THREAD) ? EAGAIN : __real_pthread_create(thread, attributes, run, data);
}

/* A disk fills part of the way through a file. */
WRAP(ssize_t, write, int file, const void *bytes, size_t size)
{
    if (!fails_now(FAULT_WRITE))
        return __real_write(file, bytes, size);
    __real_write(file, bytes, size / 2);
    errno = ENOSPC;
    return -1;
}

/* The last thing that a context frees. */
WRAP(void, jobs_stop, Context *context)
{
    __real_jobs_stop(context);
    if (context->memory_used != 0) {
        fprintf(stderr, "leaked %zu bytes\n", (size_t)context->memory_used);
        abort();
    }
}

int __real_main(int count, char **words);

/* Returns the wait status, and the end of what the run printed. */
static int run_once(int count, char **words, char *printed, size_t capacity)
{
    FILE *log = tmpfile();
    *calls = 0;
    pid_t process = log ? fork() : -1;
    if (process < 0)
        abort();
    if (process == 0) {
        alarm(120);
        dup2(fileno(log), STDOUT_FILENO);
        dup2(fileno(log), STDERR_FILENO);
        _exit(__real_main(count, words));
    }
    int status = -1;
    waitpid(process, &status, 0);
    if (fseek(log, 1 - (long)capacity, SEEK_END) != 0)
        rewind(log);
    printed[fread(printed, 1, capacity - 1, log)] = 0;
    fclose(log);
    return status;
}

static bool is_unchanged(const char *path, const struct stat *before)
{
    struct stat now;
    return !path || (stat(path, &now) == 0 && now.st_ino == before->st_ino && now.st_size == before->st_size);
}

int __wrap_main(int count, char **words)
{
    while (fault < FAULT_COUNT && (count < 2 || strcmp(words[1], FAULT_NAMES[fault]) != 0))
        fault++;
    const char *kept = getenv("UNCHANGED");
    struct stat before = {0};
    calls = mmap(NULL, sizeof *calls, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (fault == FAULT_COUNT || calls == MAP_FAILED || (kept && stat(kept, &before) != 0))
        abort();
    for (failing_call = 1;; failing_call++) {
        char printed[1 << 14];
        int status = run_once(count - 1, words + 1, printed, sizeof printed);
        if (*calls < failing_call && status == 0)
            break;
        if (*calls < failing_call || !WIFEXITED(status) || WEXITSTATUS(status) != 2 ||
            !strstr(printed, FAULT_MESSAGES[fault]) || !is_unchanged(kept, &before)) {
            printf("%s %ld: wait status %#x\n%s", FAULT_NAMES[fault], failing_call, (unsigned)status,
                   printed);
            return 1;
        }
    }
    calls = NULL; /* what runs at exit gets no fault */
    printf("%ld\n", failing_call - 1);
    return 0;
}
/* NOLINTEND(bugprone-reserved-identifier) */
