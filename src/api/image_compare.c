/* The public API for comparing images. */
#include "base/jobs.h"
#include "compare/compare.h"

typedef struct Reading {
    const char *path;
    Arena arena;
    Image image;
} Reading;

bool ombra_compare(ombra_context *context, const ombra_image *a, const ombra_image *b,
                   const ombra_compare_desc *desc, ombra_comparison *result, ombra_image *heat_map,
                   ombra_error *error)
{
    compare_images(context, a, b, desc ? desc : &(ombra_compare_desc){0}, result, heat_map);
    return context_finish(context, error);
}

static void read_job(void *data, size_t index, int worker)
{
    (void)worker;
    Reading *reading = (Reading *)data + index;
    image_read(&reading->arena, reading->path, &reading->image);
}

bool ombra_compare_files(ombra_context *context, const char *path_a, const char *path_b,
                         const ombra_compare_desc *desc, ombra_comparison *result, ombra_image *heat_map,
                         ombra_error *error)
{
    Reading files[2] = {{.path = path_a, .arena.context = context},
                        {.path = path_b, .arena.context = context}};
    parallel_for(context, 2, read_job, files);
    /* An image that could not be read has no pixels, and the first failure is the one reported. */
    bool ok = ombra_compare(context, &files[0].image, &files[1].image, desc, result, heat_map, error);
    arena_free(&files[0].arena);
    arena_free(&files[1].arena);
    return ok;
}
