#include "formats/escape.h"

#include <string.h>

#include "support/test.h"

static bool gives(ombra_text_style style, const char *text, const char *wanted)
{
    return strcmp(escape(test_arena(), style, text), wanted) == 0;
}

TEST(markup_stays_text)
{
    CHECK(gives(OMBRA_TEXT_XML, "<a href='x'>&\"]]>", "&#60;a href=&#39;x&#39;&#62;&#38;&#34;]]&#62;"));
    CHECK(gives(OMBRA_TEXT_XML, "a\x01\n\xef\xbf\xbf", "a?&#10;\xef\xbf\xbd"));
}

TEST(json_keeps_every_character)
{
    CHECK(
        gives(OMBRA_TEXT_JSON, "a\"\\\n\x1b\xc2\x9b\xc3\xa9", "\"a\\\"\\\\\\u000a\\u001b\\u009b\xc3\xa9\""));
}

TEST(a_csv_field_is_no_formula)
{
    CHECK(gives(OMBRA_TEXT_CSV, "=A1,\"b\"", "\"'=A1,\"\"b\"\"\""));
    CHECK(gives(OMBRA_TEXT_CSV, "", "\"\""));
}

TEST(a_terminal_gets_no_control_characters)
{
    CHECK(gives(OMBRA_TEXT_TERMINAL, "\x1b[2J\xc2\x9b\x7f\xf0\x9f\x8c\x92", "?[2J??\xf0\x9f\x8c\x92"));
}

TEST(bytes_that_are_not_utf8_are_replaced)
{
    /* Latin-1, a lone continuation, overlong, a surrogate, past U+10FFFF, no lead byte, cut short. */
    const char *const texts[] = {
        "\xe9", "\x9b", "\xc0\x9b", "\xed\xa0\x80", "\xf4\x90\x80\x80", "\xf8\x90\x80\x80", "\xe2\x82"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        const char *out = escape(test_arena(), OMBRA_TEXT_TERMINAL, texts[i]);
        CHECK_EQUAL(strlen(out), 3 * strlen(texts[i]));
        CHECK(strncmp(out, "\xef\xbf\xbd", 3) == 0);
    }
}

TEST(escaping_stops_at_a_whole_character)
{
    char out[4];
    CHECK_EQUAL(ombra_escape(OMBRA_TEXT_XML, "a<b", out, sizeof out), 7);
    CHECK(strcmp(out, "a") == 0);
}
