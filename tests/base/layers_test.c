/* The rules of the source tree, as docs/architecture.md states them. */
#include <string.h>

#include "support/test.h"

static const char *const LAYERS[] = {"base",   "math",    "simd",    "formats", "scene",
                                     "import", "raster",  "shading", "shadows", "passes",
                                     "render", "compare", "api",     "tools",   "cli"};

static void check_nothing_found(Run run)
{
    if (run.status != 1)
        FAIL("grep's status is %d:\n%s%s", run.status, run.out, run.err);
}

TEST(a_folder_includes_only_those_before_it)
{
    CHECK(strspn(test_shell("ls \"$ROOT/src\" | sed 's/.*/x/' | tr -d '\\n'").out, "x") == COUNT_OF(LAYERS));
    for (size_t i = 0; i < COUNT_OF(LAYERS); i++)
        for (size_t later = i + 1; later < COUNT_OF(LAYERS); later++)
            check_nothing_found(
                test_shell("grep -r '#include \"%s/' \"$ROOT/src/%s\"", LAYERS[later], LAYERS[i]));
}

TEST(the_command_line_sees_only_the_public_header)
{
    check_nothing_found(
        test_shell("grep -r '#include \"' \"$ROOT/src/cli\" | grep -v -e '\"ombra.h\"' -e '\"cli/'"));
}

TEST(only_simd_knows_the_instruction_set)
{
    check_nothing_found(test_shell(
        "cd \"$ROOT/src\" && grep -rE 'OMBRA_VARIANT|_mm[0-9]*_[a-z]+_|arm_neon' . | grep -v '^./simd/'"));
}

TEST(nothing_in_the_library_calls_an_inexact_function_of_libm)
{
    check_nothing_found(test_shell(
        "cd \"$ROOT/src\" && find . -name '*.[ch]' ! -path './cli/*' | xargs sed -e 's|/\\*.*||' -e '/^ "
        "*\\*/d' -e 's/\".*\"//' | "
        "grep -E '(^|[^a-z_.>])(a?(sin|cos|tan)h?|atan2|exp2?|log(2|10)?|pow|cbrt|hypot|strto[df])f?\\('"));
}
