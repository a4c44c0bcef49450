#include "formats/json.h"

#include <math.h>
#include <string.h>

#include "support/test.h"

static const char SAMPLE[] =
    "\xef\xbb\xbf// by hand\r\n"
    "{\"caf\xc3\xa9\": [1, -2.5e1, true, false, null,], /* a\nb */\r"
    "\t\"text\": \"a long \\\"line\\\"\\n\\u00e9\\ud83d\\ude00\\ud800\\u0041\\u0000\", \"e\": {},}";

/* From a copy of the exact size, so that a sanitizer sees any read past the end. */
static Json *parse(const char *text, size_t size)
{
    return json_parse(test_arena(), "a.json", (Bytes){arena_copy(test_arena(), text, size), size});
}

TEST(json_reads_what_people_write)
{
    const Json *root = parse(SAMPLE, strlen(SAMPLE)), *list = json_member(root, "caf\xc3\xa9");
    CHECK(list && root->count == 3 && list->count == 5);
    CHECK_EQUAL(list->items[1].number, -25);
    CHECK(list->items[1].line == 2 && list->items[1].column == 14);
    CHECK(list->items[2].boolean && !list->items[3].boolean && list->items[3].type == JSON_BOOL);
    CHECK(list->items[4].type == JSON_NULL);
    const Json *text = json_member(root, "text");
    CHECK(strcmp(text->string, "a long \"line\"\n\u00e9\U0001f600\ufffdA\ufffd") == 0);
    CHECK(text->line == 4 && text->column == 2);
    CHECK(!json_member(root, "Text") && !json_member(list, "text") && !json_member(NULL, "text"));
}

TEST(json_errors_give_the_place)
{
    static const char *const CASES[][2] = {{"{\"a\": 1\n \"b\": 2}", "a.json:2:2: expected ',' or '}'"},
                                           {"{a: 1}", "1:2: expected a name in double quotes"},
                                           {"{\"a\" 1}", "1:6: expected ':'"},
                                           {"[NaN]", "1:2: expected a value, found 'NaN'"},
                                           {"[,]", "1:2: expected a value"},
                                           {"[1e999]", "1:2: the number is too large"},
                                           {"\"C:\\models\"", "1:5: expected an escape"},
                                           {"\"\\u12x\"", "hexadecimal"},
                                           {"\"a\nb\"", "1:3: expected the string's closing quote"},
                                           {"1 /* 2", "1:3: this comment is never closed"},
                                           {"{} {}", "1:4: expected nothing more"},
                                           {"\xff\xfe{", "UTF-16"}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        CHECK(!parse(CASES[i][0], strlen(CASES[i][0])));
        CHECK_CONTAINS(test_failure(), CASES[i][1]);
    }
}

TEST(json_cut_at_every_length_is_an_error)
{
    for (size_t size = 0; size < strlen(SAMPLE); size++) {
        CHECK(!parse(SAMPLE, size));
        CHECK_CONTAINS(test_failure(), "a.json:");
    }
}

TEST(json_depth_is_limited)
{
    char text[2 * 129];
    memset(text, '[', 129);
    memset(text + 129, ']', 129);
    CHECK(parse(text + 1, sizeof text - 2));
    CHECK(!parse(text, sizeof text));
    CHECK_CONTAINS(test_failure(), "1:129: nested deeper than the limit of 128");
}

TEST(json_prints_valid_and_short_text)
{
    Buffer out = {.context = test_context()};
    CHECK(json_print_string(&out, "a\"\\\n\xe9 \xc3\xa9\xc2\x9b\xed\xa0\x80"));
    const double numbers[] = {0.1, -3, 0.1 + 0.2, 1e21, INFINITY};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        CHECK(buffer_print(&out, " ") && json_print_number(&out, numbers[i]));
    CHECK_CONTAINS(out.data, "\"a\\\"\\\\\\u000a\xef\xbf\xbd \xc3\xa9\\u009b"
                             "\xef\xbf\xbd\xef\xbf\xbd\xef\xbf\xbd\" 0.1 -3 "
                             "0.30000000000000004 1e+21 null");
    buffer_free(&out);
}
