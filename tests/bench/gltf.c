/* Times reading each model, and posing its first clip. Usage: gltf MODEL... */
#include <stdio.h>

#include "import/model_file.h"

enum { RUNS = 9 };

static double time_pose(Context *context, const Model *model)
{
    double best = INFINITY;
    Arena frame = {.context = context};
    for (int run = 0; model->clip_count && run < RUNS; run++) {
        ModelPose pose;
        arena_reset(&frame);
        double start = clock_seconds();
        if (!model_pose(model, model->clips, model->clips->duration * run / RUNS, &frame, &pose))
            break;
        best = real_min(best, clock_seconds() - start);
    }
    arena_free(&frame);
    return best;
}

static void time_model(Context *context, const char *path)
{
    double best = INFINITY, pose = INFINITY;
    size_t triangles = 0;
    for (int run = 0; run < RUNS && context_alive(context); run++) {
        Arena arena = {.context = context};
        Model model;
        double start = clock_seconds();
        if (model_read(&(ModelSource){.arena = &arena, .path = path}, &model)) {
            best = real_min(best, clock_seconds() - start);
            for (uint32_t i = 0; run == 0 && i < model.rest.part_count; i++)
                triangles += model.rest.parts[i].mesh->triangle_count;
            pose = real_min(pose, time_pose(context, &model));
        }
        arena_free(&arena);
    }
    if (context_alive(context))
        printf("%9zu %9.3f %9.3f  %s\n", triangles, best * 1e3, isfinite(pose) ? pose * 1e3 : 0, path);
}

int main(int count, char **arguments)
{
    Context *context = ombra_context_create(NULL, NULL);
    int status = context ? 0 : 2;
    printf("triangles   read ms   pose ms\n");
    for (int i = 1; context && i < count; i++) {
        ombra_error error;
        time_model(context, arguments[i]);
        if (!context_finish(context, &error)) {
            fprintf(stderr, "%s\n", error.message);
            status = 2;
        }
    }
    ombra_context_destroy(context);
    return status;
}
