/* What a batch adds to rendering and encoding: a sequence to PNG files, and a folder of small models.
 * Usage: batch SCENE MODEL_FOLDER OUTPUT_FOLDER */
#include <math.h>
#include <stdio.h>

#include "base/context.h"

enum { RUNS = 3, FRAMES = 30, THUMBNAIL_PX = 256 };

typedef struct Timing {
    Context *context;
    double work_ms, first_done, last_done;
    size_t takes;
} Timing;

/* The first take is left out, since it holds the load. */
static bool time_take(void *user, const ombra_take *take)
{
    Timing *timing = user;
    if (take->error)
        return false;
    double start = clock_seconds();
    ombra_bytes png;
    if (!take->output && ombra_image_encode(timing->context, take->image, OMBRA_FORMAT_PNG, &png, NULL))
        ombra_bytes_free(timing->context, &png);
    timing->last_done = clock_seconds();
    if (timing->takes++ == 0)
        timing->first_done = timing->last_done;
    else
        timing->work_ms += take->report->ms + (timing->last_done - start) * 1000;
    return true;
}

/* Milliseconds a take, at best: of frames and encoding alone, and of the whole way to files. */
static bool measure(Context *context, const char *title, ombra_batch_desc desc)
{
    double best[2] = {INFINITY, INFINITY};
    for (int run = 0; run < 2 * RUNS; run++) {
        Timing timing = {.context = context};
        desc.discard = run % 2 == 0;
        desc.taken = time_take;
        desc.user = &timing;
        size_t failed;
        ombra_error error;
        if (!ombra_batch(context, &desc, &failed, &error)) {
            fprintf(stderr, "%s: %s\n", title, failed ? "an input failed" : error.message);
            return false;
        }
        double ms = desc.discard ? timing.work_ms : (timing.last_done - timing.first_done) * 1000;
        best[run % 2] = fmin(best[run % 2], ms / (double)(timing.takes - 1));
    }
    printf("%s: frame + encoding %.2f ms, to a file %.2f ms, ratio %.3f\n", title, best[0], best[1],
           best[1] / best[0]);
    return true;
}

int main(int count, char **words)
{
    Context *context = count == 4 ? ombra_context_create(NULL, NULL) : NULL;
    if (!context) {
        fprintf(stderr, "usage: batch SCENE MODEL_FOLDER OUTPUT_FOLDER\n");
        return 2;
    }
    char output[4096];
    snprintf(output, sizeof output, "%s/{path}-{frame}.png", words[3]);
    const char *scene = words[1], *models = words[2];
    ombra_batch_desc sequence = {.inputs = {&scene, 1}, .takes.frame_count = FRAMES, .output = output};
    ombra_batch_desc thumbnails = {.inputs = {&models, 1},
                                   .takes.scene = {.width = THUMBNAIL_PX, .height = THUMBNAIL_PX},
                                   .output = output};
    bool ok = measure(context, "sequence", sequence) && measure(context, "small models", thumbnails);
    ombra_context_destroy(context);
    return ok ? 0 : 2;
}
