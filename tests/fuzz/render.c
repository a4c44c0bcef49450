/* Renders what it parsed. The input is a scene file and, after a line "---", a model that the scene can name
 * as m.gltf, m.obj, m.ply or m.stl. */
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "fuzz.h"

static const char *const MODEL_NAMES[] = {"m.gltf", "m.obj", "m.ply", "m.stl"};
static const char SEPARATOR[] = "\n---\n";
static char folder[] = "/tmp/ombra-fuzz-XXXXXX";

static void remove_folder(void)
{
    char path[sizeof folder + 16];
    for (size_t i = 0; i < COUNT_OF(MODEL_NAMES); i++) {
        snprintf(path, sizeof path, "%s/%s", folder, MODEL_NAMES[i]);
        unlink(path);
    }
    rmdir(folder);
}

static void write_models(Arena *arena, Bytes model)
{
    static bool has_folder;
    if (!has_folder)
        fuzz_require(has_folder = mkdtemp(folder) && atexit(remove_folder) == 0);
    for (size_t i = 0; i < COUNT_OF(MODEL_NAMES); i++)
        fuzz_require(file_write(arena->context, arena_print(arena, "%s/%s", folder, MODEL_NAMES[i]), model));
}

/* A picture without NaN, or an error that says why there is none. */
static void check_frame(ombra_scene *scene, ombra_frame_desc frame)
{
    ombra_image image = {0};
    ombra_frame_report report;
    ombra_error error;
    bool rendered = ombra_render(scene, &frame, &image, &report, &error);
    fuzz_require(rendered || error.message[0]);
    for (int i = 0; rendered && frame.linear && i < image.width * image.height * image.channels; i++)
        fuzz_require(!isnan(((const float *)image.pixels)[i]));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena arena = fuzz_begin();
    char *text = ARENA_NEW(&arena, char, size + 1);
    fuzz_require(text);
    char *end = strstr(memcpy(text, data, size), SEPARATOR);
    size_t model_start = end ? (size_t)(end - text) + strlen(SEPARATOR) : size;
    if (end)
        *end = 0;
    write_models(&arena, (Bytes){data + model_start, size - model_start});

    ombra_context_set_timeout(arena.context, 5); /* a scene may ask for any amount of honest work */
    ombra_scene *scene = ombra_scene_parse(arena.context, text, arena_print(&arena, "%s/input.json", folder),
                                           &(ombra_scene_desc){.width = 20, .height = 12}, NULL);
    if (scene) {
        check_frame(scene, (ombra_frame_desc){.linear = true});
        check_frame(scene, (ombra_frame_desc){.time = 0.1, .view = size % 2 ? size % 5 : OMBRA_VIEW_COLOR});
    }
    ombra_scene_destroy(scene);
    fuzz_end(&arena, true);
    return 0;
}
