/* Times loading and posing a scene of 100,000 shapes, of which none, 1% or all move. */
#include <stdio.h>

#include "api/scene.h"

enum { OBJECTS = 100000, RUNS = 7 };

static void print_scene(Buffer *text, int moving)
{
    static const char *const SHAPES[] = {"box", "sphere", "capsule", "cylinder", "torus"};
    buffer_print(text, "{\"camera\": {\"position\": [0, 9, 9], \"target\": [0, 0, 0]}, \"objects\": {");
    for (int i = 0; i < OBJECTS; i++)
        buffer_print(text,
                     "\"o%d\": {\"shape\": \"%s\", \"size\": [1, 0.%de1, 1], \"position\": [%d, 0, %d], "
                     "\"rotation\": %s},\n",
                     i, SHAPES[i % 5], i + 1, i % 300, i / 300,
                     i < moving ? "{\"keys\": [[0, [0, 0, 0]], [9, [10, 20, 30]]]}" : "[10, 20, 30]");
    buffer_print(text, "}}");
}

static bool time_scene(Context *context, int moving, ombra_error *error)
{
    Buffer text = {.context = context};
    Arena frame = {.context = context};
    double load = INFINITY, posing = INFINITY;
    print_scene(&text, moving);
    bool ok = context_finish(context, error);
    for (int run = 0; ok && run < RUNS; run++) {
        double start = clock_seconds();
        ombra_scene *scene = ombra_scene_parse(context, text.data, NULL, NULL, error);
        double loaded = clock_seconds();
        Pose pose;
        arena_reset(&frame);
        ok = scene && (scene_pose(scene->scene, run, &frame, &pose) || context_finish(context, error));
        posing = real_min(posing, clock_seconds() - loaded);
        load = real_min(load, loaded - start);
        ombra_scene_destroy(scene);
    }
    if (ok)
        printf("%6d of %d move: load %6.1f ms, pose %7.3f ms\n", moving, OBJECTS, load * 1e3, posing * 1e3);
    arena_free(&frame);
    buffer_free(&text);
    return ok;
}

int main(void)
{
    ombra_error error;
    Context *context = ombra_context_create(NULL, &error);
    bool ok = context && time_scene(context, 0, &error) && time_scene(context, OBJECTS / 100, &error) &&
              time_scene(context, OBJECTS, &error);
    if (!ok)
        fprintf(stderr, "%s\n", error.message);
    ombra_context_destroy(context);
    return !ok;
}
