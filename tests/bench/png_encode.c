/* Times PNG encoding beside stb_image_write with its defaults, and compares the files' sizes.
 *
 *     png_encode IMAGE...      8-bit images, such as renders at 1920x1080 */
#include <math.h>
#include <stdio.h>

#include "base/context.h"

#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb_image_write.h>

enum { OUR_RUNS = 21, PEER_RUNS = 3 };

typedef struct Result {
    double ms; /* of the fastest run */
    size_t size;
} Result;

static void note_size(void *result, void *data, int size)
{
    (void)data;
    ((Result *)result)->size = (size_t)size;
}

static bool time_peer(const ombra_image *image, Result *result)
{
    for (int run = 0; run < PEER_RUNS; run++) {
        double start = clock_seconds();
        if (!stbi_write_png_to_func(note_size, result, image->width, image->height, image->channels,
                                    image->pixels, 0))
            return false;
        result->ms = fmin(result->ms, (clock_seconds() - start) * 1e3);
    }
    return true;
}

static bool time_ombra(ombra_context *context, const ombra_image *image, Result *result, ombra_error *error)
{
    for (int run = 0; run < OUR_RUNS; run++) {
        ombra_bytes png;
        double start = clock_seconds();
        if (!ombra_image_encode(context, image, OMBRA_FORMAT_PNG, &png, error))
            return false;
        *result = (Result){fmin(result->ms, (clock_seconds() - start) * 1e3), png.size};
        ombra_bytes_free(context, &png);
    }
    return true;
}

int main(int count, char **paths)
{
    ombra_error error = {.message = "usage: png_encode IMAGE..."};
    ombra_context *context = count > 1 ? ombra_context_create(NULL, &error) : NULL;
    bool ok = context;
    double log_ratios = 0;
    for (int i = 1; ok && i < count; i++) {
        ombra_image image;
        Result ours = {INFINITY, 0}, peer = ours;
        ok = ombra_image_read(context, paths[i], &image, &error) &&
             time_ombra(context, &image, &ours, &error) && time_peer(&image, &peer);
        if (ok)
            printf("%dx%dx%d: ombra %6.2f ms, stb_image_write %6.1f ms: %5.1fx; %7zu bytes, %.2f of its "
                   "size; %s\n",
                   image.width, image.height, image.channels, ours.ms, peer.ms, peer.ms / ours.ms, ours.size,
                   (double)ours.size / (double)peer.size, paths[i]);
        log_ratios += log(peer.ms / ours.ms);
        ombra_image_free(context, &image);
    }
    if (ok)
        printf("geometric mean: %.1fx stb_image_write\n", exp(log_ratios / (count - 1)));
    else
        fprintf(stderr, "%s\n", error.message);
    if (context)
        ombra_context_destroy(context);
    return ok ? 0 : 2;
}
