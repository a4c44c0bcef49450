/* The figures that need the library, or a small parent process. Each command prints numbers for run.py. */
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/jobs.h"
#include "base/memory.h"

#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb_image_write.h>

enum { FRAMES = 29, OUR_ENCODINGS = 9 };

static double ms_since(double start)
{
    return (clock_seconds() - start) * 1000;
}

/* process COMMAND...: after its output, its time and peak megabytes. The exit status is the command's. */
static int time_process(char **command)
{
    double start = clock_seconds();
    pid_t child = fork();
    if (child == 0) {
        execvp(command[0], command);
        perror(command[0]);
        _exit(127);
    }
    int status;
    struct rusage usage;
    if (child < 0 || wait4(child, &status, 0, &usage) < 0)
        return 127;
    printf(" %f %f", ms_since(start), (double)usage.ru_maxrss * 1024 / 1e6);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

/* load INPUT: the time to load it. */
static bool time_load(Context *context, char **words, ombra_error *error)
{
    double start = clock_seconds();
    ombra_scene *scene = ombra_scene_load(context, words[0], NULL, error);
    printf("%f\n", ms_since(start));
    bool loaded = scene != NULL;
    ombra_scene_destroy(scene);
    return loaded;
}

static void note_size(void *total, void *data, int size)
{
    (void)data;
    *(size_t *)total += (size_t)size;
}

/* png IMAGE: the time and bytes of our PNG, then those of stb_image_write with its defaults. */
static bool time_png(Context *context, char **words, ombra_error *error)
{
    ombra_image image;
    if (!ombra_image_read(context, words[0], &image, error))
        return false;
    double best = INFINITY;
    size_t size = 0, peer_size = 0;
    bool ok = true;
    for (int run = 0; ok && run < OUR_ENCODINGS; run++) {
        ombra_bytes png = {0};
        double start = clock_seconds();
        ok = ombra_image_encode(context, &image, OMBRA_FORMAT_PNG, &png, error);
        best = fmin(best, ms_since(start));
        size = png.size;
        ombra_bytes_free(context, &png);
    }
    double start = clock_seconds();
    stbi_write_png_to_func(note_size, &peer_size, image.width, image.height, image.channels, image.pixels, 0);
    printf("%f %zu %f %zu\n", best, size, ms_since(start), peer_size);
    ombra_image_free(context, &image);
    return ok;
}

/* The linker's --wrap sends the library's loops through here, to add up the time that threads can share. */
static double shared_ms;
bool real_parallel_for(Context *context, size_t count, Job *job, void *data) __asm__("__real_parallel_for");
bool timed_parallel_for(Context *context, size_t count, Job *job, void *data) __asm__("__wrap_parallel_for");

bool timed_parallel_for(Context *context, size_t count, Job *job, void *data)
{
    static atomic_bool inside;
    if (count <= 1 || atomic_exchange(&inside, true))
        return real_parallel_for(context, count, job, data);
    double start = clock_seconds();
    bool ok = real_parallel_for(context, count, job, data);
    shared_ms += ms_since(start);
    inside = false;
    return ok;
}

/* Sums over the frames of a sequence but the first, which holds the load. */
typedef struct Sequence {
    Context *context;
    ombra_error failure;
    double work_ms, serial_ms, first_done, last_done;
} Sequence;

static bool note_frame(void *user, const ombra_take *take)
{
    Sequence *sequence = user;
    if (take->error) {
        sequence->failure = *take->error;
        return false;
    }
    double start = clock_seconds(), serial_ms = take->report->ms - shared_ms;
    ombra_bytes png = {0};
    bool ok = take->output ||
              ombra_image_encode(sequence->context, take->image, OMBRA_FORMAT_PNG, &png, &sequence->failure);
    ombra_bytes_free(sequence->context, &png);
    sequence->last_done = clock_seconds();
    if (take->done == 1) {
        sequence->first_done = sequence->last_done;
    } else {
        sequence->work_ms += take->report->ms + ms_since(start);
        sequence->serial_ms += serial_ms;
    }
    shared_ms = 0;
    return ok;
}

/* Without an output, the frames are encoded in memory. */
static bool play(Sequence *sequence, const char *scene, const char *output, ombra_error *error)
{
    ombra_batch_desc batch = {.inputs = {&scene, 1},
                              .takes.frame_count = 1 + FRAMES,
                              .output = output,
                              .discard = !output,
                              .taken = note_frame,
                              .user = sequence};
    size_t failed;
    bool ok = ombra_batch(sequence->context, &batch, &failed, error);
    if (sequence->failure.status != OMBRA_OK)
        *error = sequence->failure;
    return ok;
}

/* serial SCENE: a frame's mean time outside its parallel loops. */
static bool time_serial(Context *context, char **words, ombra_error *error)
{
    Sequence sequence = {.context = context};
    return play(&sequence, words[0], NULL, error) && printf("%f\n", sequence.serial_ms / FRAMES) > 0;
}

/* sequence SCENE OUTPUT: the mean time of a frame and its encoding, then that of its whole way to a file. */
static bool time_sequence(Context *context, char **words, ombra_error *error)
{
    Sequence in_memory = {.context = context}, to_files = in_memory;
    if (!play(&in_memory, words[0], NULL, error) || !play(&to_files, words[0], words[1], error))
        return false;
    printf("%f %f\n", in_memory.work_ms / FRAMES, (to_files.last_done - to_files.first_done) * 1000 / FRAMES);
    return true;
}

/* machine: cycles a second, from a chain of multiplications that take three each; and the seconds to stream a
 * line from memory. */
static bool time_machine(Context *context, char **operands, ombra_error *error)
{
    (void)operands;
    enum { STEPS = 200000000, BYTES = 256 << 20, PASSES = 4 };
    volatile uint32_t kept = 3;
    uint32_t x = kept;
    double start = clock_seconds();
    for (int i = 0; i < STEPS; i++)
        x *= x;
    kept = x;
    double hertz = 3.0 * STEPS / (clock_seconds() - start);
    uint8_t *bytes = memory_allocate(context, BYTES);
    if (!bytes)
        return context_finish(context, error);
    memset(bytes, 1, BYTES);
    start = clock_seconds();
    for (size_t i = 0; i < (size_t)BYTES * PASSES; i += CACHE_LINE)
        x += bytes[i % BYTES];
    kept = x;
    printf("%g %g\n", hertz, (clock_seconds() - start) * CACHE_LINE / BYTES / PASSES);
    memory_free(context, bytes);
    (void)kept;
    return true;
}

static const struct {
    const char *name;
    int operands;
    bool (*run)(Context *context, char **words, ombra_error *error);
} COMMANDS[] = {{"machine", 0, time_machine},
                {"load", 1, time_load},
                {"png", 1, time_png},
                {"serial", 1, time_serial},
                {"sequence", 2, time_sequence}};

int main(int count, char **words)
{
    if (count > 2 && strcmp(words[1], "process") == 0)
        return time_process(words + 2);
    ombra_error error = {.message =
                             "usage: ombra-measure process|load|png|serial|sequence|machine OPERAND..."};
    Context *context = ombra_context_create(NULL, NULL);
    bool ok = false;
    for (size_t i = 0; context && i < sizeof COMMANDS / sizeof *COMMANDS; i++)
        if (count == 2 + COMMANDS[i].operands && strcmp(words[1], COMMANDS[i].name) == 0)
            ok = COMMANDS[i].run(context, words + 2, &error);
    if (!ok)
        fprintf(stderr, "%s\n", error.message);
    ombra_context_destroy(context);
    return ok ? 0 : 2;
}
