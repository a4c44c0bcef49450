#include "cli/fixtures.h"

#include <stdlib.h>
#include <string.h>

#include "formats/json.h"

void write_flat_scene(const char *name, const char *color, const char *more)
{
    test_write_text(name, arena_print(test_arena(),
                                      "{\"output\": {\"size\": [16, 8]},\n"
                                      " \"camera\": {\"position\": [0, 0, 2], \"target\": [0, 0, 0]},\n"
                                      " \"materials\": {\"m\": {\"unlit\": true, \"base_color\": %s}},\n"
                                      " \"objects\": {\"wall\": {\"shape\": \"box\", \"size\": [20, 20, 1], "
                                      "\"material\": \"m\"}},\n%s}",
                                      color, more));
}

void write_tetrahedron(const char *name, int size)
{
    test_write_text(name,
                    arena_print(test_arena(),
                                "v 0 0 0\nv %d 0 0\nv 0 %d 0\nv 0 0 %d\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n",
                                size, size, size));
}

void write_grey_image(const char *name, int width, int height, int level)
{
    Image image = {width, height, 3, OMBRA_U8, NULL};
    image.pixels = ARENA_RAW(test_arena(), uint8_t, image_size(&image));
    memset(image.pixels, level, image_size(&image));
    CHECK(image_write(test_context(), test_path(name), &image));
}

Image read_image(const char *name)
{
    Image image;
    CHECK(image_read(test_arena(), test_path(name), &image));
    return image;
}

int first_byte(const char *name)
{
    return *(const uint8_t *)read_image(name).pixels;
}

Run run_expecting(const char *file, int line, int status, const char *part, const char *command)
{
    Run run = test_shell("%s", command);
    if (run.status != status)
        test_fail(file, line, "status %d, not %d, from %s\n%.2000s%s", run.status, status, command, run.out,
                  run.err);
    if (part)
        test_check_contains(file, line, arena_print(test_arena(), "%s%s", run.out, run.err), part);
    return run;
}

const Json *json_at(Run run, const char *path)
{
    const Json *json = json_parse(test_arena(), "output", (Bytes){(const uint8_t *)run.out, run.out_size});
    char *rest = arena_print(test_arena(), "%s", path), *cursor = NULL;
    for (const char *key; json && (key = strtok_r(rest, ".", &cursor)); rest = NULL) {
        unsigned long index = strtoul(key, NULL, 10);
        json = json->type == JSON_ARRAY && index < json->count ? &json->items[index] : json_member(json, key);
    }
    if (!json)
        FAIL("no %s in %s", path, run.out);
    return json;
}
