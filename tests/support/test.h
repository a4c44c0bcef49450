/* The test harness. TEST(name) { ... } registers itself; a failed check ends its test. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/arena.h"

void test_register(const char *file, const char *name, void (*run)(void));
_Noreturn void test_fail(const char *file, int line, const char *format, ...) PRINTF_LIKE(3, 4);
void test_check_near(const char *file, int line, const char *what, double actual, double wanted,
                     double within);
void test_check_contains(const char *file, int line, const char *text, const char *part);

#define TEST(name)                                                 \
    static void name(void);                                        \
    __attribute__((constructor)) static void register_##name(void) \
    {                                                              \
        test_register(__FILE__, #name, name);                      \
    }                                                              \
    static void name(void)

#define FAIL(...) test_fail(__FILE__, __LINE__, __VA_ARGS__)
#define CHECK(condition) ((condition) ? (void)0 : FAIL("%s", #condition))
#define CHECK_NEAR(actual, wanted, within) \
    test_check_near(__FILE__, __LINE__, #actual, (double)(actual), (double)(wanted), within)
#define CHECK_EQUAL(actual, wanted) CHECK_NEAR(actual, wanted, 0)
#define CHECK_CONTAINS(text, part) test_check_contains(__FILE__, __LINE__, text, part)

/* Each test has its own context (two threads), arena and scratch folder. */
Context *test_context(void);
Arena *test_arena(void);

/* The failure that the context has recorded, which this clears, and every warning so far, a line each. */
const char *test_failure(void);
const char *test_warnings(void);

/* A path in the scratch folder, and a file written there. */
const char *test_path(const char *name);
const char *test_write(const char *name, const void *bytes, size_t size);
const char *test_write_text(const char *name, const char *text);

typedef struct Run {
    int status;
    const char *out, *err;
    size_t out_size;
} Run;

/* Runs a shell command in the scratch folder, where `ombra` is the program under test and $ROOT the
 * repository. */
Run test_shell(const char *format, ...) PRINTF_LIKE(1, 2);

/* Uniform in [0, 1), and the same in every run. */
double test_random(void);
