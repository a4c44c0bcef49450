#include "support/card_table.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *card_table(const char *changes, ...)
{
    test_write_text(
        "table.json",
        "{\"output\": {\"size\": [128, 128]},"
        "\"camera\": {\"position\": [0, 20, 0], \"target\": [0, 0, 0], \"up\": [0, 0, -1], \"ortho_height\": "
        "12.8},"
        "\"sky\": {\"color\": [0.25, 0.25, 0.25], \"ambient_occlusion\": false},"
        "\"materials\": {\"white\": {\"base_color\": [1, 1, 1], \"specular\": 0}},"
        "\"objects\": {\"floor\": {\"shape\": \"plane\", \"size\": [14, 14], \"material\": \"white\"},"
        "  \"card\": {\"shape\": \"plane\", \"size\": [2, 2], \"position\": [-3, 3, 0], \"material\": "
        "\"white\","
        "    \"mobility\": \"movable\"}},"
        "\"lights\": {\"l\": {\"type\": \"directional\", \"direction\": [1, -1, 0], \"intensity\": "
        "4.44288294}}}");
    char text[4096];
    va_list arguments;
    va_start(arguments, changes);
    int length = vsnprintf(text, sizeof text, changes, arguments);
    va_end(arguments);
    CHECK(length > 0 && (size_t)length < sizeof text);
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    return arena_print(test_arena(),
                       "{\"extends\": \"table.json\", \"shadows\": {\"texels_per_pixel\": 10}, %s}", text);
}

Vec3 color_over(const ombra_image *image, double x, double z)
{
    return color_at(image, (int)floor(64 + 10 * x), (int)floor(64 + 10 * z));
}

double green_over(const char *scene, const char *options, double x, double z)
{
    ombra_image image = render_linear(scene, options);
    return color_over(&image, x, z).y;
}

const char *shadow_report(const char *scene, const char *options)
{
    render_linear(scene, arena_print(test_arena(), "--report report.json %s", options));
    const char *shadows = strstr(test_shell("cat report.json").out, "\"shadows\"");
    CHECK(shadows);
    return shadows;
}

double reported(const char *report, const char *name)
{
    const char *key = arena_print(test_arena(), "\"%s\":", name), *found = strstr(report, key);
    if (!found)
        FAIL("no %s in %s", key, report);
    return strtod(found + strlen(key), NULL);
}
