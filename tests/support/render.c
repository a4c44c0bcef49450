#include "support/render.h"

#include <string.h>

#include "formats/image.h"

static ombra_image render_to(const char *output, const char *scene, const char *options)
{
    test_write_text("scene.json", scene);
    Run run = test_shell("ombra render scene.json -o %s %s", output, options);
    if (run.status != 0)
        FAIL("ombra render %s: status %d: %s", options, run.status, run.err);
    Image image;
    CHECK(image_read(test_arena(), test_path(output), &image));
    return image;
}

ombra_image render_linear(const char *scene, const char *options)
{
    return render_to("scene.pfm", scene, options);
}

ombra_image render_png(const char *scene, const char *options)
{
    return render_to("scene.png", scene, options);
}

double channel_at(const ombra_image *image, int x, int y, int channel)
{
    CHECK(x >= 0 && x < image->width && y >= 0 && y < image->height && channel < image->channels);
    int index = (y * image->width + x) * image->channels + channel;
    return image->type == OMBRA_F32 ? ((const float *)image->pixels)[index]
                                    : (double)((const uint8_t *)image->pixels)[index];
}

Vec3 color_at(const ombra_image *image, int x, int y)
{
    return (Vec3){channel_at(image, x, y, 0), channel_at(image, x, y, 1), channel_at(image, x, y, 2)};
}

bool same_image(const ombra_image *a, const ombra_image *b)
{
    return a->width == b->width && a->height == b->height && image_size(a) == image_size(b) &&
           memcmp(a->pixels, b->pixels, image_size(a)) == 0;
}

static void check_part(const ombra_image *whole, const char *scene, const char *options, int left, int top)
{
    Image part = render_linear(scene, options);
    size_t size = image_pixel_size(whole);
    for (int y = 0; y < part.height; y++)
        for (int x = 0; x < part.width; x++)
            if (memcmp((char *)part.pixels + (size_t)(y * part.width + x) * size,
                       (char *)whole->pixels + (size_t)((top + y) * whole->width + left + x) * size,
                       size) != 0)
                FAIL("with %s, pixel %d,%d differs: its red is %.9g, not %.9g", options, left + x, top + y,
                     channel_at(&part, x, y, 0), channel_at(whole, left + x, top + y, 0));
}

void check_same_everywhere(const char *scene, const char *options)
{
    Arena *arena = test_arena();
    Image whole = render_linear(scene, arena_print(arena, "%s --threads 1", options));
    for (ombra_isa isa = OMBRA_ISA_BASELINE; isa <= OMBRA_ISA_NEON; isa++)
        if (ombra_isa_supported(isa))
            check_part(&whole, scene,
                       arena_print(arena, "%s --isa %s --threads 2", options, ombra_isa_name(isa)), 0, 0);
    check_part(&whole, scene, arena_print(arena, "%s --threads 7", options), 0, 0);
    for (int i = 0; i < 3; i++) {
        int x = (int)(test_random() * whole.width), y = (int)(test_random() * whole.height);
        int width = 1 + (int)(test_random() * (whole.width - x)),
            height = 1 + (int)(test_random() * (whole.height - y));
        check_part(&whole, scene, arena_print(arena, "%s --region %d,%d,%d,%d", options, x, y, width, height),
                   x, y);
    }
}
