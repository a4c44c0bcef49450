#include "formats/number.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/test.h"

/* The C library is the oracle, for the value and for where the number ends. */
static void check_against_strtod(const char *text)
{
    char *wanted_end;
    double wanted = strtod(text, &wanted_end), actual = 0;
    const char *end = number_parse(text, text + strlen(text), &actual);
    if (end != wanted_end || actual != wanted || !signbit(actual) != !signbit(wanted))
        FAIL("%s gave %.17g, not %.17g", text, actual, wanted);
}

TEST(number_hard_cases_round_correctly)
{
    static const char *const CASES[] = {"0",
                                        "-0",
                                        "+1",
                                        ".5",
                                        "5.",
                                        "1e",
                                        "1e+",
                                        "1E+2x",
                                        "1.5.2",
                                        "0e999",
                                        "1e22",
                                        "1e23",
                                        "8.5e-23",
                                        "9007199254740993",
                                        "9007199254740995",
                                        "9007199254740993.00000000000000000000000000000001",
                                        "18446744073709551616",
                                        "1.7976931348623157e308",
                                        "1.7976931348623159e308",
                                        "4.9e-324",
                                        "2.4703282292062327e-324",
                                        "2.4703282292062328e-324",
                                        "2.2250738585072011e-308",
                                        "1e-999",
                                        "1e99999999999999999999999",
                                        "-1e-99999999999999999999999",
                                        "0.000000000000000000000000000000000000000000123"};
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        check_against_strtod(CASES[i]);
}

TEST(number_random_cases_round_correctly)
{
    for (int i = 0; i < 50000; i++) {
        char text[64];
        int range = i % 2 ? 2090 : 60, digits = (int)(test_random() * 30);
        snprintf(text, sizeof text, "%.*e", digits,
                 ldexp(test_random() - 0.5, (int)((test_random() - 0.51) * range)));
        check_against_strtod(text);
    }
}

TEST(number_needs_a_digit_and_stops_at_the_end)
{
    static const char *const CASES[] = {"", "-", ".", "-.e1", "e5", "nan", " 1"};
    double number;
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        CHECK(!number_parse(CASES[i], CASES[i] + strlen(CASES[i]), &number));
    const char *text = "12.345";
    CHECK(number_parse(text, text + 4, &number) == text + 4);
    CHECK_EQUAL(number, 12.3);
}
